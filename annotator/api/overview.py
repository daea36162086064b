"""The API's first address."""

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.resource import ApiViewSet
from annotator.models import OntologyRelease


class ReleaseSerializer(serializers.ModelSerializer):
    class Meta:
        model = OntologyRelease
        fields = read_only_fields = ["digest", "name", "version", "concepts", "is_starter"]


class OverviewSerializer(serializers.Serializer):
    user = serializers.CharField()
    is_site_lead = serializers.BooleanField()
    ontology = ReleaseSerializer(allow_null=True)
    schema = serializers.CharField()
    docs = serializers.CharField()


class OverviewViewSet(ApiViewSet):
    @extend_schema(operation_id="overview", tags=["overview"], responses=OverviewSerializer)
    def show(self, request: Request) -> Response:
        """Say who you are, and which ontology the site uses"""
        links = {name: request.build_absolute_uri(reverse(f"api:{name}")) for name in ("schema", "docs")}
        facts = {"user": self.user.username, "is_site_lead": self.user.is_superuser}
        return Response(OverviewSerializer({**facts, **links, "ontology": OntologyRelease.objects.active()}).data)
