"""A line's passage, between its neighbours and beside its scan. It shows no label, and begins no reading."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.corpora.filters import FilterForm, number_field
from annotator.models import Passage
from annotator.web.access import passage_for
from annotator.web.highlights import Highlight, marked


class HitPlace(FilterForm):
    start = number_field()
    end = number_field()
    text = number_field()  # the id of the passage whose text those are offsets in


def passage_of_hit(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    passage, wanted = passage_for(request, corpus_id, number), HitPlace(request).wanted
    start, end = wanted.get("start", 0), wanted.get("end", 0)
    # A corrected text is a new passage with the old number, in which the offsets would mark other words.
    was_corrected = wanted.get("text", passage.pk) != passage.pk
    fits = start < end <= len(passage.text) and not was_corrected
    in_document = Passage.objects.visible().filter(document=passage.document).order_by("line")
    context = {
        "passage": passage,
        "text": marked(passage.text, [Highlight(start, end, "found")] if fits else []),
        "was_corrected": was_corrected,
        "before": in_document.filter(line__lt=passage.line).last(),
        "after": in_document.filter(line__gt=passage.line).first(),
    }
    return render(request, "explore/page/passage.html", context)
