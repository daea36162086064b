import csv
import gzip
from collections import Counter, defaultdict

import pytest
from django.conf import settings

from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText
from ontology.concept import BROAD_CLASSES
from ontology.languages import load_language
from ontology.lexicon_file import read_descriptions, read_lexicon
from ontology.mapping import ConceptMapper
from ontology.release import build_release
from ontology.search import ConceptSearch
from tests.ontologies import obo, term

ENGLISH = load_language("en")


@pytest.fixture(scope="module")
def todays_release(shared_data, real_release, tmp_path_factory):
    """The diseases of July 2026 by id, label and parent, without synonyms; and the earlier release's imports."""
    with gzip.open(shared_data / "ontology" / "HumanDO-2026-07-31.tsv.gz", "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ids = {"disease": "DOID:4"} | {row["label"]: row["id"] for row in rows}  # the table leaves the root out
    parents = defaultdict(list)
    for row in rows:
        if row["subClassOf"] in ids:
            parents[row["id"]].append(f"is_a: {ids[row['subClassOf']]}")
    diseases = [term(id_, label, *parents[id_]) for label, id_ in ids.items()]
    imported = [term(c.id, c.label) for c in real_release.values() if c.namespace not in ("DOID", "") and not c.retired]
    path = tmp_path_factory.mktemp("today") / "doid.obo"
    path.write_text(obo("2026-07-31", *diseases, *imported), encoding="utf-8")
    return build_release(path, settings.DATA_DIR / "releases")


@pytest.mark.slow
def test_every_id_and_label_of_the_lexicon_and_descriptions_is_a_real_concept_in_use(real_release):
    rows = [sense for path in ENGLISH.folder.glob("lexicon/*.tsv") for sense in read_lexicon(path) if sense.concept]
    in_use = {(concept.id, concept.label) for concept in real_release.values() if not concept.retired}
    assert len(rows) > 1500
    assert {(row.concept, row.label) for row in (*rows, *read_descriptions(ENGLISH))} - in_use == set()


@pytest.mark.slow
def test_every_row_and_description_has_its_concept_in_todays_release(lexicon, todays_release):
    rows = [sense for sense in ConceptMapper(todays_release).map_lexicon(lexicon) if sense.concept]
    in_use = {(concept.id, ENGLISH.fold(concept.label)) for concept in todays_release.values()}
    assert {(row.concept, ENGLISH.fold(row.label)) for row in (*rows, *read_descriptions(ENGLISH))} - in_use == set()
    assert set(BROAD_CLASSES) <= set(todays_release)


@pytest.mark.slow
def test_every_preferred_label_is_a_real_one(lexicon, real_release, todays_release):
    labels = {concept.label for release in (real_release, todays_release) for concept in release.values()}
    assert {sense.preferred_label for sense in lexicon} - labels == {""}


@pytest.mark.slow
def test_no_row_hides_a_disease_that_todays_release_has_added(lexicon, real_release, todays_release):
    mapped = ConceptMapper(todays_release).map_lexicon(lexicon)
    added = [concept for concept in todays_release.values() if concept.id not in real_release]
    named = [(concept, senses) for concept in added if (senses := mapped.senses(concept.label))]
    assert len(named) >= 5
    assert [concept.label for concept, senses in named if senses[0].concept != concept.id] == []


@pytest.mark.slow
def test_names_link_rightly_in_both_releases(lexicon, real_release, todays_release):
    expected = {
        "a stroke": ("cerebrovascular disease", "stroke"),
        "apoplexy": ("cerebrovascular disease (broader)", "stroke"),
        "haemophilia": ("factor VIII deficiency", "hemophilia"),
        "coarctation of the aorta": ("aortic disease (broader)", "coarctation of the aorta"),
        "transposition of the viscera": ("situs inversus", "visceral heterotaxy (broader)"),
        "situs inversus": ("situs inversus", "visceral heterotaxy (broader)"),
        "nutritional anaemia": ("deficiency anemia", "anemia (broader)"),
        "Henoch's purpura": ("Henoch-Schoenlein purpura", "IgA vasculitis"),
    }
    document = DocumentText("a", tuple(PassageText(words, f"The patient had {words}.") for words in expected))

    def labels(release):
        passages = retrieval_linker(ConceptSearch(release, lexicon), LinkerOptions()).link(document)
        return [link.label + " (broader)" * link.broader for passage in passages for link in passage.links]

    assert list(zip(labels(real_release), labels(todays_release), strict=True)) == list(expected.values())


def test_the_lexicon_has_1500_distinct_period_names(lexicon):
    assert len({ENGLISH.fold(sense.name) for sense in lexicon if sense.flag != "none"}) >= 1500


def test_a_later_sense_that_is_no_disease_has_cues_to_be_chosen_by(lexicon):
    unreachable = [s.name for s in lexicon if not s.concept and not s.cues and lexicon.senses(s.name)[0] != s]
    assert unreachable == []


def test_ambiguous_names_list_their_senses(lexicon):
    assert [len(lexicon.senses(name)) > 1 for name in ("apoplexy", "consumption", "angina")] == [True] * 3


@pytest.mark.slow
def test_the_starter_has_real_ids_labels_and_parents(starter_release, real_release):
    def facts(release):
        return [(release[id_].label, release[id_].parents, release[id_].retired) for id_ in starter_release]

    assert facts(starter_release) == facts(real_release)


def test_the_starter_has_500_diseases_and_symptoms_and_the_broad_classes(starter_release):
    counts = Counter(concept.namespace for concept in starter_release.values())
    assert starter_release.is_starter
    assert counts["DOID"] + counts["SYMP"] >= 500
    assert set(BROAD_CLASSES) <= set(starter_release)
