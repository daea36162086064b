"""A corpus's categories, by key and by name. A category is given as one of its versions."""

import re

from annotator.formats.annotations.categories import KEY
from annotator.formats.caseless import caseless
from annotator.models import CategoryVersion, Corpus
from annotator.models.categories import CATEGORY, PIN
from ontology.errors import InputError

REFERENCE = re.compile(rf"(?P<key>{KEY})(?:{PIN}(?P<number>[0-9]{{1,9}})-(?P<stamp>[0-9a-f]{{6}}))?")


def categories_in(corpus: Corpus, removed: bool = False) -> list[CategoryVersion]:
    """The version in force of each, by name."""
    current = corpus.category_versions.current().filter(is_removed=removed).with_author().select_related("user")
    return sorted(current, key=lambda version: caseless(version.name))


def category_named(name: str, corpus: Corpus) -> CategoryVersion | None:
    """Whatever the capitals. A removed category has no name."""
    names = corpus.category_versions.current().filter(is_removed=False).values_list("pk", "name")
    return corpus.category_versions.filter(pk__in=[pk for pk, own in names if caseless(own) == caseless(name)]).first()


def find_version(reference: str, corpus: Corpus) -> CategoryVersion | None:
    """For a key, the version in force, even if it is removed. For a key with a version's id, that version."""
    parts = REFERENCE.fullmatch(reference)
    if parts is None:
        return None
    versions = corpus.category_versions.filter(key=parts["key"])
    return (
        versions.filter(number=parts["number"], stamp=parts["stamp"]) if parts["number"] else versions.current()
    ).first()


def is_category_text(text: str) -> bool:
    return text.lower().startswith(CATEGORY)


def version_for(text: str, corpus: Corpus) -> CategoryVersion:
    """For a query that begins with `category:`. Raises `InputError`."""
    reference = text[len(CATEGORY) :].strip().lower()
    if version := find_version(reference, corpus):
        return version
    key, _, version_id = reference.partition(PIN)
    if current := find_version(key, corpus):
        raise InputError(f"The category “{current.name}” has no version “{version_id}”. Its page lists its versions.")
    raise InputError(f"This corpus has no category with the key “{key[:40]}”. Choose one from its list of categories.")
