"""The flag and the breadth that a decision leaves as the run suggested them."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Count, F

from annotator.models import DroppedCandidate, Source, Suggestion, TermDecision, Verdict
from ontology.grouping import batched
from ontology.languages import printed_form

BATCH = 500
MODELS: dict[Source, type[Suggestion | DroppedCandidate]] = {
    Source.SUGGESTED: Suggestion,
    Source.DROPPED: DroppedCandidate,
}


def suggested_marks(decisions: Iterable[TermDecision]) -> dict[uuid.UUID, tuple[str, bool]]:
    """By key, the commonest flag and `broader` that the shown run gives each name, printed as its decision has it."""
    marks = {}
    for batch in batched((each for each in decisions if each.verdict == Verdict.LINK), BATCH):
        seen: dict[tuple[object, ...], Counter[tuple[str, bool]]] = defaultdict(Counter)
        for source, model in MODELS.items():
            terms, corpora = {each.term for each in batch}, {each.corpus_id for each in batch}
            rows = model.objects.shown().filter(term__in=terms, run__corpus__in=corpora)
            rows = rows.filter(passage__draw__gte=F("passage__corpus__unassisted_share"))  # as the reviewer saw them
            columns = ("run__corpus", "concept", "text", "flag", "broader")
            for corpus, concept, text, flag, broader, count in rows.values_list(*columns).annotate(Count("pk")):
                seen[corpus, source.value, concept, printed_form(text)][flag, broader] += count
        for each in batch:
            if counts := seen.get((each.corpus_id, each.source, each.suggested, printed_form(each.text))):
                marks[each.key] = max(sorted(counts), key=counts.__getitem__)
    return marks
