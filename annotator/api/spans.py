"""What annotations, gold and suggestions share in the API."""

from typing import Any

from rest_framework import serializers

from annotator import vocabulary
from annotator.api.parsing import id_field
from annotator.api.resource import Filters
from annotator.models import Flag, User
from annotator.models.spans import KEY_LIMIT, term_of
from linking.spans import MARKS

SPAN_KEYS = ["passage", "start", "end", "text", "concept", "label", "flag", "broader", "typo"]
EXPERT_SPAN_KEYS = [*SPAN_KEYS, "other_concepts", *(mark for mark in MARKS if mark not in SPAN_KEYS)]


class ConceptField(serializers.CharField):
    """Null stands for "no suitable concept", which the database holds as empty text."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "An id such as DOID:399; null means “no suitable concept”.")
        super().__init__(**{**options, "allow_null": True, "allow_blank": True, "max_length": KEY_LIMIT})

    def to_representation(self, value: str) -> Any:
        return value or None


class SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    concept = ConceptField()
    label = serializers.CharField()  # type: ignore[assignment]
    flag = serializers.ChoiceField(Flag.choices)
    broader = serializers.BooleanField()
    typo = serializers.CharField()


class PassageRowFilters(Filters):
    """For rows that belong to a passage."""

    corpus = id_field(source="passage__corpus", required=False)
    document = id_field(source="passage__document", required=False)
    passage = id_field(required=False)


class SpanFilters(PassageRowFilters):
    concept = serializers.CharField(
        required=False, max_length=KEY_LIMIT, help_text="An id in any spelling, or `none` for “no suitable concept”."
    )
    term = serializers.CharField(required=False, max_length=KEY_LIMIT, help_text="The quoted words, in any spelling.")
    flag = serializers.ChoiceField(Flag.choices, required=False)

    def narrow(self, queryset: Any, user: User) -> Any:
        lookups = dict(self.validated_data)
        if "term" in lookups:
            lookups["term"] = term_of(lookups["term"])
        if asked := lookups.pop("concept", None):
            # Work done with an earlier release keeps its id, which may now be another concept's alternative.
            known = vocabulary.current_release().resolve(asked)
            lookups["concept__in"] = (
                [""] if asked == "none" else [asked, *((known.id, *known.alt_ids) if known else ())]
            )
        return queryset.filter(**lookups)
