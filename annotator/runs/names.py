"""A run's name, and the part of its corpus that it has done."""

from annotator.formats.report import counted
from annotator.models import Document, Run
from annotator.models.corpora import NAME_LIMIT
from annotator.models.passages import PassageQuerySet
from annotator.runs.pending import left_to_do
from ontology.errors import InputError

UNFINISHED = "unfinished"


def check_run_name(name: str) -> str:
    name = name.strip()
    if not name or len(name) > NAME_LIMIT or not name.isprintable():
        raise InputError(f"A run needs a name of 1 to {NAME_LIMIT} printable characters.")
    return name


def rename(run: Run, name: str) -> None:
    """With an empty name, it goes by its description again."""
    name = check_run_name(name) if name.strip() else ""
    for other in run.corpus.runs.exclude(pk=run.pk):
        if other.title.casefold() == name.casefold():
            raise InputError(f"Run {other.pk} is called “{other.title}” already; choose another name.")
    run.name = name
    run.save(update_fields=["name"])


def record_part(run: Run, wanted: PassageQuerySet) -> None:
    """Call when it ends. `wanted` is all that it could have done."""
    run.part = ""
    if left_to_do(run, wanted).exists():
        done = run.coverage.filter(passage__corpus=run.corpus_id)
        passages = counted(done.count(), "passage")
        names = Document.objects.filter(pk__in=done.values("passage__document")).values_list("name", flat=True)
        first_two = list(names[:2])
        run.part = f"{passages} of {first_two[0][:80]}" if len(first_two) == 1 else passages
    run.save(update_fields=["part"])
