"""What imports took for boilerplate in a corpus, whether it is still excluded or was put back."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef

from annotator.formats.texts.boilerplate.kinds import NAMES
from annotator.models import Corpus, Coverage, Passage
from annotator.models.passages import PassageQuerySet


@dataclass(slots=True)
class KindCount:
    kind: str
    name: str
    excluded: int = 0
    put_back: int = 0


def boilerplate_of(corpus: Corpus) -> PassageQuerySet:
    # Written as the condition of its index is.
    return corpus.passages.visible().filter(exclusion_reason__gt="")


def outside_excluded_documents(passages: PassageQuerySet, corpus: Corpus) -> PassageQuerySet:
    """Putting back a kind must not bring the headings of a document that the lead has excluded whole."""
    by_lead = excluded_in(corpus).filter(exclusion_reason="")
    whole = corpus.documents.filter(pk__in=by_lead.values("document"))
    whole = whole.filter(~Exists(Passage.objects.included().filter(document=OuterRef("pk"))))
    return passages.exclude(document__in=whole)


def excluded_in(corpus: Corpus) -> PassageQuerySet:
    # Written with `in`, and with every standing, so that the queue's index serves it.
    return corpus.passages.visible().filter(standing__in=Passage.Standing.values, is_excluded__in=[True])


def count_by_kind(passages: PassageQuerySet) -> list[KindCount]:
    counts = {kind: KindCount(kind, several) for kind, (_, several) in NAMES.items()}
    for kind, is_excluded, count in passages.values_list("exclusion_reason", "is_excluded").annotate(Count("pk")):
        row = counts[kind]
        if is_excluded:
            row.excluded = count
        else:
            row.put_back = count
    return [row for row in counts.values() if row.excluded or row.put_back]


def count_excluded_boilerplate(corpus: Corpus) -> int:
    return boilerplate_of(corpus).filter(is_excluded=True).count()


def count_put_back_without_suggestions(corpus: Corpus) -> int:
    """Runs pass over excluded passages. The same run, started again, does just those that it lacks."""
    own_coverage = Coverage.objects.filter(run__corpus=corpus, run__is_external=False)
    if not corpus.runs.filter(is_external=False).exists():
        return 0
    waiting = boilerplate_of(corpus).filter(is_excluded=False).filter(finished_readings__lt=corpus.readings_required)
    return waiting.filter(~Exists(own_coverage.filter(passage=OuterRef("pk")))).count()
