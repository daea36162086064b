"""The passages behind a figure are those that it was computed from."""

import pytest
from django.http import QueryDict

from annotator.metrics.drilldown import DrilldownQuery, passages_behind
from annotator.metrics.glossary import fraction
from annotator.metrics.layout import corpus_tables, run_tables
from annotator.metrics.readings import MetricsData
from annotator.metrics.report import report
from annotator.metrics.views import DrilldownForm
from annotator.models import Annotation, Run
from tests.builders import annotate, make_passages, read, suggest
from tests.visiting import Visitor

MEASLES, ASTHMA, GOUT, PULMONARY, COUGH = "DOID:8622", "DOID:2841", "DOID:13189", "DOID:2957", "SYMP:0000614"
TEXT = "measles, chronic asthma, gout, phthisis, cough, milk"


@pytest.fixture
def run(corpus, expert, teammate):
    """Passage 1 has gold and no error, 2 has gold and errors of every kind, 3 is disputed and 4 was read once."""
    right, wrong, disputed, once = make_passages(corpus, *[TEXT] * 4)
    run = suggest(right, {"gout": GOUT}, confidence=0.9)
    suggest(wrong, {"measles": GOUT, "asthma": ASTHMA, "milk": GOUT, "phthisis": PULMONARY}, run, confidence=0.4)
    suggest(disputed, {"gout": GOUT}, run, confidence=0.6)
    suggest(once, {"milk": GOUT}, run, confidence=0.4)
    for user in (expert, teammate):
        read(user, right, {"gout": GOUT})
        annotate(user, wrong, "phthisis", PULMONARY, flag="historical")
        read(user, wrong, {"measles": MEASLES, "chronic asthma": ASTHMA, "cough": COUGH})
    read(expert, disputed, {"gout": GOUT, "cough": COUGH})
    read(teammate, disputed, {"gout": ASTHMA})
    read(expert, once)
    return run


def behind(corpus, **query):
    return passages_behind(MetricsData(corpus.documents.all()), DrilldownQuery(**query))


def shown(listed):
    """Each row's verdict, and the tags of its spans."""
    rows = [row for make_table in listed.table_makers for row in make_table().rows]
    return [(row.verdict, *(tag for side in row.sides for cell in side for tag in cell.tags)) for row in rows]


def test_what_a_lists_passages_lack_adds_up_to_what_its_figure_lacks(corpus, run):
    figures, data = report(corpus.documents.all()), MetricsData(corpus.documents.all())
    tables = corpus_tables(figures) + run_tables(figures["runs"][0])
    cells = [cell for table in tables for row in table.rows for cell in row.cells if cell.query]
    lacking, listed = {}, {}
    for cell in cells:
        part, whole = fraction(cell.name, cell.figure)
        lacking[cell.query] = whole - part
        query = DrilldownForm(QueryDict(cell.query), corpus).query()
        listed[cell.query] = sum(each.shortfall for each in passages_behind(data, query))
    assert sum(map(bool, lacking.values())) > 50
    assert listed == pytest.approx(lacking, abs=0.002)


def test_the_passages_that_lower_a_figure_most_come_first(corpus, run):
    found = behind(corpus, of="run", run=run, against="gold", figure="full_f1")
    assert [(each.passage.number, each.shortfall) for each in found] == [(2, 6), (1, 0)]
    verdicts = [verdict for verdict, *_ in shown(found[0])]
    assert verdicts == ["Wrong concept", "Missed", "Wrong ends", "Right", "Missed", "Not a mention"]


def test_two_readers_stand_side_by_side(corpus, run):
    disputed, *alike = behind(corpus, of="agreement", help="unassisted", figure="link_f1")
    assert [each.passage.number for each in (disputed, *alike)] == [3, 1, 2]
    assert shown(disputed) == [("Other concept",), ("Missed",)]
    assert ("Alike", "historical", "historical") in shown(alike[1])


def test_each_standing_and_each_error_lists_its_own_passages(corpus, run):
    figures = report(corpus.documents.all())
    for standing, numbers in {"gold": [1, 2], "disputed": [3], "waiting": [4]}.items():
        assert [each.passage.number for each in behind(corpus, of="standing", standing=standing)] == numbers
    errors = figures["runs"][0]["errors"]
    lists = [behind(corpus, of="run", run=run, against="gold", error=error["key"]) for error in errors]
    assert [shown(listed)[0][0] for (listed,) in lists] == ["Missed", "Not a mention", "Wrong concept", "Wrong ends"]


@pytest.mark.parametrize(("unsure", "tags"), [(True, ["unsure"]), (False, [])])
def test_a_label_that_cannot_be_scored_is_shown_as_unsure_only_if_its_reader_was(corpus, expert, unsure, tags):
    (passage,) = make_passages(corpus, TEXT)
    run = suggest(passage, {"gout": GOUT}, Run.objects.create(corpus=corpus, namespaces=["DOID"]))
    read(expert, passage, {"gout": GOUT})
    Annotation.objects.update(concept="MESH:D006073", unsure=unsure)
    (listed,) = behind(corpus, of="run", run=run, against="readings")
    assert shown(listed) == [("Not scored", *tags, "confidence 0.90")]


@pytest.mark.parametrize("query", [{}, {"of": "run"}, {"of": "run", "run": 0}, {"of": "agreement", "figure": "luck"}])
def test_an_address_that_no_figure_has_is_not_found(corpus, lead, query):
    assert Visitor(lead).open("metrics_passages", corpus.pk, **query).status_code == 404
