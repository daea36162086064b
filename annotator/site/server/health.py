"""What a monitor asks."""

import os

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotator import vocabulary
from annotator.faults import DamagedDatabase, DatabaseUnavailable, DiskFull, MissingRelease, find_fault, is_disk_full
from annotator.models import OntologyRelease
from annotator.site.backups.damage import DamageWatch

damage = DamageWatch()


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        answer = _examine()
    except Error as error:
        fault = find_fault(error) or DatabaseUnavailable()
        answer = {"status": fault.status, "detail": str(fault)}
    return JsonResponse(answer, status=200 if answer["status"] == "ok" else 503)


def _examine() -> dict[str, str]:
    if is_disk_full(settings.DATA_DIR):
        raise DiskFull
    if not os.access(settings.DATA_DIR, os.W_OK):
        return {"status": "read-only", "detail": "The data directory can't be written to; check its disk and owner."}
    if damage.is_found():
        raise DamagedDatabase
    active = OntologyRelease.objects.active()
    if active is None:
        return {"status": "no ontology", "detail": f"No ontology is loaded yet; run `{settings.PROGRAM} setup`."}
    # On disk, not in memory: the next worker or restart will need it.
    if not vocabulary.is_whole(vocabulary.store() / active.digest):
        raise MissingRelease(str(active))
    return {"status": "ok"}
