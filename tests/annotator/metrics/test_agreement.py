import json

import pytest

from annotator.metrics.report import agreement_report, report
from annotator.models import Corpus, Reading, User
from tests.builders import annotate, make_corpus, make_member, make_passages, read
from tests.commands import run

MEASLES, ASTHMA, GOUT, PULMONARY, TUBERCULOSIS = "DOID:8622", "DOID:2841", "DOID:13189", "DOID:2957", "DOID:399"
TEXT = "measles, chronic asthma, gout, phthisis, bronchitis"


def agreement(corpus):
    return report(corpus.documents.all())["agreement"]


def values(figures, *names):
    return [figures[name]["value"] for name in names]


def test_figures_do_not_depend_on_how_the_passages_are_batched(corpus, expert, teammate, monkeypatch):
    for name, concept in (("c", GOUT), ("a", ASTHMA), ("b", GOUT)):
        for passage in make_passages(corpus, TEXT, TEXT, name=name):
            read(expert, passage, {"measles": MEASLES, "gout": GOUT})
            read(teammate, passage, {"measles": MEASLES, "gout": concept})
    whole = agreement(corpus)
    assert (whole["passages"], whole["link_f1"]["documents"]) == (6, 3)
    monkeypatch.setattr("annotator.metrics.readings.PASSAGES_AT_ONCE", 3)
    monkeypatch.setattr("annotator.metrics.readings.DOCUMENTS_AT_ONCE", 2)
    assert agreement_report(corpus.documents.all()) == whole


def test_a_case_worked_by_hand(corpus, expert, teammate):
    one, nothing, unshared = make_passages(corpus, TEXT, "Nothing.", TEXT)
    read(expert, one, {"measles": MEASLES, "asthma": ASTHMA, "gout": GOUT, "phthisis": PULMONARY})
    read(teammate, one, {"measles": MEASLES, "chronic asthma": ASTHMA, "phthisis": TUBERCULOSIS})
    for user in (expert, teammate):
        read(user, nothing)
    read(expert, unshared, {"gout": GOUT})
    annotate(teammate, unshared, "gout", GOUT)
    figures = agreement(corpus)
    # 4 + 3 marks. Two pairs have the same span, three overlap, one has the same span and concept. 5 distinct spans.
    assert values(figures, "span_f1", "overlap_f1", "link_f1", "aligned_share") == pytest.approx(
        [4 / 7, 6 / 7, 2 / 7, 2 / 5], abs=1e-4
    )
    # On the aligned spans they agree once in two; by chance once in four. κ = (1/2 - 1/4) / (1 - 1/4).
    assert figures["concept_kappa"]["value"] == pytest.approx(1 / 3, abs=1e-4)
    assert 2 / 7 < figures["hierarchy_f1"]["value"] < 4 / 7
    assert (figures["passages"], figures["span_f1"]["counts"]) == (2, {"spans_matched": 2, "spans": 7})
    assert figures["flag_kappa"]["value"] is None
    assert "only one flag" in figures["flag_kappa"]["reason"]
    assert "one document" in figures["span_f1"]["warning"]


def test_no_shared_passage_gives_no_figure_but_its_reason(corpus, expert, teammate):
    for user, passage in zip((expert, teammate), make_passages(corpus, TEXT, TEXT), strict=True):
        read(user, passage, {"gout": GOUT})
    printed = run("metrics", "--json")
    figures = [each for each in json.loads(printed)["agreement"].values() if isinstance(each, dict)]
    assert {(each["value"], bool(each["reason"])) for each in figures if "value" in each} == {(None, True)}
    assert "n/a" in run("metrics", "Journal")


def test_assisted_pairs_stand_beside_the_headline_and_doctors_against_historians(corpus, expert, teammate):
    User.objects.filter(pk=expert.pk).update(expertise="doctor")
    User.objects.filter(pk=teammate.pk).update(expertise="historian")
    unaided, helped = make_passages(corpus, TEXT, TEXT)
    for user, concept in ((expert, GOUT), (teammate, ASTHMA)):
        read(user, unaided, {"gout": concept})
        read(user, helped, {"gout": GOUT})
    Reading.objects.filter(passage=helped, user=expert).update(saw_hints=True)
    figures = agreement(corpus)
    for group in (figures, figures["by_expertise"][0]):
        assert (group["link_f1"]["value"], group["assisted"]["link_f1"]["value"]) == (0, 1)


def test_a_disease_and_its_namesake_symptom_agree_and_other_namespaces_can_be_left_out(corpus, expert, teammate):
    (passage,) = make_passages(corpus, TEXT)
    read(expert, passage, {"bronchitis": "DOID:6132", "chronic": "SYMP:0000614"})
    read(teammate, passage, {"bronchitis": "SYMP:0000324"})
    assert agreement(corpus)["link_f1"]["value"] == pytest.approx(2 / 3, abs=1e-4)
    Corpus.objects.update(namespaces=["DOID"])
    assert agreement(corpus)["link_f1"]["value"] == 1


def test_the_samples_readers_never_enter_real_figures(corpus, expert):
    sample = make_corpus("Sample", is_sample=True)
    (invented,), (real,) = make_passages(sample, TEXT), make_passages(corpus, TEXT)
    for name in ("one", "two"):
        read(make_member(sample, name, is_sample=True), invented, {"gout": GOUT})
    read(expert, real, {"gout": GOUT})
    printed = run("metrics", "--json")
    assert json.loads(printed)["agreement"]["passages"] == 0
    assert report(sample.documents.all())["model_labelled"]
