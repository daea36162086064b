"""A name's occurrences in their context, varied so that the odd uses come first."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from annotator.annotating.exposure import record_exceptions_shown, record_review_help
from annotator.checking import index
from annotator.checking.records import Name, Occurrence, Scope
from annotator.checking.reviewed_lines import ReviewedLines, last_word, lines_at
from annotator.checking.rules import Rules
from annotator.checking.text_matching import is_abbreviation
from annotator.formats.context import words_around
from annotator.formats.texts.names import SUFFIX
from annotator.models import Corpus, Document, IndexedName, IndexedOccurrence, Passage, ReviewedLine, Source, User
from annotator.review.parts import Side, small_words_of, splits
from annotator.review.text_search import OtherName, search_text
from annotator.review.variety import Use, varied
from ontology.grouping import batched, group_by_key

FIRST_SCREEN = 15  # lines
EXAMPLES = 3  # lines
CONTEXT = 90  # characters on each side
BATCH = 500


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
    is_exception: bool = False  # a reviewer unticked it, and that still holds
    exception_concept: str = ""  # what it is instead, if they said
    exception_label: str = ""


@dataclass(frozen=True, slots=True)
class Part:
    """A way to split the occurrences further."""

    scope: Scope
    words: str  # the neighbours, as printed
    count: int  # the total of its own concordance


@dataclass(frozen=True, slots=True)
class Concordance:
    total: int
    lines: list[ConcordanceLine]
    forms: list[tuple[str, int, str]]  # each printed form, with its count and its suggested flag; commonest first
    parts_before: list[Part]  # by one more word on that side, if undecided; the most telling first
    parts_after: list[Part]
    elsewhere: list[OtherName] = field(default_factory=list)  # for an added name


def concordance(
    user: User | None, corpus: Corpus, scope: Scope, offset: int = 0, limit: int = FIRST_SCREEN, *, text: str = ""
) -> Concordance:
    """The occurrences that a decision on this scope would reach: not those of a narrower part that is decided.

    An added name need not be decided yet; give its `text`, since "ALL" finds less than "all" does. The lines are
    recorded as help that the user has seen. Raises `index.BeingPrepared`.
    """
    reader = _Reader(user, corpus, [scope.name.term])
    offset = max(offset, 0)
    if scope.name.source == Source.ADDED:
        text = text or reader.rules.added_names().get(scope.name.term, scope.name.term)
        if not _is_indexed(corpus, reader.rules, scope.name.term, text):
            occurrences, elsewhere = search_text(corpus, scope.name.term, text)
            return reader.concordance(scope, _with_documents(occurrences), offset, limit, elsewhere)
    return reader.concordance(scope, dict(_uses(corpus, [scope.name]))[scope.name], offset, limit)


def example_lines(
    user: User | None, corpus: Corpus, names: Iterable[Name], limit: int = EXAMPLES
) -> dict[Name, list[ConcordanceLine]]:
    """For any number of names of the list: the first lines of each one's concordance, but for exceptions."""
    examples = {}
    for batch in batched(names, BATCH):
        reader = _Reader(user, corpus, {name.term for name in batch})
        chosen = {}
        for name, uses in _uses(corpus, batch):
            reached, _ = reader.in_scope(Scope(name), uses)
            chosen[name] = varied(reached, limit, reader.small_words, name.source == Source.DROPPED)
        for name, lines in reader.lines(chosen).items():
            examples[name] = [line for line in lines if not line.is_exception]
    return examples


def source_of(document: Document) -> str:
    """Its journal and title or, failing those, the name of its file in words."""
    in_words = SUFFIX.sub("", document.name).replace("_", " ")
    return ": ".join(filter(None, [document.journal, document.title])) or in_words


