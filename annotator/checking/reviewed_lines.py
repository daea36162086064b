"""What reviewers said of single lines.

An exception is about its line. So it outlives its decision's successors, and holds under a narrower part and after a
later run, until a reviewer sees the line again and ticks it.
"""

from collections.abc import Collection, Iterable

from annotator.checking.history import histories, makes_same_link, with_lines_that_count
from annotator.checking.records import Rule
from annotator.models import Corpus, Passage, ReviewedLine, TermDecision, User
from annotator.models.spans import term_of
from ontology.grouping import batched, first_of_each, group_by_key

BATCH = 500


class ReviewedLines:
    """Reads each term's history once. With a `viewer`, it leaves out their `hidden_exceptions`."""

    def __init__(self, corpus: Corpus, viewer: User | None = None) -> None:
        self._corpus, self._viewer = corpus, viewer
        self._terms: set[str] = set()
        self._decisions: dict[int, TermDecision] = {}

    def in_passages(self, passage_ids: Iterable[int]) -> dict[int, list[ReviewedLine]]:
        """The lines that count, by passage. The newest come first, and those of late decisions last."""
        lines = []
        for ids in batched(passage_ids, BATCH):
            stored = ReviewedLine.objects.filter(passage__in=ids, decision__corpus=self._corpus)
            self._read(set(stored.values_list("decision__term", flat=True)) - self._terms)
            lines += visible_to(self._viewer, [line for line in stored if line.decision_id in self._decisions])
        for line in lines:
            line.decision = self._decisions[line.decision_id]
        lines.sort(key=lambda line: (not line.decision.is_late, line.decision.at, line.decision.pk), reverse=True)
        return group_by_key((line.passage_id, line) for line in lines)

    def _read(self, terms: Collection[str]) -> None:
        for batch in batched(terms, BATCH):
            for history in histories(self._corpus, batch).values():
                self._decisions |= {decision.pk: decision for decision in with_lines_that_count(history)}
        self._terms.update(terms)


def hidden_exceptions(viewer: User | None, passage_ids: Iterable[int]) -> set[ReviewedLine]:
    """Those that a curator took from gold, where the viewer may not see the gold. Later decisions may repeat one."""
    hidden: set[ReviewedLine] = set()
    if viewer is None:
        return hidden
    for ids in batched(passage_ids, BATCH):
        open_passages = Passage.objects.filter(pk__in=ids).labels_visible_to(viewer)
        exceptions = ReviewedLine.objects.filter(passage__in=ids, is_exception=True).exclude(passage__in=open_passages)
        oldest_first = exceptions.select_related("decision").order_by("decision__at", "decision")
        for same in group_by_key(((line.passage_id, line.start, line.concept), line) for line in oldest_first).values():
            if same[0].decision.settles:  # one that settles reviewers' differences only repeats an earlier exception
                hidden.update(line for line in same if line.decision.user_id != viewer.pk)
    return hidden


def visible_to(viewer: User | None, lines: Collection[ReviewedLine]) -> list[ReviewedLine]:
    hidden = hidden_exceptions(viewer, {line.passage_id for line in lines if line.is_exception})
    return [line for line in lines if line not in hidden]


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
