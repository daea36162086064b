"""Removing, restoring and purging. Whatever goes is first described, and goes only with `confirm=true`."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.errors import ConflictError, ErrorSerializer
from annotator.api.parsing import StrictSerializer, example, id_field
from annotator.api.resource import Filters, ListAndRetrieveViewSet, query_of
from annotator.models import AnnotationImport, Corpus, Removal, Role
from annotator.progress import Silent
from annotator.removal import consequences, removing
from annotator.removal.purging import purge
from annotator.removal.target import Target
from annotator.web.access import corpus_for, signed_in, site_lead
from ontology.errors import InputError


class Confirmation(StrictSerializer):
    confirm = serializers.BooleanField(default=False, help_text="Without it, the answer (409) says what would go.")


class WorkSerializer(serializers.Serializer):
    name = serializers.CharField()
    readings = serializers.IntegerField()
    annotations = serializers.IntegerField(allow_null=True, help_text="Null if you have a queue.")
    decisions = serializers.IntegerField(allow_null=True, help_text="Null if you have a queue.")
    replies = serializers.IntegerField(allow_null=True, help_text="Null if you have a queue.")
    term_decisions = serializers.IntegerField(allow_null=True, help_text="Null if you have a queue.")
    reviewed_lines = serializers.IntegerField(allow_null=True, help_text="Null if you have a queue.")


class ConsequencesSerializer(serializers.Serializer):
    detail = serializers.CharField()
    work = WorkSerializer(many=True, required=False, help_text="Whose work would go with it.")
    notes = serializers.ListField(child=serializers.CharField(), required=False)


class RemovalSerializer(serializers.ModelSerializer):
    removed_by = serializers.CharField(source="user.username", allow_null=True, help_text="Null for a command.")

    class Meta:
        model = Removal
        fields = read_only_fields = ["id", "corpus", "kind", "name", "is_purging", "removed_by", "at"]


class OutcomeSerializer(serializers.Serializer):
    detail = serializers.CharField()


@example(name="")
class Restoring(StrictSerializer):
    name = serializers.CharField(default="", allow_blank=True, help_text="Used only if its own has been taken.")


class InCorpus(Filters):
    corpus = id_field(required=False)


removes = extend_schema(parameters=[Confirmation], responses={200: RemovalSerializer, 409: ConsequencesSerializer})


def remove_if_confirmed(request: Request, corpus_id: int, **part: Any) -> Response:
    """`part` is a field of `Target`, unless the whole corpus is meant."""
    target, user = Target(corpus_for(request, corpus_id, Role.LEAD), **part), signed_in(request)
    if not Confirmation.read(query_of(request))["confirm"]:
        return _ask_first("remove", consequences.of_removing(target, user))
    return Response(RemovalSerializer(removing.remove(target, user)).data)


def _ask_first(verb: str, found: consequences.Consequences) -> Response:
    detail = f"To {verb} {found.title}, add confirm=true."
    answer = ConsequencesSerializer({"detail": detail, "work": found.work, "notes": found.notes})
    return Response(answer.data, status.HTTP_409_CONFLICT)


class ImportSerializer(serializers.ModelSerializer):
    class Meta:
        model = AnnotationImport
        fields = read_only_fields = ["id", "corpus", "name", "at"]


@extend_schema_view(
    list=extend_schema(description="List imports of annotations (leads)"),
    retrieve=extend_schema(description="Get an import of annotations (leads)"),
)
class ImportViewSet(ListAndRetrieveViewSet):
    queryset = AnnotationImport.objects.none()
    serializer_class = ImportSerializer
    filters = InCorpus

    def visible(self) -> QuerySet[Any]:
        return AnnotationImport.objects.filter(corpus__in=Corpus.objects.open_to(self.user, Role.LEAD))

    @removes
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove an import of annotations (leads)"""
        found = self.get_object()
        return remove_if_confirmed(request, found.corpus_id, annotation_import=found)


@extend_schema_view(
    list=extend_schema(description="List what has been removed (leads)"),
    retrieve=extend_schema(description="Get something that has been removed (leads)"),
)
class RemovalViewSet(ListAndRetrieveViewSet):
    queryset = Removal.objects.none()
    serializer_class = RemovalSerializer
    filters = InCorpus

    def check_permissions(self, request: Request) -> None:
        """A lead who has removed their only corpus is a member of none."""
        viewsets.GenericViewSet.check_permissions(self, request)
        if not self.visible().exists():
            super().check_permissions(request)

    def visible(self) -> QuerySet[Any]:
        return Removal.objects.open_to(self.user).select_related("user")

    @extend_schema(request=Restoring, responses={200: OutcomeSerializer, 409: ErrorSerializer})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Restore it (leads)

        If its name has been taken meanwhile, it is refused (409) unless you give another.
        """
        removal, name = self.get_object(), Restoring.read(request.data)["name"]
        try:
            return Response({"detail": removing.restore(removal, name)})
        except InputError as error:
            raise ConflictError(str(error)) from error

    @extend_schema(parameters=[Confirmation], responses={200: OutcomeSerializer, 409: ConsequencesSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Purge it (leads; for a corpus, site leads)

        This can't be taken back. The answer comes when it is erased, and says which backups still hold it.
        """
        removal = self.get_object()
        if removal.kind == Removal.Kind.CORPUS:
            site_lead(request)
        if not Confirmation.read(query_of(request))["confirm"]:
            return _ask_first("purge", consequences.of_purging(removal, self.user))
        try:
            remarks = purge([removal], Silent(), with_paths=self.user.is_superuser)
        except InputError as error:
            raise ConflictError(str(error)) from error
        return Response({"detail": "\n".join(["It is purged.", *remarks])})
