"""The list of a corpus's documents, and one document to read through."""

from collections import defaultdict
from collections.abc import Sequence

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from annotator.annotating.exposure import record_help
from annotator.corpora.filters import DocumentFilter, DocumentView
from annotator.models import Annotation, Corpus, Flag, Help, Membership, Passage, Reading, Suggestion
from annotator.models.spans import Span
from annotator.web.access import corpus_for, membership_in, signed_in
from annotator.web.highlights import Highlight, marked

DOCUMENTS_A_PAGE = 50
PASSAGES_A_PAGE = 100


def documents(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    form = DocumentFilter(request)
    found = corpus.documents.visible().order_by("name")
    for word in form.wanted.get("q", "").split():
        fields = ("name", "title", "journal", "pmc_id")
        found = found.filter(Q.create([(f"{field}__icontains", word) for field in fields], Q.OR))
    if "year" in form.wanted:
        found = found.filter(year=form.wanted["year"])
    page = Paginator(found, DOCUMENTS_A_PAGE).get_page(request.GET.get("page"))
    listed = list(page)
    sizes = dict(Passage.objects.visible().filter(document__in=listed).values_list("document").annotate(Count("pk")))
    finished = Reading.objects.filter(user=signed_in(request), corpus=corpus, passage__document__in=listed).finished()
    done = dict(finished.values_list("passage__document").annotate(Count("pk")))
    rows = [(each, sizes.get(each.pk, 0), done.get(each.pk, 0)) for each in listed]
    return render(request, "corpora/documents.html", {"corpus": corpus, "form": form, "page": page, "rows": rows})


@never_cache
def document(request: HttpRequest, corpus_id: int, document_id: int) -> HttpResponse:
    """`?line=N` opens the page that holds that line, whose anchor is `#line-N`."""
    member = membership_in(request, corpus_id)
    shown = get_object_or_404(member.corpus.documents.visible(), pk=document_id)
    wanted = DocumentView(request).wanted
    passages = Passage.objects.visible().filter(document=shown).order_by("line")
    number = request.GET.get("page") or passages.filter(line__lt=wanted.get("line", 0)).count() // PASSAGES_A_PAGE + 1
    page = Paginator(passages, PASSAGES_A_PAGE).get_page(number)
    ids = [passage.pk for passage in page]
    highlights = _highlights(member, ids, with_suggestions="suggestions" in wanted)
    statuses = dict(Reading.objects.filter(user=member.user_id, passage__in=ids).values_list("passage", "status"))
    context = {
        "corpus": member.corpus,
        "document": shown,
        "page": page,
        "rows": [(each, marked(each.text, highlights[each.pk]), statuses.get(each.pk)) for each in page],
        "kinds": {highlight.kind for found in highlights.values() for highlight in found},
        "with_suggestions": "suggestions" in wanted,
        "can_suggest": member.curates or member.corpus.suggestions != Corpus.Suggestions.NEVER,
    }
    return render(request, "corpora/document.html", context)


def _highlights(member: Membership, ids: Sequence[int], *, with_suggestions: bool) -> dict[int, list[Highlight]]:
    user, namespaces = member.user, member.corpus.namespaces
    found = defaultdict(list)
    for each in Annotation.objects.filter(passage__in=ids).current().visible_to(user):
        kind = "mine" if each.user_id == user.pk else "others"
        found[each.passage_id].append(Highlight(each.start, each.end, kind, _title(each)))
    if with_suggestions:
        suggestions = Suggestion.objects.filter(passage__in=ids).shown().visible_to(user).defer("trail")
        offered = [each for each in suggestions if not namespaces or each.namespace in namespaces]
        record_help(user, [each.passage_id for each in offered], [Help.SUGGESTIONS])
        for proposed in offered:
            title = f"Suggested: {_title(proposed)}"
            found[proposed.passage_id].append(Highlight(proposed.start, proposed.end, "proposed", title))
    return found


def _title(span: Span) -> str:
    concept = f"{span.label} ({span.concept})" if span.concept else "No suitable concept"
    return concept if span.flag == Flag.NONE else f"{concept}, {span.flag}"
