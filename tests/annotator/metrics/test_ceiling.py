"""The model and the experts' own agreement, where they stand side by side: one rule, and the same passages."""

import pytest

from annotator.metrics.layout import run_tables
from annotator.metrics.report import report
from annotator.models import Annotation, Exposure, Run
from tests.builders import annotate, make_member, make_passages, read, suggest
from tests.visiting import Visitor

MEASLES, ASTHMA, GOUT, COUGH = "DOID:8622", "DOID:2841", "DOID:13189", "SYMP:0000614"
TEXT = "measles, flux, gout"


def scored(corpus):
    return report(corpus.documents.all())["runs"][0]


def counted(figures):
    """Mentions in the truth, links scored, and links right."""
    counts = figures["full_f1"]["counts"]
    return counts["gold"], counts["predicted"], counts["links_right"]


@pytest.mark.parametrize(
    ("first", "second", "experts", "model"),
    [
        pytest.param({"concept": ""}, {"concept": ""}, (2, 2, 2), (2, 4, 2), id="both find no suitable concept"),
        pytest.param({"concept": ""}, {"concept": GOUT}, (3, 4, 2), (3, 4, 3), id="one finds none"),
        pytest.param(*[{"concept": GOUT, "unsure": True}] * 2, (2, 2, 2), (2, 2, 2), id="both are unsure"),
        pytest.param({"concept": ASTHMA, "unsure": True}, {"concept": GOUT}, (3, 3, 2), (3, 3, 3), id="one is unsure"),
        pytest.param({"concept": COUGH}, {"concept": GOUT}, (3, 3, 2), (3, 4, 3), id="another namespace"),
    ],
)
def test_one_rule_scores_both(corpus, expert, teammate, first, second, experts, model):
    (passage,) = make_passages(corpus, TEXT)
    suggest(passage, {"measles": MEASLES, "flux": GOUT}, Run.objects.create(corpus=corpus, namespaces=["DOID"]))
    for user, fields in ((expert, first), (teammate, second)):
        annotate(user, passage, "flux", **fields)
        read(user, passage, {"measles": MEASLES})
    ceiling = scored(corpus)["ceiling"]
    assert (counted(ceiling), counted(ceiling["model"])) == (experts, model)


def test_any_of_several_concepts_is_right_for_an_expert_as_for_the_model(corpus, expert, teammate):
    (passage,) = make_passages(corpus, TEXT)
    suggest(passage, {"flux": GOUT})
    for user in (expert, teammate):
        read(user, passage, {"flux": GOUT})
    Annotation.objects.filter(user=expert).update(other_concepts=[ASTHMA])
    ceiling = scored(corpus)["ceiling"]
    assert counted(ceiling) == counted(ceiling["model"]) == (2, 2, 2)


@pytest.fixture
def passages(corpus, expert, teammate):
    """With gold, disputed, and read once. The model is right in the first alone."""
    agreed, disputed, once = make_passages(corpus, TEXT, TEXT, TEXT)
    run = suggest(agreed, {"gout": GOUT})
    for passage in (disputed, once):
        suggest(passage, {"gout": MEASLES}, run)
    for user, concept in ((expert, GOUT), (teammate, ASTHMA)):
        read(user, agreed, {"gout": GOUT})
        read(user, disputed, {"gout": concept})
    read(expert, once, {"gout": GOUT})
    return agreed, disputed, once


def test_both_rest_on_every_passage_that_was_read_twice_and_on_no_other(corpus, passages):
    run = scored(corpus)
    assert [counted(run[against]) for against in ("gold", "readings")] == [(1, 1, 1), (5, 5, 2)]
    for side in (run["ceiling"], run["ceiling"]["model"]):
        assert (side["passages"], counted(side)) == (2, (4, 4, 2))


def test_no_table_sets_the_ceiling_beside_a_figure_of_other_passages(corpus, passages):
    sources = [{cell.drilldown["of"] for row in t.rows for cell in row.cells} for t in run_tables(scored(corpus))]
    assert [each for each in sources if "ceiling" in each] == [{"ceiling", "beside_ceiling"}]


def test_with_three_readers_both_meet_the_same_truths(corpus, passages):
    read(make_member(corpus, "third"), passages[0], {"gout": GOUT, "measles": MEASLES})
    ceiling = scored(corpus)["ceiling"]
    assert counted(ceiling)[0] == counted(ceiling["model"])[0] == 10


def test_the_passages_behind_the_models_figure_count_as_suggestions_shown(corpus, passages, lead):
    visitor = Visitor(lead)
    visitor.get(f"/corpora/{corpus.pk}/metrics/passages/?of=beside_ceiling&run={Run.objects.get().pk}")
    assert Exposure.objects.filter(user=lead, kind="suggestions").count() == 2
