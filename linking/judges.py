"""The pipeline's last stage, one class for each linker. The questions that a model is asked are in `llm/`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from linking.candidates import SURE
from linking.cbel import cbel
from linking.detection.detected import SpanSource
from linking.detection.words import TokenizedPassage
from linking.discovery import Discovery
from linking.llm.default_judge import DefaultJudge
from linking.llm.entity import Entity
from linking.llm.excerpts import LONG_WINDOW, SHORT_WINDOW, around, windows
from linking.llm.keywords import KeywordSearch
from linking.llm.model import ModelUnavailable
from linking.llm.onenet_judge import OneNetJudge
from linking.llm.published_judge import PublishedJudge
from linking.mention import Mention
from linking.onenet import onenet
from linking.pipeline import Pipeline
from linking.ranking import RETRIEVAL_THRESHOLD
from linking.records import DocumentText, LinkedPassage, Round
from linking.spans import Prediction

SenseKey = tuple[str, str, bool]
Place = tuple[int, int]  # a passage's position, and an offset in it


@dataclass(frozen=True)
class ThresholdJudge:
    """Retrieval's judge: links each mention that is likely enough to its first candidate."""

    threshold: float

    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        likely = [mention for mention in mentions if mention.candidates and mention.confidence >= self.threshold]
        unlikely = [mention for mention in mentions if mention.candidates and mention.confidence < self.threshold]
        links = tuple(mention.link() for mention in likely)
        dropped = _outside(links, (mention.link() for mention in unlikely))
        return LinkedPassage(passage.id, links, len(mentions), dropped=dropped)


@dataclass(frozen=True)
class EntityMaker:
    """Prepares a passage's mentions for a model: with further candidates, and the text that it is shown."""

    shows_year: bool
    discovery: Discovery | None

    def make(
        self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline, window: int = LONG_WINDOW
    ) -> list[Entity]:
        if self.discovery:
            mentions = [*mentions, *self.discovery.find_mentions(passage, mentions, pipeline)]
            mentions.sort(key=lambda mention: mention.start)
        excerpts = list(windows(passage.text, window, passage.document.year if self.shows_year else None))
        return [Entity(pipeline.candidates.widen(mention), around(mention, excerpts)) for mention in mentions]


@dataclass(frozen=True)
class OneNet:
    entities: EntityMaker
    keywords: KeywordSearch
    judge: OneNetJudge

    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        entities = [self.keywords.search_widely(entity) for entity in self.entities.make(passage, mentions, pipeline)]
        judged = [onenet(entity, self.judge) if entity.candidates else entity for entity in entities]
        return _linked_passage(passage, judged, threshold=0)


@dataclass(frozen=True)
class RetrievalWithDiscovery:
    """A model that failed its exam still quotes mentions. Retrieval decides their links."""

    entities: EntityMaker
    threshold: float

    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        entities = self.entities.make(passage, mentions, pipeline)
        return _linked_passage(passage, [_by_retrieval(entity) for entity in entities], self.threshold)


@dataclass(frozen=True)
class PublishedCbel:
    entities: EntityMaker
    judge: PublishedJudge
    threshold: float
    rounds: int

    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        entities = self.entities.make(passage, mentions, pipeline)
        linked, dropped = cbel(entities, self.judge, self.threshold, self.rounds)
        return _linked_passage(passage, [*linked, *dropped], self.threshold)


