import uuid

import pytest
from lxml import html

from annotator import vocabulary
from annotator.annotating import actions
from annotator.metrics.report import report
from annotator.models import Run
from tests.builders import annotate, make_passages, read, suggest
from tests.visiting import Visitor, downloaded

MEASLES, ASTHMA, GOUT, PULMONARY, COUGH = "DOID:8622", "DOID:2841", "DOID:13189", "DOID:2957", "SYMP:0000614"
TEXT = "measles, asthma, gout, phthisis, cough, milk"
FIGURES = ("ner_f1", "disambiguation_accuracy", "full_f1")


@pytest.fixture
def passages(corpus, expert, teammate):
    """With gold; disputed; with gold, but not covered by the run."""
    passages = make_passages(corpus, TEXT, TEXT, TEXT)
    run = suggest(passages[0], {"measles": MEASLES, "asthma": GOUT, "phthisis": PULMONARY, "milk": GOUT})
    suggest(passages[1], {"gout": GOUT}, run)
    for user, concept in ((expert, GOUT), (teammate, ASTHMA)):
        annotate(user, passages[0], "phthisis", PULMONARY, flag="historical")
        read(user, passages[0], {"measles": MEASLES, "asthma": ASTHMA, "gout": GOUT, "cough": COUGH})
        read(user, passages[1], {"gout": concept})
        read(user, passages[2], {"gout": GOUT})
    return passages


def scored(corpus):
    return report(corpus.documents.all())["runs"][0]


def three(figures):
    return pytest.approx([figures[name]["value"] for name in FIGURES], abs=1e-4)


def test_a_case_worked_by_hand(corpus, passages):
    run = scored(corpus)
    # Five gold mentions and four suggestions; three spans are right, and two of those concepts.
    assert three(run["gold"]) == [6 / 9, 2 / 3, 4 / 9]
    assert three(run["gold"]["historical"]) == [1, 1, 1]
    # The disputed passage adds a mention and a suggestion, which is right for one expert only.
    assert [three(each) for each in run["by_expert"]] == [[8 / 11, 3 / 4, 6 / 11], [8 / 11, 2 / 4, 4 / 11]]
    assert three(run["ceiling"]) == [1, 5 / 6, 10 / 12]
    assert (run["llm_share"]["value"], run["gold"]["assisted"]["full_f1"]["value"]) == (0, None)
    assert [each["decade"] for each in run["gold"]["by_decade"]] == ["1920s"]


def test_a_run_is_scored_only_on_the_namespaces_that_it_looked_for(corpus, passages):
    Run.objects.update(namespaces=["DOID"])
    assert three(scored(corpus)["gold"]) == [6 / 8, 2 / 3, 4 / 8]


def test_a_run_is_never_scored_on_documents_that_it_learned_from(corpus, passages):
    Run.objects.get().learned_from.add(passages[0].document)
    assert scored(corpus)["readings"]["full_f1"]["value"] is None


def test_one_expert_alone_gets_figures_and_an_acceptance_rate(corpus, expert):
    (passage,) = make_passages(corpus, TEXT)
    taken, refused = suggest(passage, {"measles": MEASLES, "milk": GOUT}).suggestions.order_by("start")
    fields = {"start": 0, "end": 7, "text": "measles", "concept": MEASLES}
    actions.save_annotation(
        expert, passage, uuid.uuid4(), fields, release=vocabulary.current_release(), suggestion=taken
    )
    actions.reject(expert, passage, refused.start, refused.end, GOUT)
    read(expert, passage)
    run = scored(corpus)
    assert (run["basis"], run["acceptance_rate"]["value"]) == ("readings", 0.5)
    assert three(run["readings"]) == [2 / 3, 1, 2 / 3]


@pytest.mark.slow
def test_the_page_has_charts_and_every_figure_leads_to_its_passages_and_every_table_to_csv(corpus, passages, lead):
    visitor = Visitor(lead)
    page = html.fromstring(visitor.open("metrics", corpus.pk).text)
    assert page.xpath("//svg")
    addresses = set(page.xpath("//main//a[starts-with(@href, '/corpora/') and contains(@href, '/metrics/')]/@href"))
    tables = {address for address in addresses if ".csv" in address}
    assert len(tables) > 5
    assert all(downloaded(visitor.get(address)) for address in tables)
    assert len(addresses - tables) > 30
    assert [address for address in addresses - tables if "Passage " not in visitor.get(address).text] == []


def test_annotators_see_no_figures(corpus, expert, outsider):
    assert [Visitor(user).open("metrics", corpus.pk).status_code for user in (expert, outsider)] == [403, 404]
