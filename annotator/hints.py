"""What experts have taught: names linked before, and proposals rejected before. Worked out for each request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from annotator.models import Annotation, Corpus, GoldMention, Passage, Rejection, User
from annotator.models.spans import first_word_of, term_of
from ontology.spelling import WORD

FADE = 0.6  # each rejection beyond their acceptances multiplies a proposal's confidence by this
FADED = 3  # and after this many it is no longer offered


@dataclass(frozen=True, slots=True)
class Precedent:
    """How a term was linked before: by this expert, or in the gold of other passages."""

    term: str
    concept: str
    label: str
    flag: str
    broader: bool
    words: int
    own: int
    gold: int

    @property
    def reason(self) -> str:
        count, start = (self.own, "you chose this") if self.own else (self.gold, "experts agreed on this")
        return f"{start} {'once' if count == 1 else f'{count} times'}"


def precedents_for(user: User, query: str, passage: Passage | None = None) -> list[Precedent]:
    """For the search: the likeliest first."""
    return _precedents(user, Q(term=term_of(query)), passage)


def precedents_in(user: User, passage: Passage) -> Iterator[tuple[int, int, list[Precedent]]]:
    """Each span of the passage whose term was linked before; the longest where they overlap."""
    words = list(WORD.finditer(passage.text))
    keys = [first_word_of(word[0]) for word in words]
    by_term, lengths = defaultdict(list), defaultdict[str, set[int]](set)
    for first_word, precedent in _keyed_precedents(user, Q(first_word__in=set(keys)), passage):
        by_term[precedent.term].append(precedent)
        # A lost hyphen, a possessive or an article changes the count of words but not the term.
        lengths[first_word] |= {precedent.words - 1, precedent.words, precedent.words + 1} - {0}
    taken = 0
    for index, key in enumerate(keys):
        start = words[index].start()
        if start < taken:
            continue
        ends = [words[index + n - 1].end() for n in sorted(lengths.get(key, ())) if index + n <= len(words)]
        spans = {term: end for end in reversed(ends) if (term := term_of(passage.text[start:end])) in by_term}
        if spans:
            term = max(spans, key=spans.__getitem__)
            taken = spans[term]
            yield start, taken, by_term[term]


def net_rejections(user: User, terms: Collection[str]) -> Counter[tuple[str, str]]:
    """For each term and concept, how many more times this expert has rejected it than chosen it."""
    rejected = Rejection.objects.current().filter(user=user, term__in=terms).values_list("term", "concept")
    counts = Counter({(term, concept): n for term, concept, n in rejected.annotate(Count("pk"))})
    chosen = Annotation.objects.current().filter(user=user, term__in={term for term, _ in counts})
    return counts - Counter({(t, c): n for t, c, n in chosen.values_list("term", "concept").annotate(Count("pk"))})


def _precedents(user: User, match: Q, passage: Passage | None) -> list[Precedent]:
    return list(dict.fromkeys(precedent for _, precedent in _keyed_precedents(user, match, passage)))


def _keyed_precedents(user: User, match: Q, passage: Passage | None) -> list[tuple[str, Precedent]]:
    corpora = Corpus.objects.open_to(user).filter(is_sample=bool(passage and passage.corpus.is_sample))
    sources: dict[str, QuerySet[Any]] = {
        "own": Annotation.objects.current().filter(user=user),
        "gold": GoldMention.objects.filter(passage__corpus__in=list(corpora.values_list("pk", flat=True))),
    }
    groups: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for source, spans in sources.items():
        known = spans.filter(match, unsure=False).exclude(concept="").exclude(passage=passage.pk if passage else 0)
        rows = known.values("first_word", "term", "concept", "flag", "broader")
        for row in rows.annotate(n=Count("*"), name=Min("text"), title=Min("label")):
            groups[row["term"], row["concept"]].append({**row, "source": source})
    found = []
    for (term, concept), alike in groups.items():
        usual = max(alike, key=lambda row: (row["source"] == "own", row["n"]))
        own, gold = (sum(row["n"] for row in alike if row["source"] == source) for source in sources)
        words = len(WORD.findall(usual["name"]))
        precedent = Precedent(term, concept, usual["title"], usual["flag"], usual["broader"], words, own, gold)
        found += [(first_word, precedent) for first_word in {row["first_word"] for row in alike}]
    return sorted(found, key=lambda pair: (-pair[1].own, -pair[1].gold, pair[1].concept))
