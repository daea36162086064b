import pytest

from tests.linking.llm.scripted import ScriptedModel, document, labels

TEXT = document("In the gaol he caught a low fever.")


def scripted(relevant=("typhus", "typhoid fever"), **script):
    return ScriptedModel(
        summarise=lambda asked: "In brief.",
        filter=lambda asked: "yes" if any(f"Concept: {name}:" in asked.prompt[-1] for name in relevant) else "no",
        **{stage: lambda asked, label=label: label for stage, label in script.items()},
    )


def test_when_both_perspectives_agree_nothing_is_resolved(linker_with):
    model = scripted(contextual="typhus", prior="typhus")
    linker = linker_with(model, linker="onenet", exam=True)
    [passage] = linker.link(TEXT)
    assert [(link.label, link.confidence, link.decided_by) for link in passage.links] == [("typhus", 1.0, "llm")]
    [contextual], [prior] = model.questions("contextual"), model.questions("prior")
    assert list(contextual.options) == list(prior.options) == ["typhoid fever", "typhus"]
    assert "typhus: In brief." in contextual.prompt[-1]
    assert "gaol" in contextual.excerpt
    assert "gaol" not in "".join(prior.prompt)
    assert (linker.provenance.linker, linker.provenance.exam, passage.rounds) == ("onenet", {}, ())


@pytest.mark.parametrize("winner", ["typhus", "typhoid fever"])
def test_a_disagreement_goes_to_the_judge(linker_with, winner):
    model = scripted(contextual="typhus", prior="typhoid fever", resolve=winner)
    [passage] = linker_with(model, linker="onenet").link(TEXT)
    assert [(link.label, link.confidence) for link in passage.links] == [(winner, 0.5)]


def test_a_single_survivor_of_the_filter_is_the_link(linker_with):
    assert labels(linker_with(scripted(["typhus"]), linker="onenet").link(TEXT)) == [[("low fever", "typhus")]]


def test_onenet_links_even_if_the_filter_leaves_nothing(linker_with):
    model = scripted([], contextual="typhus", prior="typhus")
    assert labels(linker_with(model, linker="onenet").link(TEXT)) == [[("low fever", "typhus")]]


def test_onenet_and_published_cbel_see_the_same_candidates(linker_with):
    model = ScriptedModel(
        keywords=lambda asked: "arthritis, pain",
        choose=lambda asked: ("gout", 0.9),
        **{stage: scripted(["gout"]).script[stage] for stage in ("summarise", "filter")},
    )
    cbel, onenet = (
        next(linker_with(model, linker=name, as_published=True).link(document("He had gout."))).links[0].trail[2]
        for name in ("cbel", "onenet")
    )
    assert cbel == onenet
    assert len(cbel["candidates"]) == 10
