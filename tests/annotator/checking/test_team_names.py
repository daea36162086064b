import pytest

from annotator.checking.links import Checker
from annotator.checking.rules import Rules
from annotator.models import Run, Source
from annotator.releases.affected import affected_by
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction
from tests.builders import make_corpus, make_passages, suggest
from tests.reviewing import checked, decide_name

TUBERCULOSIS, GOUT, MALARIA = "DOID:399", "DOID:13189", "DOID:12365"
HEADER = "name,concept,relation,flag,cues\n"


def links(passage):
    return Checker(passage.corpus).links_in({passage.pk: passage.text})[passage.pk]


def test_a_file_applies_at_once_to_suggestions_and_to_the_text_in_every_corpus(corpus, write_names):
    suggested, missed = make_passages(corpus, "Of the heaves.", "The Heaves again.")
    (elsewhere,) = make_passages(make_corpus("Other"), "More heaves.")
    suggest(suggested, {"heaves": GOUT})
    path = write_names(f"{HEADER}heaves,{MALARIA},broader,obsolete,")
    for passage in (suggested, missed, elsewhere):
        (link,) = links(passage)
        assert (link.concept, link.broader, link.flag) == (MALARIA, True, "obsolete")
        assert (link.basis, link.file, link.decision) == ("rule", path.name, None)
    assert not list(Rules.of(corpus, files=False))
    path.unlink()
    assert (checked(suggested), checked(missed)) == ([("heaves", GOUT, "suggested")], [])


def test_a_reviewer_overrules_a_file_for_their_corpus_and_for_later_runs(corpus, curator, write_names):
    (passage,) = make_passages(corpus, "Of the heaves.")
    (elsewhere,) = make_passages(make_corpus("Other"), "More heaves.")
    write_names(f"{HEADER}heaves,{MALARIA},,,")
    decide_name(curator, corpus, "heaves", "", None, source=Source.ADDED)
    assert checked(passage) == []
    suggest(passage, {"heaves": MALARIA})
    assert checked(passage) == []
    assert checked(elsewhere) == [("heaves", MALARIA, "rule")]


def test_a_cue_that_is_a_phrase_is_a_part_and_never_the_whole_name(corpus, write_names):
    officer, anti, disease = make_passages(corpus, "The Tuberculosis Officers", "anti Tuberculosis", "Of Tuberculosis.")
    run = None
    for passage in (officer, anti, disease):
        run = suggest(passage, {"Tuberculosis": TUBERCULOSIS}, run)
    write_names(f"{HEADER}tuberculosis,,none,,_ officer|anti _")
    assert (checked(officer), checked(anti)) == ([], [])
    assert checked(disease) == [("Tuberculosis", TUBERCULOSIS, "suggested")]


@pytest.mark.parametrize(
    "rows",
    [
        f"heaves,{MALARIA},,,\nheaves,{GOUT},,,toe|foot",
        f"heaves,{MALARIA},,,\nheaves,{GOUT},,,",
        f"heaves,DOID:9999999,,,\nheaves,{MALARIA},,,marsh",
        "heaves,,none,,sea",
        "heaves,DOID:9999999,,,",
        f"heaves,{MALARIA},related,,",
    ],
)
def test_rows_that_judge_no_single_occurrence_are_left_to_the_linker(corpus, write_names, rows):
    (passage,) = make_passages(corpus, "Of the heaves.")
    suggest(passage, {"heaves": TUBERCULOSIS})
    write_names(HEADER + rows)
    assert checked(passage) == [("heaves", TUBERCULOSIS, "suggested")]


def test_a_word_that_is_often_no_disease_is_decided_only_where_it_was_suggested(corpus, write_names):
    disease, milk = make_passages(corpus, "Died of consumption.", "The consumption of milk.")
    suggest(disease, {"consumption": GOUT})
    write_names(f"{HEADER}consumption,{TUBERCULOSIS},,,")
    assert (checked(disease), checked(milk)) == ([("consumption", TUBERCULOSIS, "rule")], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [("the rose", "The rose garden."), ("gravel", "A gravel path."), ("MD", "J. Smith, M.D."), ("ALL", "ALL CASES")],
)
def test_an_everyday_word_or_an_abbreviation_is_not_looked_for_in_the_text(corpus, write_names, name, text):
    disease, other = make_passages(corpus, f"Died of {name}.", text)
    suggest(disease, {name: GOUT})
    write_names(f"{HEADER}{name},{MALARIA},,,")
    assert (checked(disease), checked(other)) == ([(name, MALARIA, "rule")], [])


def test_a_phrase_of_everyday_words_is_looked_for(corpus, write_names):
    (passage,) = make_passages(corpus, "Died of the marsh evil.")
    write_names(f"{HEADER}marsh evil,{MALARIA},,,")
    assert checked(passage) == [("marsh evil", MALARIA, "rule")]


def test_an_abbreviation_and_a_word_are_two_names(corpus, write_names):
    (passage,) = make_passages(corpus, "AIDS and aids; GAP and gap.")
    suggest(passage, {"AIDS": GOUT, "aids": GOUT, "GAP": GOUT, "gap": GOUT})
    write_names(f"{HEADER}aids,,none,,\nGAP,{MALARIA},,,")
    assert checked(passage) == [("AIDS", GOUT, "suggested"), ("GAP", MALARIA, "rule"), ("gap", GOUT, "suggested")]


def test_a_concept_that_the_corpus_does_not_annotate_decides_nothing(corpus, write_names):
    corpus.namespaces = ["DOID"]
    corpus.save()
    write_names(f"{HEADER}heaves,SYMP:0000538,,,")
    assert not list(Rules.of(corpus))


def test_a_part_decided_under_an_earlier_sense_goes_before_the_whole_of_a_later_one(corpus, curator):
    (passage,) = make_passages(corpus, "The Tuberculosis Officer")
    suggest(passage, {"Tuberculosis": GOUT})
    decide_name(curator, corpus, "Tuberculosis", GOUT, None, after="Officer")
    suggest(passage, {"Tuberculosis": TUBERCULOSIS})
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS)
    assert checked(passage) == []


def test_a_file_reaches_what_the_linker_dropped(corpus, write_names):
    (passage,) = make_passages(corpus, "Of the heaves.")
    dropped = Prediction(7, 13, "heaves", (GOUT,), confidence=0.1)
    run = Run.objects.create(corpus=corpus, linker="retrieval")
    store_suggestions(run, [LinkedPassage(passage.pk, (), dropped=(dropped,))])
    write_names(f"{HEADER}heaves,{MALARIA},,,")
    assert checked(passage) == [("heaves", MALARIA, "rule")]


def test_a_decided_concept_that_a_release_lacks_is_to_be_settled(corpus, curator, expert, site):
    decision = decide_name(curator, corpus, "gout", GOUT)
    corpus.term_decisions.filter(pk=decision.pk).update(concept="DOID:9999999", label="lost", release="earlier")
    assert [item.commonest_terms for item in affected_by(site, corpus, curator)] == [["gout"]]
    assert affected_by(site, corpus, expert) == []
