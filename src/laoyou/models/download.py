"""Fetch one file from the hub, carrying on from where an earlier try stopped.

`hf_hub_download` throws a partial file away when its process ends, so a slow or broken line would never
finish a large one. The hub's library still supplies the address, the session and `HF_HUB_OFFLINE`.
"""

import hashlib
import os
from http import HTTPStatus
from pathlib import Path

import httpx2
from huggingface_hub import get_session, hf_hub_url
from huggingface_hub.errors import OfflineModeIsEnabled
from tqdm import tqdm

from laoyou.domain.errors import Unavailable
from laoyou.models.catalog import ModelFile

TIMEOUT = httpx2.Timeout(30, connect=5)


def download(file: ModelFile, target: Path) -> None:
    url = hf_hub_url(file.repository, file.path, revision=file.revision, endpoint=os.getenv("HF_ENDPOINT"))
    partial = target.with_name(f"{target.name}.part")
    partial.touch()
    while True:
        before = partial.stat().st_size
        try:
            _extend(partial, url)
            break
        except httpx2.HTTPStatusError as error:
            raise _unavailable(file, f"the hub answered {error.response.status_code}") from None
        except OfflineModeIsEnabled:
            raise _unavailable(file, "HF_HUB_OFFLINE is set") from None
        except httpx2.RequestError as error:
            if partial.stat().st_size <= before:
                raise _unavailable(file, f"the hub is out of reach ({type(error).__name__})") from None
    with partial.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if file.sha256 not in (None, digest):
        partial.unlink()
        raise _unavailable(file, "what arrived is not the published file")
    partial.replace(target)


def _extend(partial: Path, url: str) -> None:
    have = partial.stat().st_size
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    with get_session().stream("GET", url, headers=headers, timeout=TIMEOUT) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # we have it all
        response.raise_for_status()
        if response.status_code != HTTPStatus.PARTIAL_CONTENT:
            have = 0
        total = have + int(response.headers.get("Content-Length", 0))
        progress = tqdm(desc=partial.stem, initial=have, total=total, unit="B", unit_scale=True)
        with partial.open("ab" if have else "wb") as output, progress:
            for chunk in response.iter_bytes():
                progress.update(output.write(chunk))


def _unavailable(file: ModelFile, cause: str) -> Unavailable:
    return Unavailable(
        f"{file.name} could not be downloaded: {cause}. Set HF_ENDPOINT to a mirror, or save {file.path} "
        f"from {file.repository} as {file.name} in the folder that LAOYOU_MODELS names."
    )
