"""The checked tier. It is as visible as the suggestions are, and showing any of it is recorded."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotator.annotating.help import record_checked_links_shown
from annotator.api.pagination import LARGEST_PAGE, PAGE_SIZE, CursorPages
from annotator.api.parsing import StrictSerializer, id_field
from annotator.api.resource import ApiViewSet, query_of
from annotator.api.spans import SpanSerializer
from annotator.checking.links import Basis, CheckedLink, Checker
from annotator.models import Corpus, Passage, User

BATCH = 200  # passages; at a few links each, enough for the usual page
LOOKUPS = {"corpus": "corpus", "document": "document", "passage": "pk"}


class CheckedLinkQuery(StrictSerializer):
    corpus = id_field(required=False)
    document = id_field(required=False)
    passage = id_field(required=False)
    limit = id_field(default=PAGE_SIZE, help_text=CursorPages.page_size_query_description)
    cursor = serializers.RegexField(
        r"^[0-9]{1,18}-[0-9]{1,9}$",
        default="0-0",
        help_text=CursorPages.cursor_query_description,
        error_messages={"invalid": CursorPages.invalid_cursor_message},
    )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if not values.keys() & LOOKUPS.keys():
            raise serializers.ValidationError({"corpus": ["Give a corpus, a document or a passage."]})
        return values


class CheckedLinkSerializer(SpanSerializer):
    passage = serializers.IntegerField()
    tier = serializers.ChoiceField(["checked"])
    basis = serializers.ChoiceField(
        [basis.value for basis in Basis],
        help_text="`seen`: a reviewer saw this line. `rule`: a decision reached it. `suggested`: none has.",
    )
    decision = serializers.UUIDField(allow_null=True, help_text="The key of the term decision.")
    file = serializers.CharField(allow_null=True, help_text="The file of names, if the rule is from one.")
    confidence = serializers.FloatField(allow_null=True, help_text="The run's, while no decision has reached it.")


@extend_schema_serializer(many=False)
class CheckedLinkPageSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True)
    results = CheckedLinkSerializer(many=True)


class CheckedLinkViewSet(ApiViewSet):
    pagination_class = None

    def visible(self) -> QuerySet[Any]:
        passage = Passage.objects.filter(pk=OuterRef("pk"))
        helped = passage.assisted().exclude(corpus__suggestions=Corpus.Suggestions.NEVER)
        return Passage.objects.open_to(self.user).filter(Exists(helped) | Exists(passage.labels_visible_to(self.user)))

    @extend_schema(parameters=[CheckedLinkQuery], responses=CheckedLinkPageSerializer)
    def list(self, request: Request) -> Response:
        """List checked links: the shown run's suggestions, with the term decisions applied

        You get them for the passages whose suggestions you may see. Each one returned makes your reading of its passage
        an assisted one. They are never readings or gold.
        """
        asked = CheckedLinkQuery.read(query_of(request))
        passages = self.visible().filter(**{lookup: asked[name] for name, lookup in LOOKUPS.items() if name in asked})
        first_passage, first_place = map(int, asked["cursor"].split("-"))
        limit = min(asked["limit"], LARGEST_PAGE)
        shown: dict[int, list[CheckedLink]] = {}
        corpus, following = None, None
        for passage, links in _links_from(self.user, passages, first_passage):
            first = first_place if passage.pk == first_passage else 0
            corpus = corpus or passage.corpus
            page = links[first : first + limit]
            if page or not links:
                shown[passage.pk] = page
            if first + limit < len(links):
                following = replace_query_param(request.build_absolute_uri(), "cursor", f"{passage.pk}-{first + limit}")
                break
            limit -= len(page)
        if corpus:
            record_checked_links_shown(self.user, corpus, shown)
        results = [_row(passage_id, link) for passage_id, links in shown.items() for link in links]
        return Response(CheckedLinkPageSerializer({"next": following, "results": results}).data)


def _links_from(user: User, passages: QuerySet[Any], start: int) -> Iterator[tuple[Passage, list[CheckedLink]]]:
    """Each of one corpus's passages from the id `start` on, with its links."""
    checker = None
    while batch := list(passages.filter(pk__gte=start).order_by("pk").only("text", "corpus")[:BATCH]):
        checker = checker or Checker(batch[0].corpus, viewer=user)
        links = checker.links_in({passage.pk: passage.text for passage in batch})
        yield from ((passage, links[passage.pk]) for passage in batch)
        start = batch[-1].pk + 1


def _row(passage_id: int, link: CheckedLink) -> dict[str, Any]:
    return asdict(link) | {"passage": passage_id, "tier": "checked", "concept": link.concept, "file": link.file or None}
