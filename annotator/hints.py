"""What experts have taught: names linked before, and proposals rejected before. Worked out for each request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotator import vocabulary
from annotator.models import Annotation, Corpus, GoldMention, Passage, Rejection, User
from annotator.models.spans import KEY_LIMIT, PRECEDENT_FIELDS, first_word_of, term_of
from ontology.concept import Concept
from ontology.spelling import WORD

FADE = 0.6  # each rejection beyond their acceptances multiplies a proposal's confidence by this
FADED = 3  # and after this many it is no longer offered
PIECES_A_WORD = 4  # a term's one word may be printed as several: "Bright's", "G.P.I."


@dataclass(frozen=True, slots=True)
class Precedent:
    """How a term was linked before: by this expert, or in the gold of other passages."""

    term: str
    first_words: frozenset[str]  # "T.B." and "TB" are one term
    concept: Concept
    flag: str
    broader: bool
    own: int
    gold: int

    @property
    def reason(self) -> str:
        count, start = (self.own, "you chose this") if self.own else (self.gold, "experts agreed on this")
        return f"{start} {'once' if count == 1 else f'{count} times'}"


def precedents_for(user: User, query: str, passage: Passage) -> list[Precedent]:
    """For a search made from this passage: the likeliest first."""
    return _precedents(user, Q(term=term_of(query)), passage)


def precedents_in(user: User, passage: Passage) -> Iterator[tuple[int, int, list[Precedent]]]:
    """Each span of the passage whose term was linked before; the longest where they overlap."""
    words = list(WORD.finditer(passage.text))
    keys = [{first_word_of(word[0]), term_of(word[0])} for word in words]
    by_term, longest = defaultdict(list), Counter[str]()
    for precedent in _precedents(user, Q(first_word__in=set().union(*keys)), passage):
        if len(precedent.term) < KEY_LIMIT:  # a longer one was cut, and no longer says where it ends
            by_term[precedent.term].append(precedent)
            longest |= Counter(dict.fromkeys(precedent.first_words, len(precedent.term.split())))
    taken = 0
    for index, own in enumerate(keys):
        start = words[index].start()
        if start < taken:
            continue
        ends = [word.end() for word in words[index : index + PIECES_A_WORD * max(longest[key] for key in own)]]
        spans = {term: end for end in reversed(ends) if (term := term_of(passage.text[start:end])) in by_term}
        if spans:
            term = max(spans, key=spans.__getitem__)
            taken = spans[term]
            yield start, taken, by_term[term]


def net_rejections(user: User, terms: Collection[str]) -> Counter[tuple[str, str]]:
    """For each term and concept, how many more times this expert has rejected it than chosen it."""
    rejected = Rejection.objects.current().filter(user=user, term__in=terms).values_list("term", "concept")
    counts = Counter({(term, concept): n for term, concept, n in rejected.annotate(Count("pk"))})
    if not counts:
        return counts
    chosen = Annotation.objects.current().filter(user=user, term__in={term for term, _ in counts})
    return counts - Counter({(t, c): n for t, c, n in chosen.values_list("term", "concept").annotate(Count("pk"))})


def _precedents(user: User, match: Q, passage: Passage) -> list[Precedent]:
    """Under the ids and labels of the site's release. A concept that it lacks could not be accepted."""
    corpora = Corpus.objects.open_to(user).filter(is_sample=passage.corpus.is_sample)
    sources: dict[str, QuerySet[Any]] = {
        "own": Annotation.objects.current().filter(user=user),
        "gold": GoldMention.objects.filter(corpus__in=corpora),
    }
    release, groups = vocabulary.current_release(), defaultdict(list)
    for source, spans in sources.items():
        known = spans.filter(match, unsure=False).exclude(passage=passage)
        for row in known.values(*PRECEDENT_FIELDS).annotate(n=Count("*")):
            if concept := release.resolve(row["concept"]):
                groups[row["term"], concept].append({**row, "source": source})
    found = []
    for (term, concept), alike in groups.items():
        usual = max(alike, key=lambda row: (row["source"] == "own", row["n"]))
        own, gold = (sum(row["n"] for row in alike if row["source"] == source) for source in sources)
        firsts = frozenset(row["first_word"] for row in alike)
        found.append(Precedent(term, firsts, concept, usual["flag"], usual["broader"], own, gold))
    return sorted(found, key=lambda precedent: (-precedent.own, -precedent.gold, precedent.concept.id))
