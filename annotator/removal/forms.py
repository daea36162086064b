from __future__ import annotations

from django import forms
from django.db.models import Q
from django.http import QueryDict

from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Corpus, Document
from annotator.models.documents import DocumentQuerySet

MOST_WORDS = 10


class DocumentChoice(forms.Form):
    """The ticked documents or, with `all_up_to`, those that match. No later import joins those unseen."""

    q = forms.CharField(required=False, max_length=200)
    document: forms.ModelMultipleChoiceField[Document] = forms.ModelMultipleChoiceField(None, required=False)
    all_up_to = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_NUMBER)

    def __init__(self, data: QueryDict, corpus: Corpus) -> None:
        super().__init__(data)
        self._documents = corpus.documents.visible()
        self.fields["document"].queryset = self._documents  # type: ignore[attr-defined]
        self.full_clean()

    def matching(self) -> DocumentQuerySet:
        found = self._documents
        for word in self.cleaned_data.get("q", "").split()[:MOST_WORDS]:
            found = found.filter(Q(name__icontains=word) | Q(title__icontains=word))
        return found

    def chosen(self) -> DocumentQuerySet:
        if not self.is_valid():
            return self._documents.none()
        if last := self.cleaned_data["all_up_to"]:
            return self.matching().filter(pk__lte=last)
        return self.cleaned_data["document"]


class NewNameForm(forms.Form):
    name = forms.CharField(label="New name", required=False)


class PurgeForm(forms.Form):
    understood = forms.BooleanField(
        label="I understand that this can't be taken back", error_messages={"required": "Tick this to purge."}
    )
