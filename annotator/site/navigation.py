"""What surrounds every page: the menus and the banners."""

from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from annotator.models import Membership, OntologyRelease, Role

READING = [
    ("Annotate", "resume"),
    ("Documents", "documents"),
    ("Search", "text_search"),
    ("My annotations", "my_annotations"),
    ("Guideline", "guideline"),
    ("Terms", "terms"),
]
CURATING = [("Disputes", "disputes"), ("Metrics", "metrics"), ("Ontology changes", "ontology_changes")]
LEADING = [
    ("Team", "team"),
    ("Settings", "corpus_settings"),
    ("Import", "import_texts"),
    ("Runs", "runs"),
    ("Export", "export"),
    ("Jobs", "jobs"),
]
SITE = [("New corpus", "new_corpus"), ("Ontology", "ontology")]
ACCOUNT = [("Profile", "profile"), ("API tokens", "tokens")]


class Entry(NamedTuple):
    label: str
    url: str
    is_current: bool


def frame(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return {}
    membership: Membership | None = getattr(request, "membership", None)
    context = {
        "membership": membership,
        "ontology_release": OntologyRelease.objects.active,
        "program": settings.PROGRAM,
        "account_menu": _entries(request, ACCOUNT + (SITE if user.is_superuser else [])),
    }
    if membership:
        managing = {Role.CURATOR.value: CURATING, Role.LEAD.value: CURATING + LEADING}.get(membership.role, [])
        context["corpus_menu"] = _entries(request, READING, membership.corpus_id)
        context["manage_menu"] = _entries(request, managing, membership.corpus_id)
    return context


def _entries(request: HttpRequest, pages: list[tuple[str, str]], *args: int) -> list[Entry]:
    urls = {label: reverse(name, args=args) for label, name in pages}
    return [Entry(label, url, request.path.startswith(url)) for label, url in urls.items()]
