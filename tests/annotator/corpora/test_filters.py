import pytest
from django.test import RequestFactory

from annotator.corpora.filters import AnnotationFilter
from annotator.models import Annotation
from linking.spans import MARKS
from tests.builders import annotate, make_passages


def texts_marked(mark):
    form = AnnotationFilter(RequestFactory().get("/", {"mark": mark}))
    return set(Annotation.objects.filter(form.mark_condition).values_list("text", flat=True))


@pytest.mark.parametrize("mark", MARKS)
def test_every_mark_of_a_span_can_be_filtered_on(corpus, expert, mark):
    (passage,) = make_passages(corpus, "Measles, then gout.")
    annotate(expert, passage, "Measles", "DOID:8622")
    annotate(expert, passage, "gout", "DOID:13189", **{mark: True})
    assert texts_marked(mark) == {"gout"}
    assert texts_marked("") == {"Measles", "gout"}
