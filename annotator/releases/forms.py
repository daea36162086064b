"""What the site's lead fills in on the Ontology page."""

import shutil
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import URLValidator
from django.db import transaction

from annotator.files.scratch import scratch_folder
from annotator.jobs.tasks import start_job
from annotator.models import Job, User
from ontology.sources import MAX_BYTES


class LoadForm(forms.Form):
    url = forms.CharField(
        label="Address",
        required=False,
        widget=forms.URLInput,
        validators=[URLValidator(["http", "https"], message="Give an address that starts with http:// or https://.")],
        help_text="Leave both empty for the site's default, normally the latest Disease Ontology with its imports.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        max_length=100,
        help_text="OBO, OWL or OBO Graphs JSON, gzipped or not. Or your own scheme, as a CSV, TSV or Excel table with "
        "the columns id and name, and any of synonyms, parents and definition.",
    )

    def clean(self) -> dict[str, Any]:
        upload = self.cleaned_data.get("file")
        if upload and self.cleaned_data.get("url"):
            raise forms.ValidationError("Give an address or a file, not both.")
        if upload and upload.size > MAX_BYTES:
            self.add_error("file", f"It is larger than {MAX_BYTES // 2**20} MB, the limit for an ontology.")
        return self.cleaned_data

    def start(self, user: User) -> Job:
        upload = self.cleaned_data["file"]
        if upload is None:
            return start_job("read_release", "Read an ontology release", user, url=self.cleaned_data["url"])
        with scratch_folder(settings.DATA_DIR, ".upload-") as scratch:
            draft = scratch / upload.name
            with draft.open("wb") as file:
                shutil.copyfileobj(upload, file)
            with transaction.atomic():  # no worker sees the job before its file is in place
                job = start_job("read_release", f"Read the ontology {upload.name}", user, file=upload.name)
                draft.replace(job.folder / upload.name)
        return job


class NamesForm(forms.Form):
    names = forms.FileField(
        label="A file of names",
        help_text="CSV, TSV or SSSOM, with the columns name and concept, and any of relation, flag, cues and note. "
        "Or the decisions that another corpus or site has downloaded. It replaces a file of the same name.",
    )
