"""The checked tier, and what else term review keeps for a passage, as records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from django.db.models import F, Q

from annotator.checking.decision_records import person_of
from annotator.checking.links import CheckedLink, Checker
from annotator.formats.annotations.records import (
    CheckedRecord,
    KeptDifferenceRecord,
    ReviewedLineRecord,
    fields_of,
    values_of,
)
from annotator.models import Corpus, Coverage, DroppedCandidate, KeptDifference, Passage, ReviewedLine, TermDecision
from annotator.models.spans import span_values
from linking.spans import Prediction
from ontology.grouping import group_by_key


class CheckedTier:
    """By the decisions that stood when it was made, however long the export takes."""

    def __init__(self, corpora: Iterable[Corpus]) -> None:
        self._checkers = {corpus.pk: Checker(corpus) for corpus in corpora}
        decisions = TermDecision.objects.filter(corpus__in=list(self._checkers))
        self._reviewers = dict(decisions.values_list("key", "user__pseudonym"))

    def links_in(self, passages: Sequence[Passage]) -> dict[int, tuple[CheckedRecord, ...]]:
        """Only for those that the shown run has done, or in which a decision made a link."""
        covered = set(Coverage.objects.filter(passage__in=passages).shown().values_list("passage", flat=True))
        found = {}
        for corpus, own in group_by_key((passage.corpus_id, passage) for passage in passages).items():
            for pk, links in self._checkers[corpus].links_in({each.pk: each.text for each in own}).items():
                if links or pk in covered:
                    found[pk] = tuple(map(self._record, links))
        return found

    def _record(self, link: CheckedLink) -> CheckedRecord:
        values = fields_of(link)
        values.update(basis=link.basis.value, file=link.file or None)
        if link.decision:
            values.update(decision=str(link.decision), reviewer=self._reviewers.get(link.decision))
        return CheckedRecord(**values)


def dropped_candidates(ids: Sequence[int], releases: dict[int, str]) -> dict[int, dict[int, list[Prediction]]]:
    """By passage and run. `releases` has that of each run which is wanted."""
    found: dict[int, dict[int, list[Prediction]]] = defaultdict(dict)
    rows = DroppedCandidate.objects.filter(passage__in=ids).order_by("run", "start", "end", "pk")
    for row in rows.values():
        if (run := row["run_id"]) in releases:
            candidate = Prediction(**span_values(row), release=releases[run])
            found[row["passage_id"]].setdefault(run, []).append(candidate)
    return found


def reviewed_lines(passages: Sequence[Passage], keys: Collection[UUID]) -> dict[int, list[ReviewedLineRecord]]:
    """By passage, those of the decisions with these keys."""
    found = defaultdict(list)
    rows = ReviewedLine.objects.filter(passage__in=passages if keys else [], decision__corpus=F("passage__corpus"))
    for line in rows.select_related("decision").order_by("start", "end", "decision__at", "decision", "pk"):
        if line.decision.key in keys:
            values = values_of(line, ReviewedLineRecord, "decision")
            found[line.passage_id].append(ReviewedLineRecord(**values, decision=line.decision.key))
    return found


def kept_differences(passages: Sequence[Passage], keys: Collection[UUID]) -> dict[int, list[KeptDifferenceRecord]]:
    """By passage, those of the decisions with these keys, and those of rules from files of names."""
    found = defaultdict(list)
    rows = KeptDifference.objects.filter(Q(decision=None) | Q(decision__corpus=F("passage__corpus")))
    for kept in rows.filter(passage__in=passages).select_related("decision", "user").order_by("at", "pk"):
        key = kept.decision.key if kept.decision else None
        if key is None or key in keys:
            curator = person_of(kept.user) if kept.user else None
            record = KeptDifferenceRecord(decision=key, digest=kept.digest, curator=curator, at=kept.at)
            found[kept.passage_id].append(record)
    return found
