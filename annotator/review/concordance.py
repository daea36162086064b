"""A name's occurrences in their context, varied so that the odd uses come first."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from pathlib import PurePath

from annotator.annotating.exposure import record_help
from annotator.checking import index
from annotator.checking.neighbours import neighbour_key, words_after, words_before
from annotator.checking.records import Name, Occurrence, Scope
from annotator.checking.reviewed_lines import ReviewedLines, last_word, lines_at
from annotator.checking.rules import Rules
from annotator.formats.context import words_around
from annotator.models import Corpus, Document, Help, Passage, ReviewedLine, Source, User
from annotator.review.text_search import OtherName, search_text
from annotator.review.variety import Use, varied
from ontology.grouping import batched, group_by_key
from ontology.languages import DEFAULT_LANGUAGE

FIRST_SCREEN = 15  # lines
EXAMPLES = 3  # lines
CONTEXT = 90  # characters on each side
MOST_PARTS = 8  # offered on each side
SMALL_WORDS = 100  # the commonest of a language, which say little about a name's sense
SMALL_WORD_WEIGHT = 0.1  # of its count, so that the "of" after "consumption" is still offered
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
    recorded as help that the user has seen.
    """
    reader = _Reader(user, corpus, [scope.name.term])
    if scope.name.source != Source.ADDED:
        return reader.concordance(scope, _uses(corpus, [scope.name])[scope.name], max(offset, 0), limit)
    text = text or reader.rules.added_names().get(scope.name.term, scope.name.term)
    occurrences, elsewhere = search_text(corpus, scope.name.term, text)
    return reader.concordance(scope, _with_documents(occurrences), max(offset, 0), limit, elsewhere)


def first_screens(user: User | None, corpus: Corpus, scopes: Collection[Scope]) -> dict[Scope, Concordance]:
    """For a few names of the list, or their parts."""
    names = {scope.name for scope in scopes}
    reader, uses = _Reader(user, corpus, {name.term for name in names}), _uses(corpus, names)
    return {scope: reader.concordance(scope, uses[scope.name], 0, FIRST_SCREEN) for scope in scopes}


def example_lines(
    user: User | None, corpus: Corpus, names: Iterable[Name], limit: int = EXAMPLES
) -> dict[Name, list[ConcordanceLine]]:
    """For any number of names of the list: the first lines of each one's concordance, but for exceptions."""
    examples = {}
    for batch in batched(names, BATCH):
        reader = _Reader(user, corpus, {name.term for name in batch})
        chosen = {}
        for name, uses in _uses(corpus, batch).items():
            reached, _ = reader.in_scope(Scope(name), uses)
            chosen[name] = varied(reached, limit, reader.small_words, name.source == Source.DROPPED)
        for name, lines in reader.lines(chosen).items():
            examples[name] = [line for line in lines if not line.is_exception]
    return examples


def source_of(document: Document) -> str:
    """Its journal and title or, failing those, the name of its file in words."""
    in_words = PurePath(document.name).stem.replace("_", " ")
    return ": ".join(filter(None, [document.journal, document.title])) or in_words


