"""What a monitor asks."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotator.models import OntologyRelease


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        status = "ok" if OntologyRelease.objects.active() else "no ontology"
    except Error:
        status = "no database"
    return JsonResponse({"status": status}, status=200 if status == "ok" else 503)
