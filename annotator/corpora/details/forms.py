"""The forms that edit a document's details, and a passage's."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms

from annotator.corpora.details.editing import checked_detail
from annotator.corpora.details.values import COLUMN, column_keys, details_of
from annotator.formats.texts import limits
from annotator.formats.texts.columns import spelling_in
from annotator.formats.texts.languages import LANGUAGES, language_name
from annotator.models import Document, Passage
from annotator.web.forms import EditForm
from ontology.errors import InputError

ONE_LINE = 80  # characters; a longer value gets a box of several lines


class ColumnsForm(EditForm):
    """A field for each detail, and a pair in which to add a further one."""

    labels: ClassVar[dict[str, str]] = {}

    def __init__(self, data: Any, stored: Mapping[str, str]) -> None:
        if data is not None:
            # Since the form was drawn, someone may have added a column, or cleared one.
            columns = [key for key in data if key.startswith(COLUMN)]
            stored = {key: stored.get(key, "") for key in [*stored, *columns] if key in data}
        super().__init__(data, {**stored, "new_name": "", "new_value": ""})
        self.details = stored
        for number, (key, value) in enumerate(stored.items()):
            attributes = {"id": f"detail-{number}"}
            is_long = len(value) > ONE_LINE or "\n" in value
            widget = forms.Textarea(attributes | {"rows": "3"}) if is_long else forms.TextInput(attributes)
            label = self.labels.get(key) or key.removeprefix(COLUMN)
            self.fields[key] = forms.CharField(label=label, required=False, widget=widget)
        self.fields["new_name"] = forms.CharField(
            label="Name",
            required=False,
            max_length=limits.COLUMN_NAME_CHARACTERS,
            widget=forms.TextInput({"placeholder": "author"}),
        )
        self.fields["new_value"] = forms.CharField(label="Value", required=False)
        self.checked: dict[str, str] = {}  # the changes, as they are to be stored

    @property
    def detail_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.details]

    def clean_shown(self) -> dict[str, Any]:
        return {key: _as_sent(value) for key, value in super().clean_shown().items()}

    def clean(self) -> None:
        if self.errors:
            return
        self.cleaned_data = {key: _as_sent(value) for key, value in self.cleaned_data.items()}
        changes = self.changes
        name, value = changes.pop("new_name", ""), changes.pop("new_value", "")
        for key, text in changes.items():
            self._check(key, key, text)
        key = spelling_in(self.details, COLUMN + name)
        if bool(name) != bool(value):
            self.add_error("new_value" if name else "new_name", "Give the new detail both a name and a value.")
        elif self.details.get(key, "") not in ("", value):
            self.add_error("new_name", f"There is a detail “{name}” already; change it above.")
        elif name:
            self._check("new_value", key, value)

    def _check(self, field: str, key: str, text: str) -> None:
        try:
            self.checked.update([checked_detail(key, text)])
        except InputError as error:
            self.add_error(field, str(error))


def _as_sent(value: Any) -> Any:
    """A browser changes the line ends of a value that nobody touched, and a form strips it."""
    return value.replace("\r\n", "\n").replace("\r", "\n").strip() if isinstance(value, str) else value


class DocumentForm(ColumnsForm):
    labels: ClassVar[dict[str, str]] = {
        "title": "Title",
        "date": "Date",
        "journal": "Journal",
        "pmc_id": "PubMed Central id",
        "source": "Source",
        "language": "Language",
    }

    def __init__(self, data: Any, document: Document) -> None:
        own = {key: value for key, value in details_of(document).items() if key in self.labels}
        columns = column_keys(dict(document.shown_columns))
        cleared = {key: "" for key in document.edits if key not in own | columns}
        super().__init__(data, own | columns | cleared)
        if "language" in self.fields:
            self.fields["language"].widget = forms.Select(choices=[("", "Not known"), *LANGUAGES.items()])
        if "date" in self.fields:
            self.fields["date"].widget.attrs["placeholder"] = "1929, 1929-03 or 1929-03-16"
        for key, imported in document.edits.items():
            if imported and key in self.fields:
                shown = language_name(imported) if key == "language" else imported
                self.fields[key].help_text = f"Edited here. As imported: {shown}"


class PassageForm(ColumnsForm):
    def __init__(self, data: Any, passage: Passage) -> None:
        document = passage.document
        names = [name for name in document.column_names if name not in document.columns]
        super().__init__(data, column_keys(dict.fromkeys(names, "") | passage.columns))
