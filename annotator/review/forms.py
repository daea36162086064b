"""The forms that narrow the list of names, on every page and in every sheet, and the list of decisions."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from annotator import vocabulary
from annotator.checking.records import Rule
from annotator.corpora.filters import FilterForm, words_field, year_field
from annotator.models import Corpus, Flag, Source, TermDecision
from annotator.models.spans import term_of
from annotator.review.names import NameFilter, State

NO_USER, FILES = "none", "files"  # choices of reviewer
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


class DecisionFilterForm(FilterForm):
    q = words_field("Words", "in the name, its concept or a comment")

    def __init__(self, request: HttpRequest, corpus: Corpus, has_files: bool) -> None:
        super().__init__(request)
        self._decisions = corpus.term_decisions.all()
        authors = self._decisions.order_by("user__username").values_list("user", "user__username").distinct()
        choices = [(pk, username) if pk else (NO_USER, "The command line") for pk, username in authors]
        choices += [(FILES, "The site's files of names")] if has_files else []
        self.fields["reviewer"] = forms.ChoiceField(choices=[("", "Anyone"), *choices], required=False)

    @property
    def is_for_files(self) -> bool:
        return self.wanted.get("reviewer") == FILES

    def matching(self, rules: list[Rule]) -> list[Rule]:
        for word in self.wanted.get("q", "").split():
            folded = term_of(word) or word
            rules = [rule for rule in rules if folded in term_of(f"{rule.text} {rule.label} {rule.judgement.concept}")]
        return rules

    def decisions(self) -> QuerySet[TermDecision]:
        found = self._decisions
        if reviewer := self.wanted.get("reviewer"):
            found = found.filter(user=None if reviewer == NO_USER else reviewer)
        for word in self.wanted.get("q", "").split():
            folded = [(field, term_of(word) or word) for field in ("term", "before", "after")]
            typed = [(field, word) for field in ("text", "label", "concept", "comment")]
            found = found.filter(Q.create([(f"{field}__icontains", each) for field, each in folded + typed], Q.OR))
        return found
