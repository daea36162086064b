import pytest

from annotator.counting.finding import Finder
from annotator.counting.queries import interpret, parse_query
from annotator.counting.records import Selection
from annotator.explore.categories.saving import remove_category
from annotator.models import OntologyRelease
from annotator.releases.loading import stage, switch_to
from ontology.errors import InputError
from tests.builders import make_corpus, make_passages, suggest
from tests.categories import (
    EPILEPSY,
    MENINGITIS,
    MENINGOCOCCAL,
    NERVOUS,
    edit_category,
    hits,
    make_category,
    make_nervous_texts,
    nervous_diseases,
)
from tests.ontologies import NEW, OLD, obo, term


def caught(text, corpus):
    finder, query = Finder(Selection(corpus)), interpret(text, corpus)
    texts = dict(
        corpus.passages.filter(pk__in=[each.passage for each in finder.passages(query)]).values_list("pk", "text")
    )
    found = sorted(hit.text.lower() for each in finder.hits_in(query, texts).values() for hit in each)
    assert len(found) == hits(text, corpus)
    return found


def test_nervous_diseases_are_the_historians_and_not_the_ontologys(corpus, expert):
    make_nervous_texts(corpus)
    nervous_diseases(expert, corpus)
    expected = ["epilepsy", "epilepsy", "falling sickness", "hysteria", "nervous debility", "poliomyelitis"]
    assert caught("NERVOUS  diseases", corpus) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ((MENINGITIS,), ["meningitis", "spotted fever"]),
        ((f"{MENINGITIS} alone",), ["meningitis"]),
        ((MENINGITIS, f"-{MENINGOCOCCAL}"), ["meningitis"]),
        ((f"-{MENINGITIS}", MENINGOCOCCAL), ["spotted fever"]),
        (("DOID:4", f"-{NERVOUS}", MENINGITIS, f"-{MENINGOCOCCAL}"), ["hysteria", "measles", "meningitis"]),
        ((MENINGITIS, "-DOID:104"), ["meningitis"]),  # under both, and neither is under the other
        ((EPILEPSY, "epilep*"), ["epilepsy", "epilepsy", "falling sickness"]),
        (("paraly*", "fever", "-infantile paralysis"), ["fever"]),
        (("paraly*", "fever", f"-{MENINGITIS}"), ["paralysis"]),
    ],
)
def test_the_more_specific_entry_wins_and_a_mention_is_one_hit(corpus, expert, written, expected):
    make_nervous_texts(corpus)
    make_category(expert, corpus, "Mine", *written)
    assert caught("mine", corpus) == expected


def test_an_address_survives_renaming_and_removal_and_a_pinned_one_never_changes(corpus, expert):
    make_nervous_texts(corpus)
    first = make_category(expert, corpus, "Fits", EPILEPSY)
    second = edit_category(expert, first, "hysteria", name="Fits and turns")
    assert (hits(first.query_text, corpus), hits(first.pinned_text, corpus)) == (4, 3)
    newest, pinned = parse_query(first.query_text, corpus), parse_query(first.pinned_text, corpus)
    assert (newest.title, newest.pinned_text) == ("Fits and turns", second.pinned_text)
    assert newest.description.startswith("version 2 of ")
    assert newest.description.endswith("epilepsy (DOID:1826 and narrower), “hysteria”")
    assert (pinned.text, pinned.title) == (first.pinned_text, "Fits (version 1)")

    remove_category(corpus.memberships.get(user=expert), second, second.version_id)
    assert hits(first.query_text, corpus) == 4
    assert "has been removed" in parse_query(first.query_text, corpus).notices[0]
    assert interpret("Fits and turns", corpus).kind == "words"


def test_a_name_is_words_in_an_address_and_in_quotes(corpus, expert):
    make_category(expert, corpus, "fevers", EPILEPSY)
    kinds = [interpret("fevers", corpus), interpret('"fevers"', corpus), parse_query("fevers", corpus)]
    assert [query.kind for query in kinds] == ["category", "words", "words"]


def test_an_unknown_key_or_version_is_named(corpus, expert):
    category = make_category(expert, corpus, "Fits", EPILEPSY)
    with pytest.raises(InputError, match="no category with the key"):
        parse_query(category.query_text, make_corpus("Other"))
    with pytest.raises(InputError, match="“Fits” has no version “7”"):
        parse_query(f"{category.query_text}@7", corpus)


class TestAfterANewRelease:
    @pytest.fixture
    def load(self, tmp_path, corpus):
        def load(content):
            (tmp_path / "tiny.obo").write_text(content)
            switch_to(stage(str(tmp_path / "tiny.obo")))
            assert OntologyRelease.objects.active().name == "tiny"

        load(OLD)
        links = {"lobar": "DOID:12", "wheeze": "DOID:13", "asthma": "DOID:14", "pleura": "DOID:16", "air": "DOID:17"}
        suggest(make_passages(corpus, ", ".join(links))[0], links)
        return load

    @pytest.mark.parametrize(
        ("concept", "expected", "notice"),
        [
            ("DOID:13", ["asthma", "wheeze"], "was merged into “asthma” (DOID:14)"),
            ("DOID:16", ["pleura"], "is retired. It still stands for earlier links; for later ones, add “pleurisy”"),
            ("DOID:17", ["air"], "is not in the present release"),
            ("DOID:15", [], "is now called “Down syndrome”"),
        ],
    )
    def test_a_changed_concept_is_followed_and_pointed_out(self, corpus, expert, load, concept, expected, notice):
        make_category(expert, corpus, "Mine", concept)
        assert interpret("Mine", corpus).notices == ()
        load(NEW)
        assert caught("Mine", corpus) == expected
        assert notice in interpret("Mine", corpus).notices[0]

    def test_a_branch_keeps_its_retired_concepts_even_when_it_is_saved_again(self, corpus, expert, load):
        category = make_category(expert, corpus, "Lungs", "DOID:10", "-DOID:11")
        before = caught("Lungs", corpus)
        load(NEW)
        edit_category(expert, category, note="Later.")
        assert caught("Lungs", corpus) == before == ["asthma", "pleura", "wheeze"]

    def test_a_concept_that_left_a_branch_is_pointed_out(self, corpus, expert, load):
        make_category(expert, corpus, "Lungs", "DOID:10")
        load(obo("2025-01-01", term("DOID:10", "lung disease"), term("DOID:14", "asthma")))
        assert "asthma" not in caught("Lungs", corpus)
        assert interpret("Lungs", corpus).notices[0].endswith("when it was chosen: “asthma” (DOID:14).")

    def test_a_curators_replacement_is_followed(self, corpus, expert, load):
        make_category(expert, corpus, "Mine", "DOID:17")
        load(NEW)
        corpus.settlements = {"DOID:17": {"concept": "DOID:14", "label": "asthma", "release": ""}}
        corpus.save()
        assert caught("Mine", corpus) == ["air", "asthma", "wheeze"]
        assert "replaced by curators with “asthma”" in interpret("Mine", corpus).notices[0]
