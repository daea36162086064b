import pytest

from ontology.errors import InputError
from ontology.release import Release
from tests.ontologies import NEW, OLD, obo, term


@pytest.mark.parametrize(
    "typed",
    [
        "DOID:14",
        " doid:14 ",
        "DOID_14",
        "DOID 14",
        "doid14",
        "DOID:0014",
        "obo:DOID_14",
        "http://purl.obolibrary.org/obo/DOID_14",
        "<http://purl.obolibrary.org/obo/DOID_14>",
        "https://disease-ontology.org/?id=DOID%3A14",
        "https://www.ebi.ac.uk/ols4/ontologies/doid/classes/http%253A%252F%252Fpurl.obolibrary.org%252Fobo%252FDOID_14",
        "DOID:13",
    ],
)
def test_any_spelling_of_an_id_resolves(build, typed):
    assert build(NEW).resolve(typed).id == "DOID:14"


@pytest.mark.parametrize("typed", ["", "asthma", "DOID:", "DOID:140", "HP:14"])
def test_what_is_no_id_of_the_release_does_not(build, typed):
    assert build(NEW).resolve(typed) is None


def test_the_hierarchy_is_walked_both_ways(build):
    release = build(OLD)
    assert release.ancestors("DOID:12") == {"DOID:11", "DOID:10", "DOID:4"}
    assert release.descendants("DOID:11") == {"DOID:12"}
    assert [concept.id for concept in release.path_to_root("DOID:11")] == ["DOID:11", "DOID:10", "DOID:4"]
    assert release.nearest_common_ancestor(["DOID:12", "DOID:14"]).id == "DOID:10"
    assert release.nearest_common_ancestor(["DOID:12", "DOID:11"]).id == "DOID:11"
    assert release.nearest_common_ancestor(["DOID:12", "DOID:404"]) is None


def test_a_cycle_ends(build):
    release = build(obo("2024-01-01", term("X:1", "a", "is_a: X:2"), term("X:2", "b", "is_a: X:1")))
    assert release.ancestors("X:1") == {"X:2"}
    assert len(release.path_to_root("X:1")) == 2


def test_a_symptom_named_as_a_disease_and_a_merged_id_are_that_concept(build):
    canonical = build(NEW).canonical
    assert [canonical(id_) for id_ in ("SYMP:0000011", "DOID:13", "DOID:12", "X:1")] == [
        "DOID:11",
        "DOID:14",
        "DOID:12",
        "X:1",
    ]


@pytest.mark.parametrize(
    "damage",
    [
        "",
        "{}",
        "[]",
        '{"name": "tiny", "vers',
        '{"name": "tiny", "version": "", "concepts": [["X:1", "ague"]]}',
        '{"name": "tiny", "version": "", "concepts": [["X:1", "ague", "", [["fever", "?"]], [], [], [], false, []]]}',
    ],
)
def test_a_damaged_release_is_an_input_error_until_its_file_is_loaded_again(build, damage):
    whole = build(NEW)
    (whole.folder / "concepts.json").write_text(damage)
    with pytest.raises(InputError, match="missing or damaged"):
        Release(whole.folder)
    assert dict(build(NEW)) == dict(whole)
