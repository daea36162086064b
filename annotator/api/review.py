"""Term review's list of names and its concordances, for reviewers."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotator.api.errors import ErrorSerializer
from annotator.api.pagination import LARGEST_PAGE, PAGE_SIZE
from annotator.api.parsing import StrictSerializer, count_field, id_field
from annotator.api.resource import ApiViewSet, query_of
from annotator.api.spans import ConceptField
from annotator.api.term_decisions import JudgementFields, NameFields, scope_in
from annotator.checking.records import Rule
from annotator.models import Flag, Source
from annotator.models.spans import KEY_LIMIT
from annotator.review.access import reviewer_in
from annotator.review.concordance import concordance
from annotator.review.forms import STATE_CHOICES, NameFilterForm
from annotator.review.names import ListedName, State, list_names


class PageQuery(StrictSerializer):
    corpus = id_field()
    offset = count_field(default=0)
    limit = id_field(default=PAGE_SIZE, help_text=f"Results a page: never more than {LARGEST_PAGE:,}.")

    def validate_limit(self, limit: int) -> int:
        return min(limit, LARGEST_PAGE)


class NameQuery(PageQuery):
    q = serializers.CharField(required=False, max_length=KEY_LIMIT, help_text="Words in the name.")
    concept = serializers.CharField(
        required=False, max_length=KEY_LIMIT, help_text="A name or an id, with its narrower concepts."
    )
    flag = serializers.ChoiceField(Flag.choices, required=False)
    language = serializers.CharField(required=False, max_length=20)
    since = serializers.IntegerField(required=False, help_text="A year.")
    until = serializers.IntegerField(required=False, help_text="A year.")
    source = serializers.ChoiceField(Source.choices, required=False)  # type: ignore[assignment]
    state = serializers.ChoiceField(
        [state for state in STATE_CHOICES if state], required=False, help_text="By default, open and partly decided."
    )


class ConcordanceQuery(NameFields, PageQuery):
    pass


class RuleSerializer(JudgementFields):
    decision = serializers.UUIDField(allow_null=True, help_text="Its key; null for a row of a file of names.")
    file = serializers.CharField(allow_null=True)
    before = serializers.CharField()
    after = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]


class NameSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="Its commonest printed form.")
    term = serializers.CharField(help_text="The key under which its spellings meet.")
    source = serializers.ChoiceField(Source.choices)  # type: ignore[assignment]
    suggested = ConceptField(help_text="The concept that the run gave it.")
    label = serializers.CharField()  # type: ignore[assignment]
    flag = serializers.ChoiceField(Flag.choices)
    broader = serializers.BooleanField()
    count = serializers.IntegerField()
    unchecked = serializers.IntegerField()
    confidence = serializers.FloatField(help_text="The mean.")
    doubt = serializers.FloatField(help_text="How many occurrences a decision is expected to change.")
    state = serializers.ChoiceField([state.value for state in State])
    rules = RuleSerializer(many=True, help_text="Those that reach any of its occurrences.")


class ReviewProgressSerializer(serializers.Serializer):
    suggestions = serializers.IntegerField(help_text="In the whole corpus, outside its unassisted passages.")
    checked = serializers.IntegerField()
    names = serializers.IntegerField()
    decided_names = serializers.IntegerField()
    next_decisions = serializers.IntegerField()
    next_checked = serializers.IntegerField(help_text="The suggestions that those decisions would check.")


class CountedPage(serializers.Serializer):
    total = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)


@extend_schema_serializer(many=False)
class NamePageSerializer(CountedPage):
    is_complete = serializers.BooleanField(help_text="False while new passages or names are still being counted.")
    progress = ReviewProgressSerializer()
    results = NameSerializer(many=True)


class ConcordanceLineSerializer(serializers.Serializer):
    passage = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    left = serializers.CharField()
    text = serializers.CharField()
    right = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)
    document = serializers.CharField(source="source", help_text="As a reader would name it.")
    flag = serializers.ChoiceField(Flag.choices)
    confidence = serializers.FloatField()
    is_exception = serializers.BooleanField(help_text="A reviewer has unticked it.")
    exception_concept = ConceptField(help_text="What it is instead, if they said.")


class PartSerializer(serializers.Serializer):
    before = serializers.CharField(source="scope.before")
    after = serializers.CharField(source="scope.after")
    words = serializers.CharField(help_text="The neighbours, as printed.")
    count = serializers.IntegerField()


@extend_schema_serializer(many=False)
class ConcordanceSerializer(CountedPage):
    parts = PartSerializer(many=True, help_text="Ways to split the name by one more neighbour.")
    results = ConcordanceLineSerializer(many=True)


class NameViewSet(ApiViewSet):
    pagination_class = None

    @extend_schema(parameters=[NameQuery], responses={200: NamePageSerializer, 409: ErrorSerializer})
    def list(self, request: Request) -> Response:
        """List a corpus's names, by how much doubt a decision would remove (reviewers)

        A decision changes the order, so fetch the pages before you decide, or the first page again afterwards.
        409 means that the names are being prepared; ask again shortly.
        """
        asked = NameQuery.read(query_of(request))
        corpus = reviewer_in(request, asked["corpus"]).corpus
        form = NameFilterForm({**asked, "found": asked.get("source", "")}, corpus)
        if not form.is_valid():
            raise ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
        names = list_names(corpus, form.name_filter, asked["offset"], asked["limit"])
        page = _page(request, asked, names.total) | {
            "is_complete": names.preparation.is_complete,
            "progress": names.progress,
            "results": [_name(row) for row in names.rows],
        }
        return Response(NamePageSerializer(page).data)


class ConcordanceViewSet(ApiViewSet):
    pagination_class = None

    @extend_schema(parameters=[ConcordanceQuery], responses={200: ConcordanceSerializer, 409: ErrorSerializer})
    def list(self, request: Request) -> Response:
        """List a name's occurrences, the odd uses first (reviewers)

        Each one returned makes your reading of its passage an assisted one. With the source `added` it searches the
        text. 409 means that the names are being prepared; ask again shortly.
        """
        asked = ConcordanceQuery.read(query_of(request))
        corpus = reviewer_in(request, asked["corpus"]).corpus
        found = concordance(self.user, corpus, scope_in(asked), asked["offset"], asked["limit"], text=asked["text"])
        page = _page(request, asked, found.total)
        page |= {"parts": [*found.parts_before, *found.parts_after], "results": found.lines}
        return Response(ConcordanceSerializer(page).data)


def _page(request: Request, asked: dict[str, Any], total: int) -> dict[str, Any]:
    end = asked["offset"] + asked["limit"]
    following = replace_query_param(request.build_absolute_uri(), "offset", end) if end < total else None
    return {"total": total, "next": following}


def _name(listed: ListedName) -> dict[str, Any]:
    return asdict(listed) | listed.name._asdict() | {"rules": [_rule(rule) for rule in listed.rules]}


def _rule(rule: Rule) -> dict[str, Any]:
    origin = {"decision": None if rule.file else rule.key, "file": rule.file or None}
    return (
        asdict(rule.judgement) | origin | {"before": rule.scope.before, "after": rule.scope.after, "label": rule.label}
    )
