"""The context processor for what surrounds every page: the menus and the banners."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse

from annotator.models import Membership, OntologyRelease

MEMBER_PAGES = [
    ("Annotate", "resume"),
    ("Documents", "documents"),
    ("Explore", "explore"),
    ("My annotations", "my_annotations"),
    ("Guideline", "guideline"),
]
REVIEWER_PAGES = [("Review", "review")]
DIFFERENCES = ("Differences", "review_differences")  # for a curator who does not review; the others have its tab
OVERVIEW = ("Overview", "overview")  # it links to the pages that a lead needs less often
CURATOR_PAGES = [("Disputes", "disputes"), ("Metrics", "metrics"), ("Ontology changes", "ontology_changes")]
LEAD_PAGES = [
    ("Team", "team"),
    ("Settings", "corpus_settings"),
    ("Import", "import_texts"),
    ("Runs", "runs"),
    ("Export", "export"),
]
SITE_LEAD_PAGES = [("New corpus", "new_corpus"), ("Ontology", "ontology")]
ACCOUNT_PAGES = [("Profile", "profile"), ("API tokens", "tokens")]


class MenuItem(NamedTuple):
    label: str
    url: str
    is_current: bool


def menus(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if user is None or not user.is_authenticated:
        return {}
    membership: Membership | None = getattr(request, "membership", None)
    context = {
        "membership": membership,
        "ontology_release": OntologyRelease.objects.active,
        "account_menu": _menu(request, ACCOUNT_PAGES + (SITE_LEAD_PAGES if user.is_superuser else [])),
    }
    if membership:
        managing = CURATOR_PAGES if membership.curates else []
        if membership.curates and not membership.reviews:
            managing = [*managing, DIFFERENCES]
        if membership.leads:
            managing = [OVERVIEW, *managing, *LEAD_PAGES]
        working = MEMBER_PAGES + (REVIEWER_PAGES if membership.reviews else [])
        context["corpus_menu"] = _menu(request, working, membership.corpus_id)
        context["manage_menu"] = _menu(request, managing, membership.corpus_id)
    return context


def _menu(request: HttpRequest, pages: list[tuple[str, str]], *args: int) -> list[MenuItem]:
    urls = {label: reverse(name, args=args) for label, name in pages}
    return [MenuItem(label, url, request.path.startswith(url)) for label, url in urls.items()]
