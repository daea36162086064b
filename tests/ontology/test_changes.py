from collections import Counter

import pytest

from ontology.changes import change_of, proposals_for
from ontology.languages import load_language
from ontology.lexicon import Lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from tests.ontologies import NEW, OLD

ENGLISH = load_language("en")


@pytest.mark.parametrize(
    ("concept", "kind", "proposed", "reason"),
    [
        ("DOID:12", "retired", "DOID:11", "the class that it stood under"),
        ("DOID:13", "merged", "DOID:14", "it was merged into this"),
        ("DOID:15", "renamed", "DOID:15", "its new name"),
        ("DOID:16", "retired", "DOID:18", "named by the ontology as its replacement"),
        ("DOID:17", "removed", "DOID:4", "the class that it stood under"),
    ],
)
def test_each_kind_of_change_has_a_proposal(build, concept, kind, proposed, reason):
    old, new = build(OLD), build(NEW)
    change = change_of(old[concept], new)
    proposals = proposals_for(change, old, ConceptSearch(new, Lexicon.empty(ENGLISH)))
    assert (change.kind, proposals[0].concept.id, proposals[0].reason) == (kind, proposed, reason)
    assert not any(proposal.concept.retired for proposal in proposals)


def test_capitals_a_new_definition_and_staying_retired_are_no_change(build):
    old, new = build(OLD), build(NEW)
    assert [change_of(was, new) for was in (old["DOID:10"], old["DOID:11"], new["DOID:12"])] == [None] * 3


def test_a_retired_id_that_another_concept_lists_was_merged(build):
    change = change_of(
        build(OLD)["DOID:12"], build(NEW.replace("name: pneumonia", "name: pneumonia\nalt_id: DOID:12", 1))
    )
    assert (change.kind, change.now.id) == ("merged", "DOID:11")


@pytest.mark.slow
def test_from_the_release_of_2021_in_owl_to_that_of_2024(shared_data, real_release, tmp_path):
    old = build_release(shared_data / "ontology" / "doid-2021-03-29.owl.gz", tmp_path)
    changes = {id_: change for id_, was in old.items() if (change := change_of(was, real_release))}
    assert old.version == "2021-03-29"
    assert (changes["DOID:9452"].kind, changes["DOID:9452"].now.label) == ("renamed", "steatotic liver disease")
    assert "DOID:2957" not in changes
    assert {"retired", "renamed"} <= set(Counter(change.kind for change in changes.values()))