class DefaultCbel:
    """Asks only where retrieval is unsure, and only where the document first has a name in that sense.

    A repeat copies that answer, even from a passage that isn't wanted, and enriches no context. So a passage's links
    are the same whichever passages are wanted, in whatever order.
    """

    def __init__(self, entities: EntityMaker, judge: DefaultJudge, threshold: float, rounds: int) -> None:
        self._entities = entities
        self._judge = judge
        self._threshold = threshold
        self._rounds = rounds
        # Of the last document, since a run may come back for its passages one at a time.
        self._digest = ""
        self._passages_seen = 0
        self._first_places: dict[SenseKey, Place] = {}
        self._answers: dict[Place, Entity] = {}

    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        self._note_first_places(passage, mentions, pipeline)
        decided, repeats = self._decide_all_but_repeats(passage, mentions, pipeline)
        copies = [self._copy_answer(entity, passage.document, pipeline) for entity in repeats]
        return _linked_passage(passage, [*decided, *copies], self._threshold)

    def _note_first_places(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> None:
        """Of the senses in this passage and all before it."""
        document = passage.document
        if document.digest != self._digest:
            self._digest, self._passages_seen = document.digest, 0
            self._first_places, self._answers = {}, {}
        for position in range(self._passages_seen, passage.position + 1):
            found = mentions if position == passage.position else _mentions_unless_failing(document, position, pipeline)
            for mention in filter(self._needs_model, found):
                self._first_places.setdefault(self._sense(mention), (position, mention.start))
            self._passages_seen = position + 1

    def _decide_all_but_repeats(
        self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline
    ) -> tuple[list[Entity], list[Entity]]:
        """Those that retrieval or the model has decided, and the repeats. The model's answers are kept."""
        known, unsure, repeats = [], [], []
        for entity in self._entities.make(passage, mentions, pipeline, SHORT_WINDOW):
            mention, place = entity.mention, (passage.position, entity.mention.start)
            is_discovered = mention.source is SpanSource.DISCOVERED
            if not self._needs_model(mention):
                known.append(_by_retrieval(entity))
            elif is_discovered or self._first_places.get(self._sense(mention), place) == place:
                unsure.append(entity)
            else:
                repeats.append(entity)
        answers = self._ask(unsure, known)
        self._answers.update({(passage.position, entity.mention.start): entity for entity in answers})
        return [*known, *answers], repeats

    def _ask(self, unsure: list[Entity], known: list[Entity]) -> list[Entity]:
        linked, dropped = cbel(unsure, self._judge, self._threshold, self._rounds, known)
        return [*map(self._judge.propose_flag, linked), *dropped]

    def _copy_answer(self, repeat: Entity, document: DocumentText, pipeline: Pipeline) -> Entity:
        place = self._first_places[self._sense(repeat.mention)]
        try:
            if place not in self._answers:
                passage = pipeline.tokenizer.tokenize(document, place[0])
                self._decide_all_but_repeats(passage, pipeline.find_mentions(passage), pipeline)
            first = self._answers[place]
        except ModelUnavailable:
            raise
        except Exception:  # One passage's failure must not spread to all that repeat its names.
            return self._ask([repeat], known=[])[0]
        mention = replace(repeat.mention, from_lexicon=first.mention.from_lexicon)  # the reason goes with the choice
        copy = first.after({"stage": "repeat", "of": first.excerpt.text.strip()}, mention=mention)
        plain_words = self._judge.language.plain_words
        is_same_form = plain_words(first.mention.query) == plain_words(mention.query)
        if is_same_form or not first.is_sure(self._threshold):
            return copy
        return self._judge.propose_flag(replace(copy, flag=None))  # a flag belongs to the form as printed

    def _needs_model(self, mention: Mention) -> bool:
        return mention.ambiguous or mention.confidence < max(SURE, self._threshold)

    def _sense(self, mention: Mention) -> SenseKey:
        """Two mentions have the same sense if retrieval, which reads their contexts, makes the same of them."""
        concept = mention.candidates[0].concept if mention.candidates else ""
        return self._judge.language.fold(mention.query), concept, mention.confidence >= RETRIEVAL_THRESHOLD


def _mentions_unless_failing(document: DocumentText, position: int, pipeline: Pipeline) -> list[Mention]:
    try:
        return pipeline.find_mentions(pipeline.tokenizer.tokenize(document, position))
    except Exception:  # That passage reports its own error, when it is wanted.
        return []


def _by_retrieval(entity: Entity) -> Entity:
    choice = next(iter(entity.mention.candidates), None)
    return replace(entity, choice=choice, confidence=entity.mention.confidence, decided_by="retrieval")


def _linked_passage(passage: TokenizedPassage, entities: Sequence[Entity], threshold: float) -> LinkedPassage:
    linked = [entity for entity in entities if entity.is_sure(threshold)]
    links = sorted((entity.link() for entity in linked), key=lambda link: link.start)
    rounds = []
    for number in range(1, max((entity.round for entity in entities), default=0) + 1):
        unsure = sum(entity.round >= number for entity in entities)
        rounds.append(Round(unsure, rescued=sum(entity.round == number for entity in linked)))
    dropped = _outside(links, filter(None, (_as_dropped(each) for each in entities if not each.is_sure(threshold))))
    return LinkedPassage(passage.id, tuple(links), len(entities), rounds=tuple(rounds), dropped=dropped)


def _as_dropped(entity: Entity) -> Prediction | None:
    """With its likeliest concept, and the chance of that. None for words that nothing speaks for."""
    mention = entity.mention
    if entity.choice:
        return entity.link()
    if not mention.candidates or mention.source is SpanSource.DISCOVERED:  # the model has taken back its own quote
        return None
    # The model's confidence is in its refusal, and no concept can have more than that leaves.
    confidence = min(mention.confidence, 1 - entity.confidence)
    return mention.link(confidence=confidence, decided_by=entity.decided_by, trail=entity.trail)


def _outside(links: Sequence[Prediction], dropped: Iterable[Prediction]) -> tuple[Prediction, ...]:
    """Words that a link holds are reviewed with that link.

    No confidence is too low: old texts mean a disease by "fits" and "decline", to which retrieval gives under 0.02.
    """
    outside = (each for each in dropped if not any(link.start <= each.start and each.end <= link.end for link in links))
    return tuple(sorted(outside, key=lambda each: each.offsets))
