"""A corpus's settings and exclusions, as a lead types them."""

import re
from typing import Any

from django import forms
from django.db.models import Q

from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Corpus
from annotator.models.corpora import NAME_LIMIT
from annotator.models.passages import PassageQuerySet
from annotator.web.forms import EditForm
from ontology.release import Release

MOST_READINGS = 50
MOST_RANGES = 200
DASH = re.compile(r"\s*(?:[-‐‑–—]|\bto\b)\s*")
RANGE = re.compile(r"([0-9]{1,10})(?:-([0-9]{1,10}))?")
THOUSANDS = re.compile(r"\b[0-9]{1,3},[0-9]{3}\b")


class PercentField(forms.FloatField):
    """Typed as a percentage, and cleaned to a share."""

    def clean(self, value: Any) -> float:
        return round(super().clean(value) / 100, 10)


def _namespaces_field(label: str, help_text: str) -> forms.MultipleChoiceField:
    widget = forms.CheckboxSelectMultiple({"class": "namespaces"})
    return forms.MultipleChoiceField(label=label, help_text=help_text, required=False, widget=widget)


class SettingsForm(EditForm):
    SECTIONS = {
        "Corpus": ["name", "licence", "namespaces"],
        "Queue": ["readings_required", "sample_size", "sample_seed", "historical_first"],
        "Help": ["suggestions", "suggested_namespaces", "others_spans", "unassisted_share"],
    }

    name = forms.CharField(max_length=NAME_LIMIT)
    licence = forms.CharField(
        max_length=100,
        required=False,
        widget=forms.TextInput({"list": "licences"}),
        help_text="Of the published dataset, such as cc-by-4.0. It can't be uploaded without one.",
    )
    namespaces = _namespaces_field("Namespaces to annotate and score", "Tick none for all of them.")
    readings_required = forms.IntegerField(
        label="Readings for each passage",
        min_value=1,
        max_value=MOST_READINGS,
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
    historical_first = forms.BooleanField(
        label="Likely historical terms first",
        required=False,
        help_text="Passages with a period name, or with a flagged suggestion, go to the head of the queue.",
    )
    suggestions = forms.ChoiceField(choices=Corpus.Suggestions.choices, widget=forms.RadioSelect)
    suggested_namespaces = _namespaces_field(
        "Namespaces that new runs look for", "Tick none for diseases and symptoms (DOID, SYMP, HP)."
    )
    others_spans = forms.ChoiceField(
        label="Other experts' spans", choices=Corpus.OthersSpans.choices, widget=forms.RadioSelect
    )
    unassisted_share = PercentField(
        label="Passages read unassisted, in per cent",
        min_value=0,
        max_value=100,
        help_text="Help pulls labels together and towards the model, so the headline figures come from these.",
    )

    def __init__(self, data: Any, corpus: Corpus, release: Release) -> None:
        stored = {name: getattr(corpus, name) for names in self.SECTIONS.values() for name in names}
        super().__init__(data, stored)
        self.initial["unassisted_share"] = f"{corpus.unassisted_share * 100:.10g}"
        self._corpus = corpus
        self.fields["name"].disabled = corpus.is_sample
        for name in ("namespaces", "suggested_namespaces"):
            offered = sorted({*release.namespaces, *stored[name]})
            self.fields[name].choices = [(each, each) for each in offered]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if not name.isprintable():
            raise forms.ValidationError("A name can hold only printable characters.")
        if Corpus.objects.filter(name=name).exclude(pk=self._corpus.pk).exists():
            raise forms.ValidationError("Another corpus has this name.")
        return name

    @property
    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in self.SECTIONS.items()]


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
        if len(parts) > MOST_RANGES:
            raise forms.ValidationError(f"Give at most {MOST_RANGES} numbers or ranges at a time.")
        last = self._corpus.last_number()
        ranges = []
        for part in parts:
            found = RANGE.fullmatch(part)
            if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= last:
                raise forms.ValidationError(f"“{part[:40]}” is not a number or a rising range from 1 to {last}.")
            ranges.append((int(found[1]), int(found[2] or found[1])))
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
