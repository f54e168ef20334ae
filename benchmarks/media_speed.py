"""The time and memory that files take, and what live requests feel of it.

    python -m benchmarks.media_speed FOLDER [photos] [recordings] [video] [live] [memory]

FOLDER is laid out as for `media_quality`, with `moments/{memo.m4a,mute.mp4,film.mp4}`, `files/*.mp4` and
`liveness/still-head.gif`. laoyou is timed over HTTP, from the upload until the file is done. Both sides have
their models loaded, and both cores.
"""

import io
import json
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from uuid import uuid4

import av
import numpy as np
import psutil
from PIL import Image, ImageOps
from websockets.sync.client import connect

from benchmarks import faces
from benchmarks.common import cases, timed
from laoyou.media import sound
from laoyou.models.catalog import PICTURE_WEIGHTS
from tests.fakes.files import RATE, recording, saved
from tests.helpers import client, serving

PHOTOS = 30


def upload(http, content, person=None):
    sent = http.post("/api/media", data={"user_id": person or uuid4().hex}, files={"file": ("file", content)})
    return sent.raise_for_status().json()["media_id"]


def is_pending(http, media_id):
    status = http.get(f"/api/media/{media_id}").json()
    assert status["status"] != "failed", status["error"]
    return status["status"] == "pending"


def take_in(http, contents, person=None):
    for media_id in [upload(http, content, person) for content in contents]:
        while is_pending(http, media_id):
            time.sleep(0.03)


def compare(name, http, peer, contents):
    ours, theirs = (
        timed(work, [contents])[0] / len(contents)
        for work in (lambda each: take_in(http, each), lambda each: [peer(content) for content in each])
    )
    print(f"{name}: laoyou {ours:,.0f} ms, the peer {theirs:,.0f} ms, {theirs / ours:.1f} times", flush=True)


@cache
def siglip():
    import torch
    from transformers import SiglipImageProcessor, SiglipVisionModel

    name = PICTURE_WEIGHTS.repository
    prepare, model = SiglipImageProcessor.from_pretrained(name), SiglipVisionModel.from_pretrained(name)
    return torch.inference_mode()(lambda picture: model(**prepare(picture, return_tensors="pt")))


def photos(http, folder, _):
    from rapidocr import RapidOCR

    ocr = RapidOCR(params={"Global.log_level": "critical"})

    def peer(content):
        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")
        siglip()(picture), ocr(picture)

    first, *small = (file.read_bytes() for file in sorted(folder.glob("photos/*.jpg"))[: PHOTOS + 1])
    take_in(http, [first]), peer(first)
    large = [saved(Image.open(io.BytesIO(each)).resize((4000, 3000)), "JPEG") for each in small[:8]]
    written = [(folder / "files" / name).read_bytes() for name in ("ch_en_num.jpg", "compare_zh.png")]
    for name, contents in (("a small photo", small), ("12 megapixels", large), ("full of writing", written)):
        compare(name, http, peer, contents)


def recordings(http, folder, _):
    from transformers import pipeline

    whisper = pipeline("automatic-speech-recognition", "openai/whisper-small", dtype="float32")
    english = [block for file in sorted(folder.glob("speech/english/*.flac")) for block in sound.blocks(file)]
    files = {
        "a voice note": next(folder.glob("speech/mandarin/*.flac")),
        "a call": folder / "speech/meetings/sample.flac",
        "a Mandarin memo": folder / "moments/memo.m4a",
    }
    sounds = {name: np.concatenate(list(sound.blocks(file))) for name, file in files.items()}
    sounds["an English reading"] = np.concatenate(english)
    take_in(http, [recording(sounds["a voice note"])]), whisper(sounds["a voice note"])
    for name, samples in sounds.items():
        peer = lambda _, samples=samples: whisper(samples, return_timestamps=True, num_beams=1)  # noqa: E731
        compare(f"{name}, {len(samples) / RATE:.0f} s", http, peer, [recording(samples)])


