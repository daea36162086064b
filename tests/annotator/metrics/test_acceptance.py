"""What experts did with a run's suggestions."""

import pytest

from annotator.metrics.report import report
from annotator.models import Annotation, Corpus, Rejection
from tests.builders import annotate, make_passages, read, suggest

GOUT, ASTHMA, BRONCHITIS, BRONCHITIS_SYMPTOM = "DOID:13189", "DOID:2841", "DOID:6132", "SYMP:0000324"
RATES = {"acceptance_rate": "accepted", "correction_rate": "corrected", "rejection_rate": "rejected"}


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "chronic bronchitis and gout")[0]


def take(user, suggestion, quote, concept):
    annotation = annotate(user, suggestion.passage, quote, concept)
    Annotation.objects.filter(pk=annotation.pk).update(suggestion=suggestion)


def reject(user, suggestion):
    fields = {name: getattr(suggestion, name) for name in ("passage", "start", "end", "text", "concept")}
    Rejection.objects.create(user=user, **fields)


def answers(corpus, run):
    (figures,) = (each for each in report(corpus.documents.all())["runs"] if each["id"] == run.pk)
    return [answer for rate, answer in RATES.items() for _ in range(figures[rate]["counts"][answer])]


@pytest.mark.parametrize(
    ("quote", "concept", "answer"),
    [
        pytest.param("bronchitis", BRONCHITIS, "accepted", id="as it was"),
        pytest.param("bronchitis", BRONCHITIS_SYMPTOM, "accepted", id="the symptom of the same name"),
        pytest.param("bronchitis", ASTHMA, "corrected", id="another concept"),
        pytest.param("chronic bronchitis", BRONCHITIS, "corrected", id="other words"),
    ],
)
def test_an_annotation_made_from_a_suggestion_outweighs_its_rejection(corpus, expert, passage, quote, concept, answer):
    run = suggest(passage, {"bronchitis": BRONCHITIS})
    reject(expert, run.suggestions.get())
    take(expert, run.suggestions.get(), quote, concept)
    read(expert, passage)
    assert answers(corpus, run) == [answer]


def test_each_expert_counts_once_they_have_finished_and_silence_never_does(corpus, expert, teammate, passage):
    run = suggest(passage, {"bronchitis": BRONCHITIS, "gout": GOUT})
    gout = run.suggestions.get(text="gout")
    take(expert, gout, "gout", GOUT)
    reject(teammate, gout)
    assert answers(corpus, run) == []
    for user in (expert, teammate):
        read(user, passage)
    assert answers(corpus, run) == ["accepted", "rejected"]


def test_a_rejection_goes_to_the_run_that_would_have_been_shown_at_the_time(corpus, expert, passage):
    older, newer = (suggest(passage, {"gout": GOUT}) for _ in range(2))
    reject(expert, newer.suggestions.get())
    read(expert, passage)
    later = suggest(passage, {"gout": GOUT})
    assert [answers(corpus, run) for run in (older, newer, later)] == [[], ["rejected"], []]
    Corpus.objects.update(shown_run=older)
    assert [answers(corpus, run) for run in (older, newer, later)] == [["rejected"], [], []]
