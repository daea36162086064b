"""What the annotation page may ask."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import BadRequest

from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Flag


def checked(form: type[forms.Form], data: Mapping[str, Any]) -> dict[str, Any]:
    bound = form(data)
    if not bound.is_valid():
        raise BadRequest(f"“{next(iter(bound.errors))}” is missing or wrong.")
    return bound.cleaned_data


class NumberForm(forms.Form):
    number = forms.IntegerField(min_value=1, max_value=LARGEST_NUMBER)


class TextForm(forms.Form):
    q = forms.CharField(required=False)


class SearchForm(TextForm):
    words = forms.CharField(required=False)
    context = forms.CharField(required=False)
    namespace = forms.CharField(required=False)
    passage = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)


class SpanForm(forms.Form):
    start = forms.IntegerField(min_value=0, max_value=LARGEST_NUMBER)
    end = forms.IntegerField(min_value=0, max_value=LARGEST_NUMBER)


class RepeatsForm(SpanForm):
    concept = forms.CharField(required=False)


class AttemptForm(SpanForm):
    concept = forms.CharField(required=False)
    flag = forms.ChoiceField(choices=Flag.choices)
    typo = forms.CharField(required=False)
