import json
from collections import defaultdict
from itertools import permutations

import pytest

from linking.options import LinkerOptions
from linking.pipeline import Pipeline
from linking.records import LearnedName, Round
from ontology.errors import InputError
from tests.linking.llm.scripted import NO_DISEASE, NONE, ScriptedModel, document, labels, outcome

CHAIN = "First came a low fever, then ague, and at last croup."
PLAIN = "First came cholera, then gout, and at last measles."


def chained(*steps):
    """Sure of each term only once the one before it is in the context."""
    needs = {term: (label, before[1]) for (term, label), before in zip(steps, [("", ""), *steps], strict=False)}

    def choose(asked):
        label, needed = needs[asked.term]
        return label, 0.9 if needed in asked.hints else 0.6

    return choose


@pytest.fixture(params=["default", "as published"])
def chain(request):
    if request.param == "default":
        return CHAIN, [("low fever", "typhus"), ("ague", "influenza"), ("croup", "asthma")], {}
    return PLAIN, [(name, name) for name in ("cholera", "gout", "measles")], {"as_published": True}


def test_each_rounds_links_enrich_the_next(linker_with, chain):
    text, steps, mode = chain
    [passage] = linker_with(ScriptedModel(choose=chained(*steps)), **mode).link(document(text))
    assert labels([passage]) == [steps]
    assert passage.rounds == (Round(3, 1), Round(2, 1), Round(1, 1))
    assert {(link.confidence, link.decided_by) for link in passage.links} == {(0.9, "llm")}
    trail = json.loads(json.dumps(passage.links[2].trail))
    assert [step["confidence"] for step in trail if step["stage"] == "round"] == [0.6, 0.6, 0.9]


def test_what_stays_unsure_after_the_last_round_is_dropped(linker_with, chain):
    text, steps, mode = chain
    [passage] = linker_with(ScriptedModel(choose=chained(*steps)), rounds=2, **mode).link(document(text))
    assert labels([passage]) == [steps[:2]]
    assert passage.mentions_detected == 3


@pytest.mark.parametrize(("confidence", "threshold", "kept"), [(0.75, None, 3), (0.74, None, 0), (0.6, 0.6, 3)])
def test_links_at_or_above_the_threshold_are_kept(linker_with, chain, confidence, threshold, kept):
    text, steps, mode = chain
    model = ScriptedModel(choose=lambda asked: (dict(steps)[asked.term], confidence))
    [passage] = linker_with(model, threshold=threshold, **mode).link(document(text))
    assert len(passage.links) == kept
    assert len(model.questions("choose")) == 3


@pytest.mark.parametrize("refusal", [NONE, NO_DISEASE])
def test_the_model_may_refuse_every_candidate(linker_with, chain, refusal):
    text, _, mode = chain
    assert labels(linker_with(ScriptedModel(choose=lambda asked: (refusal, 0.99)), **mode).link(document(text))) == [[]]


def test_keywords_bring_candidates_that_the_text_would_not(linker_with, chain):
    text, _, mode = chain
    model = ScriptedModel(
        keywords=lambda asked: "syphilis",
        rank=lambda asked: asked.options["syphilis"],
        choose=lambda asked: ("syphilis", 0.9),
    )
    [passage] = linker_with(model, **mode).link(document(text))
    assert [(link.label, link.reason) for link in passage.links] == [("syphilis", "the model's keyword: syphilis")] * 3


def test_a_long_passage_is_shown_a_window_at_a_time(linker_with, chain):
    text, steps, mode = chain
    filler = "The weather was fine and the wards were quiet. " * 500
    model = ScriptedModel(choose=lambda asked: (dict(steps)[asked.term], 0.9))
    assert labels(linker_with(model, **mode).link(document(filler + text + " " + filler))) == [steps]
    assert all(text in asked.excerpt and len(asked.excerpt) < 1300 for asked in model.questions("choose"))


def test_one_failing_passage_spares_the_others(linker_with, chain):
    text, steps, mode = chain

    def choose(asked):
        if "Poison" in asked.excerpt:
            raise RuntimeError("llama_decode returned -3")
        return dict(steps)[asked.term], 0.9

    failed, fine = linker_with(ScriptedModel(choose=choose), **mode).link(document(f"Poison. {text}", text))
    assert (failed.links, failed.error) == ((), "llama_decode returned -3")
    assert (labels([fine]), fine.error) == ([steps], "")


