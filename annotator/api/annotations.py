"""Experts' annotations."""

import uuid
from typing import Any

from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator import vocabulary
from annotator.annotating import actions
from annotator.api.parsing import StrictSerializer, count_field, example, id_field
from annotator.api.resource import ListAndRetrieveViewSet, query_of
from annotator.api.spans import EXPERT_SPAN_KEYS, ConceptField, SpanFilters, SpanSerializer
from annotator.models import Annotation, Flag, Origin, Passage, Reading, Suggestion
from linking.spans import COMMENT_LIMIT, MARKS

CHANGE_ID = "A UUID of your making. A request that repeats one is not applied again, so it is safe to resend."


class AnnotationSerializer(serializers.ModelSerializer):
    annotator = serializers.CharField(help_text="A user name.")
    concept = ConceptField()
    other_concepts = serializers.ListField(child=serializers.CharField(), help_text="Of an imported composite.")

    class Meta:
        model = Annotation
        fields = read_only_fields = [
            *("id", "annotator", "reading", *EXPERT_SPAN_KEYS, "flag_source", "comment"),
            *("release", "origin", "suggestion", "revision", "removed", "created_at", "updated_at"),
        ]


class ConflictSerializer(serializers.Serializer):
    detail = serializers.CharField()
    current = AnnotationSerializer(help_text="The annotation that stands in the way.")


class RevisionSerializer(SpanSerializer):
    revision = serializers.IntegerField()
    at = serializers.DateTimeField()
    comment = serializers.CharField()
    removed = serializers.BooleanField()

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {mark: serializers.BooleanField() for mark in MARKS}


class AnnotationFilters(SpanFilters):
    annotator = serializers.CharField(source="user__username", required=False, max_length=150)
    status = serializers.ChoiceField(
        Reading.Status.choices, source="reading__status", required=False, help_text="Of the reading that it is part of."
    )
    origin = serializers.ChoiceField(Origin.choices, required=False)
    removed = serializers.BooleanField(default=False)
    updated_since = serializers.DateTimeField(source="updated_at__gte", required=False)


class OptionalFields(StrictSerializer):
    flag = serializers.ChoiceField(Flag.choices, required=False)
    typo = serializers.CharField(required=False, allow_blank=True, max_length=1000)
    comment = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False, max_length=COMMENT_LIMIT)
    change_id = serializers.UUIDField(required=False, help_text=CHANGE_ID)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {mark: serializers.BooleanField(required=False) for mark in MARKS}


@example(passage=1, start=0, end=7, text="Measles", concept="DOID:8622")
class NewAnnotation(OptionalFields):
    id = serializers.UUIDField(required=False, help_text="Made for you if left out.")
    passage = id_field()
    start = count_field(help_text="In Unicode code points, from 0.")
    end = count_field(help_text="Exclusive.")
    text = serializers.CharField(trim_whitespace=False, help_text="What the passage reads from start to end.")
    concept = ConceptField()
    suggestion = id_field(required=False, allow_null=True, help_text="The suggestion that this accepts.")


@example(revision=1, flag="historical")
class AnnotationChange(OptionalFields):
    revision = count_field(help_text="The one that you are changing.")
    start = count_field(required=False)
    end = count_field(required=False)
    text = serializers.CharField(required=False, trim_whitespace=False)
    concept = ConceptField(required=False)
    removed = serializers.BooleanField(required=False, help_text="False restores a removed annotation.")


class Removal(StrictSerializer):
    revision = count_field(help_text="The one that you are removing.")
    change_id = serializers.UUIDField(required=False, help_text=CHANGE_ID)


@extend_schema_view(
    list=extend_schema(
        description="List annotations\n\nYour own; for a curator, everyone's on passages that are not in their queue."
    ),
    retrieve=extend_schema(description="Get an annotation"),
)
class AnnotationViewSet(ListAndRetrieveViewSet):
    queryset = Annotation.objects.none()
    serializer_class = AnnotationSerializer
    filters = AnnotationFilters
    lookup_value_regex = "[0-9a-fA-F-]{32,36}"
    ordering = ("passage_id", "start", "id")

    def visible(self) -> QuerySet[Any]:
        return Annotation.objects.visible_to(self.user).annotate(annotator=F("user__username"))

    @extend_schema(request=NewAnnotation, responses={201: AnnotationSerializer, 409: ConflictSerializer})
    def create(self, request: Request) -> Response:
        """Annotate a passage

        This begins your reading of it, if need be. The same words with the same concept twice are a conflict.
        """
        sent = NewAnnotation.read(request.data)
        passage, suggestion = self.passage(sent.pop("passage")), None
        if accepted := sent.pop("suggestion", None):
            suggestion = Suggestion.objects.visible_to(self.user).filter(pk=accepted, passage=passage).first()
            if suggestion is None:
                raise ValidationError({"suggestion": ["This passage has no such suggestion for you."]})
        annotation_id = sent.pop("id", None) or sent.get("change_id") or uuid.uuid4()
        return self._write(passage, annotation_id, sent, suggestion, success=status.HTTP_201_CREATED)

    @extend_schema(request=AnnotationChange, responses={200: AnnotationSerializer, 409: ConflictSerializer})
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change or restore an annotation of yours"""
        annotation = self._own()
        return self._write(annotation.passage, annotation.pk, AnnotationChange.read(request.data))

    @extend_schema(parameters=[Removal], responses={200: AnnotationSerializer, 409: ConflictSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove an annotation of yours

        It keeps its history, and can be restored.
        """
        annotation = self._own()
        return self._write(annotation.passage, annotation.pk, Removal.read(query_of(request)) | {"removed": True})

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def history(self, request: Request, pk: str) -> Response:
        """List an annotation's revisions, oldest first"""
        unset = dict.fromkeys(MARKS, False)  # a revision may be older than a mark
        history = self.get_object().history.all()
        rows = [{**unset, **each.state, "revision": each.number, "at": each.at} for each in history]
        return Response(RevisionSerializer(rows, many=True).data)

    def _own(self) -> Annotation:
        annotation = self.get_object()
        if annotation.user_id != self.user.pk:
            raise PermissionDenied("You can change only your own annotations.")
        return annotation

    def _write(
        self,
        passage: Passage,
        annotation_id: uuid.UUID,
        sent: dict[str, Any],
        suggestion: Suggestion | None = None,
        success: int = status.HTTP_200_OK,
    ) -> Response:
        seen = {"revision": sent.pop("revision")} if "revision" in sent else None
        change_id, release = sent.pop("change_id", None), vocabulary.current_release()
        try:
            actions.save_annotation(
                self.user,
                passage,
                annotation_id,
                sent,
                release=release,
                seen=seen,
                change_id=change_id,
                suggestion=suggestion,
            )
        except actions.AnnotationConflict as conflict:
            answer = {"detail": str(conflict), "current": self._shown(conflict.current.pk)}
            return Response(answer, status.HTTP_409_CONFLICT)
        return Response(self._shown(annotation_id), success)

    def _shown(self, annotation_id: uuid.UUID) -> dict[str, Any]:
        return AnnotationSerializer(self.visible().get(pk=annotation_id)).data
