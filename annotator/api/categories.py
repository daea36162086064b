"""Categories. Each is given as its version in force, under an id that all its versions share."""

from dataclasses import replace
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.errors import ConflictError, ErrorSerializer
from annotator.api.parsing import StrictSerializer, example, id_field
from annotator.api.resource import Filters, ListAndRetrieveViewSet, query_of
from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.lookup import version_for
from annotator.explore.categories import saving
from annotator.explore.categories.definitions import Definition, concept_entry, term_entry
from annotator.formats.annotations.categories import MOST_ENTRIES
from annotator.models import CategoryVersion, Corpus, Membership
from annotator.models.categories import PIN, Entry
from annotator.web.access import membership_in

SEEN = "The `version` that you last saw. If another is in force by now, the answer is 409."


class CategoryEntrySerializer(StrictSerializer):
    concept = serializers.CharField(default="", allow_blank=True, help_text="An id. Give this or `term`.")
    label = serializers.CharField(default="", allow_blank=True, help_text="As it was when chosen. Ignored if sent.")  # type: ignore[assignment]
    narrower = serializers.BooleanField(default=True, help_text="With the concept's narrower concepts.")
    term = serializers.CharField(default="", allow_blank=True, help_text="A phrase of the text; a word may end in *.")
    excluded = serializers.BooleanField(default=False)

    def validate(self, attrs: Any) -> Any:
        if bool(attrs.get("concept")) == bool(attrs.get("term")):
            raise serializers.ValidationError("Give either a concept or a term.")
        return attrs


class CategoryVersionSerializer(serializers.ModelSerializer):
    version = serializers.CharField(source="version_id")
    pinned_query = serializers.CharField(source="pinned_text", help_text="Always means this version.")
    entries = CategoryEntrySerializer(many=True)
    saved_by = serializers.CharField(
        source="user.username", allow_null=True, help_text="Null for an import's renaming."
    )

    class Meta:
        model = CategoryVersion
        fields = read_only_fields = [
            *("version", "number", "pinned_query", "name", "note", "entries"),
            *("is_removed", "is_late", "saved_by", "at"),
        ]


class CategorySerializer(CategoryVersionSerializer):
    id = serializers.IntegerField(source="category_id")
    query = serializers.CharField(source="query_text", help_text="Follows the newest version.")
    author = serializers.CharField(source="author_name", allow_null=True)
    notices = serializers.SerializerMethodField(help_text="On concepts that a release has changed.")

    class Meta:
        model = CategoryVersion
        fields = read_only_fields = [
            *("id", "corpus", "key", "query", "author", "notices"),
            *(name for name in CategoryVersionSerializer.Meta.fields if name != "is_late"),
        ]

    def get_notices(self, category: CategoryVersion) -> list[str]:
        return EntryConcepts(category.entries, category.corpus).all_notices()


def _entries_field(**options: Any) -> Any:
    return serializers.ListField(child=CategoryEntrySerializer(), max_length=MOST_ENTRIES, **options)


@example(corpus=1, name="Wasting", entries=[{"concept": "DOID:399"}, {"term": "wasting disease*"}])
class NewCategory(StrictSerializer):
    corpus = id_field()
    name = serializers.CharField()
    note = serializers.CharField(default="", allow_blank=True, help_text="On its reasoning.")
    entries = _entries_field()


@example(version="1-9be41c", note="As the Registrar-General had it in 1911.")
class CategoryChanges(StrictSerializer):
    version = serializers.CharField(help_text=SEEN)
    name = serializers.CharField(required=False)
    note = serializers.CharField(required=False, allow_blank=True)
    entries = _entries_field(required=False, help_text="All of them.")


class CategoryRemoval(StrictSerializer):
    version = serializers.CharField(required=False, help_text=SEEN)


@example(version="2-5d07aa", to="1-9be41c")
class CategoryRestoring(StrictSerializer):
    version = serializers.CharField(help_text=SEEN)
    to = serializers.CharField(required=False, help_text="An earlier version. Without it, a removal is undone.")


