"""Corpora, and what is asked of a whole one."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.access import corpus_for, site_lead
from annotator.api.errors import ErrorSerializer
from annotator.api.parsing import Strict
from annotator.api.resource import Filters, Listed, query_of
from annotator.api.texts import PassageSerializer, passages_for
from annotator.metrics.report import report
from annotator.models import Corpus, Document, Membership, Role
from annotator.models.corpora import NAME_LIMIT
from annotator.team.queue import next_passage


class CorpusSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, help_text="Yours.")
    namespaces = serializers.ListField(child=serializers.CharField(), help_text="Annotated and scored; none means all.")
    passages = serializers.SerializerMethodField(help_text="How many it has.")

    class Meta:
        model = Corpus
        fields = [
            *("id", "name", "role", "passages", "is_sample", "licence", "guideline", "guideline_version"),
            *("readings_required", "namespaces", "others_spans", "suggestions", "unassisted_share", "created_at"),
        ]

    def get_passages(self, corpus: Corpus) -> int:
        return corpus.passages.visible().count()


class CorpusFilters(Filters):
    name = serializers.CharField(required=False, max_length=NAME_LIMIT)


class NewCorpus(Strict):
    name = serializers.CharField(max_length=NAME_LIMIT)


@extend_schema_view(
    list=extend_schema(description="List the corpora that you belong to"),
    retrieve=extend_schema(description="Get a corpus"),
)
class Corpora(Listed):
    queryset = Corpus.objects.none()
    serializer_class = CorpusSerializer
    filters = CorpusFilters

    def visible(self) -> QuerySet[Any]:
        role = Membership.objects.of(self.user).filter(corpus=OuterRef("pk")).values("role")
        return Corpus.objects.open_to(self.user).annotate(role=Subquery(role))

    @extend_schema(request=NewCorpus, responses={201: CorpusSerializer, 409: ErrorSerializer})
    def create(self, request: Request) -> Response:
        """Add a corpus (site leads)"""
        site_lead(request)
        name = NewCorpus.read(request.data)["name"]
        if Corpus.objects.filter(name=name).exists():
            return Response({"detail": f"There is a corpus “{name}” already."}, status.HTTP_409_CONFLICT)
        corpus = self.visible().get(pk=Corpus.objects.obtain(name).pk)
        return Response(CorpusSerializer(corpus).data, status.HTTP_201_CREATED)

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
        Strict.read(query_of(request))
        return Response(report(Document.objects.visible().filter(corpus=corpus), self.user))
