"""The forms that narrow a list."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest

from annotator.corpora.details.filtering import column_spellings, documents_with
from annotator.formats.records import LARGEST_NUMBER
from annotator.formats.texts.languages import LANGUAGES
from annotator.models import Corpus, Flag
from linking.spans import MARKS

QUERY_LIMIT = 200
NO_LANGUAGE = "unknown"
QUOTED = re.compile(r'["“”„](.+)["“”„]')
# What an annotation may be marked with: the choice's value, its label, and its condition.
MARK_FILTERS = {
    **{name: (name.replace("_", " ").capitalize(), Q(**{name: True})) for name in MARKS},
    "no_concept": ("No suitable concept", Q(concept="")),
    "comment": ("With a comment", ~Q(comment="")),
}


class FilterForm(forms.Form):
    """Every field may be left empty. One that is wrong shows its error, and is missing from `wanted`."""

    def __init__(self, query: HttpRequest | Mapping[str, Any]) -> None:
        super().__init__(query.GET if isinstance(query, HttpRequest) else query)

    @property
    def wanted(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "", False)}

    def add_language_field(self, corpus: Corpus) -> None:
        """If the language of any of its documents is known."""
        codes = set(corpus.documents.visible().order_by().values_list("language", flat=True).distinct())
        if any(codes) or self.data.get("language"):
            choices = [(code, name) for code, name in LANGUAGES.items() if code in codes]
            choices += [(NO_LANGUAGE, "Not known")] if "" in codes else []
            self.fields["language"] = forms.ChoiceField(choices=[("", "Any"), *choices], required=False)


def words_field(label: str, example: str = "") -> forms.CharField:
    widget = forms.SearchInput({"placeholder": example})
    return forms.CharField(label=label, max_length=QUERY_LIMIT, required=False, widget=widget)


def year_field(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=1, max_value=9999, required=False)


def number_field() -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=LARGEST_NUMBER, required=False, widget=forms.HiddenInput)


class DocumentFilter(FilterForm):
    """It also has fields for the languages and the further columns of a corpus, if it has any."""

    q = words_field("Name, title or journal")
    year = year_field("Year")

    def __init__(self, request: HttpRequest, corpus: Corpus) -> None:
        super().__init__(request)
        documents = corpus.documents.visible()
        self.add_language_field(corpus)
        self._spellings = column_spellings(documents)
        if self._spellings or request.GET.get("column"):
            asked = request.GET.get("column", "")  # a link may have any of a name's spellings
            choices = [(asked if asked in known else name, name) for name, known in self._spellings.items()]
            self.fields["column"] = forms.ChoiceField(label="Detail", choices=[("", "Any"), *choices], required=False)
            self.fields["value"] = words_field("Its value", "a part, or “the whole”")

    def document_condition(self) -> Q:
        wanted, condition = self.wanted, Q()
        if language := wanted.get("language"):
            condition &= Q(language="" if language == NO_LANGUAGE else language)
        column, value = wanted.get("column"), wanted.get("value", "")
        if column or value:
            names = [name for known in self._spellings.values() if not column or column in known for name in known]
            quoted = QUOTED.fullmatch(value)
            condition &= documents_with(names, quoted[1] if quoted else value, bool(quoted))
        for word in wanted.get("q", "").split():
            fields = ("name", "title", "journal", "pmc_id")
            condition &= Q.create([(f"{field}__icontains", word) for field in fields], Q.OR)
        if "year" in wanted:
            condition &= Q(year=wanted["year"])
        return condition


class DocumentViewOptions(FilterForm):
    line = number_field()
    suggestions = forms.BooleanField(required=False)
    checked = forms.BooleanField(required=False)
    gold = forms.BooleanField(required=False)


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
