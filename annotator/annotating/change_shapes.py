"""The shapes of the changes that a browser's outbox sends."""

from typing import Any

from rest_framework import serializers

from annotator.models import Origin
from annotator.models.spans import KEY_LIMIT
from ontology.errors import InputError

LARGEST_ID = 2**63 - 1


class OutboxChange(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(["annotation", "rejection", "reading"])
    passage = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    state = serializers.DictField()
    before = serializers.DictField(help_text="What the sender had seen in the fields that the change alters.")
    release = serializers.CharField(default="", allow_blank=True)


class SpanState(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    concept = serializers.CharField(allow_blank=True, max_length=KEY_LIMIT)


class AnnotationState(SpanState):
    """The action checks the other fields."""

    id = serializers.UUIDField()
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]
    origin = serializers.ChoiceField(Origin.values, default=Origin.MANUAL)
    suggestion = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=LARGEST_ID)


class RejectionState(SpanState):
    rejected = serializers.BooleanField()


class ReadingState(serializers.Serializer):
    status = serializers.CharField()
    skip_reason = serializers.CharField(default="", allow_blank=True)


def checked_shape(shape: type[serializers.Serializer], sent: Any) -> dict[str, Any]:
    serializer = shape(data=sent)
    if not isinstance(sent, dict) or not serializer.is_valid():
        part = next(iter(serializer.errors)) if isinstance(sent, dict) else "form"
        raise InputError(f"The change's {part} is missing or wrong.")
    return serializer.validated_data
