"""Uploading an export to the Hugging Face Hub."""

from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annotator.exchange.export.destination import own_files
from annotator.formats.annotations.hf import CONFIGURATIONS
from annotator.models.documents import DocumentQuerySet
from ontology.errors import InputError

if TYPE_CHECKING:
    from huggingface_hub import HfApi

# The Hub asks whether a token may create a repository before it looks whether there is one.
MAY_EXIST = (HTTPStatus.CONFLICT, HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN)


def check_licence(documents: DocumentQuerySet, given: str = "") -> None:
    """`given` stands in for the corpora's own."""
    licences = {corpus.name: given.strip() or corpus.licence.strip() for corpus in documents.corpora()}
    if missing := [name for name, licence in licences.items() if not licence]:
        raise InputError(f"“{missing[0]}” has no licence; set one on its Settings page, or give --licence.")
    if len(set(licences.values())) > 1:
        raise InputError("These corpora have different licences; push each by itself, or give --licence.")


def push(folder: Path, repository: str, public: bool = False) -> str:
    """Upload the last export in `folder`, and nothing else there, as one commit. Return the dataset's address."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi  # slow to import
    from huggingface_hub.errors import HFValidationError, HTTPError

    hub, files = HfApi(), own_files(folder)
    try:
        dataset = _get_or_create(hub, repository, public)
        if not dataset.is_private and not public:
            raise InputError(f"{dataset.name} exists and is public; add --public to publish there.")
        stale = [name for name in dataset.files if name not in files and _is_data(name)]
        added = [CommitOperationAdd(name, folder / name) for name in files]
        hub.create_commit(
            dataset.name,
            [*added, *map(CommitOperationDelete, stale)],
            repo_type="dataset",
            commit_message="Export from Nosograph",
        )
    except HFValidationError as error:
        raise InputError(f"“{repository}” is no name for a repository; write it as OWNER/NAME.") from error
    except (HTTPError, OSError, ValueError) as error:
        raise InputError(
            f"The export is in {folder}, but the upload failed ({_cause(error)}); "
            "check the connection, and that HF_TOKEN holds a token that may write."
        ) from error
    address = f"{hub.endpoint}/datasets/{dataset.name}"
    if public and dataset.is_private:  # only now, so that a failed upload publishes nothing
        try:
            hub.update_repo_settings(dataset.name, private=False, repo_type="dataset")
        except (HTTPError, OSError) as error:
            raise InputError(
                f"The export was uploaded, but {dataset.name} is still private ({_cause(error)}); "
                f"make it public at {address}/settings."
            ) from error
    return address


class _HubDataset(NamedTuple):
    name: str
    is_private: bool
    files: list[str]


def _get_or_create(hub: "HfApi", repository: str, public: bool) -> _HubDataset:
    """The dataset of this name on the Hub, made if there is none."""
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return _HubDataset(hub.create_repo(repository, repo_type="dataset", private=not public).repo_id, not public, [])
    except HfHubHTTPError as error:
        if error.response.status_code not in MAY_EXIST:
            raise
        refusal = error
    name = repository if "/" in repository else hub.get_full_repo_name(repository)
    try:
        existing = hub.dataset_info(name)
    except HfHubHTTPError as error:
        if error.response.status_code != HTTPStatus.NOT_FOUND or refusal.response.status_code == HTTPStatus.CONFLICT:
            raise
        raise InputError(
            f"The token in HF_TOKEN neither finds {name} nor may create it ({_cause(refusal)}); "
            "create the dataset on the Hub, and let the token write to it."
        ) from error
    return _HubDataset(name, bool(existing.private), [file.rfilename for file in existing.siblings or ()])


def _cause(error: Exception) -> str:
    return " ".join((getattr(error, "server_message", None) or str(error)).split())


def _is_data(name: str) -> bool:
    return name.partition("/")[0] in CONFIGURATIONS and name.endswith(".parquet")
