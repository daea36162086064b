"""The columns that hold a `LinkedSpan`, for annotations, gold and suggestions."""

import hashlib
from collections.abc import Mapping
from typing import Any

from django.db import models

from linking.spans import SPAN_FIELDS, LinkedSpan
from ontology.concept import namespace_of
from ontology.languages import DEFAULT_LANGUAGE, WORD, load_language, needs_capitals, printed_form

KEY_LIMIT = 200
FORM_DIGEST_LENGTH = 12
# Hints count links by these whenever a passage is opened. Indexes hold all that they ask for, so they read no row.
HINT_FIELDS = ("first_word", "term", "form_digest", "concept", "flag", "broader")

# What counts as a vote, and what gold and decisions keep. A comment stays with its author's annotation.
VOTE_FIELDS = tuple(name for name in SPAN_FIELDS if name not in ("comment", "type"))


def term_of(text: str) -> str:
    """The key under which the spellings of a name meet."""
    return load_language(DEFAULT_LANGUAGE).fold(text)[:KEY_LIMIT]


def first_word_of(text: str) -> str:
    """Folded; but an abbreviation keeps its capitals, so that linking "ALL" teaches nothing about "all"."""
    if needs_capitals(text):
        return text
    word = WORD.search(text)
    return term_of(word[0]) if word else ""


def form_digest_of(text: str) -> str:
    return hashlib.sha256(printed_form(text).encode()).hexdigest()[:FORM_DIGEST_LENGTH]


class TermField(models.CharField):
    """Worked out from the row's text on every save, `bulk_create` included."""

    key_of = staticmethod(term_of)

    def pre_save(self, model_instance: Any, add: bool) -> str:
        key = self.key_of(model_instance.text)
        setattr(model_instance, self.attname, key)
        return key


class FirstWordField(TermField):
    """Lets one query find the known names that may stand in a passage."""

    key_of = staticmethod(first_word_of)


class FormDigestField(TermField):
    """Tells "lipomata" from "lipoma", which are one term, without reading the row."""

    key_of = staticmethod(form_digest_of)


class Flag(models.TextChoices):
    NONE = "none"
    HISTORICAL = "historical"
    OBSOLETE = "obsolete"


class Span(models.Model):
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    term = TermField(max_length=KEY_LIMIT, blank=True, editable=False)
    concept = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="Empty means no suitable concept.")
    label = models.TextField(blank=True)
    flag = models.CharField(max_length=10, choices=Flag, default=Flag.NONE)
    broader = models.BooleanField(default=False, help_text="The concept is broader than the term.")
    typo = models.CharField(max_length=1000, blank=True, help_text="The words as they should read.")

    class Meta:
        abstract = True

    @classmethod
    def columns_for(cls, span: LinkedSpan) -> dict[str, Any]:
        """The values with which a row of this model holds the span, as far as it has room."""
        values = {name: getattr(span, name) for name in SPAN_FIELDS}
        values |= {"concept": span.concept, "other_concepts": list(span.concepts[1:])}
        return {field.name: values[field.name] for field in cls._meta.fields if field.name in values}

    @property
    def namespace(self) -> str:
        return namespace_of(self.concept)


class ExpertSpan(Span):
    first_word = FirstWordField(max_length=KEY_LIMIT, blank=True, editable=False)
    form_digest = FormDigestField(max_length=FORM_DIGEST_LENGTH, blank=True, editable=False)
    other_concepts = models.JSONField(default=list, blank=True, help_text="Further ids, of a composite or of gold.")
    release = models.CharField(max_length=64, blank=True, help_text="The hash of the release that the expert saw.")
    unsure = models.BooleanField(default=False, help_text="Unsure: leave it out of scores.")

    class Meta:
        abstract = True

    @property
    def concepts(self) -> tuple[str, ...]:
        return (self.concept, *self.other_concepts) if self.concept else ()

    def as_span(self) -> LinkedSpan:
        return LinkedSpan(**{name: getattr(self, name) for name in VOTE_FIELDS})


def span_values(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `values()`, or a revision's state, as keywords for a `LinkedSpan`."""
    concepts = (row["concept"], *row.get("other_concepts", ())) if row["concept"] else ()
    return {**row, "concepts": concepts}
