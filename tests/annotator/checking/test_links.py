import pytest

from annotator import vocabulary
from annotator.annotating import actions
from annotator.checking.history import disputed, histories
from annotator.checking.links import Checker
from annotator.models import DroppedCandidate, OntologyRelease, Source, Suggestion
from ontology.release import build_release
from tests.builders import make_passages, suggest
from tests.ontologies import obo, term
from tests.reviewing import checked, decide_name, line, suggested

TUBERCULOSIS, GOUT = "DOID:399", "DOID:13189"


def links_of(passage):
    return Checker(passage.corpus).links_in({passage.pk: passage.text})[passage.pk]


def test_a_link_says_whether_its_line_was_seen_or_a_rule_reached_it(corpus, curator):
    seen, reached, odd = suggested(corpus, "consumption", "Of consumption.", "In consumption.", "Milk consumption.")
    assert checked(seen) == [("consumption", TUBERCULOSIS, "suggested")]
    lines = [line(seen, "consumption"), line(odd, "consumption", is_exception=True)]
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=lines)
    assert checked(seen) == [("consumption", TUBERCULOSIS, "seen")]
    assert checked(reached) == [("consumption", TUBERCULOSIS, "rule")]
    assert checked(odd) == []


def test_a_part_goes_before_the_whole_name_and_ends_at_a_stop(corpus, curator):
    officer, disease = suggested(corpus, "Tuberculosis", "The Tuberculosis Officer", "Tuberculosis. Officers came.")
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="officers")
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS)
    assert checked(officer) == []
    assert checked(disease) == [("Tuberculosis", TUBERCULOSIS, "rule")]


def test_a_decision_holds_when_a_later_run_gives_the_name_another_concept(corpus, curator):
    (passage,) = suggested(corpus, "phthisis", "Of phthisis.")
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS)
    suggest(passage, {"phthisis": GOUT})
    assert checked(passage) == [("phthisis", TUBERCULOSIS, "rule")]


def test_a_longer_span_takes_the_place_of_what_it_covers(corpus, curator):
    (passage,) = make_passages(corpus, "In gouty phthisis.")
    suggest(passage, {"gouty": GOUT, "phthisis": TUBERCULOSIS})
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS, before="gouty", words_before=1)
    assert checked(passage) == [("gouty phthisis", TUBERCULOSIS, "rule")]


def test_an_added_name_is_linked_until_its_decision_is_withdrawn(corpus, curator):
    (passage,) = make_passages(corpus, "The King's Evil, and the evil king.")
    decision = decide_name(curator, corpus, "king's evil", "", TUBERCULOSIS, source=Source.ADDED)
    assert checked(passage) == [("King's Evil", TUBERCULOSIS, "rule")]
    actions.withdraw_term_decision(curator, decision)
    assert checked(passage) == []


def test_a_part_holds_when_the_name_is_decided_again_under_a_later_runs_concept(corpus, curator):
    (passage,) = suggested(corpus, "Tuberculosis", "The Tuberculosis Officer")
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="officer")
    suggest(passage, {"Tuberculosis": GOUT})
    assert checked(passage) == []
    decide_name(curator, corpus, "Tuberculosis", GOUT, TUBERCULOSIS)
    assert checked(passage) == []


def test_a_decision_reaches_later_documents(corpus, curator):
    suggested(corpus, "phthisis", "Of phthisis.")
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS, GOUT)
    decide_name(curator, corpus, "white plague", "", TUBERCULOSIS, source=Source.ADDED)
    (later,) = suggested(corpus, "Phthisis", "Phthisis, the White Plague.")
    assert checked(later) == [("Phthisis", GOUT, "rule"), ("White Plague", TUBERCULOSIS, "rule")]


def test_a_decision_on_initials_says_nothing_of_the_word(corpus, curator):
    suggested(corpus, "A.L.L.", "In A.L.L. too")
    decide_name(curator, corpus, "A.L.L.", TUBERCULOSIS)
    (later,) = suggested(corpus, "all", "In all.", concept=GOUT)
    assert checked(later) == [("all", GOUT, "suggested")]


def test_a_flag_goes_by_the_printed_form(corpus, curator):
    passages = [suggested(corpus, form, f"Of {form}.")[0] for form in ("Lipomata", "lipoma", "lipomas")]
    decide_name(curator, corpus, "lipoma", TUBERCULOSIS, flags={"LIPOMATA": "historical"})
    assert [links_of(passage)[0].flag for passage in passages] == ["historical", "none", "none"]
    decide_name(curator, corpus, "lipoma", TUBERCULOSIS, flags={"": "obsolete", "lipoma": "none"})
    assert [links_of(passage)[0].flag for passage in passages] == ["none", "none", "obsolete"]


def test_flagging_an_old_form_leaves_the_modern_one_alone(corpus, curator):
    passages = [suggested(corpus, form, f"Of {form}.")[0] for form in ("LIPOMATA", "lipoma")]
    decide_name(curator, corpus, "lipomata", TUBERCULOSIS, flags={"": "historical"})
    assert [links_of(passage)[0].flag for passage in passages] == ["historical", "none"]


