"""The corpus that a file goes into, with the settings that an export brings. Its gold follows from them."""

from typing import Any

from django.db import transaction

from annotator.corpora.settings import QUEUE_SETTINGS
from annotator.formats.annotations.header import Header
from annotator.formats.report import Report
from annotator.models import Corpus, Reading

# A value is taken or left together with those that belong to it.
GROUPS = {
    "licence": ("licence",),
    "authors and acknowledgements": ("authors", "acknowledgements"),
    "guideline": ("guideline", "guideline_version"),
    "required readings": ("readings_required",),
    "namespaces": ("namespaces", "suggested_namespaces"),
    "suggestions": ("suggestions",),
    "others' spans": ("others_spans",),
    "unassisted share": ("unassisted_share",),
    "sample": ("sample_size", "sample_seed", "historical_first"),
    "replaced concepts": ("settlements", "earlier_settlements"),
}


def has_no_work(corpus: Corpus) -> bool:
    """Whether nobody has yet worked under the corpus's own settings."""
    return not corpus.readings.exclude(pk__in=Reading.objects.untouched().filter(corpus=corpus)).exists()


def new_corpus(name: str, header: Header, dry_run: bool) -> Corpus:
    """It requires one reading, unless the file brings settings. In a dry run it is not saved."""
    values = {"readings_required": 1, **_settings_in(header), "is_sample": header.is_sample}
    if dry_run:
        return Corpus(name=name, **values)
    with transaction.atomic():
        corpus = Corpus.objects.get_or_create_named(name, **values)
        _add_earlier_guidelines(corpus, header)
    return corpus


def apply_settings(corpus: Corpus, header: Header, report: Report, dry_run: bool) -> None:
    """Give a corpus in which nobody has worked the file's settings, but for those that its lead has set."""
    given, defaults, may_take = _settings_in(header), Corpus(), has_no_work(corpus)
    changes, taken, kept = {}, [], []
    for title, names in GROUPS.items():
        differing = {name: given[name] for name in names if name in given and given[name] != getattr(corpus, name)}
        if differing and may_take and all(getattr(corpus, name) == getattr(defaults, name) for name in names):
            changes.update(differing)
            taken.append(title)
        elif differing:
            kept.append(title)
    if taken:
        report.note(f"The corpus takes these settings from the file: {', '.join(taken)}.")
    if kept:
        report.note(f"The corpus keeps its own settings where the file has others: {', '.join(kept)}.")
    if QUEUE_SETTINGS & changes.keys() and corpus.last_number():
        changes["queue_is_outdated"] = True
    for name, value in changes.items():
        setattr(corpus, name, value)
    if changes and not dry_run:
        with transaction.atomic():
            corpus.save(update_fields=changes)
            if "guideline" in taken:
                _add_earlier_guidelines(corpus, header)


def _settings_in(header: Header) -> dict[str, Any]:
    """Several corpora in one file share only the fewest readings that any of them requires."""
    if len(header.corpora) == 1:
        return header.corpora[0].model_dump(mode="json", exclude={"name", "is_sample", "earlier_guidelines"})
    if header.corpora:
        return {"readings_required": min(corpus.readings_required for corpus in header.corpora)}
    return {}


def _add_earlier_guidelines(corpus: Corpus, header: Header) -> None:
    if len(header.corpora) == 1:
        for version, text in header.corpora[0].earlier_guidelines.items():
            corpus.earlier_guidelines.get_or_create(version=version, defaults={"text": text})
