"""The links that are worked out for each request, since they are few: gold, and those that differ for one viewer."""

from typing import NamedTuple

from annotator.checking.index_jobs import Preparation
from annotator.checking.index_statements import among
from annotator.checking.links import Checker
from annotator.checking.reviewed_lines import hidden_exceptions
from annotator.counting.link_index.preparing import being_prepared
from annotator.counting.link_visibility import Visibility
from annotator.counting.records import Hit, Size
from annotator.counting.words import name_key
from annotator.gold.store import BATCH, recompute_outdated
from annotator.models import Corpus, Flag, Passage, ReviewedLine, User
from ontology.concept import namespace_of
from ontology.grouping import group_by_key

REQUEST_GOLD = 2 * BATCH  # outdated passages that a request works out; the server's own thread does the rest


class Mention(NamedTuple):
    hit: Hit
    is_flagged: bool
    is_decided: bool


class LivePassage(NamedTuple):
    document: int
    words: int
    mentions: list[Mention]  # in the order of the text

    @property
    def size(self) -> Size:
        return Size(1, self.words, len(self.mentions))


class _Link(NamedTuple):
    start: int
    end: int
    text: str
    concept: str
    flag: str
    is_decided: bool = False


def gold_passages(corpus: Corpus, visibility: Visibility, may_wait: bool) -> dict[int, LivePassage]:
    """Those that are visible. Raises `BeingPrepared` while many are out of date, unless it `may_wait`."""
    if not visibility.everywhere and not visibility.labelled:
        return {}
    recompute_outdated(limit=None if may_wait else REQUEST_GOLD)
    outdated = Passage.objects.filter(gold_is_outdated=True).values_list("corpus", flat=True)
    if left := list(outdated).count(corpus.pk):
        read = corpus.passages.filter(finished_readings__gt=0).count()
        raise being_prepared(Preparation(False, False, 100 - 100 * left // max(read, left)))
    of_mention = ("start", "end", "text", "flag", "concept", "other_concepts", "unsure")
    # In one query, so that no passage is read without the mentions that it had then.
    rows = corpus.passages.gold().values_list(
        "pk", "number", "document", "word_count", *(f"gold_mentions__{column}" for column in of_mention)
    )
    details: dict[int, tuple[int, int]] = {}
    links = []
    for pk, number, document, words, start, end, text, flag, concept, others, is_unsure in rows:
        if number is not None and visibility.shows(pk, is_assisted=False):
            details[pk] = document, words
            for each in (concept, *others) if concept and not is_unsure else ():
                if not corpus.namespaces or namespace_of(each) in corpus.namespaces:
                    links.append((pk, _Link(start, end, text, each, flag)))
    by_passage = group_by_key(links)
    return {pk: LivePassage(*details[pk], _mentions(pk, by_passage.get(pk, []))) for pk in details}


def with_hidden_exceptions(corpus: Corpus, viewer: User) -> set[int]:
    """The passages whose stored checked links may tell the viewer of gold that they may not see."""
    from_gold = ReviewedLine.objects.filter(decision__corpus=corpus, decision__settles=True, is_exception=True)
    return {line.passage_id for line in hidden_exceptions(viewer, set(from_gold.values_list("passage", flat=True)))}


def checked_passages(corpus: Corpus, viewer: User, passage_ids: set[int]) -> dict[int, LivePassage]:
    if not passage_ids:
        return {}
    rows = Passage.objects.filter(pk__in=among(passage_ids)).values_list("pk", "text", "document", "word_count")
    links = Checker(corpus, viewer=viewer).links_in({pk: text for pk, text, _, _ in rows})
    passages = {}
    for pk, _, document, words in rows:
        linked = [
            _Link(link.start, link.end, link.text, link.concept, link.flag, link.is_decided)
            for link in links[pk]
            if link.concept
        ]
        passages[pk] = LivePassage(document, words, _mentions(pk, linked))
    return passages


def _mentions(passage: int, links: list[_Link]) -> list[Mention]:
    """Links on the very same words are one."""
    return [
        Mention(
            Hit(passage, start, end, text, name_key(text), tuple(dict.fromkeys(link.concept for link in alike))),
            is_flagged=any(link.flag != Flag.NONE for link in alike),
            is_decided=any(link.is_decided for link in alike),
        )
        for (start, end, text), alike in group_by_key((link[:3], link) for link in sorted(links)).items()
    ]
