"""A quick look at a file as it arrives, so that what is plainly wrong is refused at once."""

from pathlib import Path

from laoyou.domain.media import Probe
from laoyou.media import containers, documents, formats, pixels


def probe(path: Path, encoding: str | None) -> Probe:
    found = formats.format_of(path)
    if found.kind == "image":
        pixels.check(path)
    elif found.kind == "document":
        documents.check(path, found, encoding)
    elif found is not formats.SILK:
        with containers.opened(path) as container:
            duration = containers.declared_seconds(container)
            if containers.picture_stream(container) is None:
                return Probe("audio", found.mime.replace("video/", "audio/"), duration)
            return Probe("video", found.mime.replace("audio/", "video/"), duration)
    return Probe(found.kind, found.mime)