class _Reader:
    def __init__(self, user: User | None, corpus: Corpus, terms: Collection[str]) -> None:
        self.user, self.corpus = user, corpus
        self.rules = Rules.of(corpus, terms)
        self.small_words = small_words_of(corpus)

    def concordance(
        self, scope: Scope, uses: list[Use], offset: int, limit: int, elsewhere: Sequence[OtherName] = ()
    ) -> Concordance:
        reached, taken_over = self.in_scope(scope, uses)
        shown = varied(reached, offset + limit, self.small_words, scope.name.source == Source.DROPPED)[offset:]
        lines = self.lines({scope.name: shown})[scope.name]
        before, after = (
            self._parts(scope, "before", reached, taken_over),
            self._parts(scope, "after", reached, taken_over),
        )
        return Concordance(len(reached), lines, _forms(reached), before, after, list(elsewhere))

    def in_scope(self, scope: Scope, uses: list[Use]) -> tuple[list[Use], list[Use]]:
        """Those that a decision would reach, and those that one on a part with one more word would take over."""
        if scope.words:
            uses = [use for use in uses if scope.has_neighbours(use.before, use.after)]
        parts = [rule.scope for rule in self.rules.for_term(scope.name.term) if rule.scope.words > scope.words]
        if not parts:
            return uses, []
        # Most lines have none of the parts' nearest words, which is much quicker to tell than the rule is.
        last_words = tuple(part.before.split()[-1] for part in parts if part.before)
        first_words = tuple(part.after.split()[0] for part in parts if part.after)
        reaching = cache(self.rules.reaching)
        reached, taken_over = [], []
        for use in uses:
            is_near = use.before.endswith(last_words) or use.after.startswith(first_words)
            rule = reaching(scope.name, use.text, use.before, use.after) if is_near else None
            if rule is None or rule.scope.words <= scope.words:
                reached.append(use)
            elif rule.scope.words == scope.words + 1:
                taken_over.append(use)
        return reached, taken_over

    def lines(self, chosen: Mapping[Name, list[Use]]) -> dict[Name, list[ConcordanceLine]]:
        """Records them as help."""
        passages = self._passages(use.passage for uses in chosen.values() for use in uses)
        reviewed = ReviewedLines(self.corpus, self.user).in_passages(passages)
        lines: dict[Name, list[ConcordanceLine]] = {name: [] for name in chosen}
        last_words = []
        for name, uses in chosen.items():
            for use in uses:
                if passage := passages.get(use.passage):
                    here = lines_at(reviewed.get(use.passage, []), name.term, use.start, use.end)
                    said = last_word(here, self.rules.reaching(name, use.text, use.before, use.after)) if here else None
                    lines[name].append(_line(use, passage, said))
                    last_words.append(said)
        if self.user:
            record_review_help(self.user, passages)
            record_exceptions_shown(self.user, filter(None, last_words))
        return lines

    def _passages(self, ids: Iterable[int]) -> dict[int, Passage]:
        """Without any that reviewers may not be shown, whatever the index holds."""
        passages = Passage.objects.included().assisted().select_related("document")
        fields = ["corpus", "number", "text", "document__name", "document__title", "document__journal"]
        found = passages.only(*fields).in_bulk(set(ids))  # by id alone, or SQLite would walk the whole corpus
        return {pk: passage for pk, passage in found.items() if passage.corpus_id == self.corpus.pk}

    def _parts(self, scope: Scope, side: Side, reached: list[Use], taken_over: list[Use]) -> list[Part]:
        found = splits(scope, side, reached, taken_over, self.small_words)
        passages = self._passages(split.example.passage for split in found)
        return [
            Part(split.scope, split.printed_in(passage.text), split.size)
            for split in found
            if (passage := passages.get(split.example.passage))
        ]


def _forms(uses: list[Use]) -> list[tuple[str, int, str]]:
    """A form has the flag that it was most often given."""
    flags = group_by_key(
        (text, (count, flag)) for (text, flag), count in Counter(map(attrgetter("text", "flag"), uses)).items()
    )
    forms = [(text, sum(count for count, _ in counts), max(counts)[1]) for text, counts in flags.items()]
    return sorted(forms, key=lambda form: (-form[1], form[0]))


def _line(use: Use, passage: Passage, said: ReviewedLine | None) -> ConcordanceLine:
    left, right = words_around(passage.text, use.start, use.end, CONTEXT)
    return ConcordanceLine(
        passage=passage.pk,
        number=passage.number or 0,
        start=use.start,
        end=use.end,
        left=left,
        text=passage.text[use.start : use.end],  # the index cuts a long one short
        right=right,
        before=use.before,
        after=use.after,
        year=use.year or None,
        source=source_of(passage.document),
        flag=use.flag,
        confidence=use.confidence,
        is_exception=bool(said and said.is_exception),
        exception_concept=said.concept if said else "",
        exception_label=said.label if said else "",
    )


def _is_indexed(corpus: Corpus, rules: Rules, term: str, text: str) -> bool:
    """Whether the index has all the places of an added name, as these words find them."""
    added = rules.added_names().get(term)
    return added is not None and is_abbreviation(added) == is_abbreviation(text) and index.prepare(corpus).is_complete


def _uses(corpus: Corpus, names: Collection[Name]) -> Iterator[tuple[Name, list[Use]]]:
    """One name's at a time, since all of them may be a million. Raises `BeingPrepared`."""
    index.require(corpus)
    indexed = IndexedName.objects.filter(corpus=corpus, term__in={name.term for name in names})
    by_name = {Name(*name): pk for pk, *name in indexed.values_list("pk", *Name._fields)}
    rows = IndexedOccurrence.objects.order_by("passage", "start", "end").values_list(*Use._fields)
    for name in names:
        yield name, _read(rows.filter(name=by_name[name])) if name in by_name else []


def _read(rows: QuerySet[Any]) -> list[Use]:
    """Straight from the database, which for 50,000 is much quicker than through the queryset."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return list(map(Use._make, cursor))


def _with_documents(occurrences: Sequence[Occurrence]) -> list[Use]:
    documents: dict[int, tuple[int, int]] = {}
    for ids in batched({each.passage for each in occurrences}, BATCH):
        rows = Passage.objects.filter(pk__in=ids).values_list("pk", "document", "document__year")
        documents |= {pk: (document, year or 0) for pk, document, year in rows}
    fields = attrgetter("passage", "start", "end", "text", "before", "after", "flag", "confidence")
    return [Use._make(fields(each) + documents[each.passage]) for each in occurrences if each.passage in documents]
