"""The form that starts a run from the browser."""

from typing import Any

from django import forms

from annotator.jobs.tasks import start_job
from annotator.models import Corpus, Job, User
from annotator.models.corpora import NAME_LIMIT


class PrelinkForm(forms.Form):
    linker = forms.ChoiceField(
        choices=[
            ("retrieval", "Retrieval: no language model, thousands of words a second"),
            ("cbel", "CbEL: asks a language model where retrieval is unsure"),
            ("onenet", "OneNet: the paper's baseline, asks about every mention"),
        ],
        initial="retrieval",
        widget=forms.RadioSelect,
    )
    model = forms.CharField(
        required=False, help_text="A GGUF on the server or the hub. Empty means Qwen3-8B, a download of 5 GB."
    )
    limit = forms.IntegerField(
        label="Passages",
        required=False,
        min_value=1,
        max_value=10**9,
        help_text="Those that experts will reach first. Empty means all that are left.",
    )
    learn = forms.BooleanField(label="Use the names in this corpus's gold", required=False)
    discover = forms.BooleanField(label="Have the model quote mentions that no detector finds", required=False)
    as_published = forms.BooleanField(label="As published: the paper's method alone", required=False)
    name = forms.CharField(
        required=False, max_length=NAME_LIMIT, help_text="Empty means a name made of what sets it apart."
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        self._user = user
        if not user.is_superuser:  # it names a file on the server, or has the server download one
            del self.fields["model"]

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("learn") and chosen.get("as_published"):
            self.add_error("learn", "The published method learns no names.")
        if chosen.get("linker") == "retrieval" and (chosen.get("model") or chosen.get("discover")):
            self.add_error("linker", "Retrieval uses no model; choose CbEL or OneNet for that.")

    def start(self, corpus: Corpus) -> Job:
        title = f"Prelink {corpus}"  # with no linker's name: which one runs may depend on an exam
        if name := self.cleaned_data["name"]:
            title += f": {name}"
        return start_job("prelink", title, self._user, corpus, "prelink", **self.cleaned_data)
