"""What each judge keeps of the mentions that it does not link."""

import pytest

from linking.judges import EntityMaker, RetrievalWithDiscovery
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from tests.linking.llm.scripted import NONE, ScriptedModel, document

each_mode = pytest.mark.parametrize("as_published", [False, True], ids=["default", "as published"])


def dropped(passage):
    return [(each.text, each.label) for each in passage.dropped]


def test_retrieval_keeps_what_falls_short_with_its_own_confidence(period_search):
    text = document("First came gout, then ague.")
    [whole] = retrieval_linker(period_search, LinkerOptions(threshold=0)).link(text)
    gout, ague = whole.links
    linker = retrieval_linker(period_search, LinkerOptions(threshold=(gout.confidence + ague.confidence) / 2))
    [passage] = linker.link(text)
    assert (whole.dropped, passage.links, passage.dropped) == ((), (gout,), (ague,))

    tokenized = linker.tokenizer.tokenize(text, 0)
    judge = RetrievalWithDiscovery(EntityMaker(False, None), linker.judge.threshold)
    decided = judge.decide(tokenized, linker.find_mentions(tokenized), linker)
    assert [(each.text, each.confidence) for each in decided.dropped] == [("ague", ague.confidence)]


@each_mode
def test_an_unsure_choice_is_kept_with_the_models_concept_and_confidence(linker_with, as_published):
    text, label = ("gout", "gout") if as_published else ("ague", "influenza")
    model = ScriptedModel(choose=lambda asked: (label, 0.6))
    [passage] = linker_with(model, as_published=as_published).link(document(f"Then came {text}."))
    assert (passage.links, dropped(passage), passage.dropped[0].confidence) == ((), [(text, label)], 0.6)


@each_mode
def test_a_refused_mention_has_no_more_confidence_than_the_refusal_leaves(linker_with, as_published):
    text = "gout" if as_published else "ague"
    model = ScriptedModel(choose=lambda asked: (NONE, 0.9))
    passages = list(linker_with(model, as_published=as_published).link(document(f"Then {text}.", f"Again {text}.")))
    assert [[(each.text, each.confidence) for each in passage.dropped] for passage in passages] == [[(text, 0.1)]] * 2


def test_onenet_never_abstains_and_so_drops_no_candidate(linker_with):
    script = dict.fromkeys(["contextual", "prior"], lambda asked: "gout")
    model = ScriptedModel(summarise=lambda asked: "A disease.", filter=lambda asked: "yes", **script)
    [passage] = linker_with(model, linker="onenet").link(document("Then came gout."))
    assert ([link.text for link in passage.links], passage.dropped) == (["gout"], ())
