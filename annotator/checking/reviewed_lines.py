"""What reviewers said of single lines.

An exception is about its line. So it outlives its decision's successors, and holds under a narrower part and after a
later run, until a reviewer sees the line again and ticks it.
"""

from collections.abc import Collection, Iterable

from annotator.checking.history import histories, makes_same_link, with_lines_that_count
from annotator.checking.records import Rule
from annotator.models import Corpus, ReviewedLine, TermDecision
from annotator.models.spans import term_of
from ontology.grouping import batched, first_of_each, group_by_key

BATCH = 500


class ReviewedLines:
    """Reads each term's history once."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._terms: set[str] = set()
        self._decisions: dict[int, TermDecision] = {}

    def in_passages(self, passage_ids: Iterable[int]) -> dict[int, list[ReviewedLine]]:
        """The lines that count, by passage. The newest come first, and those of late decisions last."""
        lines = []
        for ids in batched(passage_ids, BATCH):
            stored = ReviewedLine.objects.filter(passage__in=ids, decision__corpus=self._corpus)
            self._read(set(stored.values_list("decision__term", flat=True)) - self._terms)
            lines += [line for line in stored if line.decision_id in self._decisions]
        for line in lines:
            line.decision = self._decisions[line.decision_id]
        lines.sort(key=lambda line: (not line.decision.is_late, line.decision.at, line.decision.pk), reverse=True)
        return group_by_key((line.passage_id, line) for line in lines)

    def _read(self, terms: Collection[str]) -> None:
        for batch in batched(terms, BATCH):
            for history in histories(self._corpus, batch).values():
                self._decisions |= {decision.pk: decision for decision in with_lines_that_count(history)}
        self._terms.update(terms)


def lines_at(lines: Iterable[ReviewedLine], term: str, start: int, end: int) -> list[ReviewedLine]:
    """Those of a passage's lines that are about this term at this place. A correction may have changed their words."""
    here = (line for line in lines if line.start < end and start < line.end)
    return [line for line in here if term in (line.decision.term, term_of(line.text))]


def last_word(lines: Iterable[ReviewedLine], rule: Rule | None) -> ReviewedLine | None:
    """Of the lines at one place: the exception that holds there, or the tick of one who saw what the rule does."""
    for line in first_of_each(lines, key=lambda line: line.decision.user_id):
        if line.is_exception or (rule and makes_same_link(line.decision, rule.judgement)):
            return line
    return None
