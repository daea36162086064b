"""What experts have taught: names linked before, and proposals rejected before. Worked out for each request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from annotator import vocabulary
from annotator.models import Annotation, Corpus, Flag, GoldMention, Passage, Rejection, User
from annotator.models.spans import HINT_FIELDS, KEY_LIMIT, first_word_of, form_digest_of, term_of
from ontology.concept import Concept
from ontology.languages import WORD, needs_capitals

FADE = 0.6  # each rejection beyond their acceptances multiplies a proposal's confidence by this
FADED = 3  # and after this many it is no longer offered
PIECES_A_WORD = 4  # a term's one word may be printed as several: "Bright's", "G.P.I."


@dataclass(frozen=True, slots=True)
class EarlierLink:
    """How a term was linked before: by this expert, or in the gold of other passages."""

    concept: Concept
    flag: str
    same_form: bool  # whether it was ever printed as here: a flag on "lipomata" says nothing of "lipoma"
    broader: bool
    own: int
    gold: int

    @property
    def reason(self) -> str:
        count, start = (self.own, "you chose this") if self.own else (self.gold, "experts agreed on this")
        return f"{start} {'once' if count == 1 else f'{count} times'}"

    def flag_or(self, otherwise: str) -> str:
        return self.flag if self.same_form else otherwise


class _LinkCount(NamedTuple):
    """Earlier links that are alike."""

    term: str
    first_word: str
    form_digest: str
    concept: Concept
    flag: str
    broader: bool
    times: int
    is_own: bool


def earlier_links_for(user: User, query: str, passage: Passage) -> list[EarlierLink]:
    """For a search made from this passage: the likeliest first."""
    return _summarise(_link_counts(user, passage, Q(term=term_of(query))), form_digest_of(query))


def earlier_links_in(user: User, passage: Passage) -> Iterator[tuple[int, int, list[EarlierLink]]]:
    """Each span of the passage whose term was linked before; the longest where they overlap."""
    keys = {word: {first_word_of(word), term_of(word)} for word in set(WORD.findall(passage.text))}
    first_words = set[str]().union(*keys.values())
    positions = list(_term_positions(passage.text, keys, _terms_that_begin_with(first_words, user, passage)))
    terms = {position.term for position in positions}
    found = set[str]().union(*(keys[position.word] for position in positions))
    links = _link_counts(user, passage, Q(first_word__in=found, term__in=terms))
    by_term = defaultdict(list)
    for each in links:
        by_term[each.term].append(each)
    earlier_links = cache(lambda term, form: _summarise(by_term[term], form))
    in_any_case = {each.term for each in links if not needs_capitals(each.first_word)}
    abbreviations = {(each.term, each.first_word) for each in links if needs_capitals(each.first_word)}
    taken = 0
    for position in positions:
        if position.start >= taken and (
            position.term in in_any_case or (position.term, position.word) in abbreviations
        ):
            taken = position.end
            yield (
                position.start,
                position.end,
                earlier_links(position.term, form_digest_of(passage.text[position.start : position.end])),
            )


def net_rejections(user: User, terms: Collection[str]) -> Counter[tuple[str, str]]:
    """For each term and concept, how many more times this expert has rejected it than chosen it."""
    rejected = _count(Rejection.objects.current().filter(_counts_for(user), user=user, term__in=terms))
    if not rejected:
        return rejected
    chosen = Annotation.objects.current().filter(_counts_for(user), user=user, term__in={term for term, _ in rejected})
    return rejected - _count(chosen)


def _count(spans: QuerySet[Any]) -> Counter[tuple[str, str]]:
    rows = spans.values_list("term", "concept").annotate(Count("pk"))
    return Counter({(term, concept): times for term, concept, times in rows})


def _counts_for(user: User) -> Q:
    """Work teaches nothing once its passage is excluded, or the expert is no longer a member of its corpus."""
    return Q(passage__is_excluded=False, passage__corpus__in=Corpus.objects.open_to(user))


def _excluded_after_reading(user: User) -> QuerySet[Any, Any]:
    """They are few, and the queue's index lists them, which is quicker than looking up each gold mention's passage."""
    standings = [standing for standing in Passage.Standing if standing != Passage.Standing.WAITING]
    corpora = Corpus.objects.open_to(user)
    return Passage.objects.filter(corpus__in=corpora, standing__in=standings, is_excluded__in=[True]).values("pk")


def _own_and_gold(user: User, passage: Passage) -> tuple[QuerySet[Any], QuerySet[Any]]:
    corpora = Corpus.objects.open_to(user).filter(is_sample=passage.corpus.is_sample)
    own = Annotation.objects.current().filter(user=user, unsure=False)
    gold = GoldMention.objects.filter(corpus__in=corpora, unsure=False)
    return own.exclude(passage=passage), gold.exclude(passage=passage)


def _terms_that_begin_with(first_words: Collection[str], user: User, passage: Passage) -> dict[str, set[str]]:
    """By first word, those to look for. This reads indexes alone, so `_link_counts` may find that some don't count."""
    terms = defaultdict(set)
    for spans in _own_and_gold(user, passage):
        for first_word, term in spans.filter(first_word__in=first_words).values_list("first_word", "term").distinct():
            if len(term) < KEY_LIMIT:  # a longer one was cut, and no longer says where it ends
                terms[first_word].add(term)
    return terms