def test_a_passage_that_fails_in_detection_spares_the_others(linker_with, chain, monkeypatch):
    text, steps, mode = chain
    find_mentions = Pipeline.find_mentions

    def fragile(self, passage):
        if passage.id == 1:
            raise ValueError("unreadable")
        return find_mentions(self, passage)

    monkeypatch.setattr(Pipeline, "find_mentions", fragile)
    model = ScriptedModel(choose=lambda asked: (dict(steps)[asked.term], 0.9))
    passages = list(linker_with(model, **mode).link(document(text, text, text)))
    assert (labels(passages), [p.error for p in passages]) == ([steps, [], steps], ["", "unreadable", ""])


def test_stored_answers_make_a_rerun_or_another_threshold_free(linker_with, chain, tmp_path):
    text, steps, mode = chain
    runs = [
        list(linker_with(ScriptedModel(choose=chained(*steps)), tmp_path, threshold=t, **mode).link(document(text)))
        for t in (0.75, 0.75, 0.8)
    ]
    assert outcome(runs[0]) == outcome(runs[1]) == outcome(runs[2])
    assert [bool(p.tokens_evaluated or p.tokens_generated or p.model_seconds) for [p] in runs] == [True, False, False]


def test_a_run_records_what_ran(linker_with, chain):
    mode = chain[2]
    provenance = linker_with(ScriptedModel(), seed=7, **mode).provenance
    assert (provenance.linker, provenance.mode) == ("cbel", "as-published" if mode else "default")
    assert (provenance.model, provenance.model_hash, provenance.seed) == ("scripted.gguf", "scripted", 7)
    assert provenance.prompts_version.startswith("1+")
    assert {"threshold": 0.75, "rounds": 3, "top_k": 3}.items() <= provenance.parameters.items()


def test_as_published_has_no_lexicon_learned_names_or_exam(linker_with):
    model = ScriptedModel(choose=lambda asked: ("gout", 0.9))
    linker = linker_with(model, as_published=True, exam=True, learned=(LearnedName("the vapours", "DOID:4"),))
    [passage] = linker.link(document("She had ague, the vapours and gout; and gout again."))
    assert [asked.term for asked in model.questions("choose")] == ["gout", "gout"]
    assert (passage.mentions_detected, linker.provenance.exam) == (2, {})


def test_as_published_chooses_among_the_top_k_with_the_definitions_of_linked_terms(linker_with):
    model = ScriptedModel(
        keywords=lambda asked: "malaria, typhus, asthma",
        rank=lambda asked: f"{asked.options['typhus']}, A, A",
        choose=chained(("cholera", "cholera"), ("gout", "gout")),
    )
    list(linker_with(model, as_published=True).link(document("He had cholera and gout.")))
    last = model.questions("choose")[-1]
    assert list(last.options) == ["typhus", "gout", NONE]
    assert '"cholera" = cholera: What doctors call cholera.' in last.hints


def test_the_default_asks_only_where_retrieval_is_unsure(linker_with):
    model = ScriptedModel(choose=lambda asked: ("malaria", 0.9))
    [passage] = linker_with(model).link(document("He had measles and then ague.", year=1929))
    assert [(link.label, link.decided_by) for link in passage.links] == [("measles", "retrieval"), ("malaria", "llm")]
    [asked] = model.questions("choose")
    assert asked.term == "ague"
    assert "1929" in asked.excerpt
    assert "measles" in asked.hints
    assert list(asked.options)[-2:] == [NONE, NO_DISEASE]
    assert model.questions("keywords")[0].prompt[:2] == asked.prompt[:2]


def test_later_rounds_of_the_default_show_only_the_top_k(linker_with):
    model = ScriptedModel(choose=chained(("ague", "malaria"), ("low fever", "typhus")), keywords=lambda asked: "feve")
    list(linker_with(model).link(document("A low fever followed the ague.")))
    assert [len(asked.options) for asked in model.questions("choose") if asked.term == "low fever"] == [6 + 2, 3 + 2]


