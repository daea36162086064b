"""Drawing the random samples that correct counts, and following them."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.parsing import StrictSerializer, example, id_field
from annotator.api.removals import InCorpus
from annotator.api.resource import ListAndRetrieveViewSet
from annotator.counting.queries import interpret
from annotator.counting.records import Selection, Tier
from annotator.counting.samples import drawing
from annotator.counting.samples.progress import progress_of
from annotator.formats.annotations.count_samples import LARGEST_SIZE
from annotator.models import Corpus, CountSample, Role
from annotator.web.access import membership_in

BLIND = "Null if you have a queue."
HELD_UP = "Passages' numbers, in the sample's order, but for any in your own queue."


def _size_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=drawing.FEWEST_READ, max_value=LARGEST_SIZE, **options)


def _year_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=9999, default=None, allow_null=True)


@example(corpus=1, query="DOID:399", size=drawing.DEFAULT_SIZE)
class NewCountSample(StrictSerializer):
    corpus = id_field()
    query = serializers.CharField(max_length=1000, help_text="A concept's id, or a category.")
    tier = serializers.ChoiceField([Tier.CHECKED.value, Tier.SUGGESTED.value], default=Tier.CHECKED.value)
    since = _year_field()
    until = _year_field()
    facets = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True), allow_empty=False),
        default=dict,
        help_text="By a detail, such as `journal`, the values to keep.",
    )
    size = _size_field(default=drawing.DEFAULT_SIZE)
    seed = serializers.IntegerField(min_value=0, max_value=drawing.LARGEST_SEED, default=None, allow_null=True)


@example(size=2 * drawing.DEFAULT_SIZE)
class CountSampleChange(StrictSerializer):
    size = _size_field(required=False, help_text="In all. It can only grow.")
    is_stopped = serializers.BooleanField(required=False)


class CountSampleSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="sample.pk")
    corpus = serializers.IntegerField(source="sample.corpus_id")
    query = serializers.CharField(source="sample.query")
    title = serializers.CharField(source="sample.title")
    tier = serializers.CharField(source="sample.tier")
    since = serializers.IntegerField(source="sample.since", allow_null=True)
    until = serializers.IntegerField(source="sample.until", allow_null=True)
    drawn_at = serializers.DateTimeField(source="sample.drawn_at")
    is_stopped = serializers.BooleanField(source="sample.is_stopped")
    size = serializers.IntegerField(source="sample.size")
    seed = serializers.IntegerField(allow_null=True, help_text=BLIND)
    strata = serializers.DictField(child=serializers.IntegerField(), allow_null=True, help_text=BLIND)
    order = serializers.ListField(child=serializers.IntegerField(), allow_null=True, help_text=BLIND)
    read = serializers.IntegerField(help_text="Passages that have their readings.")
    held_up = serializers.IntegerField(help_text="Those of them that don't count yet.")
    needed = serializers.IntegerField(help_text="How many more must count before there is a corrected count.")
    disputed = serializers.ListField(child=serializers.IntegerField(), help_text=HELD_UP)
    skipped = serializers.ListField(child=serializers.IntegerField(), help_text=HELD_UP)


@extend_schema_view(retrieve=extend_schema(description="Get a sample for a corrected count (curators)"))
class CountSampleViewSet(ListAndRetrieveViewSet):
    queryset = CountSample.objects.none()
    serializer_class = CountSampleSerializer
    filters = InCorpus

    def visible(self) -> QuerySet[Any]:
        return CountSample.objects.filter(corpus__in=Corpus.objects.open_to(self.user, Role.CURATOR)).defer("frame")

    def list(self, request: Request) -> Response:
        """List the samples for corrected counts (curators)"""
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset()))
        return self.get_paginated_response([self._shown(sample) for sample in page or ()])

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self._shown(self.get_object()))

    @extend_schema(request=NewCountSample, responses={200: CountSampleSerializer, 201: CountSampleSerializer})
    def create(self, request: Request) -> Response:
        """Draw a sample, or get (200) the one that this question has already (curators)"""
        sent = NewCountSample.read(request.data)
        member = membership_in(request, sent["corpus"], Role.CURATOR)
        facets = {by: tuple(groups) for by, groups in sent["facets"].items()}
        selection = Selection(member.corpus, member, Tier(sent["tier"]), sent["since"], sent["until"], facets)
        query = interpret(sent["query"], member.corpus)
        sample, is_new = drawing.draw_sample(selection, query, sent["size"], sent["seed"])
        return Response(self._shown(sample), status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    @extend_schema(request=CountSampleChange)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Enlarge, stop or resume a sample (curators)"""
        sample, sent = self.get_object(), CountSampleChange.read(request.data)
        if "size" in sent:
            drawing.enlarge_sample(sample, sent["size"])
        if "is_stopped" in sent:
            drawing.set_stopped(sample, sent["is_stopped"])
        return Response(self._shown(sample))

    def _shown(self, sample: CountSample) -> Any:
        member = membership_in(self.request, sample.corpus_id, Role.CURATOR)
        return CountSampleSerializer(progress_of(sample, member)).data
