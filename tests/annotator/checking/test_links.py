from annotator.annotating import actions
from annotator.models import Source
from tests.builders import make_passages, suggest
from tests.reviewing import checked, decide_name, line

TUBERCULOSIS, GOUT = "DOID:399", "DOID:13189"


def suggested(corpus, quote, *texts, concept=TUBERCULOSIS):
    passages = make_passages(corpus, *texts)
    run = None
    for passage in passages:
        suggest(passage, {quote: concept}, run)
        run = corpus.runs.first()
    return passages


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
