"""A row of the lexicon was written against one release, and is used with another."""

import pytest

from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.mapping import ConceptMapper
from ontology.search import ConceptSearch
from tests.ontologies import obo, term

ENGLISH = load_language("en")
RETIRED = "is_obsolete: true"
ROW = Sense("the heaves", "DOID:1", "lung abscess", flag="historical")


@pytest.fixture
def found(build):
    """What the linker suggests for the first row's name. Search must put the same concept first, if it is in use."""

    def found(rows, *terms):
        search = ConceptSearch(build(obo("2026-01-01", term("DOID:4", "disease"), *terms)), Lexicon(rows, ENGLISH))
        document = DocumentText("a", (PassageText(0, f"He had {rows[0].name}, it seems."),))
        (passage,) = retrieval_linker(search, LinkerOptions()).link(document)
        in_use = [link.concept for link in passage.links if not search.release[link.concept].retired]
        assert [m.concept.id for m in search.look_up(rows[0].name) if not m.concept.retired][:1] == in_use
        return [(link.concept, "broader") if link.broader else link.concept for link in passage.links]

    return found


@pytest.mark.parametrize(
    "now",
    [
        term("DOID:1", "Abscess of the lung"),
        term("DOID:1", "pulmonary abscess"),
        term("DOID:1", "lung abcess"),
        term("DOID:1", "vomica", 'synonym: "lung abscess" EXACT []'),
    ],
)
def test_a_harmless_rename_changes_nothing(found, now):
    assert found([ROW], now) == ["DOID:1"]


@pytest.mark.parametrize(
    "now",
    [
        term("DOID:1", "liver abscess"),
        term("DOID:1", "lung abscess 5"),
        term("DOID:1", "amebic lung abscess", 'synonym: "lung abscess" BROAD []'),
        term("DOID:1", "obsolete lung abscess", RETIRED),
        term("DOID:1", "obsolete liver abscess", RETIRED, "replaced_by: DOID:4"),
    ],
)
def test_a_row_is_not_suggested_once_its_concept_is_retired_or_means_something_else(found, now):
    assert found([ROW], now) == []


@pytest.mark.parametrize(
    "terms",
    [
        [term("DOID:2", "lung abscess")],
        [term("DOID:2", "vomica", 'synonym: "lung abscess" EXACT []')],
        [term("DOID:2", "vomica", "alt_id: DOID:1")],
        [term("DOID:2", "lung abscess"), term("DOID:1", "lung abscess 1", 'synonym: "lung abscess" EXACT []')],
        [term("DOID:2", "lung abscess"), term("DOID:1", "obsolete lung abscess", RETIRED)],
        [term("DOID:2", "vomica", "alt_id: DOID:1"), term("DOID:1", "obsolete lung abscess", RETIRED)],
        [
            term("DOID:1", "obsolete lung abscess", RETIRED, "replaced_by: DOID:3"),
            term("DOID:3", "obsolete chest abscess", RETIRED, "replaced_by: DOID:2", "replaced_by: DOID:1"),
            term("DOID:2", "vomica"),
        ],
    ],
)
def test_a_row_finds_its_concept_under_another_id(found, terms):
    assert found([ROW], *terms) == ["DOID:2"]


def test_a_synonym_that_two_concepts_share_finds_neither(found):
    synonym = 'synonym: "lung abscess" EXACT []'
    assert found([ROW], term("DOID:2", "vomica", synonym), term("DOID:3", "empyema", synonym)) == []


def test_a_retired_concept_is_suggested_only_if_the_lead_chose_it_as_retired(found):
    retired = term("DOID:1", "obsolete lung abscess", RETIRED)
    assert found([Sense("the heaves", "DOID:1", "obsolete lung abscess", from_lead=True)], retired) == ["DOID:1"]
    assert found([Sense("the heaves", "DOID:1", from_lead=True)], retired) == []


@pytest.mark.parametrize("name", ["lung abscess", "pulmonary abscess"])
def test_the_ontologys_own_name_beats_a_broader_row(found, name):
    row, broad = Sense(name, "DOID:1", "lung disease", "broader"), term("DOID:1", "lung disease")
    assert found([row], broad) == [("DOID:1", "broader")]
    assert found([row], broad, term("DOID:2", "lung abscess", "is_a: DOID:1")) == ["DOID:2"]


def test_a_mere_synonym_does_not_beat_a_broader_row(build):
    astray = term("DOID:2", "asthma", 'synonym: "lung abscess" EXACT []', "is_a: DOID:1")
    row = Sense("lung abscess", "DOID:1", "lung disease", "broader")
    release = build(obo("2026-01-01", term("DOID:1", "lung disease"), astray))
    assert list(ConceptMapper(release).map_lexicon(Lexicon([row], ENGLISH))) == [row]


def test_a_preferred_label_is_used_where_the_release_has_it(found):
    row = Sense("the heaves", "DOID:1", "lung disease", "broader", preferred_label="asthma")
    assert found([row], term("DOID:1", "lung disease")) == [("DOID:1", "broader")]
    assert found([row], term("DOID:1", "lung disease"), term("DOID:2", "asthma")) == ["DOID:2"]


def test_a_description_leaves_an_id_that_has_another_meaning(build):
    def first(label):
        search = ConceptSearch(build(obo("2026-01-01", term("DOID:13724", label))), Lexicon.empty(ENGLISH))
        return [match.concept.id for match in search.search("bleeding gums from lack of fresh fruit")]

    assert (first("scurvy"), first("retinal dystrophy 7")) == (["DOID:13724"], [])


@pytest.mark.parametrize(
    ("count", "said"),
    [
        (0, ""),
        (5, "DOID:90, DOID:91, DOID:92, DOID:93, DOID:94"),
        (7, "DOID:90, DOID:91, DOID:92, DOID:93, DOID:94 and 2 more"),
    ],
)
def test_the_first_concepts_that_a_release_lacks_are_named_and_the_rest_counted(build, count, said):
    release = build(obo("2026-01-01", term("DOID:4", "disease")))
    rows = [Sense("the heaves", f"DOID:9{number}") for number in range(count)]
    assert ConceptMapper(release).describe_missing([Sense("malady", "DOID:4"), *rows]) == said
