"""What a curator sends: one of the options, or mentions of their own making."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from annotator import vocabulary
from annotator.curation.dispute_detail import DisputeDetail
from annotator.gold.rule import merged
from annotator.models import Flag, GoldMention, Passage
from linking.spans import COMMENT_LIMIT, MARKS, LinkedSpan
from ontology.concept import Concept
from ontology.grouping import group_by_key

NO_CONCEPT = "none"
OWN, WITHDRAW = "own", "withdraw"
HELP_TEXTS = {field.name: str(field.help_text) for field in GoldMention._meta.fields}


class ConceptForm(forms.Form):
    """The concepts, flag and marks of one mention. With no concept ticked, it gives no `span`."""

    concepts = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    flag = forms.ChoiceField(choices=Flag, required=False)

    def __init__(self, data: QueryDict | None, passage: Passage, **options: Any) -> None:
        super().__init__(data, **options)
        self.passage, self.release = passage, vocabulary.current_release()
        for mark in MARKS:
            self.fields[mark] = forms.BooleanField(required=False, label=HELP_TEXTS[mark].rstrip("."))
        self.span: LinkedSpan | None = None

    @property
    def marks(self) -> list[forms.BoundField]:
        return [self[mark] for mark in MARKS]

    @property
    def ticked(self) -> list[str]:
        return list(dict.fromkeys(self["concepts"].value() or ()))

    def proposed(self) -> list[Concept]:
        """Those that can be ticked without a search."""
        return []

    def offered(self) -> dict[str, Concept]:
        return {concept.id: concept for concept in [*self.proposed(), *self.allowed(self.ticked)]}

    def allowed(self, ids: Iterable[str]) -> list[Concept]:
        """Those of them that the release has and the corpus uses."""
        namespaces = self.passage.corpus.namespaces
        found = filter(None, map(self.release.get, ids))
        return [concept for concept in found if not namespaces or concept.namespace in namespaces]

    def linked(self, start: int, end: int, typo: str) -> LinkedSpan:
        """These words with what was ticked. Raises `ValidationError`."""
        offered, ids = self.offered(), tuple(id_ for id_ in self.ticked if id_ != NO_CONCEPT)
        if ids and NO_CONCEPT in self.ticked:
            raise forms.ValidationError("Tick concepts or “No suitable concept”, not both.")
        if unknown := [id_ for id_ in ids if id_ not in offered]:
            raise forms.ValidationError(f"“{unknown[0][:80]}” is not a concept that this corpus uses.")
        return LinkedSpan(
            start,
            end,
            self.passage.text[start:end],
            ids,
            label=offered[ids[0]].label if ids else "",
            release=self.release.digest,
            flag=self.cleaned_data["flag"] or Flag.NONE.value,
            typo=typo,
            **{mark: self.cleaned_data[mark] for mark in MARKS},
        )


class MentionForm(ConceptForm):
    """Starts from one span that readers marked."""

    words = forms.CharField(required=False, max_length=COMMENT_LIMIT)

    def __init__(self, data: QueryDict | None, detail: DisputeDetail, basis: LinkedSpan, ticked: Sequence[str]) -> None:
        self.detail, self.basis = detail, basis
        words = " ".join(detail.votes.passage.text[basis.start : basis.end].split())
        initial: dict[str, Any] = {"words": words, "concepts": ticked, "flag": basis.flag}
        initial |= {mark: True for mark in basis.marks if mark != "unsure"}  # a reader's doubt is not the curator's
        super().__init__(data, detail.votes.passage, initial=initial, prefix=f"at-{basis.start}-{basis.end}")

    def proposed(self) -> list[Concept]:
        """The readers' concepts, and their ancestor."""
        return list(filter(None, [*self.detail.concepts, self.detail.ancestor]))

    def clean(self) -> None:
        if not self.errors and self.ticked:
            offsets = self._located(self.cleaned_data["words"])
            self.span = self.linked(*offsets, typo=self.basis.typo if offsets == self.basis.offsets else "")

    def _located(self, words: str) -> tuple[int, int]:
        basis, group, text = self.basis, self.detail.result.group, self.detail.votes.passage.text
        if words.split() == self.initial["words"].split():
            return basis.start, basis.end
        pattern = r"\s+".join(map(re.escape, words.split()))
        matches = re.finditer(f"(?=({pattern}))", text, re.IGNORECASE) if words else []
        overlapping = [match.span(1) for match in matches if match.start(1) < group.end and group.start < match.end(1)]
        if not overlapping:
            raise forms.ValidationError("Type words as they stand in the passage, overlapping the disputed ones.")
        return min(overlapping, key=lambda offsets: abs(offsets[0] - basis.start) + abs(offsets[1] - basis.end))


class DecisionForm(forms.Form):
    choice = forms.ChoiceField(error_messages=dict.fromkeys(["required", "invalid_choice"], "Choose how to settle it."))
    comment = forms.CharField(required=False, max_length=COMMENT_LIMIT, widget=forms.Textarea({"rows": 2}))

    def __init__(self, data: QueryDict | None, detail: DisputeDetail, **initial: Any) -> None:
        super().__init__(data, initial=initial)
        self.options = {option.key: option for option in detail.options}
        keys = [*self.options, OWN, *([WITHDRAW] if detail.result.decision else [])]
        self.fields["choice"].choices = [(key, key) for key in keys]  # type: ignore[attr-defined]
        self.is_own = bool(data and data.get("choice") == OWN)
        self.mentions = [
            MentionForm(data if self.is_own else None, detail, *basis) for basis in _starting_spans(detail)
        ]

    def clean(self) -> None:
        if not self.is_own:
            return
        if any(form.errors for form in self.mentions):
            raise forms.ValidationError("Nothing was settled: see the note on your own answer below.")
        if not any(form.span for form in self.mentions):
            raise forms.ValidationError("Tick a concept or “No suitable concept”; or choose “Nothing is there”.")

    def spans(self) -> list[LinkedSpan] | None:
        """As `actions.decide` takes them."""
        if self.is_own:
            return [form.span for form in self.mentions if form.span]
        option = self.options.get(self.cleaned_data["choice"])
        return [shown.span for shown in option.spans] if option else None


def _starting_spans(detail: DisputeDetail) -> list[tuple[LinkedSpan, Sequence[str]]]:
    """A span for all words that were marked or decided on, and what to tick there: the gold as it stands."""
    by_offsets = group_by_key((span.offsets, span) for span in [*detail.voted, *detail.decided])
    gold = {span.offsets: span for span in detail.result.gold or ()}
    starting: list[tuple[LinkedSpan, Sequence[str]]] = []
    for offsets in sorted(by_offsets):
        if span_in_gold := gold.get(offsets):
            starting.append((span_in_gold, span_in_gold.concepts or [NO_CONCEPT]))
        else:
            starting.append((merged(by_offsets[offsets]), ()))
    return starting or [(LinkedSpan(detail.result.group.start, detail.result.group.end), ())]
