"""How every form is drawn, and the base of those that edit what is stored."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.forms import BoundField
from django.forms.renderers import DjangoTemplates


class EditForm(forms.Form):
    """It may be sent from a tab that was left open.

    It carries the values that it was drawn with, so that saving it undoes nobody's newer changes.
    """

    shown = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, stored: Mapping[str, Any]) -> None:
        super().__init__(data, initial=dict(stored))
        self._stored = stored
        self.fields["shown"].initial = json.dumps(stored)

    def clean_shown(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.cleaned_data["shown"] or "{}"))
        except (TypeError, ValueError, RecursionError) as error:
            raise forms.ValidationError("The form is damaged; open the page again.") from error

    @property
    def changes(self) -> dict[str, Any]:
        """The values that the user changed, and that are not stored already."""
        sent = dict(self.cleaned_data)
        shown = {**self._stored, **sent.pop("shown")}
        merged = {name: _merged(value, shown[name], self._stored[name]) for name, value in sent.items()}
        return {name: value for name, value in merged.items() if value != self._stored[name]}


def _merged(sent: Any, shown: Any, stored: Any) -> Any:
    """In a list of boxes, each is a value of its own."""
    if isinstance(sent, list) and isinstance(shown, list):
        kept = [each for each in stored if each in sent or each not in shown]
        return kept + [each for each in sent if each not in shown and each not in stored]
    return stored if sent == shown else sent


class PlainlyLabelled(BoundField):
    def label_tag(self, contents: Any = None, attrs: Any = None, label_suffix: Any = None, tag: Any = None) -> Any:
        """Without Django's colon."""
        return super().label_tag(contents, attrs, "", tag)


class Renderer(DjangoTemplates):
    bound_field_class = PlainlyLabelled
