"""Places where a rule contradicts gold. They are worked out when asked for, so neither side is ever out of date."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from annotator import vocabulary
from annotator.checking.links import CheckedLink, Checker
from annotator.checking.occurrences import occurrences_in
from annotator.checking.records import Occurrence, Rule
from annotator.checking.reviewed_lines import ReviewedLines, last_word, lines_at
from annotator.checking.text_matching import NameMatcher
from annotator.gold.replacements import Replacements
from annotator.gold.rule import overlap
from annotator.gold.store import recompute_outdated
from annotator.models import GoldMention, Membership, ReviewedLine, Verdict
from annotator.models.passages import PassageQuerySet
from annotator.review.descriptions import quotable_passages
from ontology.grouping import batched, group_by_key

BATCH = 500


class Kind(StrEnum):
    CONCEPT = "Gold has another concept"
    SPAN = "Gold has another span"
    EXTRA = "Gold has no link here"
    MISSING = "Gold has a link here"


@dataclass(frozen=True, slots=True)
class Comparison:
    """An occurrence that a rule reaches, in a passage that has gold."""

    rule: Rule
    occurrence: Occurrence
    link: CheckedLink | None
    gold: tuple[GoldMention, ...]  # those on the same words
    is_exception: bool
    kind: Kind | None  # none where they agree

    @property
    def digest(self) -> str:
        """It changes when either side does, and not when the same is decided again."""
        link = self.link and (self.link.offsets, self.link.concepts)
        gold = sorted((each.start, each.end, each.concepts) for each in self.gold)
        return hashlib.sha256(repr((self.occurrence.start, self.occurrence.end, link, gold)).encode()).hexdigest()

    @property
    def gold_concept(self) -> str:
        """What gold makes of the occurrence's very words."""
        offsets = self.occurrence.start, self.occurrence.end
        return next((each.concept for each in self.gold if (each.start, each.end) == offsets), "")


def gold_passages_for(curator: Membership) -> PassageQuerySet:
    recompute_outdated()
    return quotable_passages(curator.corpus).gold().labels_visible_to(curator.user)


class GoldComparer:
    def __init__(self, curator: Membership) -> None:
        self._corpus = curator.corpus
        self._checker = Checker(self._corpus)
        self._added = NameMatcher(self._checker.rules.added_names())
        self._lines = ReviewedLines(self._corpus)
        self._canonical = Replacements(self._corpus.settlements).then(vocabulary.canonical())

    def compare(self, texts: Mapping[int, str]) -> Iterator[Comparison]:
        """For some of `gold_passages_for` the curator, given as their texts by id."""
        for ids in batched(texts, BATCH):
            reached = group_by_key(self._reached({pk: texts[pk] for pk in ids}))
            links = self._checker.links_in({pk: texts[pk] for pk in reached})
            mentions = GoldMention.objects.filter(passage__in=list(reached)).order_by("start", "end")
            gold = group_by_key((mention.passage_id, mention) for mention in mentions)
            lines = self._lines.in_passages(reached)
            for pk, pairs in reached.items():
                for occurrence, rule in pairs:
                    here = lines_at(lines.get(pk, []), occurrence.name.term, occurrence.start, occurrence.end)
                    line = last_word(here, rule)
                    exception = line if line and line.is_exception else None
                    if found := self._compared(rule, occurrence, links[pk], gold.get(pk, []), exception):
                        yield found

    def _reached(self, texts: Mapping[int, str]) -> Iterator[tuple[int, tuple[Occurrence, Rule]]]:
        for pk, occurrences in occurrences_in(self._corpus, texts, self._added).items():
            for each in occurrences:
                if rule := self._checker.rules.reaching(each.name, each.text, each.before, each.after):
                    yield pk, (each, rule)

    def _compared(
        self,
        rule: Rule,
        occurrence: Occurrence,
        links: Sequence[CheckedLink],
        gold: Sequence[GoldMention],
        exception: ReviewedLine | None,
    ) -> Comparison | None:
        """None where the rule says nothing that gold could contradict."""
        reached = (each for each in links if overlap(each, occurrence))
        link = next((each for each in reached if self._is_from(each, rule, exception)), None)
        here = tuple(each for each in gold if overlap(each, link or occurrence))
        if any(each.unsure for each in here):
            return None
        if link:
            kind = self._kind_for(link, here)
        elif rule.judgement.verdict == Verdict.LINK and not exception:
            return None  # a longer link has taken its place
        else:
            # A mention that another link stands for is no concern of this rule.
            is_missing = any(not any(overlap(mention, other) for other in links) for mention in here)
            kind = Kind.MISSING if is_missing else None
        found = Comparison(rule, occurrence, link, here, exception is not None, kind)
        # A line that was only unticked says nothing of longer or shorter spans, or of what the run suggests there.
        is_only_unticked = exception and not exception.concept
        return None if is_only_unticked and not found.gold_concept else found

    def _is_from(self, link: CheckedLink, rule: Rule, exception: ReviewedLine | None) -> bool:
        if exception is None:
            return link.file == rule.file if rule.file else link.decision == rule.key
        # An exception's link may come from an earlier decision, or from the rule for the whole name.
        return link.is_decided and link.offsets == (exception.start, exception.end)

    def _kind_for(self, link: CheckedLink, gold: Sequence[GoldMention]) -> Kind | None:
        same_words = [each for each in gold if (each.start, each.end) == link.offsets]
        if not same_words:
            return Kind.SPAN if gold else Kind.EXTRA
        concepts = {self._canonical(concept) for each in same_words for concept in each.concepts or ("",)}
        return None if self._canonical(link.concept) in concepts else Kind.CONCEPT
