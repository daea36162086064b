"""Changes from a browser to an annotation that it made, but that was never saved under that id.

Either it was refused, or another device had linked the same words to the same concept, and that one was kept.
"""

from typing import Any

from annotator.models import Annotation, Passage, User


def is_unsaved(state: dict[str, Any], before: dict[str, Any]) -> bool:
    """`state` and `before` are those of a change. The one that makes an annotation takes it from being removed."""
    makes_it = not before or before.get("removed")
    return not makes_it and not Annotation.objects.filter(pk=state["id"]).exists()


def kept_in_its_place(user: User, passage: Passage, state: dict[str, Any], before: dict[str, Any]) -> Annotation | None:
    """The expert's annotation with the span and concept that this one had, or else from the same suggestion."""
    had = {name: before.get(name, state[name]) for name in ("start", "end", "concept")}
    own = Annotation.objects.current().filter(user=user, passage=passage)
    # Compared here, since `before` may hold values of any type.
    same = (each for each in own if all(getattr(each, name) == value for name, value in had.items()))
    from_suggestion = own.filter(suggestion=state["suggestion"], suggestion__isnull=False)
    return next(same, None) or from_suggestion.first()
