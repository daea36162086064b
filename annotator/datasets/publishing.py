"""Uploading an export to the Hugging Face Hub."""

from http import HTTPStatus
from pathlib import Path

from annotator.datasets.destination import own_files
from annotator.formats.annotations.hf_rows import CONFIGURATIONS
from annotator.models.texts import DocumentQuerySet
from ontology.errors import InputError


def check_licence(documents: DocumentQuerySet, given: str = "") -> None:
    """`given` stands in for the corpora's own."""
    licences = {corpus.name: given.strip() or corpus.licence.strip() for corpus in documents.corpora()}
    if missing := [name for name, licence in licences.items() if not licence]:
        raise InputError(f"“{missing[0]}” has no licence; set one on its Settings page, or give --licence.")
    if len(set(licences.values())) > 1:
        raise InputError("These corpora have different licences; push each by itself, or give --licence.")


def push(folder: Path, repository: str, public: bool = False) -> str:
    """Upload the last export in `folder`, and nothing else there, as one commit. Return the dataset's address."""
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError, HTTPError

    hub, files = HfApi(), own_files(folder)
    try:
        try:
            repository = hub.create_repo(repository, repo_type="dataset", private=not public).repo_id
            earlier = []
        except HfHubHTTPError as error:
            if error.response.status_code != HTTPStatus.CONFLICT:
                raise
            existing = hub.dataset_info(repository)
            if not existing.private and not public:
                raise InputError(f"{repository} exists and is public; add --public to publish there.") from None
            earlier = [file.rfilename for file in existing.siblings or ()]
        stale = [name for name in earlier if name not in files and _is_data(name)]
        added = [CommitOperationAdd(name, folder / name) for name in files]
        hub.create_commit(
            repository,
            [*added, *map(CommitOperationDelete, stale)],
            repo_type="dataset",
            commit_message="Export from Nosograph",
        )
    except HFValidationError as error:
        raise InputError(f"“{repository}” is no name for a repository; write it as OWNER/NAME.") from error
    except (HTTPError, OSError, ValueError) as error:
        cause = getattr(error, "server_message", None) or " ".join(str(error).split())
        raise InputError(
            f"The export is in {folder}, but the upload failed ({cause}); "
            "check the connection, and that HF_TOKEN holds a token that may write."
        ) from error
    return f"{hub.endpoint}/datasets/{repository}"


def _is_data(name: str) -> bool:
    return name.partition("/")[0] in CONFIGURATIONS and name.endswith(".parquet")
