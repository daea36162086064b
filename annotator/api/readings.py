"""Readings, and the gold that follows from them."""

from typing import Any

from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotating import actions
from annotator.api.parsing import StrictSerializer, example, id_field
from annotator.api.resource import ListAndRetrieveViewSet, ListViewSet
from annotator.api.spans import EXPERT_SPAN_KEYS, ConceptField, PassageRowFilters, SpanFilters
from annotator.gold.store import recompute_outdated
from annotator.models import ExportedPassage, GoldMention, Reading


class ReadingSerializer(serializers.ModelSerializer):
    annotator = serializers.CharField(help_text="A user name.")
    skip_reason = serializers.ChoiceField(Reading.SkipReason.choices, allow_blank=True)
    is_assisted = serializers.BooleanField()

    class Meta:
        model = Reading
        fields = read_only_fields = [
            *("id", "corpus", "passage", "annotator", "status", "skip_reason", "guideline_version", "is_assisted"),
            *("saw_suggestions", "saw_hints", "saw_others", "saw_labels", "started_at", "updated_at", "finished_at"),
        ]


class ReadingFilters(PassageRowFilters):
    annotator = serializers.CharField(source="user__username", required=False, max_length=150)
    status = serializers.ChoiceField(Reading.Status.choices, required=False)
    updated_since = serializers.DateTimeField(source="updated_at__gte", required=False)


@example(passage=1, status="finished")
class ReadingChange(StrictSerializer):
    passage = id_field()
    status = serializers.ChoiceField(Reading.Status.choices)
    skip_reason = serializers.ChoiceField(Reading.SkipReason.choices, required=False, allow_blank=True)


@extend_schema_view(
    list=extend_schema(
        description="List readings\n\nYour own; for a curator, everyone's on passages that are not in their queue."
    ),
    retrieve=extend_schema(description="Get a reading"),
)
class ReadingViewSet(ListAndRetrieveViewSet):
    queryset = Reading.objects.none()
    serializer_class = ReadingSerializer
    filters = ReadingFilters

    def visible(self) -> QuerySet[Any]:
        return Reading.objects.visible_to(self.user).annotate(annotator=F("user__username"))

    @extend_schema(request=ReadingChange, responses={200: ReadingSerializer})
    def create(self, request: Request) -> Response:
        """Begin, finish, skip or reopen your reading of a passage

        Only a finished reading counts for gold and for scores. Doing the same twice changes nothing.
        """
        sent = ReadingChange.read(request.data)
        passage = self.passage(sent.pop("passage"))
        actions.set_status(self.user, passage, **sent)
        return Response(ReadingSerializer(self.visible().get(user=self.user, passage=passage)).data)


class GoldMentionSerializer(serializers.ModelSerializer):
    concept = ConceptField()
    other_concepts = serializers.ListField(child=serializers.CharField(), help_text="Also acceptable.")

    class Meta:
        model = GoldMention
        fields = read_only_fields = [*EXPERT_SPAN_KEYS, "release", "experts", "settled", "own_dispute"]


@extend_schema_view(list=extend_schema(description="List gold mentions (curators)"))
class GoldViewSet(ListViewSet):
    """A gold mention has no id: a passage's gold is worked out anew whenever a vote changes."""

    queryset = GoldMention.objects.none()
    serializer_class = GoldMentionSerializer
    filters = SpanFilters
    ordering = ("passage_id", "start", "id")

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        if args:  # a program may train on what it fetches
            fetched = (ExportedPassage(passage_id=pk, format="api") for pk in {each.passage_id for each in args[0]})
            ExportedPassage.objects.bulk_create(fetched, ignore_conflicts=True)
        return super().get_serializer(*args, **kwargs)

    def visible(self) -> QuerySet[Any]:
        recompute_outdated()
        return GoldMention.objects.visible_to(self.user).filter(passage__is_excluded=False)
