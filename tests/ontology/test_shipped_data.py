from collections import Counter

from ontology.broad_classes import BROAD_CLASSES
from ontology.descriptions import descriptions
from ontology.lexicon import read_lexicon
from ontology.rules import DATA
from ontology.spelling import fold


def test_every_id_and_label_of_the_lexicon_and_descriptions_is_a_real_concept_in_use(real_release):
    rows = [sense for path in (DATA / "lexicon").glob("*.tsv") for sense in read_lexicon(path) if sense.concept]
    in_use = {(concept.id, concept.label) for concept in real_release.values() if not concept.retired}
    assert len(rows) > 1500
    assert {(row.concept, row.label) for row in (*rows, *descriptions())} - in_use == set()


def test_the_lexicon_has_1500_distinct_period_names(lexicon):
    assert len({fold(sense.name) for sense in lexicon if sense.flag != "none"}) >= 1500


def test_a_later_sense_that_is_no_disease_has_cues_to_be_chosen_by(lexicon):
    unreachable = [s.name for s in lexicon if not s.concept and not s.cues and lexicon.senses(s.name)[0] != s]
    assert unreachable == []


def test_ambiguous_names_list_their_senses(lexicon):
    assert [len(lexicon.senses(name)) > 1 for name in ("apoplexy", "consumption", "angina")] == [True] * 3


def test_the_starter_has_real_ids_labels_and_parents(starter_release, real_release):
    def facts(release):
        return [(release[id_].label, release[id_].parents, release[id_].retired) for id_ in starter_release]

    assert facts(starter_release) == facts(real_release)


def test_the_starter_has_500_diseases_and_symptoms_and_the_broad_classes(starter_release):
    counts = Counter(concept.namespace for concept in starter_release.values())
    assert starter_release.is_starter
    assert counts["DOID"] + counts["SYMP"] >= 500
    assert set(BROAD_CLASSES) <= set(starter_release)
