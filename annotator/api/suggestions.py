"""What a linker proposes. Showing any of it is recorded, as on the pages."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers

from annotator.annotating.exposure import record_help
from annotator.api.parsing import id_field
from annotator.api.resource import ListAndRetrieveViewSet
from annotator.api.spans import SPAN_KEYS, ConceptField, SpanFilters, SpanSerializer
from annotator.models import Flag, Help, Suggestion


class CandidateSerializer(serializers.Serializer):
    concept = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    score = serializers.FloatField()
    reason = serializers.CharField()
    flag = serializers.ChoiceField(Flag.choices)


class MentionSerializer(SpanSerializer):
    confidence = serializers.FloatField()
    reason = serializers.CharField()
    runners_up = CandidateSerializer(many=True)


class ProposalSerializer(MentionSerializer):
    confidence = serializers.FloatField(allow_null=True)
    suggestion = serializers.IntegerField(allow_null=True, help_text="Null for a hint from earlier annotations.")
    rejected = serializers.BooleanField(help_text="By you, here.")


class AssistanceSerializer(serializers.Serializer):
    proposals = ProposalSerializer(many=True)
    others_spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="Each a start and an end."
    )


class SuggestionSerializer(serializers.ModelSerializer):
    concept = ConceptField()
    runners_up = CandidateSerializer(many=True)

    class Meta:
        model = Suggestion
        fields = read_only_fields = ["id", "run", *SPAN_KEYS, "confidence", "reason", "runners_up", "decided_by"]


class SuggestionFilters(SpanFilters):
    run = id_field(required=False)
    min_confidence = serializers.FloatField(source="confidence__gte", min_value=0, max_value=1, required=False)


@extend_schema_view(
    list=extend_schema(
        description="List suggestions\n\nAnnotators get those that the annotation page could show. Each one returned "
        "makes your reading of its passage an assisted one."
    ),
    retrieve=extend_schema(description="Get a suggestion\n\nThis makes your reading of its passage an assisted one."),
)
class SuggestionViewSet(ListAndRetrieveViewSet):
    queryset = Suggestion.objects.none()
    serializer_class = SuggestionSerializer
    filters = SuggestionFilters

    def visible(self) -> QuerySet[Any]:
        return Suggestion.objects.visible_to(self.user).defer("trail")

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        if args:
            shown = args[0] if kwargs.get("many") else args
            record_help(self.user, (suggestion.passage_id for suggestion in shown), [Help.SUGGESTIONS])
        return super().get_serializer(*args, **kwargs)
