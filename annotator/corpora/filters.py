"""The forms that narrow a list."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Flag
from linking.spans import MARKS

QUERY_LIMIT = 200
# What an annotation may be marked with: the choice's value, its label, and its condition.
MARK_FILTERS = {
    **{name: (name.replace("_", " ").capitalize(), Q(**{name: True})) for name in MARKS},
    "no_concept": ("No suitable concept", Q(concept="")),
    "comment": ("With a comment", ~Q(comment="")),
}


class FilterForm(forms.Form):
    """Every field may be left empty. One that is wrong shows its error, and is missing from `wanted`."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET)

    @property
    def wanted(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "", False)}


def words_field(label: str, example: str = "") -> forms.CharField:
    widget = forms.SearchInput({"placeholder": example})
    return forms.CharField(label=label, max_length=QUERY_LIMIT, required=False, widget=widget)


def year_field(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=9999, required=False)


def number_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=LARGEST_NUMBER, required=False, widget=forms.HiddenInput)


class DocumentFilter(FilterForm):
    q = words_field("Name, title or journal")
    year = year_field("Year")


class DocumentViewOptions(FilterForm):
    line = number_field()
    suggestions = forms.BooleanField(required=False)


class TextFilter(FilterForm):
    q = words_field("Words", "phthisis, or “scarlet fever” milk")
    since = year_field("From year")
    until = year_field("To year")
    after = number_field()


class AnnotationFilter(FilterForm):
    term = words_field("Term")
    concept = words_field("Concept", "name or id")
    flag = forms.ChoiceField(choices=[("", "Any"), *Flag.choices], required=False)
    mark = forms.ChoiceField(
        label="Marked",
        choices=[("", "Any"), *((value, label) for value, (label, _) in MARK_FILTERS.items())],
        required=False,
    )

    @property
    def mark_condition(self) -> Q:
        mark = self.wanted.get("mark")
        return MARK_FILTERS[mark][1] if mark else Q()
