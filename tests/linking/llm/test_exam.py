"""Scripted judges test the machinery here. Their scores say nothing about any real model."""

import random

import pytest

from linking.linkers import estimate, retrieval_linker
from linking.llm import exam
from linking.options import LinkerOptions
from linking.scoring import count_outcomes, match_predictions
from linking.spans import LinkedSpan
from ontology.concept import CLINICAL
from ontology.languages import load_language
from ontology.lexicon import Lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from tests.linking.llm.conftest import SENSES
from tests.linking.llm.scripted import ScriptedModel, document, labels

TEXT = document("He had measles, then ague, a low fever and Smith's disease.")


def right_at(rate, truth):
    def answer(asked):
        chance, right = random.Random(repr(asked.prompt)), truth(asked)
        return right if chance.random() < rate else chance.choice(sorted(set(asked.options) - {right})), 0.95

    return answer


@pytest.fixture
def examinee(period_search):
    questions = exam.exam_questions(period_search.release, CLINICAL, load_language("en"))
    answers = {(question.term, *question.options): question.answer for question in questions}
    return lambda rate, **script: ScriptedModel(
        exam=right_at(rate, lambda asked: answers[asked.term, *list(asked.options)[:-2]]), **script
    )


def small_release(folder, count):
    stanzas = ["[Term]\nid: X:0\nname: root"] + [
        f'[Term]\nid: X:{n}\nname: {letter}itis\nsynonym: "sore {letter}{letter}" EXACT []\nis_a: X:0'
        for n, letter in enumerate("bcdfghjklmnpqrtvw"[:count], start=1)
    ]
    (folder / "small.obo").write_text("format-version: 1.2\nontology: small\n\n" + "\n\n".join(stanzas) + "\n")
    return build_release(folder / "small.obo", folder)


def test_a_synonym_is_withheld_among_its_neighbours(tmp_path):
    questions = exam.exam_questions(small_release(tmp_path, 15), (), load_language("en"))
    assert {(q.term, q.answer) for q in questions} == {(f"sore {a}{a}", f"{a}itis") for a in "bcdfghjklmnpqrt"}
    assert all(len(set(q.options)) == 6 and "root" not in q.options for q in questions)
    assert len({q.options.index(q.answer) for q in questions}) > 3


def test_a_vocabulary_with_few_synonyms_still_sets_a_full_exam(period_search):
    questions = exam.exam_questions(period_search.release, CLINICAL, load_language("en"))
    assert len(questions) == 40
    assert all(q.answer in q.options and q.term not in q.options for q in questions)


def test_a_vocabulary_too_small_for_an_exam_overrules_the_model(linker_with, tmp_path, said):
    linker = linker_with(
        ScriptedModel(), search=ConceptSearch(small_release(tmp_path, 3), Lexicon.empty(load_language("en"))), exam=True
    )
    assert linker.provenance.exam["overruled"]
    assert "too small" in said[-1]


def test_the_weight_grows_with_the_marks_from_nothing_near_chance():
    weights = [exam.ExamResult(40, right).weight for right in range(41)]
    assert weights == sorted(weights)
    assert weights[:15] == [0] * 15
    assert 0 < weights[15] < 0.2 < 0.9 < weights[40] < 1


@pytest.mark.parametrize("threshold", [None, 0.0, 0.8])
def test_a_model_at_chance_is_overruled_and_the_run_says_so(linker_with, examinee, period_search, said, threshold):
    model = examinee(1 / 6)
    linker = linker_with(model, exam=True, threshold=threshold)
    ours, retrievals = (
        [(link.start, link.concept, link.confidence, link.flag, link.decided_by) for link in next(one.link(TEXT)).links]
        for one in (linker, retrieval_linker(period_search, LinkerOptions(threshold=threshold)))
    )
    assert ours == retrievals != []
    assert {asked.stage for asked in model.asked} == {"exam", "practice"}
    assert said[-1] == linker.provenance.exam["summary"]
    assert "no better than chance" in said[-1]
    assert "overruled" in said[-1]
    assert estimate(linker, 1000) == ""


def test_after_a_failed_exam_the_run_is_named_for_retrieval(linker_with, examinee, period_search):
    provenance = linker_with(examinee(1 / 6), exam=True).provenance
    assert (provenance.linker, provenance.model, provenance.exam["model"]) == ("retrieval", "", "scripted.gguf")
    assert "rounds" not in provenance.parameters
    assert linker_with(examinee(1), exam=True).provenance.linker == "cbel"


def test_an_overruled_model_that_quotes_mentions_is_named_and_timed_for_that_alone(linker_with, examinee):
    linker = linker_with(examinee(1 / 6), exam=True, discover=True)
    assert (linker.provenance.linker, linker.provenance.model) == ("retrieval", "scripted.gguf")
    assert "only quotes mentions" in linker.provenance.exam["summary"]
    assert "about 10 hours" in estimate(linker, 144_000)  # at 2.5 tokens a word and 10 a second


def test_the_result_is_kept_and_shown_again(linker_with, examinee, tmp_path, said):
    first, second = examinee(1), examinee(1)
    results = [linker_with(model, tmp_path, exam=True).provenance.exam for model in (first, second)]
    assert results[0] == results[1]
    assert (results[0]["right"], results[0]["overruled"], second.asked) == (40, False, [])
    assert "sits an exam" in said[0]
    assert said[1:] == [results[0]["summary"]] * 2


def test_a_middling_model_cannot_outvote_retrieval_but_a_good_one_can(linker_with, examinee):
    def link(rate):
        model = examinee(rate, choose=lambda asked: ("influenza", 0.99))
        [passage] = linker_with(model, exam=True, threshold=0.3).link(document("He had ague."))
        return [(link.label, link.decided_by) for link in passage.links]

    assert link(0.5) == [("malaria", "retrieval")]
    assert link(1) == [("influenza", "llm")]


def test_no_exam_takes_the_model_at_its_word(linker_with):
    model = ScriptedModel(choose=lambda asked: ("influenza", 0.8))
    linker = linker_with(model)
    assert labels(linker.link(document("He had ague."))) == [[("ague", "influenza")]]
    assert (linker.provenance.exam, model.questions("exam")) == ({}, [])


def test_a_judge_right_nineteen_times_in_twenty_beats_retrieval(linker_with, examinee, period_search):
    chance, release = random.Random(0), period_search.release
    ids = {concept.label: concept.id for concept in release.values() if concept.namespace == "DOID"}
    names = chance.choices(sorted(SENSES), k=60)
    truth = {
        f"Patient {n} had {name}.": (name, chance.choices(SENSES[name], [2, 1])[0]) for n, name in enumerate(names)
    }

    def full_f1(linker):
        outcomes = []
        for text, (name, label) in truth.items():
            gold = [LinkedSpan(text.index(name), len(text) - 1, concepts=(ids[label],))]
            links = next(linker.link(document(text))).links
            outcomes += match_predictions(gold, links, release.canonical)
        return count_outcomes(outcomes).full_f1

    model = examinee(0.95, choose=right_at(0.95, lambda asked: truth[asked.excerpt.split('"')[1]][1]))
    assert full_f1(linker_with(model, exam=True)) > full_f1(retrieval_linker(period_search, LinkerOptions())) + 0.1
