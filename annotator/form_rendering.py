"""How every form is drawn."""

from typing import Any

from django.forms import BoundField
from django.forms.renderers import DjangoTemplates


class PlainlyLabelled(BoundField):
    def label_tag(self, contents: Any = None, attrs: Any = None, label_suffix: Any = None, tag: Any = None) -> Any:
        """Without Django's colon."""
        return super().label_tag(contents, attrs, "", tag)


class Renderer(DjangoTemplates):
    bound_field_class = PlainlyLabelled
