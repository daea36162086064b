"""Setting and checking an annotation's fields. Nothing here is saved."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from annotator.annotating.moved_spans import follow_words
from annotator.models import Annotation
from annotator.models.annotations import EDITABLE
from ontology.errors import InputError
from ontology.release import Release


class UnknownConcept(InputError):
    pass


def would_overwrite(annotation: Annotation, changes: Mapping[str, Any], seen: Mapping[str, Any]) -> bool:
    """Has a field in `seen` since been given a value that the sender neither saw nor wants?

    The page names the fields that a change touches, so changes to different fields both hold. The API names
    `revision`, which every change touches.
    """
    wanted = {**seen, **changes}
    if annotation.removed and wanted.get("removed"):  # whatever else it held, both want it gone
        seen = {name: value for name, value in seen.items() if name == "revision"}
    return any(getattr(annotation, name) not in (value, wanted[name]) for name, value in seen.items())


def apply_changes(annotation: Annotation, changes: Mapping[str, Any], release: Release) -> None:
    """The label and the release change only when the concept does. Raises `InputError`."""
    old = annotation.as_span() if annotation.revision else None
    for name, value in changes.items():
        _check_value(name, value)
        if name != "concept":
            setattr(annotation, name, value)
    if "flag" in changes and "flag_source" not in changes:
        annotation.flag_source = Annotation.FlagSource.EXPERT
    concept_id = changes.get("concept", annotation.concept) or ""
    if concept_id != annotation.concept or not annotation.revision:
        _set_concept(annotation, str(concept_id), release)
    try:
        annotation.clean_fields(exclude=["reading", "passage", "user", "suggestion"])
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise InputError(f"The annotation's {name} is wrong: {messages[0]}") from error
    if old and annotation.text != old.text:
        follow_words(annotation, old, given=changes)


def _check_value(name: str, value: Any) -> None:
    if name not in EDITABLE:
        raise InputError(f"An annotation has no field “{name}” that can be changed.")
    if value is None and name != "concept":
        raise InputError(f"The annotation's {name} is missing.")
    if isinstance(value, str) and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise InputError(f"The annotation's {name} holds a character that is not text.")


def _set_concept(annotation: Annotation, concept_id: str, release: Release) -> None:
    concept = release.resolve(concept_id) if concept_id else None
    if concept_id and concept is None:
        # Undo may go back to a concept of an earlier release.
        earlier = annotation.history.filter(state__concept=concept_id).last()
        if earlier is None:
            raise UnknownConcept(f"The ontology has no concept “{concept_id[:80]}”.")
        for name in ("concept", "other_concepts", "label", "release"):
            setattr(annotation, name, earlier.state[name])
        return
    annotation.concept, annotation.label = (concept.id, concept.label) if concept else ("", "")
    annotation.other_concepts, annotation.release = [], release.digest
