from annotator import vocabulary
from annotator.annotating.concept_choices import SearchRequest, choices_for, quick_picks
from ontology.release import build_release
from tests.builders import annotate, make_passages
from tests.ontologies import obo, term


def flag_offered(words, user, passage):
    member = passage.corpus.memberships.get(user=user)
    return choices_for(vocabulary.current_search(), SearchRequest(words, words), member, passage)[0].flag


def test_a_choice_sets_the_flag_of_the_words_as_printed(corpus, expert):
    [passage] = make_passages(corpus, "Nasal polypi.")
    flags = [flag_offered(words, expert, passage) for words in ("sarcoma", "sarcomata", "nasal polyp", "nasal polypi")]
    assert flags == ["none", "historical", "none", "historical"]


def test_an_earlier_link_of_the_modern_form_leaves_the_old_form_its_flag(corpus, expert):
    first, second = make_passages(corpus, "A sarcoma.", "Two sarcomata.")
    annotate(expert, first, "sarcoma", "DOID:1115")
    assert flag_offered("sarcomata", expert, second) == "historical"


def test_a_broad_class_is_no_longer_offered_once_it_is_retired(corpus, tmp_path):
    terms = term("DOID:4", "disease"), term("DOID:630", "obsolete genetic disease", "is_obsolete: true")
    (tmp_path / "later.obo").write_text(obo("2026-01-01", *terms))
    release = build_release(tmp_path / "later.obo", tmp_path)
    assert [choice.concept for choice in quick_picks(release, corpus)] == ["DOID:4"]
