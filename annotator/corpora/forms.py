"""A corpus's name, settings, guideline and exclusions, as a lead types them."""

import re
from copy import copy
from typing import Any

from django import forms
from django.db.models import Q

from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Corpus
from annotator.models.corpora import NAME_LIMIT
from annotator.models.passages import PassageQuerySet
from annotator.web.forms import EditForm
from annotator.web.printed_text import PrintedLinesField
from ontology.errors import InputError
from ontology.release import Release

MAX_GUIDELINE_CHARACTERS = 100_000
MAX_READINGS = 50
MAX_RANGES = 200
DASH = re.compile(r"\s*(?:[-‐‑–—]|\bto\b)\s*")
RANGE = re.compile(r"([0-9]{1,10})(?:-([0-9]{1,10}))?")
THOUSANDS = re.compile(r"\b[0-9]{1,3},[0-9]{3}\b")
SETTINGS_SECTIONS = {
    "Corpus": ["name", "licence", "namespaces"],
    "Queue": ["readings_required", "sample_size", "sample_seed", "historical_first"],
    "Help": ["suggestions", "suggested_namespaces", "others_spans", "unassisted_share"],
    "Credit": ["authors", "acknowledgements"],
}


class NewCorpusForm(forms.Form):
    name = forms.CharField(
        max_length=NAME_LIMIT,
        help_text="Such as BMJ_1929. Commands and exports use it too.",
        widget=forms.TextInput({"autofocus": True}),
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if reason := Corpus.objects.why_name_is_taken(name):
            raise forms.ValidationError(reason)
        try:
            Corpus.objects.to_add_to(name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return name


class PercentField(forms.FloatField):
    """Typed as a percentage, and cleaned to a share."""

    def clean(self, value: Any) -> float:
        return round(super().clean(value) / 100, 10)


def _namespaces_field(label: str, help_text: str) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": "namespaces"})
    return forms.MultipleChoiceField(label=label, help_text=help_text, required=False, widget=widget)


class SettingsForm(EditForm, forms.ModelForm):
    """`change_settings` saves its `changes`; `save` would undo what others have changed meanwhile."""

    # These take other values than their columns do.
    namespaces = _namespaces_field("Namespaces to annotate and score", "Tick none for all of them.")
    readings_required = forms.IntegerField(
        label="Readings for each passage",
        min_value=1,
        max_value=MAX_READINGS,
        help_text="Agreement needs at least two. Gold is worked out again when this changes.",
    )
    sample_size = forms.IntegerField(
        label="Passages in the sample",
        min_value=1,
        max_value=LARGEST_NUMBER,
        required=False,
        help_text="The queue holds only these, drawn evenly from each year. Leave it empty for every passage.",
    )
    sample_seed = forms.IntegerField(
        label="Seed",
        min_value=0,
        max_value=LARGEST_NUMBER,
        help_text="The same seed draws the same sample, and a larger sample holds the smaller.",
    )
    suggested_namespaces = _namespaces_field(
        "Namespaces that new runs look for", "Tick none for diseases and symptoms (DOID, SYMP, HP)."
    )
    unassisted_share = PercentField(
        label="Passages read unassisted, in per cent",
        min_value=0,
        max_value=100,
        help_text="Help pulls labels together and towards the model, so the headline figures come from these.",
    )
    authors = PrintedLinesField(
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="For the dataset's card and citation. One a line, in order, as “Jane Roe” or “Roe, Jane”.",
    )
    acknowledgements = PrintedLinesField(
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="Plain text, such as thanks to a funder. Volunteers who chose to be named are added for you.",
    )

    class Meta:
        model = Corpus
        fields = [name for names in SETTINGS_SECTIONS.values() for name in names]
        labels = {"historical_first": "Likely historical terms first", "others_spans": "Other experts' spans"}
        help_texts = {
            "licence": "Of the published dataset, such as cc-by-4.0. It can't be uploaded without one.",
            "historical_first": (
                "Passages with a period name, or with a flagged suggestion, go to the head of the queue."
            ),
        }
        widgets = {
            "licence": forms.TextInput({"list": "licences"}),
            "suggestions": forms.RadioSelect,
            "others_spans": forms.RadioSelect,
        }

    def __init__(self, data: Any, corpus: Corpus, release: Release) -> None:
        stored = {name: getattr(corpus, name) for name in self.Meta.fields}
        super().__init__(data, stored)
        self.instance = copy(corpus)  # validating writes to the instance, and the page shows the stored corpus
        self.initial["unassisted_share"] = f"{corpus.unassisted_share * 100:.10g}"
        self.fields["name"].disabled = corpus.is_sample
        for name in ("namespaces", "suggested_namespaces"):
            offered = sorted({*release.namespaces, *stored[name]})
            self.fields[name].choices = [(each, each) for each in offered]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if not name.isprintable():
            raise forms.ValidationError("A name can hold only printable characters.")
        others = Corpus.objects.exclude(pk=self.instance.pk)
        if name != self.instance.name and (reason := others.why_name_is_taken(name)):
            raise forms.ValidationError(reason)
        return name

    @property
    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in SETTINGS_SECTIONS.items()]


class GuidelineForm(forms.Form):
    text = forms.CharField(
        label="Guideline",
        help_text="Markdown, with tables but no HTML or pictures. Leave it empty to go back to the standard guideline.",
        max_length=MAX_GUIDELINE_CHARACTERS,
        required=False,
        widget=forms.Textarea({"rows": 22}),
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


class ExclusionForm(forms.Form):
    numbers = forms.CharField(label="Passage numbers", help_text="Such as 12, 40-45.", max_length=5000, required=False)
    document = forms.CharField(label="Whole document", help_text="Its name.", max_length=255, required=False)

    def __init__(self, data: Any, corpus: Corpus, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        self._corpus = corpus

    def clean_numbers(self) -> list[tuple[int, int]]:
        text = self.cleaned_data["numbers"]
        if unclear := THOUSANDS.search(text):
            raise forms.ValidationError(f"“{unclear[0]}” may be one number or two; drop the comma, or add a space.")
        parts = DASH.sub("-", text).replace(",", " ").replace(";", " ").split()
        if len(parts) > MAX_RANGES:
            raise forms.ValidationError(f"Give at most {MAX_RANGES} numbers or ranges at a time.")
        last = self._corpus.last_number()
        ranges = []
        for part in parts:
            found = RANGE.fullmatch(part)
            first, final = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 1 <= first <= final <= last:
                raise forms.ValidationError(f"“{part[:40]}” is not a number or a rising range from 1 to {last}.")
            ranges.append((first, final))
        return ranges

    def clean_document(self) -> int | None:
        name = self.cleaned_data["document"]
        found = self._corpus.documents.visible().filter(name=name).values_list("pk", flat=True).first()
        if name and found is None:
            raise forms.ValidationError("This corpus has no document of that name.")
        return found

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError("Give some passage numbers, or a document's name.")

    @property
    def passages(self) -> PassageQuerySet:
        chosen = Q.create([("number__range", each) for each in self.cleaned_data["numbers"]], Q.OR)
        if document := self.cleaned_data["document"]:
            chosen |= Q(document=document)
        return self._corpus.passages.filter(chosen)
