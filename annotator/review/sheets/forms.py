"""Downloading a sheet, and uploading one."""

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotator.formats.texts import limits
from ontology.errors import InputError

MOST_DOWNLOADED = 5_000  # names; the request writes the sheet, and so many take some seconds


class DownloadForm(forms.Form):
    format = forms.ChoiceField(choices=[("xlsx", "xlsx"), ("csv", "csv")], required=False)
    limit = forms.IntegerField(label="How many names", min_value=1, max_value=MOST_DOWNLOADED, required=False)


class UploadForm(forms.Form):
    file = forms.FileField(label="A filled-in sheet", widget=forms.FileInput({"accept": ".xlsx,.csv,.tsv,.txt"}))

    def clean_file(self) -> UploadedFile:
        file: UploadedFile = self.cleaned_data["file"]
        try:
            limits.check_bytes(file.size or 0, file.name or "The file", limits.FILE_BYTES)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return file
