from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from annotator.api import (
    annotations,
    categories,
    checked_links,
    concepts,
    corpora,
    count_samples,
    counts,
    link,
    overview,
    pages,
    readings,
    removals,
    review,
    runs,
    suggestions,
    term_decisions,
    texts,
)
from annotator.api.errors import no_such_route

router = SimpleRouter()
# A redirect to the slash would turn a POST into a GET.
router.trailing_slash = "/?"
router.register("corpora", corpora.CorpusViewSet, "corpus")
router.register("documents", texts.DocumentViewSet, "document")
router.register("passages", texts.PassageViewSet, "passage")
router.register("annotations", annotations.AnnotationViewSet, "annotation")
router.register("readings", readings.ReadingViewSet, "reading")
router.register("gold", readings.GoldViewSet, "gold")
router.register("suggestions", suggestions.SuggestionViewSet, "suggestion")
router.register("names", review.NameViewSet, "name")
router.register("concordance", review.ConcordanceViewSet, "concordance")
router.register("term-decisions", term_decisions.TermDecisionViewSet, "term_decision")
router.register("checked-links", checked_links.CheckedLinkViewSet, "checked_link")
router.register("categories", categories.CategoryViewSet, "category")
router.register("count-samples", count_samples.CountSampleViewSet, "count_sample")
router.register("runs", runs.RunViewSet, "run")
router.register("imports", removals.ImportViewSet, "import")
router.register("removals", removals.RemovalViewSet, "removal")
router.register("concepts", concepts.ConceptViewSet, "concept")
router.register("link", link.LinkViewSet, "link")

version_1 = [
    path("", overview.OverviewViewSet.as_view({"get": "show"}), name="overview"),
    re_path(
        r"^corpora/(?P<pk>[0-9]{1,18})/counts/?$", counts.CountViewSet.as_view({"get": "show"}), name="corpus-counts"
    ),
    *router.urls,
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", pages.docs, name="docs"),
    re_path(r"^(?!(?:schema|docs)$)", no_such_route, name="no_such_route"),
]

urlpatterns = [
    path("api/v1/", include((version_1, "api"))),
    path("tokens/", pages.tokens, name="tokens"),
    path("tokens/new/<slug:ticket>/", pages.new_token, name="new_token"),
    path("tokens/<int:token_id>/revoke/", pages.revoke, name="revoke_token"),
]