class _TermPosition(NamedTuple):
    start: int
    end: int
    word: str  # the first, as printed
    term: str


def _term_positions(
    text: str, keys: Mapping[str, set[str]], by_first_word: Mapping[str, set[str]]
) -> Iterator[_TermPosition]:
    """Wherever one of the terms stands, in order; of those that start together, the longest first."""
    terms = set[str]().union(*by_first_word.values())
    beginnings = {" ".join(parts[:count]) for parts in map(str.split, terms) for count in range(len(parts))}
    longest = Counter({key: max(len(term.split()) for term in own) for key, own in by_first_word.items()})
    words, folded = list(WORD.finditer(text)), cache(term_of)
    for index, first in enumerate(words):
        pieces = PIECES_A_WORD * max(longest[key] for key in keys[first[0]])
        ends: dict[str, int] = {}
        for last in words[index : index + pieces]:
            term = folded(text[first.start() : last.end()])
            if term in terms:
                ends.setdefault(term, last.end())
            elif term.rpartition(" ")[0] not in beginnings:  # only its last word can change as more is read
                break
        for term, end in reversed(ends.items()):
            yield _TermPosition(first.start(), end, first[0], term)


def _link_counts(user: User, passage: Passage, match: Q) -> list[_LinkCount]:
    """Under the ids of the site's release. A concept that it lacks could not be accepted."""
    own, gold = _own_and_gold(user, passage)
    own, gold = own.filter(_counts_for(user)), gold.exclude(passage__in=_excluded_after_reading(user))
    release, found = vocabulary.current_release(), []
    for spans in (own, gold):
        for row in spans.filter(match).values(*HINT_FIELDS).annotate(times=Count("*")):
            if concept := release.resolve(row["concept"]):
                found.append(_LinkCount(**row | {"concept": concept}, is_own=spans is own))
    return found


def _summarise(links: Iterable[_LinkCount], form: str) -> list[EarlierLink]:
    """What the links of one term say of it where it is printed in this form; the likeliest first."""
    by_concept = defaultdict(list)
    for each in links:
        by_concept[each.concept].append(each)
    found = []
    for concept, alike in by_concept.items():
        same_form = [each for each in alike if each.form_digest == form]
        flag = _usual("flag", same_form) if same_form else Flag.NONE.value
        own = sum(each.times for each in alike if each.is_own)
        gold = sum(each.times for each in alike if not each.is_own)
        found.append(EarlierLink(concept, flag, bool(same_form), _usual("broader", alike), own, gold))
    return sorted(found, key=lambda earlier_link: (-earlier_link.own, -earlier_link.gold, earlier_link.concept.id))


def _usual(field: str, links: list[_LinkCount]) -> Any:
    """The commonest value among the expert's own links or, if they have none, in the gold."""
    times: Counter[Any] = Counter()
    for each in [each for each in links if each.is_own] or links:
        times[getattr(each, field)] += each.times
    return max(sorted(times), key=times.__getitem__)
