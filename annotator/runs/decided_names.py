"""Building a corpus's term decisions into a run, for `prelink --learn`."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from annotator.checking.neighbours import neighbours_of
from annotator.checking.records import Name, Rule
from annotator.checking.rules import Rules
from annotator.checking.team_names import sense_of
from annotator.checking.text_matching import NameMatcher
from annotator.gold.rule import overlap
from annotator.models import Passage, Source, Verdict
from annotator.models.spans import term_of
from linking.records import LinkedPassage
from linking.spans import Prediction
from ontology.concept import namespace_of
from ontology.release import Release

DECIDED_BY = "review"


class DecidedNames:
    """Applies decisions to what a linker found. A linker alone can't tell "consumption" from "consumption of milk".

    Spans keep their size, so that the decisions still reach them in the checked tier.
    """

    def __init__(self, rules: Rules, release: Release, namespaces: Iterable[str]) -> None:
        self._rules, self._release, self._namespaces = rules, release, set(namespaces)
        self._added = NameMatcher(rules.added_names())
        self.names = {rule.text for rule in rules}

    @property
    def parameters(self) -> dict[str, Any]:
        """What sets the run apart from one with other decisions."""
        keys = sorted(str(rule.key) for rule in self._rules)
        digest = hashlib.sha256(" ".join(keys).encode()).hexdigest()
        return {"term_decisions": len(keys), "term_decisions_hash": digest} if keys else {}

    def applied_to(self, results: Iterable[LinkedPassage]) -> Iterator[LinkedPassage]:
        for result in results:
            has_work = self.names and not result.error
            texts = Passage.objects.filter(pk=result.id).values_list("text", flat=True) if has_work else ()
            yield self._in_passage(result, texts[0]) if texts else result

    def _in_passage(self, result: LinkedPassage, text: str) -> LinkedPassage:
        links, dropped = [], []
        for link in result.links:
            rule = self._rule_for(link, Source.SUGGESTED, text)
            if rule and rule.judgement.verdict == Verdict.NONE and not self._is_linked(link, Source.DROPPED, text):
                dropped.append(link)
            else:
                links.append(self._decided(link, rule, text) or link)
        taken = list(result.links)
        passed_over = [(link, Source.DROPPED) for link in result.dropped]
        for start, end, _ in self._added.find(text):
            passed_over.append((Prediction(start, end, text[start:end]), Source.ADDED))
        for link, source in sorted(passed_over, key=lambda pair: pair[0].start - pair[0].end):
            decided = self._decided(link, self._rule_for(link, source, text), text)
            if decided and not any(overlap(decided, other) for other in taken):
                links.append(decided)
                taken.append(decided)
            elif source == Source.DROPPED:
                dropped.append(link)
        links.sort(key=lambda link: link.offsets)
        return replace(result, links=tuple(links), dropped=tuple(dropped))

    def _decided(self, link: Prediction, rule: Rule | None, text: str) -> Prediction | None:
        """None where the rule makes no link that this run may suggest."""
        concept = self._release.resolve(rule.judgement.concept) if rule and rule.judgement.concept else None
        if rule is None or concept is None or rule.judgement.words_before or rule.judgement.words_after:
            return None
        if self._namespaces and namespace_of(concept.id) not in self._namespaces:
            return None
        sense, judgement = sense_of(rule, link.text), rule.judgement
        was_broader = link.broader and link.concept == concept.id
        decided = replace(
            link,
            concepts=(concept.id,),
            label=concept.label,
            release=self._release.digest,
            flag=rule.flag_of(link.text) or link.flag,
            broader=was_broader if judgement.broader is None else judgement.broader,
            confidence=1.0,
            reason=f"{sense.title}: {sense.name}",
            decided_by=DECIDED_BY,
            runners_up=tuple(other for other in link.runners_up if other.concept != concept.id),
            from_lexicon=False,
        )
        # As a suggestion of this concept it may be another name of the list, which was decided otherwise or not yet.
        afterwards = self._rule_for(decided, Source.SUGGESTED, text)
        return decided if afterwards and afterwards.judgement == judgement else None

    def _is_linked(self, link: Prediction, source: Source, text: str) -> bool:
        rule = self._rule_for(link, source, text)
        return rule is not None and rule.judgement.verdict == Verdict.LINK

    def _rule_for(self, link: Prediction, source: Source, text: str) -> Rule | None:
        name = Name(term_of(link.text), source.value, link.concept)
        if not self._rules.for_term(name.term):
            return None
        return self._rules.reaching(name, link.text, *neighbours_of(text, link.start, link.end))
