"""The form that narrows the list of names, on every page and in every sheet that follows the list."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest

from annotator import vocabulary
from annotator.corpora.filters import FilterForm, words_field, year_field
from annotator.models import Corpus, Flag, Source
from annotator.review.names import NameFilter, State

# Each choice's value, with its label and the states that it lets through.
STATE_CHOICES = {
    "": ("Still to decide", (State.OPEN, State.PARTLY)),
    "open": ("Not begun", (State.OPEN,)),
    "partly": ("Partly decided", (State.PARTLY,)),
    "decided": ("Decided", (State.DECIDED,)),
    "disputed": ("Reviewers differ", (State.DISPUTED,)),
    "all": ("Any", tuple(State)),
}


class NameFilterForm(FilterForm):
    q = words_field("Name", "phthisis")
    concept = words_field("Concept", "name or id")
    flag = forms.ChoiceField(choices=[("", "Any"), *Flag.choices], required=False)
    since = year_field("From year")
    until = year_field("To year")
    state = forms.ChoiceField(choices=[(value, label) for value, (label, _) in STATE_CHOICES.items()], required=False)
    # Not `source`, which in the deciding page's address belongs to the name to begin at.
    found = forms.ChoiceField(label="Source", choices=[("", "Any"), *Source.choices], required=False)

    def __init__(self, query: HttpRequest | Mapping[str, Any], corpus: Corpus) -> None:
        super().__init__(query)
        self._corpus = corpus
        self.add_language_field(corpus)
        self.order_fields(["q", "concept", "flag", "language"])

    def clean_concept(self) -> str:
        """The id of the concept that was typed, by its id or by any of its names."""
        typed = self.cleaned_data["concept"]
        if not typed:
            return ""
        if concept := vocabulary.current_release().resolve(typed):
            return concept.id
        matches = vocabulary.current_search().look_up(typed, self._corpus.namespaces)
        if not matches:
            raise forms.ValidationError(f"The ontology has no concept with the name or id “{typed}”.")
        return matches[0].concept.id

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", f"{until} is before {since}.")

    @property
    def name_filter(self) -> NameFilter:
        """A field that is wrong narrows nothing, so show the form's errors or refuse it."""
        wanted = self.wanted
        return NameFilter(
            words=wanted.get("q", ""),
            concept=wanted.get("concept", ""),
            flag=wanted.get("flag", ""),
            language=wanted.get("language", ""),
            since=wanted.get("since"),
            until=wanted.get("until"),
            source=wanted.get("found", ""),
            states=STATE_CHOICES[wanted.get("state", "")][1],
        )

    @property
    def query_string(self) -> str:
        """For a link to another page with the same filter."""
        return urlencode(self.wanted)
