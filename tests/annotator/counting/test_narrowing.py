"""Facets, company, offers and the list of names: each number is what its link then gives."""

import pytest
from django.http import QueryDict

from annotator.counting import company as company_module
from annotator.counting import facets as facets_module
from annotator.counting.company import company_diseases, company_words, log_likelihood
from annotator.counting.completions import completions
from annotator.counting.concordance import concordance
from annotator.counting.facets import facets
from annotator.counting.finding import Finder
from annotator.counting.linked_names import linked_diseases, linked_names
from annotator.counting.links import Links
from annotator.counting.offers import offers
from annotator.counting.parameters import parameters_of, read_search
from annotator.models import Corpus, Exposure, Passage, Run
from ontology.errors import InputError
from tests.builders import make_passages, suggest

TB, LUNG_TB, GLAND_TB, SCARLET, MEASLES = "DOID:399", "DOID:2957", "DOID:4889", "DOID:8596", "DOID:8622"
CONCEPTS = {
    **{"tuberculosis": TB, "phthisis": LUNG_TB, "consumption": LUNG_TB, "scrofula": GLAND_TB},
    **{"scarlatina": SCARLET, "scarlet fever": SCARLET, "measles": MEASLES},
}


@pytest.fixture
def passages(corpus):
    early = ["The phthisis came with hæmorrhage after measles.", "The phthisis and scrofula came with hemorrhage."]
    late = ["The tuberculosis or consumption came with hemorrhage after measles.", "Of tuberculosis in small-pox."]
    others = ["The scarlatina, or scarlet fever, came.", "The scarlatina or scarlet fever.", "Of acute scarlatina."]
    return [
        *make_passages(corpus, *early, year=1885, journal="Lancet"),
        *make_passages(corpus, *late, year=1921, journal="BMJ"),
        *make_passages(corpus, *others, *["The hospital came to have new wards."] * 30, year=None),
    ]


@pytest.fixture
def linked(corpus, passages):
    run = Run.objects.create(corpus=corpus, linker="retrieval")
    for passage in passages:
        links = {name: concept for name, concept in CONCEPTS.items() if name in passage.text}
        suggest(passage, links, run, flag="historical" if "scarlatina" in links and len(links) == 1 else "none")
    # The dozens of passages without hits have links too, or no disease could be commoner beside a hit.
    for passage in make_passages(corpus, *["Of asthma."] * 20, year=None):
        suggest(passage, {"asthma": "DOID:2841"}, run)
    return passages


@pytest.fixture
def ask(corpus, expert):
    def call(function, address):
        search = read_search(QueryDict(address), corpus.memberships.get(user=expert))
        return function(Finder(search.selection), search, search.queries[0])

    return call


def followed(search):
    """The lines that its address gives."""
    search = read_search(parameters_of(search), search.selection.viewer)
    return concordance(Finder(search.selection), search.queries[0])


def hits_by_label(choices):
    return {choice.label: choice.hits for choice in choices}


def by_heading(found):
    return {each.heading: hits_by_label(each.offers) for each in found}


def test_a_disease_has_facets_of_names_narrower_concepts_and_details(ask, linked):
    found = {facet.key: facet.choices for facet in ask(facets, f"q={TB}")}
    assert list(found) == ["name", "narrower", "year", "decade", "document", "journal"]
    assert hits_by_label(found["name"]) == {"phthisis": 2, "tuberculosis": 2, "consumption": 1, "scrofula": 1}
    narrower = {"pulmonary tuberculosis": 3, "tuberculosis alone": 2, "extrapulmonary tuberculosis": 1}
    assert hits_by_label(found["narrower"]) == narrower
    assert [(each.label, each.hits, each.words) for each in found["year"]] == [("1885", 3, 14), ("1921", 3, 13)]
    assert not Exposure.objects.exists()


@pytest.mark.parametrize(
    "address",
    [f"q={TB}", f"q={TB} measles&since=1900", f"q={TB}&name=phthisis", "q=scarl*&with=came", f"q={TB}&names=on"],
)
def test_each_choice_gives_its_number(ask, linked, address):
    choices = [choice for facet in ask(facets, address) for choice in facet.choices if not choice.is_chosen]
    assert choices
    assert [followed(choice.search).total for choice in choices] == [choice.hits for choice in choices]


def test_a_chosen_group_can_be_taken_back_or_added_to(ask, linked):
    found = {facet.key: facet.choices for facet in ask(facets, f"q={TB}&in.journal=BMJ")}
    chosen, other = found["journal"]
    assert (chosen.label, chosen.is_chosen, chosen.search.selection.facets) == ("BMJ", True, {})
    assert (other.label, other.hits, other.search.selection.facets) == ("Lancet", 3, {"journal": ("BMJ", "Lancet")})
    assert hits_by_label(found["name"]) == {"tuberculosis": 2, "consumption": 1}


def test_a_choice_that_leaves_no_hits_can_be_taken_back(ask, linked):
    found = ask(facets, f"q={TB}&in.journal=Gone&name=gone")
    assert [choice.label for facet in found for choice in facet.choices if choice.is_chosen] == ["gone", "Gone"]


def test_the_names_of_very_many_words_are_not_read(ask, passages, monkeypatch):
    monkeypatch.setattr(facets_module, "MOST_READ_FOR_NAMES", 2)
    names = ask(facets, "q=scarl*")[0]
    assert (names.choices, "narrowed to 2 passages" in names.note) == ([], True)


def test_the_log_likelihood_is_dunnings():
    # By hand: 2 * (10 ln(10/15) + 90 ln(90/85) + 20 ln(20/15) + 80 ln(80/85))
    assert log_likelihood(20, 100, 10, 100) == pytest.approx(3.9866, abs=1e-4)
    assert log_likelihood(10, 100, 20, 100) == pytest.approx(-3.9866, abs=1e-4)


