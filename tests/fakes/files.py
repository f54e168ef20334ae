"""Pictures, recordings, films and PDFs, made on the spot."""

import io
import shutil
import subprocess
import wave
from fractions import Fraction
from functools import cache

import av
import numpy as np
import pysilk
from PIL import Image, ImageDraw, ImageFont

from tests.helpers import lacking

RATE = 16_000


def saved(picture, kind="PNG", **options):
    picture.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


@cache
def font(size):
    """One that has Chinese."""
    try:
        return ImageFont.truetype("wqy-microhei.ttc", size)
    except OSError:
        lacking("no Chinese font: install fonts-wqy-microhei")


def page(lines, size=(720, 400), ink="black", ground="white", mode="RGB", height=30):
    """`lines` maps each line's top to its text."""
    picture = Image.new(mode, size, ground)
    for top, text in lines.items():
        ImageDraw.Draw(picture).text((30, top), text, ink, font(height))
    return picture


def shape(colour, form, size=(320, 240), ground="white", shift=0):
    picture, (width, height) = Image.new("RGB", size, ground), size
    sides = {"circle": 90, "square": 4, "triangle": 3}[form]
    ImageDraw.Draw(picture).regular_polygon(
        (width / 2 + shift, height / 2, height * 0.42), sides, fill=colour
    )
    return picture


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


@cache
def spoken(text, voice="en-us", pitch=50):
    if not shutil.which("espeak-ng"):
        lacking("espeak-ng is not installed")
    made = subprocess.check_output(
        ["espeak-ng", "-v", voice, "-p", str(pitch), "-s", "150", "--stdout", text]
    )
    with wave.open(io.BytesIO(made)) as sound:
        samples, rate = np.frombuffer(sound.readframes(2**30), "<i2") / 32_768, sound.getframerate()
    return np.interp(np.arange(0, len(samples), rate / RATE), np.arange(len(samples)), samples).astype(
        np.float32
    )


def _add_sound(container, codec, rate):
    return container.add_stream(codec, rate, layout="mono", bit_rate=32_000)


def _play(container, stream, pieces):
    for samples in pieces:
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate = RATE
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def recording(*pieces, kind="wav", codec="pcm_s16le", rate=RATE, **options):
    with av.open(content := io.BytesIO(), "w", kind, options=options) as container:
        _play(container, _add_sound(container, codec, rate), pieces)
    return content.getvalue()


def film(frames, sound=None, kind="mp4", codec="mpeg4", rotation=0, **options):
    """`frames` are pictures, each with its second."""
    with av.open(content := io.BytesIO(), "w", kind, options=options) as container:
        stream = container.add_stream(codec, 10, width=frames[0][1].width, height=frames[0][1].height)
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        track = sound is not None and _add_sound(container, "libopus" if kind == "webm" else "aac", 48_000)
        for second, picture in frames:
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = round(1000 * second), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if track:
            _play(container, track, [sound])
    return content.getvalue()


def shots(*pictures, seconds=2, rate=10):
    return [
        (place * seconds + n / rate, each)
        for place, each in enumerate(pictures)
        for n in range(seconds * rate)
    ]


def pdf(*pages):
    """With a line of real text on each page. PDFium rebuilds the table of offsets that it lacks."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    fonts = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for text in pages:
        drawn = f"BT/F 12 Tf 50 700 Td({text})Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{fonts}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def _box(kind, *parts):
    return (8 + sum(map(len, parts))).to_bytes(4) + kind + b"".join(parts)


def heic(picture):
    """One HEVC frame, moved from an MP4 into the boxes of a still. laoyou's own library only decodes."""
    with av.open(io.BytesIO(film([(0, picture)], codec="libx265"))) as container:
        setup, frame = container.streams.video[0].codec_context.extradata, bytes(next(container.demux()))
    full, one = bytes(4), (1).to_bytes(2)
    size = _box(b"ispe", full, picture.width.to_bytes(4), picture.height.to_bytes(4))
    properties = (
        _box(b"ipco", _box(b"hvcC", setup), size),
        _box(b"ipma", full, bytes(2), one, one, b"\2\x81\2"),
    )
    start = _box(b"ftyp", b"heic", full, b"mif1heic")
    place = (len(start) + 8).to_bytes(4) + len(frame).to_bytes(4)
    meta = [
        _box(b"hdlr", full, full, b"pict", bytes(13)),
        _box(b"pitm", full, one),
        _box(b"iloc", full, b"\x44\0", one, one, bytes(2), one, place),
        _box(b"iinf", full, one, _box(b"infe", b"\2\0\0\0", one, bytes(2), b"hvc1\0")),
        _box(b"iprp", *properties),
    ]
    return start + _box(b"mdat", frame) + _box(b"meta", full, *meta)


def silk(samples):
    """As WeChat writes it."""
    pysilk.encode(
        io.BytesIO((samples * 32_000).astype("<i2").tobytes()), content := io.BytesIO(), RATE, 24_000
    )
    return content.getvalue()