class _Reader:
    def __init__(self, user: User | None, corpus: Corpus, terms: Collection[str]) -> None:
        self.user, self.corpus = user, corpus
        self.rules = Rules.of(corpus, terms)
        languages = corpus.documents.order_by().values_list("language", flat=True).distinct()
        self.small_words = frozenset[str]().union(*map(_small_words, {DEFAULT_LANGUAGE, *languages}))

    def concordance(
        self, scope: Scope, uses: list[Use], offset: int, limit: int, elsewhere: Sequence[OtherName] = ()
    ) -> Concordance:
        reached, contested = self.in_scope(scope, uses)
        shown = varied(reached, offset + limit, self.small_words, scope.name.source == Source.DROPPED)[offset:]
        lines = self.lines({scope.name: shown})[scope.name]
        parts = [self._parts(scope, side, reached, contested) for side in ("before", "after")]
        return Concordance(len(reached), lines, _forms(reached), parts[0], parts[1], list(elsewhere))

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
        reached, contested = [], []
        for use in uses:
            is_near = use.before.endswith(last_words) or use.after.startswith(first_words)
            rule = reaching(scope.name, use.text, use.before, use.after) if is_near else None
            if rule is None or rule.scope.words <= scope.words:
                reached.append(use)
            elif rule.scope.words == scope.words + 1:
                contested.append(use)
        return reached, contested

    def lines(self, chosen: Mapping[Name, list[Use]]) -> dict[Name, list[ConcordanceLine]]:
        """Records them as help."""
        passages = self._passages(use.passage for uses in chosen.values() for use in uses)
        reviewed = ReviewedLines(self.corpus).in_passages(passages)
        lines: dict[Name, list[ConcordanceLine]] = {name: [] for name in chosen}
        for name, uses in chosen.items():
            for use in uses:
                if passage := passages.get(use.passage):
                    here = lines_at(reviewed.get(use.passage, []), name.term, use.start, use.end)
                    said = last_word(here, self.rules.reaching(name, use.text, use.before, use.after)) if here else None
                    lines[name].append(_line(use, passage, said))
        if self.user:
            for ids in batched(passages, BATCH):
                record_help(self.user, ids, [Help.SUGGESTIONS])
        return lines

    def _passages(self, ids: Iterable[int]) -> dict[int, Passage]:
        """Without any that reviewers may not be shown, whatever the index holds."""
        passages = self.corpus.passages.included().assisted().select_related("document")
        fields = ["corpus", "number", "text", "document__name", "document__title", "document__journal"]
        return passages.only(*fields).in_bulk(set(ids))

    def _parts(self, scope: Scope, side: str, reached: list[Use], contested: list[Use]) -> list[Part]:
        size = len(getattr(scope, side).split()) + 1
        words = slice(-size, None) if side == "before" else slice(size)
        new_word = 0 if side == "before" else -1
        counts, examples = _by_neighbours(reached, side, words, size)
        further, _ = _by_neighbours(contested, side, words, size)

        def rank(key: str) -> tuple[float, str]:
            word = key.split()[new_word]
            says_little = word in self.small_words or word.isdigit()
            return -counts[key] * (SMALL_WORD_WEIGHT if says_little else 1), key

        keys = sorted(counts, key=rank)[:MOST_PARTS]
        passages = self._passages(examples[key].passage for key in keys)
        parts = []
        for key in keys:
            if passage := passages.get(examples[key].passage):
                printed = _printed_neighbours(passage.text, examples[key], side, size)
                part = scope._replace(before=key) if side == "before" else scope._replace(after=key)
                parts.append(Part(part, printed or key, counts[key] + further[key]))
        return parts


def _by_neighbours(uses: list[Use], side: str, words: slice, size: int) -> tuple[Counter[str], dict[str, Use]]:
    """How many have each `size` neighbours on one side, and one that has."""
    neighbours = list(map(attrgetter(side), uses))
    last_with = dict(zip(neighbours, uses, strict=True))
    counts: Counter[str] = Counter()
    examples = {}
    for all_words, count in Counter(neighbours).items():
        if len(nearest := all_words.split()[words]) == size:
            key = " ".join(nearest)
            counts[key] = counts.get(key, 0) + count
            examples[key] = last_with[all_words]
    return counts, examples


def _printed_neighbours(text: str, use: Use, side: str, size: int) -> str:
    found = (words_before(text, use.start) if side == "before" else words_after(text, use.end))[:size]
    found.sort(key=lambda word: word.start())
    return text[found[0].start() : found[-1].end()] if found else ""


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
        text=use.text,
        right=right,
        before=use.before,
        after=use.after,
        year=use.year,
        source=source_of(passage.document),
        flag=use.flag,
        confidence=use.confidence,
        is_exception=bool(said and said.is_exception),
        exception_concept=said.concept if said else "",
        exception_label=said.label if said else "",
    )


@cache
def _small_words(language: str) -> frozenset[str]:
    """As neighbours' keys."""
    import wordfreq  # slow to import

    if language not in wordfreq.available_languages("small"):
        return frozenset()
    return frozenset(map(neighbour_key, wordfreq.top_n_list(language, SMALL_WORDS, wordlist="small")))


def _uses(corpus: Corpus, names: Collection[Name]) -> dict[Name, list[Use]]:
    wanted = set(names)
    found = group_by_key((each.name, each) for each in index.all_occurrences(corpus) if each.name in wanted)
    return {name: _with_documents(found.get(name, [])) for name in names}


def _with_documents(occurrences: Sequence[Occurrence]) -> list[Use]:
    documents = {}
    for ids in batched({each.passage for each in occurrences}, BATCH):
        rows = Passage.objects.filter(pk__in=ids).values_list("pk", "document", "document__year")
        documents |= {pk: (document, year) for pk, document, year in rows}
    fields = attrgetter("passage", "start", "end", "text", "before", "after", "flag", "confidence")
    return [Use._make(fields(each) + documents[each.passage]) for each in occurrences if each.passage in documents]