def test_company_is_neither_stop_words_nor_common_words_nor_the_querys_own(ask, linked):
    words, diseases = ask(company_words, f"q={TB}"), ask(company_diseases, f"q={TB}")
    assert [(each.label, each.passages, each.hits) for each in words.companions] == [
        ("hemorrhage", 3, 5),
        ("measles", 2, 3),
    ]
    assert [(each.label, each.passages) for each in diseases.companions] == [("measles", 2)]
    assert not words.is_sampled
    for each in [*words.companions, *diseases.companions]:
        lines = followed(each.search)
        assert (lines.passages, lines.total) == (each.passages, each.hits)


def test_words_do_not_keep_company_with_the_disease_that_they_name(ask, linked):
    assert ask(company_diseases, "q=scarlatina").companions == []


def test_company_that_is_ranked_on_a_sample_says_so_and_has_exact_numbers(ask, passages, monkeypatch):
    monkeypatch.setattr(company_module, "NEAR_SAMPLE", 25)
    found = ask(company_words, "q=hospital")
    assert found.is_sampled
    assert {each.label: each.passages for each in found.companions} == {"new": 30, "wards": 30}


def test_names_offer_each_other_before_any_run(ask, passages):
    assert by_heading(ask(offers, "q=scarlet fever")) == {
        "As a disease, by all its names": {"scarlet fever": None},
        "Other names of scarlet fever": {"“scarlatina”": 3},
    }
    assert by_heading(ask(offers, "q=scarlatina"))["Other names of scarlet fever"] == {"“scarlet fever”": 2}


def test_a_part_of_the_words_is_offered_only_if_it_finds_more(ask, corpus, passages):
    assert "Other names of smallpox" not in by_heading(ask(offers, "q=smallpox"))
    make_passages(corpus, "He had the pox.")
    assert by_heading(ask(offers, "q=smallpox"))["Other names of smallpox"] == {"“pox”": 2}


def test_a_disease_offers_its_names_and_its_neighbours(ask, linked):
    found = ask(offers, f"q={LUNG_TB}") + ask(offers, f"q={TB}")
    assert by_heading(found)["As words in the text"] == {
        "“phthisis”": 2,
        "“tuberculosis”": 2,
        "“consumption”": 1,
        "“scrofula”": 1,
    }
    assert by_heading(found)["Without its narrower concepts"] == {"tuberculosis alone": 2}
    assert by_heading(found)["Narrower"] == {"pulmonary tuberculosis": 3, "extrapulmonary tuberculosis": 1}
    assert by_heading(found[:2])["Broader"]["tuberculosis"] == 6
    assert all(followed(offer.search).total == offer.hits for each in found for offer in each.offers)


@pytest.mark.parametrize(("typed", "meant"), [("hospitl", "“hospital”"), ("scarletina", "“scarlatina”")])
def test_nothing_found_offers_near_spellings(ask, passages, typed, meant):
    assert list(by_heading(ask(offers, f"q={typed}"))["Near spellings"]) == [meant]


def test_words_offer_what_they_were_linked_to_unless_that_is_hidden(ask, corpus):
    suggest(make_passages(corpus, "Of the wombles.")[0], {"wombles": MEASLES})
    assert by_heading(ask(offers, "q=wombles")) == {"As a disease, by all its names": {"measles": 1}}
    Corpus.objects.update(unassisted_share=0.5)
    Passage.objects.update(draw=0.1)
    assert ask(offers, "q=wombles") == []


def test_words_are_offered_while_links_cannot_be_read(ask, linked, monkeypatch):
    def refuse(links):
        raise InputError("The links are being prepared.")

    monkeypatch.setattr(Links, "_sources", property(refuse))
    found = by_heading(ask(offers, "q=scarlet fever"))
    assert list(found.values()) == [{"scarlet fever": None}, {"“scarlatina”": 3}]


def test_the_box_offers_the_words_and_then_diseases_by_their_period_names(corpus):
    first, second, *_ = completions("phthisis", corpus)
    assert (first.kind, first.text) == ("words", "phthisis")
    assert (second.text, second.label, second.note) == (LUNG_TB, "pulmonary tuberculosis", "period name: phthisis")
    assert SCARLET in [each.text for each in completions("scarlet f", corpus)]


@pytest.mark.parametrize("typed", ["", '"', "*", "DOID:99999999", "\0", "a" * 5000])
def test_the_box_offers_nothing_for_what_cannot_be_searched(corpus, typed):
    assert completions(typed, corpus) == []


def test_the_list_has_every_disease_and_name_with_the_number_that_it_leads_to(ask, linked):
    finder = ask(lambda finder, *_: finder, "q=any")
    diseases, names = linked_diseases(finder), linked_names(finder)
    assert [(each.label, each.hits) for each in diseases[1:3]] == [("scarlet fever", 5), ("pulmonary tuberculosis", 3)]
    assert {each.printed for each in names} == {*CONCEPTS, "asthma"}
    addresses = [f"q={each.text}" for each in diseases] + [f"q={each.text}&name={each.name}" for each in names]
    totals = [ask(lambda _, search, __: followed(search).total, address) for address in addresses]
    assert totals == [each.hits for each in [*diseases, *names]]


def test_the_list_is_filtered_by_text_and_by_age(ask, linked):
    finder = ask(lambda finder, *_: finder, "q=any")
    assert [each.printed for each in linked_names(finder, "PULMONARY")] == ["phthisis", "consumption"]
    assert [each.label for each in linked_diseases(finder, "scrof")] == ["lymph node tuberculosis"]
    assert [each.printed for each in linked_names(finder, only_flagged=True)] == ["scarlatina"]
