"""What a file is, judged by its content. Only these formats are opened, and no playlist."""

import re
from dataclasses import dataclass
from pathlib import Path

from laoyou.domain.errors import Invalid, Unsupported
from laoyou.domain.media import MediaKind

HEAD_BYTES = 4_096
ACCEPTED = (
    "Send JPEG, PNG, WebP, GIF or HEIC; WAV, MP3, M4A, AAC, FLAC, Ogg, AMR or SILK; MP4, MOV, MKV or WebM; "
    "or PDF, Markdown or plain text."
)


@dataclass(frozen=True, slots=True)
class Format:
    kind: MediaKind
    """A video with no picture in it turns out to be audio."""
    mime: str
    demuxer: str | None = None
    """FFmpeg is told this one, so it never guesses at a playlist."""
    encoding: str = "utf-8"


PDF, TEXT = Format("document", "application/pdf"), Format("document", "text/plain")
SILK = Format("audio", "audio/silk")
_SIGNATURES = {
    rb"\xff\xd8\xff": Format("image", "image/jpeg"),
    rb"\x89PNG\r\n": Format("image", "image/png"),
    rb"GIF8[79]a": Format("image", "image/gif"),
    rb"RIFF....WEBP": Format("image", "image/webp"),
    rb"BM....\0\0\0\0": Format("image", "image/bmp"),
    rb"....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)": Format("image", "image/heic"),
    rb"(?:RIFF|RF64)....WAVE": Format("audio", "audio/wav", "wav"),
    rb"fLaC": Format("audio", "audio/flac", "flac"),
    rb"OggS\0": Format("audio", "audio/ogg", "ogg"),
    rb"#!AMR(?:-WB)?\n": Format("audio", "audio/amr", "amr"),
    rb"\x02?#!SILK_V3": SILK,
    rb"\xff[\xf0\xf1\xf8\xf9]": Format("audio", "audio/aac", "aac"),
    rb"\0*\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": Format("audio", "audio/mpeg", "mp3"),
    rb"....ftypqt|\0...(?:moov|mdat|wide|free)": Format("video", "video/quicktime", "mov"),
    rb"\0...ftyp(?!avi[fs])": Format("video", "video/mp4", "mov"),
    rb"\x1aE\xdf\xa3.{,64}webm": Format("video", "video/webm", "matroska"),
    rb"\x1aE\xdf\xa3": Format("video", "video/x-matroska", "matroska"),
    rb"\s*(?:\xef\xbb\xbf)?%PDF-": PDF,
    rb"\xff\xfe|\xfe\xff": Format("document", "text/plain", encoding="utf-16"),
    rb"[^\0-\x08\x0e-\x19\x1c-\x1f]*\Z": TEXT,
}


def format_of(path: Path) -> Format:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        if not head:
            raise Invalid("The file is empty. Send it again.", code="broken_file")
        if is_tagged := re.match(rb"ID3[\x02-\x04]..[\0-\x7f]{4}", head, re.DOTALL):  # the sound comes after
            file.seek(10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1])))
            head = file.read(HEAD_BYTES)
    found = next((each for start, each in _SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)
    if is_tagged and not (found and found.kind == "audio"):
        return Format("audio", "audio/mpeg", "mp3")
    if found is None:
        raise Unsupported(f"This is no picture, recording, video or document that laoyou reads. {ACCEPTED}")
    return found


def broken(what: str) -> Invalid:
    return Invalid(f"The {what} is damaged or cut off. Send the whole file again.", code="broken_file")