class CategoryFilters(Filters):
    corpus = id_field(required=False)
    key = serializers.CharField(required=False)
    removed = serializers.BooleanField(source="is_removed", default=False, help_text="List those that are removed.")


changes = {200: CategorySerializer, 409: ErrorSerializer}


@extend_schema_view(
    list=extend_schema(description="List categories"),
    retrieve=extend_schema(description="Get a category"),
)
class CategoryViewSet(ListAndRetrieveViewSet):
    queryset = CategoryVersion.objects.none()
    serializer_class = CategorySerializer
    filters = CategoryFilters
    ordering = ("category_id",)

    def visible(self) -> QuerySet[Any]:
        current = CategoryVersion.objects.filter(corpus__in=Corpus.objects.open_to(self.user)).current()
        history = CategoryVersion.objects.filter(corpus=OuterRef("corpus"), key=OuterRef("key"))
        current = current.with_author().annotate(category_id=Subquery(history.order_by("pk").values("pk")[:1]))
        return current.select_related("corpus", "user")

    def get_object(self) -> CategoryVersion:
        return get_object_or_404(self.visible(), category_id=self.kwargs["pk"])

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(ConflictError(str(exc)) if isinstance(exc, saving.ChangedMeanwhile) else exc)

    @extend_schema(request=NewCategory, responses={201: CategorySerializer})
    def create(self, request: Request) -> Response:
        """Make a category"""
        sent = NewCategory.read(request.data)
        member = membership_in(request, sent["corpus"])
        definition = Definition(sent["name"], sent["note"], _entries(sent["entries"]))
        return self._answer(saving.create_category(member, definition), status.HTTP_201_CREATED)

    @extend_schema(request=CategoryChanges, responses=changes)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Save a new version of a category (its author, curators and leads)"""
        category, member = self._to_change()
        sent = CategoryChanges.read(request.data)
        seen = sent.pop("version")
        if "entries" in sent:
            sent["entries"] = _entries(sent["entries"], category.entries)
        return self._answer(saving.change_category(member, category, replace(Definition.of(category), **sent), seen))

    @extend_schema(parameters=[CategoryRemoval], responses=changes)
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove a category (its author, curators and leads)

        It can be restored, and its queries can still be counted.
        """
        category, member = self._to_change()
        seen = CategoryRemoval.read(query_of(request)).get("version", category.version_id)
        return self._answer(saving.remove_category(member, category, seen))

    @extend_schema(request=CategoryRestoring, responses=changes)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Bring back a removed category or an earlier version (its author, curators and leads)"""
        category, member = self._to_change()
        sent = CategoryRestoring.read(request.data)
        version = version_for(category.query_text + PIN + sent["to"], member.corpus) if "to" in sent else category
        return self._answer(saving.bring_back(member, version, sent["version"]))

    @extend_schema(responses=CategoryVersionSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=[])
    def versions(self, request: Request, pk: str) -> Response:
        """List a category's versions, the oldest first"""
        return Response(CategoryVersionSerializer(self.get_object().history().select_related("user"), many=True).data)

    def _to_change(self) -> tuple[CategoryVersion, Membership]:
        category = self.get_object()
        member = membership_in(self.request, category.corpus_id)
        saving.check_may_change(member, category)
        return category, member

    def _answer(self, saved: CategoryVersion, code: int = status.HTTP_200_OK) -> Response:
        return Response(CategorySerializer(self.visible().get(corpus=saved.corpus_id, key=saved.key)).data, code)


def _entries(sent: list[dict[str, Any]], stored: tuple[Entry, ...] = ()) -> tuple[Entry, ...]:
    """A concept that the category has already stays as it was chosen, even if the release has since dropped it."""
    chosen = {entry.concept: entry for entry in stored if entry.concept}
    entries = []
    for each in sent:
        if each["term"]:
            entries.append(term_entry(each["term"], each["excluded"]))
        else:
            entry = chosen.get(each["concept"]) or concept_entry(each["concept"])
            entries.append(replace(entry, narrower=each["narrower"], excluded=each["excluded"]))
    return tuple(entries)
