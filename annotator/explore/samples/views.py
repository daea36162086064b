"""Drawing a sample from a chart, and the list of a corpus's samples."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotator.counting.parameters import FACET, parameters_of, read_search
from annotator.counting.samples import drawing
from annotator.counting.samples.progress import progress_of
from annotator.formats.annotations.count_samples import LARGEST_SIZE
from annotator.models import CountSample, Role
from annotator.web.access import membership_in
from ontology.errors import InputError


class DrawForm(forms.Form):
    """The search is in the address."""

    series = forms.IntegerField(min_value=0, required=False)
    size = forms.IntegerField(required=False)
    seed = forms.IntegerField(min_value=0, max_value=drawing.LARGEST_SEED, required=False)

    def read(self) -> dict[str, int]:
        """The values that were given. Raises `InputError`."""
        if not self.is_valid():
            raise InputError(" ".join(f"{name.capitalize()}: {errors[0]}" for name, errors in self.errors.items()))
        return {name: value for name, value in self.cleaned_data.items() if value is not None}


@require_GET
@never_cache
def count_samples(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = membership_in(request, corpus_id, Role.CURATOR)
    samples = member.corpus.count_samples.defer("frame").select_related("user").order_by("-pk")
    rows = [(progress_of(sample, member), _chart_parameters(sample), _most_for(sample)) for sample in samples]
    return render(request, "explore/samples/list.html", {"rows": rows, "fewest": drawing.FEWEST_READ})


@require_POST
def draw_count_sample(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = membership_in(request, corpus_id, Role.CURATOR)
    address = reverse("explore", args=[corpus_id])
    try:
        search = read_search(request.GET, member)
        address += f"?{parameters_of(search).urlencode()}"
        wanted = DrawForm(request.POST).read()
        series = wanted.pop("series", 0)
        if series >= len(search.queries):
            raise InputError("Choose a disease or a category to draw a sample for.")
        sample, is_new = drawing.draw_sample(search.selection, search.queries[series], **wanted)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(address)
    if is_new:
        messages.success(request, f"The sample of {sample.size:,} passages is at the front of the readers’ queues.")
    else:
        messages.info(request, "This question has a sample already. You can enlarge or resume it under Samples.")
    return redirect(address)


@require_POST
def change_count_sample(request: HttpRequest, corpus_id: int, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(membership_in(request, corpus_id, Role.CURATOR).corpus.count_samples, pk=sample_id)
    try:
        if "stop" in request.POST or "resume" in request.POST:
            drawing.set_stopped(sample, "stop" in request.POST)
            messages.success(request, f"The sample is {'stopped' if sample.is_stopped else 'back in the queues'}.")
        else:
            drawing.enlarge_sample(sample, DrawForm(request.POST).read().get("size", 0))
            messages.success(request, f"The sample has {sample.size:,} passages.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect("count_samples", corpus_id)


def _most_for(sample: CountSample) -> int:
    return min(LARGEST_SIZE, sum(sample.strata.values()))


def _chart_parameters(sample: CountSample) -> str:
    parameters = QueryDict(mutable=True)
    by = "document" if "document" in sample.facets else ""
    values = {"q": sample.query, "since": sample.since, "until": sample.until, "by": by}
    parameters.update({key: str(value) for key, value in values.items() if value})
    for key, groups in sample.facets.items():
        parameters.setlist(FACET + key, groups)
    return parameters.urlencode()
