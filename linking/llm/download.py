"""Downloading a large file into the hub's cache. The hub's own client starts afresh after every interruption."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, tqdm

from linking.llm.machine import size_in_words
from linking.llm.model import ModelUnavailable
from ontology.checksums import file_sha256

SHA256 = re.compile(r"[0-9a-f]{64}")
PARTIAL_CONTENT = 206


@dataclass(frozen=True, slots=True)
class HubFile:
    repository: str
    name: str
    size: int
    sha256: str | None  # the hub gives it for every large file

    @classmethod
    def look_up(cls, repository: str, name: str, timeout: float) -> "HubFile":
        found = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=timeout)
        has_checksum = found.size and SHA256.fullmatch(found.etag or "")
        return cls(repository, name, found.size or 0, found.etag if has_checksum else None)

    @property
    def blob(self) -> Path:
        """Where the hub's client looks for the contents before it downloads them."""
        folder = f"models--{self.repository.replace('/', '--')}"
        return Path(hub.constants.HF_HUB_CACHE, folder, "blobs", str(self.sha256))

    @property
    def partial(self) -> Path:
        return self.blob.with_suffix(".incomplete")

    @property
    def bytes_left(self) -> int:
        if self.blob.exists():
            return 0
        return self.size - self.partial.stat().st_size if self.partial.exists() else self.size


def download(
    repository: str, names: Sequence[str], timeout: float, before_download: Callable[[str, int], None]
) -> list[Path]:
    """The files of one model. `before_download` gets the first one's name and the size of all."""
    files = [HubFile.look_up(repository, name, timeout) for name in names]
    _check_disk(names[0], sum(file.bytes_left for file in files))
    before_download(names[0], sum(file.size for file in files))
    for file in files:
        if file.sha256:
            _fetch(file)
    return [Path(hub.hf_hub_download(repository, name, etag_timeout=timeout)) for name in names]


def _check_disk(name: str, size: int) -> None:
    folder = Path(hub.constants.HF_HUB_CACHE)
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < size:
        raise ModelUnavailable(
            f"{name} takes {size_in_words(size)} and {folder} has {size_in_words(free)} free; "
            "make room, or set HF_HOME to a folder on another disk."
        )


def _fetch(file: HubFile) -> None:
    locks = Path(hub.constants.HF_HUB_CACHE, ".locks", file.blob.parent.parent.name)
    for folder in (file.blob.parent, locks):
        folder.mkdir(parents=True, exist_ok=True)
    with FileLock(locks / f"{file.sha256}.lock"):  # workers on one machine share the cache
        if file.blob.exists():
            return
        _complete(file)
        if file_sha256(file.partial) != file.sha256:
            file.partial.unlink()
            raise ModelUnavailable(f"{file.name} arrived damaged and was deleted; try again, to download it afresh.")
        file.partial.replace(file.blob)


def _complete(file: HubFile) -> None:
    """Connect again after each break, for as long as that brings the end nearer."""
    while (left := file.bytes_left) > 0:
        try:
            _append_rest(file)
        except httpx2.TransportError:
            if file.bytes_left >= left:
                raise
        if file.bytes_left >= left:
            raise ConnectionError("the hub sends only a part of the file")


def _append_rest(file: HubFile) -> None:
    start = file.size - file.bytes_left
    url = hub.hf_hub_url(file.repository, file.name)
    headers = build_hf_headers() | {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    timeout = hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
    with hub.get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
        hf_raise_for_status(response)
        if response.status_code != PARTIAL_CONTENT:  # a mirror may ignore the range, and send everything
            start = 0
        bar = tqdm(desc=file.name, total=file.size, initial=start, unit="B", unit_scale=True, disable=None)
        with bar, file.partial.open("ab" if start else "wb") as out:
            for chunk in response.iter_bytes():
                bar.update(out.write(chunk))