def looped(file, seconds, kinds=("video", "audio")):
    """The same packets again and again, not encoded anew."""
    with av.open(content := io.BytesIO(), "w", "matroska") as target, av.open(file) as source:
        streams = {s: target.add_stream_from_template(s) for s in source.streams if s.type in kinds}
        length = source.duration / av.time_base + 0.2
        for lap in range(max(round(seconds / length), 1)):
            source.seek(0)
            for packet in source.demux(*streams):
                if packet.dts is not None:
                    shift = round(lap * length / packet.time_base)
                    packet.pts, packet.dts, packet.stream = (
                        packet.pts + shift,
                        packet.dts + shift,
                        streams[packet.stream],
                    )
                    target.mux(packet)
    return content.getvalue()


def video(http, folder, _):
    def peer(content):
        with av.open(io.BytesIO(content)) as container:
            container.streams.video[0].thread_type, second = "AUTO", 0
            for frame in container.decode(video=0):
                if frame.time >= second:
                    siglip()(frame.to_image())
                    second += 1

    take_in(http, [warm := (folder / "moments/mute.mp4").read_bytes()]), peer(warm)
    compare("a cut every 4 s, 32 s", http, peer, [warm])
    compare(
        "a film of screens, 60 s", http, peer, [looped(folder / "files/issue-134-rotate.mp4", 60, ["video"])]
    )


def live(http, folder, _):
    frames, case = (
        faces.film(folder / "liveness/still-head.gif"),
        next(c for g, _, c in cases(folder / "recall") if g == "locomo"),
    )
    http.post("/api/history/append", json={"user_id": "a", "messages": case["messages"]}).raise_for_status()
    while http.get("/api/memory/status?user_id=a").json()["pending_jobs"]:
        time.sleep(0.5)
    key = http.post("/api/devices", json={"name": "x", "liveness": "off"}).json()["key"]

    def paced(work, inputs):
        times = []
        for each in inputs:
            time.sleep(1 / 30)
            times.append(timed(work, [each])[0])
        return np.percentile(times, [50, 95])

    def measure(name):
        search = paced(
            lambda asked: http.post("/api/memory/search", json={"user_id": "a", "query": asked["query"]}),
            case["questions"][:100],
        )
        with connect(f"ws://{http.base_url.netloc.decode()}/ws/face", proxy=None, compression=None) as socket:
            socket.send(json.dumps({"key": key})), socket.recv()
            camera = paced(lambda frame: (socket.send(frame), socket.recv()), (frames * 9)[:200])
        print(
            name,
            "search {:.1f} and {:.1f} ms; a frame {:.1f} and {:.1f} ms".format(*search, *camera),
            flush=True,
        )

    measure("warming up:"), measure("idle, median and 95th percentile:")
    media_id = upload(http, looped(folder / "moments/film.mp4", 600))
    for share, name in ((0.02, "its pictures"), (0.52, "its sound")):
        while http.get(f"/api/media/{media_id}").json()["progress"] < share:
            time.sleep(0.5)
        measure(f"while a video is read, {name}:")
    assert is_pending(http, media_id)
    http.delete(f"/api/media/{media_id}")


def memory(http, folder, server):
    """The peak of the process that reads the file. It is ended between files, by an erasure."""
    for name in ("mute.mp4", "memo.m4a"):
        for minutes in (10, 60):
            start, media_id, peak = (
                time.perf_counter(),
                upload(http, looped(folder / "moments" / name, 60 * minutes), "m"),
                0,
            )
            while is_pending(http, media_id):
                peak = max(peak, *(child.memory_info().rss for child in server.children()))
                time.sleep(1)
            print(
                f"{name}, {minutes} minutes: {peak >> 20} MB, {time.perf_counter() - start:.0f} s", flush=True
            )
            http.delete("/api/users/m")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (photos, recordings, video, live, memory)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(__doc__)
    with (
        tempfile.TemporaryDirectory() as data,
        serving(data) as (process, origin, key),
        client(origin, key) as api,
    ):
        for part in sys.argv[2:] or parts:
            parts[part](api, Path(sys.argv[1]), psutil.Process(process.pid))
