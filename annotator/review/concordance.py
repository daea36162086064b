"""A name's occurrences in their context, varied so that the odd uses come first."""

from collections import Counter
from dataclasses import dataclass

from annotator.annotating.exposure import record_help
from annotator.checking import index
from annotator.checking.records import Scope
from annotator.checking.rules import Rules
from annotator.formats.context import words_around
from annotator.models import Corpus, Help, User

FIRST_SCREEN = 15  # lines
CONTEXT = 90  # characters on each side
MOST_PARTS = 8  # offered on each side


@dataclass(frozen=True, slots=True)
class ConcordanceLine:
    passage: int
    number: int  # of the passage
    start: int
    end: int
    left: str
    text: str
    right: str
    before: str  # the keys of its neighbours
    after: str
    year: int | None
    source: str  # its document, as a reader would name it
    flag: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Part:
    """A way to split the occurrences further."""

    scope: Scope
    words: str  # the neighbours, as printed
    count: int


@dataclass(frozen=True, slots=True)
class Concordance:
    total: int
    lines: list[ConcordanceLine]
    forms: list[tuple[str, int, str]]  # each printed form, with its count and its suggested flag; commonest first
    parts_before: list[Part]  # by one more word on that side; commonest first
    parts_after: list[Part]


def concordance(
    user: User | None, corpus: Corpus, scope: Scope, offset: int = 0, limit: int = FIRST_SCREEN
) -> Concordance:
    """The occurrences that a decision on this scope would reach: not those of a narrower part that is decided.

    An added name need not be decided yet. The lines are recorded as help that the user has seen.
    """
    rules = Rules.of(corpus, [scope.name.term])
    narrower = [rule.scope for rule in rules if rule.scope.name == scope.name and rule.scope.words > scope.words]
    found = [
        each
        for each in index.occurrences_of(corpus, scope.name)
        if scope.has_neighbours(each.before, each.after)
        and not any(part.has_neighbours(each.before, each.after) for part in narrower)
    ]
    shown = found[offset : offset + limit]
    passages = corpus.passages.select_related("document").in_bulk({each.passage for each in shown})
    lines = []
    for each in shown:
        passage = passages[each.passage]
        left, right = words_around(passage.text, each.start, each.end, CONTEXT)
        place = each.passage, passage.number or 0, each.start, each.end
        about = passage.document.year, passage.document.name, each.flag, each.confidence
        lines.append(ConcordanceLine(*place, left, each.text, right, each.before, each.after, *about))
    if user:
        record_help(user, passages, [Help.SUGGESTIONS])
    forms = Counter((each.text, each.flag) for each in found).most_common()
    size_before, size_after = len(scope.before.split()) + 1, len(scope.after.split()) + 1
    before = Counter(" ".join(e.before.split()[-size_before:]) for e in found if len(e.before.split()) >= size_before)
    after = Counter(" ".join(e.after.split()[:size_after]) for e in found if len(e.after.split()) >= size_after)
    return Concordance(
        len(found),
        lines,
        [(text, count, flag) for (text, flag), count in forms],
        [Part(scope._replace(before=key), key, count) for key, count in before.most_common(MOST_PARTS)],
        [Part(scope._replace(after=key), key, count) for key, count in after.most_common(MOST_PARTS)],
    )
