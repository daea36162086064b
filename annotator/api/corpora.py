"""Corpora, and what is asked of a whole one."""

import json
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotating.queue import next_passage
from annotator.api.errors import ConflictError, ErrorSerializer
from annotator.api.parsing import StrictSerializer, example, id_field
from annotator.api.removals import remove_if_confirmed, removes
from annotator.api.resource import Filters, ListAndRetrieveViewSet, query_of
from annotator.api.texts import PassageSerializer, passages_for
from annotator.exchange.export.exporting import export_download
from annotator.exchange.export.scope import ConfirmationNeeded, ExportOptions, ExportScope
from annotator.files.scratch import scratch_folder
from annotator.formats.annotations.registry import FORMATS
from annotator.metrics.report import report
from annotator.models import Corpus, Document, Membership, Role
from annotator.models.corpora import NAME_LIMIT
from annotator.progress import Silent
from annotator.web.access import corpus_for, site_lead

WARNINGS = "Nosograph-Warnings"


class CorpusSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, help_text="Yours.")
    may_review = serializers.SerializerMethodField(help_text="Whether you may decide its names in term review.")
    namespaces = serializers.ListField(child=serializers.CharField(), help_text="Annotated and scored; none means all.")
    passages = serializers.SerializerMethodField(help_text="How many it has.")

    class Meta:
        model = Corpus
        fields = read_only_fields = [
            *("id", "name", "role", "passages", "is_sample", "licence", "guideline", "guideline_version"),
            *("readings_required", "namespaces", "others_spans", "suggestions", "unassisted_share", "created_at"),
            "may_review",
        ]

    def get_may_review(self, corpus: Any) -> bool:
        return Membership(role=corpus.role, may_review=corpus.allows_review).reviews

    def get_passages(self, corpus: Corpus) -> int:
        return corpus.passages.visible().count()


class CorpusFilters(Filters):
    name = serializers.CharField(required=False, max_length=NAME_LIMIT)


@example(name="Lancet")
class NewCorpus(StrictSerializer):
    name = serializers.CharField(max_length=NAME_LIMIT)


class Export(StrictSerializer):
    format = serializers.ChoiceField(list(FORMATS), default="hf")
    annotator = serializers.CharField(required=False, max_length=150, help_text="Only this person's work.")
    run = id_field(required=False, help_text="Only this run's suggestions.")
    checked = serializers.BooleanField(required=False, help_text="Only the checked tier.")
    comments = serializers.BooleanField(required=False, help_text="By default, only in jsonl.")
    splits = serializers.CharField(required=False, max_length=40, help_text="Such as 80/10/10.")
    version = serializers.CharField(required=False, max_length=100, help_text="For the dataset's card.")
    no_text = serializers.BooleanField(required=False, help_text="Each passage's checksum in place of its text.")
    confirm = serializers.BooleanField(
        required=False, help_text="Export labels that you have still to read; those readings then count as assisted."
    )


@extend_schema_view(
    list=extend_schema(description="List the corpora that you belong to"),
    retrieve=extend_schema(description="Get a corpus"),
)
class CorpusViewSet(ListAndRetrieveViewSet):
    queryset = Corpus.objects.none()
    serializer_class = CorpusSerializer
    filters = CorpusFilters

    def visible(self) -> QuerySet[Any]:
        own = Membership.objects.of(self.user).filter(corpus=OuterRef("pk"))
        corpora = Corpus.objects.open_to(self.user)
        return corpora.annotate(role=Subquery(own.values("role")), allows_review=Subquery(own.values("may_review")))

    @extend_schema(request=NewCorpus, responses={201: CorpusSerializer, 409: ErrorSerializer})
    def create(self, request: Request) -> Response:
        """Add a corpus (site leads)"""
        site_lead(request)
        name = NewCorpus.read(request.data)["name"]
        if reason := Corpus.objects.why_name_is_taken(name):
            raise ConflictError(reason)
        corpus = self.visible().get(pk=Corpus.objects.get_or_create_named(name).pk)
        return Response(CorpusSerializer(corpus).data, status.HTTP_201_CREATED)

    @removes
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove a corpus (leads)"""
        return remove_if_confirmed(request, int(pk))

    @extend_schema(request=None, responses={200: PassageSerializer, 204: OpenApiResponse(description="None is left.")})
    @action(detail=True, methods=["post"])
    def next(self, request: Request, pk: str) -> Response:
        """Claim the next passage in your queue

        This begins your reading of it, and gives the same passage until you finish or skip that.
        """
        passage = next_passage(self.user, corpus_for(request, int(pk)))
        if passage is None:
            return Response(status=status.HTTP_204_NO_CONTENT)
        return Response(PassageSerializer(passages_for(self.user).get(pk=passage.pk)).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def metrics(self, request: Request, pk: str) -> Response:
        """Get agreement and model-versus-expert figures (curators)

        The same JSON as `metrics --json`. Passages still in your own queue are left out; `passages.hidden` counts them.
        """
        corpus = corpus_for(request, int(pk), Role.CURATOR)
        StrictSerializer.read(query_of(request))
        return Response(report(Document.objects.visible().filter(corpus=corpus), self.user))

    @extend_schema(
        parameters=[
            Export,
            OpenApiParameter(WARNINGS, str, "header", response=[200], description="A JSON list of what was left out."),
        ],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY, 409: ErrorSerializer},
    )
    @action(detail=True)
    def export(self, request: Request, pk: str) -> FileResponse:
        """Download the corpus as a dataset (leads)

        A format that is a folder comes as a zip file. If it would show labels for passages in your own queue, it is
        refused (409) unless you confirm.
        """
        corpus, options = corpus_for(request, int(pk), Role.LEAD), ExportOptions(**Export.read(query_of(request)))
        # An open file outlives its folder, so nothing is left behind however the download ends.
        with scratch_folder(settings.DATA_DIR, ".export-") as folder:
            try:
                done = export_download(ExportScope(corpus.documents.visible(), options, self.user), folder, Silent())
            except ConfirmationNeeded as error:
                raise ConflictError(f"{error} To do so, add confirm=true.") from error
            response = FileResponse(done.path.open("rb"), as_attachment=True, content_type="application/octet-stream")
        response[WARNINGS] = json.dumps(done.report.warnings())
        return response
