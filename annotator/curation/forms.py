"""What a curator sends: one of the options, or mentions of their own making."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.curation.dispute_detail import Hearing
from annotator.gold.rule import Opinion, merged
from annotator.models import Flag
from annotator.models.annotations import COMMENT_LIMIT
from ontology.concept import Concept

NO_CONCEPT = "none"
OWN, WITHDRAW = "own", "withdraw"


class MentionForm(forms.Form):
    """Starts from one span that readers marked. With no concept ticked, it is left out."""

    words = forms.CharField(required=False, max_length=COMMENT_LIMIT)
    concepts = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    flag = forms.ChoiceField(choices=Flag, required=False)
    broader = forms.BooleanField(required=False, label="The concept is broader")
    unsure = forms.BooleanField(required=False, label="Unsure: leave it out of scores")

    def __init__(self, data: QueryDict | None, hearing: Hearing, basis: Opinion, ticked: Sequence[str]) -> None:
        self.hearing, self.basis = hearing, basis
        words = " ".join(hearing.docket.passage.text[basis.start : basis.end].split())
        initial = {"words": words, "concepts": ticked, "flag": basis.flag, "broader": basis.broader}
        super().__init__(data, initial=initial, prefix=f"at-{basis.start}-{basis.end}")
        self.opinion: Opinion | None = None

    @property
    def ticked(self) -> list[str]:
        return list(dict.fromkeys(self["concepts"].value() or ()))

    def offered(self) -> dict[str, Concept]:
        """The readers' concepts, their ancestor, and those ticked that the corpus allows."""
        hearing, namespaces = self.hearing, self.hearing.docket.passage.corpus.namespaces
        found = filter(None, map(hearing.release.get, self.ticked))
        allowed = [concept for concept in found if not namespaces or concept.namespace in namespaces]
        return {concept.id: concept for concept in filter(None, [*hearing.concepts, hearing.ancestor, *allowed])}

    def clean(self) -> None:
        if self.errors or not self.ticked:
            return
        offered, ids = self.offered(), tuple(id_ for id_ in self.ticked if id_ != NO_CONCEPT)
        if ids and NO_CONCEPT in self.ticked:
            raise forms.ValidationError("Tick concepts or “No suitable concept”, not both.")
        if unknown := [id_ for id_ in ids if id_ not in offered]:
            raise forms.ValidationError(f"“{unknown[0][:80]}” is not a concept that this corpus uses.")
        start, end = self._located(self.cleaned_data["words"])
        self.opinion = Opinion(
            start,
            end,
            ids,
            label=offered[ids[0]].label if ids else "",
            release=self.hearing.release.digest,
            flag=self.cleaned_data["flag"] or Flag.NONE.value,
            broader=self.cleaned_data["broader"],
            unsure=self.cleaned_data["unsure"],
            typo=self.basis.typo if (start, end) == (self.basis.start, self.basis.end) else "",
        )

    def _located(self, words: str) -> tuple[int, int]:
        basis, stretch, text = self.basis, self.hearing.case.stretch, self.hearing.docket.passage.text
        if words.split() == self.initial["words"].split():
            return basis.start, basis.end
        pattern = r"\s+".join(map(re.escape, words.split()))
        spans = [found.span(1) for found in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE)] if words else []
        spans = [(start, end) for start, end in spans if start < stretch.end and stretch.start < end]
        if not spans:
            raise forms.ValidationError("Type words as they stand in the passage, overlapping the disputed ones.")
        return min(spans, key=lambda span: abs(span[0] - basis.start) + abs(span[1] - basis.end))


class DecisionForm(forms.Form):
    choice = forms.ChoiceField(error_messages=dict.fromkeys(["required", "invalid_choice"], "Choose how to settle it."))
    comment = forms.CharField(required=False, max_length=COMMENT_LIMIT, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: QueryDict | None, hearing: Hearing, **initial: Any) -> None:
        super().__init__(data, initial=initial)
        self.options = {option.key: option for option in hearing.options}
        keys = [*self.options, OWN, *([WITHDRAW] if hearing.case.ruling else [])]
        self.fields["choice"].choices = [(key, key) for key in keys]  # type: ignore[attr-defined]
        self.is_own = bool(data and data.get("choice") == OWN)
        self.mentions = [MentionForm(data if self.is_own else None, hearing, *basis) for basis in _bases(hearing)]

    def clean(self) -> None:
        if not self.is_own:
            return
        if any(form.errors for form in self.mentions):
            raise forms.ValidationError("Nothing was settled: see the note on your own answer below.")
        if not any(form.opinion for form in self.mentions):
            raise forms.ValidationError("Tick a concept or “No suitable concept”; or choose “Nothing is there”.")

    def opinions(self) -> list[Opinion] | None:
        """As `settle` takes them."""
        if self.is_own:
            return [form.opinion for form in self.mentions if form.opinion]
        option = self.options.get(self.cleaned_data["choice"])
        return [mention.opinion for mention in option.mentions] if option else None


def _bases(hearing: Hearing) -> list[tuple[Opinion, Sequence[str]]]:
    """An opinion for each span that was marked or decided on, and what to tick: the gold as it stands."""
    stretch, ruling = hearing.case.stretch, hearing.case.ruling
    spans: dict[tuple[int, int], list[Opinion]] = {}
    for opinion in [*hearing.opinions, *(ruling.opinions if ruling else ())]:
        spans.setdefault((opinion.start, opinion.end), []).append(opinion)
    gold = {(opinion.start, opinion.end): opinion for opinion in hearing.case.gold or ()}
    bases: list[tuple[Opinion, Sequence[str]]] = [
        (gold[span], gold[span].concepts or [NO_CONCEPT]) if span in gold else (merged(spans[span]), ())
        for span in sorted(spans)
    ]
    return bases or [(Opinion(stretch.start, stretch.end, ()), ())]
