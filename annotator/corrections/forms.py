import hashlib
from typing import Any

from django import forms

from annotator.formats.texts.limits import PASSAGE_CHARACTERS
from annotator.formats.texts.names import storable
from annotator.models import Passage


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label="The text as it is printed",
        strip=False,
        widget=forms.Textarea({"class": "book", "rows": 12, "spellcheck": "false", "translate": "no"}),
        error_messages={"required": "A passage needs some text. To be rid of one, exclude it."},
    )
    passage = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, passage: Passage) -> None:
        super().__init__(data, initial={"text": passage.text, "passage": passage.pk})
        self._passage = passage

    def clean_text(self) -> str:
        """A browser sends its own kind of line break, whatever it was given."""
        stored, sent = self._passage.text, _with_line_feeds(self.cleaned_data["text"]).strip()
        if not sent:
            raise forms.ValidationError(self.fields["text"].error_messages["required"])
        if len(sent) > PASSAGE_CHARACTERS:
            raise forms.ValidationError(f"A passage can have at most {PASSAGE_CHARACTERS:,} characters.")
        if sent == _with_line_feeds(stored).strip():
            return stored
        if "\r\n" in stored:
            sent = sent.replace("\n", "\r\n")
        before, after = stored[: len(stored) - len(stored.lstrip())], stored[len(stored.rstrip()) :]
        return before + storable(sent) + after

    @property
    def is_stale(self) -> bool:
        """Whether it was drawn for a text that has been corrected since."""
        return self.is_bound and self.data.get("passage") != str(self._passage.pk)

    @property
    def text_digest(self) -> str:
        """The button that saves carries this, so that only a text that was previewed is saved."""
        return hashlib.sha256(self.cleaned_data["text"].encode()).hexdigest()


class PlaceForm(forms.Form):
    passage = forms.IntegerField(min_value=1, max_value=2**63 - 1)
    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