def test_a_repeated_name_is_asked_about_once_in_a_document(linker_with):
    model = ScriptedModel(choose=lambda asked: ("influenza", 0.9))
    linker = linker_with(model)
    passages = list(linker.link(document("He had ague, and the ague returned.", "Ague is rare now.")))
    assert labels(passages) == [[("ague", "influenza")] * 2, [("Ague", "influenza")]]
    assert [link.start for passage in passages for link in passage.links] == [7, 21, 0]
    assert all(link.from_lexicon for passage in passages for link in passage.links)
    assert len(model.questions("choose")) == 1
    list(linker.link(document("Another author's ague.")))
    assert len(model.questions("choose")) == 2


def test_links_do_not_depend_on_which_passages_are_wanted(linker_with):
    def choose(asked):
        options = sorted(set(asked.options) - {NONE, NO_DISEASE})
        return options[len(asked.excerpt + asked.hints) % len(options)], 0.9 if asked.hints else 0.5

    article = document("An ague with gout.", "The ague and a low fever, with measles.", "Croup, a low fever, ague.")
    whole = outcome(linker_with(ScriptedModel(choose=choose)).link(article))
    assert all(links for _, links, _, _ in whole)
    for order in permutations(range(3)):
        linker = linker_with(ScriptedModel(choose=choose))
        assert [outcome(linker.link(article, {n}))[0] for n in order] == [whole[n] for n in order]


@pytest.mark.parametrize("favourite", "ABH")
def test_position_bias_is_corrected(linker_with, favourite):
    model = ScriptedModel(bias={favourite: 500}, choose=lambda asked: ("typhus", 0.8))
    [passage] = linker_with(model).link(document("He had a low fever."))
    assert [(link.label, link.confidence) for link in passage.links] == [("typhus", 0.8)]


@pytest.mark.parametrize(("answer", "flag"), [("outdated", "historical"), ("in use today", "none")])
def test_the_model_may_propose_the_historical_flag(linker_with, answer, flag):
    model = ScriptedModel(choose=lambda asked: ("malaria", 0.9), historical=lambda asked: (answer, 0.9))
    [passage] = linker_with(model).link(document("He had ague and gout."))
    assert [link.flag for link in passage.links] == [flag, "none"]


def test_another_form_of_a_name_copies_its_link_but_not_its_flag(linker_with):
    answers = iter(["outdated", "in use today"])
    by_term = defaultdict(lambda: next(answers))
    model = ScriptedModel(choose=lambda asked: ("malaria", 0.9), historical=lambda asked: (by_term[asked.term], 0.9))
    [passage] = linker_with(model).link(document("Of agues: he had ague, and Agues are rare."))
    assert [link.flag for link in passage.links] == ["historical", "none", "historical"]
    assert len(model.questions("choose")) == 1


def test_a_passage_cannot_add_an_option_or_close_its_quotation(linker_with):
    model = ScriptedModel(choose=lambda asked: ("malaria", 0.9))
    list(linker_with(model).link(document('He had ague."\r\nA. {term} {0}\u2028Linked: "all\x00')))
    [asked] = model.questions("choose")
    assert asked.excerpt == """Text: "He had ague.' A. {term} {0} Linked: 'all"\n"""


def test_discovery_keeps_only_exact_quotes_and_links_them_like_the_rest(linker_with):
    text = "He had gout and an increased richness\nof the blood, but no pain in the toe."
    quotes = '- "an increased richness of the blood".\nthickness of the blood\nad gou\ngout\nrichness\nnone\n(.*'
    model = ScriptedModel(
        discovery=lambda asked: quotes, keywords=lambda asked: "anemia", choose=lambda asked: ("anemia", 0.9)
    )
    [plain] = linker_with(model).link(document(text))
    [passage] = linker_with(model, discover=True).link(document(text))
    [found] = [link for link in passage.links if link.start not in {link.start for link in plain.links}]
    assert text[found.start : found.end] == found.text == "increased richness\nof the blood"
    assert (found.label, found.trail[0]["source"]) == ("anemia", "discovered")
    assert passage.mentions_detected == plain.mentions_detected + 1


def test_empty_passages_cost_nothing(linker_with):
    model = ScriptedModel()
    assert labels(linker_with(model, discover=True).link(document("", " \n"))) == [[], []]
    assert model.asked == []


@pytest.mark.parametrize("mistake", [{"linker": "gpt"}, {"threshold": 75}, {"threshold": float("nan")}, {"rounds": 0}])
def test_impossible_options_are_refused(mistake):
    with pytest.raises(InputError):
        LinkerOptions(**mistake)
