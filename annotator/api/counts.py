"""Counts of words, diseases and categories in a corpus."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.errors import ErrorSerializer
from annotator.api.resource import ApiViewSet, query_of
from annotator.counting.names import MOST_NAMES
from annotator.counting.parameters import FACET, REPEATED, SINGLE, TIERS, read_search
from annotator.counting.queries import interpret
from annotator.counting.records import Measure, Tier
from annotator.counting.series import MOST_SERIES, count
from annotator.counting.summary import as_json
from annotator.web.access import membership_in


def _texts(help_text: str, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text, **{"required": False, **options})


def _corrected(help_text: str) -> serializers.FloatField:
    return serializers.FloatField(required=False, allow_null=True, help_text=help_text)


# The serializers here are for the schema. `read_search` reads the parameters, as it does the page's.
class CountQuery(serializers.Serializer):
    q = _texts("Words, a concept's id or a category. Each is a series.", required=True, max_length=MOST_SERIES)
    by = serializers.CharField(required=False, help_text="year, decade, document, or a detail such as journal.")
    tier = serializers.ChoiceField([tier.value for tier in TIERS], required=False, help_text="By default, checked.")
    measure = serializers.ChoiceField([each.value for each in Measure], required=False, help_text="Of `value`.")
    since = serializers.IntegerField(required=False, min_value=1, max_value=9999, help_text="A year.")
    until = serializers.IntegerField(required=False, min_value=1, max_value=9999, help_text="A year.")
    names = serializers.BooleanField(required=False, help_text="A series for each of one query's leading names.")
    show = _texts("With `names`, the names that get a series instead.", max_length=MOST_NAMES)
    name = serializers.CharField(required=False, help_text="Only hits under this `name`, as a series gives it.")
    not_name = _texts("Only hits under other names than these.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {"with": _texts("Only hits in passages that hold each of these too.")}


class CountRowSerializer(serializers.Serializer):
    group = serializers.JSONField(
        allow_null=True, help_text="A number for a year or decade, or else text. Null where it is not known."
    )
    label = serializers.CharField()  # type: ignore[assignment]
    hits = serializers.IntegerField()
    passages = serializers.IntegerField(help_text="With a hit.")
    words = serializers.IntegerField(help_text="In the text that was counted.")
    per_10k = serializers.FloatField(allow_null=True, help_text="Null where no word was counted: a gap, not a zero.")
    counted_passages = serializers.IntegerField()
    mentions = serializers.IntegerField(allow_null=True, help_text="All links of the tier. Null for words alone.")
    value = serializers.FloatField(allow_null=True, help_text="In the measure. A share is in per cent.")
    denominator = serializers.IntegerField(help_text="Of the measure.")
    hidden_passages = serializers.IntegerField(help_text="Left out, since you may not see their links.")
    hidden_words = serializers.IntegerField()
    uncovered_passages = serializers.IntegerField(help_text="Left out, since no run did them or they are not gold.")
    uncovered_words = serializers.IntegerField()
    corrected_hits = _corrected("Only where a sample's readings correct the count.")
    corrected_hits_low = _corrected("The lower end of the 95% interval.")
    corrected_hits_high = _corrected("Its upper end.")
    corrected_value = _corrected("The corrected hits in the measure.")
    corrected_value_low = _corrected("The lower end of the 95% interval.")
    corrected_value_high = _corrected("Its upper end.")


class CountSeriesSerializer(serializers.Serializer):
    query = serializers.CharField(help_text="As it was given.")
    tier = serializers.ChoiceField([tier.value for tier in Tier], help_text="Words alone have the tier text.")
    kind = serializers.ChoiceField(["words", "disease", "category"], help_text="What the query was taken for.")
    title = serializers.CharField()
    name = serializers.CharField(allow_null=True, help_text="The key under which a name's spellings meet.")
    rows = CountRowSerializer(many=True, help_text="One for each group that has text. Without `by`, one.")
    total = CountRowSerializer()


class CountsSerializer(serializers.Serializer):
    series = CountSeriesSerializer(many=True)
    by = serializers.CharField(allow_null=True)
    measure = serializers.ChoiceField([each.value for each in Measure])
    provenance = serializers.DictField(
        child=serializers.CharField(allow_blank=True), help_text="Corpus, tier, run, release, query and selection."
    )
    notes = serializers.ListField(child=serializers.CharField(), help_text="What is left out or corrected, and why.")


class CountViewSet(ApiViewSet):
    pagination_class = None

    @extend_schema(
        operation_id="corpora_counts",
        parameters=[CountQuery],
        responses={200: CountsSerializer, 409: ErrorSerializer},
    )
    def show(self, request: Request, pk: str) -> Response:
        """Count words, diseases and categories

        The same JSON as `count --json`, for the parameters of the Explore page. `in.DETAIL`, such as `in.journal=BMJ`,
        narrows the text, and may be repeated. Links that you may not see are left out of hits and denominators, and
        `notes` says how much. 409 means that the links are being prepared; ask again shortly.
        """
        member, parameters = membership_in(request, int(pk)), request.query_params
        facets = tuple(name for name in parameters if name.startswith(FACET))
        if unknown := [name for name in query_of(request, many=REPEATED + facets) if name not in SINGLE]:
            message = f"Not known here; choose from {', '.join(REPEATED + SINGLE)}, {FACET}DETAIL."
            raise ValidationError({name[:80]: [message] for name in unknown})
        typed = [text for text in parameters.getlist("q") if text.strip()]
        if not typed:
            raise ValidationError({"q": ["Give words, a concept's id or a category."]})
        return Response(as_json(count(read_search(parameters, member, interpret)), typed))
