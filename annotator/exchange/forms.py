from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from annotator.exchange.annotations import import_options
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.export.scope import ConfirmationNeeded, ExportOptions, ExportScope
from annotator.exchange.texts.forms import ManyFilesField
from annotator.formats.annotations.registry import FORMATS
from annotator.models import Corpus, User
from annotator.models.corpora import NAME_LIMIT
from ontology.errors import InputError


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, each.title) for name, each in FORMATS.items()], initial="hf")
    whose = forms.ChoiceField(
        label="Whose work",
        required=False,
        help_text="A format with room for one set of labels holds everyone’s as the gold. "
        "The checked tier is the suggestions with the term decisions applied.",
    )
    splits = forms.ChoiceField(
        required=False,
        choices=[("", "None"), ("80/10/10", "Train 80%, validation 10%, test 10%"), ("80/20", "Train 80%, test 20%")],
        help_text="No document is divided.",
    )
    comments = forms.NullBooleanField(
        label="Experts’ comments",
        required=False,
        widget=forms.Select(choices=[("", "Only in JSON Lines"), ("true", "Include"), ("false", "Leave out")]),
        help_text="They may name people. Read them before you publish them.",
    )
    no_text = forms.BooleanField(
        label="Leave out the text",
        required=False,
        help_text="For texts in copyright. It holds the annotated terms, their places and a checksum of each passage. "
        "Hugging Face, JSON Lines, Excel, CSV and SSSOM can do without the text.",
    )
    version = forms.CharField(
        required=False, max_length=100, help_text="For the Hugging Face card. If empty, a checksum of the data."
    )

    confirm = forms.BooleanField(required=False, label="Export them too, and count my readings of them as assisted")

    def __init__(self, data: Any, *, corpus: Corpus, user: User) -> None:
        super().__init__(data)
        self._corpus, self._user = corpus, user
        self.needs_confirmation = False
        readers = User.objects.filter(Exists(corpus.readings.filter(user=OuterRef("pk")))).order_by("username")
        groups = {
            "One annotator": [(f"annotator:{reader.username}", reader.username) for reader in readers],
            "One run": [(f"run:{run.pk}", str(run)) for run in corpus.runs.all()],
        }
        choices = [
            ("", "Everyone’s"),
            ("checked", "Only the checked tier"),
            *((name, own) for name, own in groups.items() if own),
        ]
        self.fields["whose"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            ExportScope(self._corpus.documents.visible(), self.options(), self._user).check_confirmed()
        except InputError as error:
            self.needs_confirmation = isinstance(error, ConfirmationNeeded)
            raise forms.ValidationError(str(error)) from error

    def options(self) -> ExportOptions:
        values = dict(self.cleaned_data)
        kind, _, who = values.pop("whose").partition(":")
        annotator = who if kind == "annotator" else ""
        run = int(who) if kind == "run" else None
        return ExportOptions(**values, annotator=annotator, run=run, checked=kind == "checked")


class UploadForm(forms.Form):
    files = ManyFilesField(label="Annotated files", allow_empty_file=True)  # type: ignore[assignment]
    annotator = forms.CharField(
        required=False,
        max_length=import_options.NAME_LIMIT,
        help_text="Whose finished readings they are: a member, or a new name. "
        "If empty, those whom the files name, or else “imported”.",
    )
    run = forms.CharField(
        label="Or the system that predicted them",
        required=False,
        max_length=NAME_LIMIT,
        help_text="They then become a run of this name, scored against the gold, and count as nobody’s reading.",
    )

    def __init__(self, data: Any = None, files: Any = None, *, corpus: Corpus) -> None:
        super().__init__(data, files)
        self.corpus = corpus

    def clean(self) -> None:
        if self.errors:
            return
        if not self.cleaned_data["files"]:
            self.add_error("files", "Choose at least one file.")
        try:
            self.options().check(self.corpus)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def options(self) -> ImportOptions:
        return ImportOptions(self.cleaned_data["annotator"], self.cleaned_data["run"], may_admit=False)
