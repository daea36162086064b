"""Choosing documents, members and languages."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest

from annotator.annotating.assignments import documents_short_of_readers
from annotator.corpora.filters import DocumentFilter
from annotator.formats.records import LARGEST_NUMBER
from annotator.formats.texts.languages import language_name
from annotator.models import Assignment, Corpus, Document, Membership, User
from annotator.models.corpora import MembershipQuerySet
from annotator.models.documents import DocumentQuerySet
from annotator.web.forms import EditForm

ALWAYS_OFFERED = ("en", "fr", "de", "sv")


def assignable_members(corpus: Corpus) -> MembershipQuerySet:
    """Those who can read, and those who no longer can but have documents to be taken back."""
    can_read = Q(is_active=True, user__in=User.objects.able_to_sign_in())
    has_documents = Exists(Assignment.objects.filter(member=OuterRef("pk")))
    return corpus.memberships.filter(can_read | has_documents).select_related("user").order_by("user__username")


def languages_field(reader: User, viewer: User) -> forms.MultipleChoiceField:
    """It offers the languages of the documents that `viewer`, who fills it in, can see."""
    in_use = Document.objects.open_to(viewer).order_by().values_list("language", flat=True).distinct()
    offered = {*ALWAYS_OFFERED, *in_use, *reader.languages} - {""}
    return forms.MultipleChoiceField(
        label="Languages you read" if reader == viewer else "Languages they read",
        help_text="Documents in other languages are left to other readers. With none ticked, any language may come.",
        choices=[(code, language_name(code)) for code in sorted(offered, key=language_name)],
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "namespaces"}),
    )


class LanguagesForm(EditForm):
    def __init__(self, data: Any, reader: User, lead: User) -> None:
        super().__init__(data, {"languages": reader.languages})
        self.fields["languages"] = languages_field(reader, lead)


class AssignmentFilter(DocumentFilter):
    def __init__(self, request: HttpRequest, corpus: Corpus, members: Sequence[Membership]) -> None:
        super().__init__(request, corpus)
        self._corpus = corpus
        choices = [("", "Any"), ("few", "Too few can read it"), ("nobody", "Assigned to nobody")]
        choices += [(str(member.user_id), f"Assigned to {member.user}") for member in members]
        self.fields["readers"] = forms.ChoiceField(choices=choices, required=False)

    @property
    def documents(self) -> DocumentQuerySet:
        readers = self.wanted.get("readers", "")
        found = documents_short_of_readers(self._corpus) if readers == "few" else self._corpus.documents.visible()
        assignments = Assignment.objects.filter(document=OuterRef("pk"))
        if readers == "nobody":
            found = found.filter(~Exists(assignments))
        elif readers.isdecimal():
            found = found.filter(Exists(assignments.filter(member__user=readers)))
        return found.filter(self.document_condition())


class TickedRows(forms.ModelMultipleChoiceField):
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # an id too large for SQLite
            raise forms.ValidationError(self.error_messages["invalid_choice"]) from None


class AssignmentForm(forms.Form):
    """The ticked documents or, with `all`, those that the filter finds: as many as the page said."""

    members = TickedRows(
        Membership.objects.none(),
        error_messages={
            "required": "Tick at least one member.",
            "invalid_choice": "One of those members can no longer be given documents.",
        },
    )
    documents = TickedRows(
        Document.objects.none(),
        required=False,
        error_messages={"invalid_choice": "One of those documents is no longer in the corpus."},
    )
    all = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)
    take_back = forms.BooleanField(required=False)

    def __init__(self, data: Any, corpus: Corpus, found: DocumentQuerySet) -> None:
        super().__init__(data)
        self._found = found
        self.fields["members"].queryset = assignable_members(corpus)  # type: ignore[attr-defined]
        self.fields["documents"].queryset = corpus.documents.visible()  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        sent = self.cleaned_data
        if sent["all"] is not None:
            if sent["all"] != self._found.count():
                raise forms.ValidationError("The list has changed since it was shown. Check it, and choose again.")
            sent["documents"] = self._found
        elif not sent["documents"]:
            raise forms.ValidationError("Tick at least one document.")
        for member in sent["members"]:
            if not member.is_active and not sent["take_back"]:
                raise forms.ValidationError(f"{member.user} is deactivated, and can't be given documents.")
