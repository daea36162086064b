"""From what the user typed after --model to a GGUF file on this machine."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub

from linking.llm.answers import AnswerStore
from linking.llm.download import download
from linking.llm.model import ModelUnavailable
from ontology.checksums import file_sha256

DEFAULT_REPOSITORY = "Qwen/Qwen3-8B-GGUF"
DEFAULT_FILE = "Qwen3-8B-Q4_K_M.gguf"
PREFERRED_QUANTISATIONS = ("q4_k_m", "q4", "q5", "q6", "q8")
HUB_WAIT_SECONDS = 5
HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*(?<!\.gguf))(?:/(?P<file>.+\.gguf))?", re.IGNORECASE)
PART = re.compile(r"(?P<stem>.+)-\d{5}-of-(?P<count>(?!00000)\d{5})\.gguf")  # of a split model


def find(model: str | None, before_download: Callable[[str, int], None]) -> Path:
    """The GGUF for a path, `owner/repo` or `owner/repo/file.gguf`, downloaded only if it isn't here.

    Of a split model it is the first part. `before_download` gets the name and size, and may refuse by raising.
    """
    if model is None or model == DEFAULT_REPOSITORY:
        return _whole(_from_hub(DEFAULT_REPOSITORY, DEFAULT_FILE, before_download))
    named = HUB_NAME.fullmatch(model)
    try:
        path = Path(model).expanduser()
        local = not named or path.exists() or Path(path.parts[0], path.parts[1]).is_dir()
    except (OSError, RuntimeError) as error:
        raise ModelUnavailable(f"{model} can't be read ({error}); check the path after --model.") from error
    if named and not local:
        path = _from_hub(named["repository"], named["file"], before_download)
    return _whole(path)


def parts(path: Path) -> list[Path]:
    """The files of the model that this one belongs to, which llama.cpp finds by their names."""
    if not (split := PART.fullmatch(path.name)):
        return [path]
    numbers = range(1, int(split["count"]) + 1)
    return [path.with_name(f"{split['stem']}-{number:05}-of-{split['count']}.gguf") for number in numbers]


def size(path: Path) -> int:
    return sum(part.stat().st_size for part in parts(path))


def digest(path: Path, store: AnswerStore) -> str:
    """The file's SHA-256 or, for a split model, that of its parts' checksums."""
    digests = [_file_digest(part, store) for part in parts(path)]
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


def _file_digest(path: Path, store: AnswerStore) -> str:
    """Read again only when the file has changed."""
    status = path.stat()
    key = ("digest", str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return store.get_or_compute(key, lambda: file_sha256(path))


def _whole(path: Path) -> Path:
    _check(path)
    for part in parts(path):
        if not part.exists():
            raise ModelUnavailable(f"{path} is one part of a model, and {part.name} is missing; put it beside it.")
        _check(part)
    return parts(path)[0]


def _check(path: Path) -> None:
    try:
        if not path.is_file():
            raise ModelUnavailable(
                f"{f'{path} is not a file' if path.exists() else f'There is no model file {path}'}; "
                "give --model the path of a GGUF file, or owner/repo or owner/repo/file.gguf on Hugging Face."
            )
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise ModelUnavailable(f"{path} can't be read ({error.strerror}); check its path and permissions.") from error
    if start.startswith(b"version https://git-lfs"):
        raise ModelUnavailable(f"{path} is a Git LFS pointer, not a GGUF file; fetch the model with `git lfs pull`.")
    if not start.startswith(b"GGUF"):
        raise ModelUnavailable(f"{path} is not a GGUF file; download the model in that format, which llama.cpp reads.")


def _from_hub(repository: str, file: str | None, before_download: Callable[[str, int], None]) -> Path:
    with _explained(f"{repository}/{file}" if file else repository):
        file = file or _preferred(_files_here(repository)) or _choose_on_hub(repository)
        names = [part.as_posix() for part in parts(Path(file))]
        here = [hub.try_to_load_from_cache(repository, name) for name in names]
        if all(isinstance(path, str) for path in here):
            return Path(str(here[0]))
        return download(repository, names, HUB_WAIT_SECONDS, before_download)[0]


def _files_here(repository: str) -> list[str]:
    if not Path(hub.constants.HF_HUB_CACHE).is_dir():
        return []
    return [
        file.file_path.relative_to(revision.snapshot_path).as_posix()
        for cached in hub.scan_cache_dir(hub.constants.HF_HUB_CACHE).repos
        if cached.repo_id == repository
        for revision in cached.revisions
        if "main" in revision.refs
        for file in revision.files
    ]


def _choose_on_hub(repository: str) -> str:
    files = hub.HfApi().model_info(repository, timeout=HUB_WAIT_SECONDS).siblings or []
    if chosen := _preferred(file.rfilename for file in files):
        return chosen
    raise ModelUnavailable(f"{repository} holds no model in a GGUF file; name a repository that does.")


def _preferred(files: Iterable[str]) -> str | None:
    # "mmproj" files hold the image half of a multimodal model.
    models = [file for file in files if file.lower().endswith(".gguf") and "mmproj" not in file]
    models.sort(key=lambda file: (bool(PART.fullmatch(file)), file))
    return next((f for kind in (*PREFERRED_QUANTISATIONS, "") for f in models if kind in f.lower()), None)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable:
        raise
    except Exception as error:  # The hub's client, its HTTP library and its downloader share no base class.
        raise ModelUnavailable(
            f"{name} can't be downloaded: {_cause(error)}, or give --model the path of a GGUF file."
        ) from error


def _cause(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, hub.errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set; unset it"
    if status in (401, 403):
        return f"the hub refused ({status}); check the name, sign in with `hf auth login` if the model is restricted"
    if status == 404:
        return "the hub has no such model or file, and it is no file here; check the name"
    if status:
        return f"the hub answered with error {status}; try again later"
    detail = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    return f"the transfer failed ({detail}); check the network and the disk and try again, which goes on from there"