def test_a_shorter_span_loses_what_was_suggested_of_the_old_words(corpus, curator):
    fields = {"flag": "historical", "broader": True, "typo": "scrofulous tuberculosis"}
    (passage,) = suggested(corpus, "scrofulons tuberculosis", "Of scrofulons tuberculosis.", **fields)
    decide_name(curator, corpus, "scrofulons tuberculosis", TUBERCULOSIS, words_before=-1)
    (link,) = links_of(passage)
    assert (link.text, link.flag, link.broader, link.typo) == ("tuberculosis", "none", False, "")


def test_a_longer_span_keeps_the_flag_of_its_old_words(corpus, curator):
    (passage,) = suggested(corpus, "phthisis", "Of acute phthisis.", flag="historical")
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS, before="acute", words_before=1)
    assert [(link.text, link.flag) for link in links_of(passage)] == [("acute phthisis", "historical")]


def test_a_decided_span_takes_the_place_of_a_longer_suggestion_that_it_crosses(corpus, curator):
    (passage,) = make_passages(corpus, "A rheumatic and gouty fit.")
    suggest(passage, {"rheumatic and gouty": TUBERCULOSIS})
    decide_name(curator, corpus, "gouty fit", "", GOUT, source=Source.ADDED)
    assert checked(passage) == [("gouty fit", GOUT, "rule")]


def test_two_concepts_on_the_same_words_are_decided_apart_and_linked_once(corpus, curator):
    (passage,) = suggested(corpus, "gout", "Of gout.")
    other = Suggestion.objects.get()
    other.pk, other.concept = None, GOUT
    other.save()
    decide_name(curator, corpus, "gout", GOUT)
    wrong = decide_name(curator, corpus, "gout", TUBERCULOSIS, lines=[line(passage, "gout", is_exception=True)])
    assert checked(passage) == [("gout", GOUT, "rule")]
    actions.withdraw_term_decision(curator, wrong)
    decide_name(curator, corpus, "gout", TUBERCULOSIS, GOUT)
    assert checked(passage) == [("gout", GOUT, "rule")]


def test_a_dropped_candidate_is_a_link_only_by_a_decision(corpus, curator):
    (passage,) = make_passages(corpus, "A decline.")
    place = {"passage": passage, "start": 2, "end": 9, "text": "decline"}
    DroppedCandidate.objects.create(run=suggest(passage, {}), concept=TUBERCULOSIS, confidence=0.2, **place)
    assert checked(passage) == []
    decide_name(curator, corpus, "decline", TUBERCULOSIS, source=Source.DROPPED)
    assert checked(passage) == [("decline", TUBERCULOSIS, "rule")]
    unticked = [line(passage, "decline", is_exception=True)]
    decide_name(curator, corpus, "decline", TUBERCULOSIS, None, source=Source.DROPPED, lines=unticked)
    assert checked(passage) == [("decline", TUBERCULOSIS, "seen")]


def test_no_link_is_in_a_namespace_that_the_corpus_has_given_up(corpus, curator):
    (passage,) = suggested(corpus, "phthisis", "Of phthisis.")
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS, "SYMP:0000002")
    corpus.namespaces = ["DOID"]
    corpus.save()
    assert checked(passage) == []


def test_a_link_follows_the_curators_replacement_of_a_retired_concept(corpus, curator):
    (passage,) = suggested(corpus, "phthisis", "Of phthisis.")
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS)
    corpus.settlements = {TUBERCULOSIS: {"concept": GOUT, "label": "gout", "release": ""}}
    assert [(link.concept, link.label) for link in links_of(passage)] == [(GOUT, "gout")]


def test_right_means_right_after_a_release_has_merged_the_suggested_concept(corpus, curator, tmp_path):
    right, odd = suggested(corpus, "consumption", "Of consumption.", "Milk consumption.", broader=True)
    source = tmp_path / "merged.obo"
    source.write_text(obo("2", term("DOID:1", "merged", f"alt_id: {TUBERCULOSIS}")))
    OntologyRelease.objects.record(build_release(source, vocabulary.releases_folder())).activate()
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=[line(odd, "consumption", is_exception=True)])
    assert [(link.concept, link.broader) for link in links_of(right)] == [("DOID:1", True)]
    assert checked(odd) == []


@pytest.mark.parametrize("seen", [None, []])
def test_reviewers_who_chose_a_merged_concepts_old_and_new_ids_agree(corpus, curator, lead, tmp_path, seen):
    right, odd = suggested(corpus, "consumption", "Of consumption.", "Milk consumption.")
    source = tmp_path / "merged.obo"
    terms = term("DOID:1", "merged", f"alt_id: {TUBERCULOSIS}"), term("DOID:2", "other", f"alt_id: {GOUT}")
    source.write_text(obo("2", *terms))
    unticked = line(odd, "consumption", is_exception=True, concept=GOUT)
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, lines=[line(right, "consumption"), unticked])
    OntologyRelease.objects.record(build_release(source, vocabulary.releases_folder())).activate()
    assert not decide_name(lead, corpus, "consumption", TUBERCULOSIS, lines=[unticked], seen=seen).is_late
    assert not disputed(histories(corpus))
    assert checked(right) + checked(odd) == [("consumption", "DOID:1", "seen"), ("consumption", "DOID:2", "seen")]
