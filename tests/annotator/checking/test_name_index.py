"""Whatever happens to a corpus, its index of names holds what the runs and texts give, and nothing else."""

from collections import Counter

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator.annotating import actions
from annotator.checking import index, index_jobs, index_steps
from annotator.checking.index_rows import RowChanges
from annotator.checking.index_tallies import TallyChanges, rule_number
from annotator.checking.rules import Rules
from annotator.corpora.settings import set_excluded
from annotator.jobs.tasks import run_job
from annotator.models import (
    Corpus,
    Document,
    DroppedCandidate,
    IndexChange,
    IndexedName,
    IndexedOccurrence,
    Job,
    NameTally,
    Passage,
    RuleChange,
    Source,
    Suggestion,
)
from annotator.models.name_index import MILLION
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from annotator.runs.shown import choose_run, replace_earlier_runs
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction
from tests.builders import make_corpus, make_passages, suggest
from tests.reviewing import decide_name, live_occurrences

LUNG, MEASLES, FEVER = "DOID:2957", "DOID:8622", "SYMP:0000613"
UNCHECKED = {"count": "unchecked", "confidence_sum": "unchecked_confidence"}
TALLY_COLUMNS = ("name__term", "name__source", "name__suggested", "text", "year", "language", "rule", *UNCHECKED)


@pytest.fixture
def passages(corpus):
    """Two documents with one run, and an index that is up to date."""
    early = make_passages(corpus, "Phthisis with fever.", "Measles, then the gripes.", year=1885, language="en")
    late = make_passages(corpus, "Died of phthisis at home.", "The gripes and a fever.", year=1921)
    run = suggest(early[0], {"Phthisis": LUNG, "fever": FEVER})
    suggest(early[1], {"Measles": MEASLES}, run)
    suggest(late[0], {"phthisis": LUNG}, run, confidence=0.7)
    suggest(late[1], {"fever": FEVER}, run)
    index.refresh(corpus)
    return early + late


def stored(corpus):
    columns = ("passage", "start", "end", "text", "before", "after", "flag", "confidence", "year", "language")
    rows = IndexedOccurrence.objects.filter(name__corpus=corpus)
    return sorted(rows.values_list("name__term", "name__source", "name__suggested", *columns))


def assert_is_true_to(corpus):
    """Against the live computation, with tallies and totals that add up to its rows."""
    corpus = Corpus.objects.get(pk=corpus.pk)
    assert index.prepare(corpus).is_complete
    rows, tallies, names = [], Counter(), Counter()
    rules = Rules.of(corpus)
    for each in live_occurrences(corpus):
        document = Passage.objects.get(pk=each.passage).document
        details = document.year or 0, document.language
        place = each.passage, each.start, each.end, each.text, each.before, each.after
        rows.append((*each.name, *place, each.flag, each.confidence, *details))
        rule = rules.reaching(each.name, each.text, each.before, each.after)
        for what, amount in (("count", 1), ("confidence_sum", round(each.confidence * MILLION))):
            tallies[what, *each.name, each.text, *details, rule_number(rule) if rule else 0] += amount
            names[what, *each.name] += amount
            names[UNCHECKED[what], *each.name] += 0 if rule else amount
    assert stored(corpus) == sorted(rows)
    assert dict(tallies) == {
        (what, *key): amount
        for *key, count, confidence_sum in NameTally.objects.filter(name__corpus=corpus).values_list(*TALLY_COLUMNS)
        for what, amount in (("count", count), ("confidence_sum", confidence_sum))
    }
    assert dict(names) == {
        (what, row.term, row.source, row.suggested): getattr(row, what)
        for row in IndexedName.objects.filter(corpus=corpus)
        for what in (*UNCHECKED, *UNCHECKED.values())
    }


def held_run(corpus, passages):
    """A later run that takes each passage's first word for measles."""
    run = corpus.runs.create(linker="retrieval")
    for passage in passages:
        word = passage.text.split()[0]
        link = Prediction(0, len(word), word, (MEASLES,), "measles", confidence=0.6)
        store_suggestions(run, [LinkedPassage(passage.pk, (link,))], hold=True)
    return run


def new_document(corpus, passages):
    suggest(make_passages(corpus, "More phthisis.")[0], {"phthisis": LUNG}, corpus.runs.get())


def new_run(corpus, passages):
    suggest(passages[0], {"Phthisis": MEASLES})


def run_that_finds_nothing(corpus, passages):
    suggest(passages[0], {})


def chosen_run(corpus, passages):
    choose_run(corpus, held_run(corpus, passages[:1]))


def dropped_candidate_added_later(corpus, passages):
    span = {"start": 4, "end": 10, "text": "gripes", "concept": FEVER, "confidence": 0.1}
    DroppedCandidate.objects.create(run=corpus.runs.get(), passage=passages[3], **span)


def changed_suggestion(corpus, passages):
    Suggestion.objects.filter(text="Measles").update(flag="historical")


def correction(corpus, passages):
    actions.correct_passage(None, passages[2], "She died of phthisis in hospital.")


def exclusion(corpus, passages):
    set_excluded(corpus, corpus.passages.filter(pk=passages[1].pk), True)


def larger_unassisted_share(corpus, passages):
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=sorted(each.draw for each in passages)[2])


def fewer_namespaces(corpus, passages):
    Corpus.objects.filter(pk=corpus.pk).update(namespaces=["DOID"])


def other_year(corpus, passages):
    Document.objects.filter(year=1885).update(year=None)


def other_language(corpus, passages):
    Document.objects.filter(year=1921).update(language="sv")


def added_name(corpus, passages):
    decide_name(None, corpus, "gripes", "", FEVER, source=Source.ADDED)


EVENTS = [
    *(new_document, new_run, run_that_finds_nothing, chosen_run, dropped_candidate_added_later, changed_suggestion),
    *(correction, exclusion, larger_unassisted_share, fewer_namespaces, other_year, other_language, added_name),
]


@pytest.mark.parametrize("event", EVENTS)
def test_it_follows(corpus, passages, event):
    before = stored(corpus)
    event(corpus, passages)
    assert_is_true_to(corpus)
    assert stored(corpus) != before


@pytest.mark.parametrize("event", EVENTS)
def test_what_is_checked_follows_too(corpus, passages, event):
    decide_name(None, corpus, "fever", FEVER)
    part = decide_name(None, corpus, "phthisis", LUNG, None, after="at")
    assert_is_true_to(corpus)
    event(corpus, passages)
    assert_is_true_to(corpus)
    actions.withdraw_term_decision(None, part)
    assert_is_true_to(corpus)


def test_what_is_checked_follows_the_files_of_names(corpus, passages, write_names):
    for row in (f"phthisis,{MEASLES},", f"phthisis,{MEASLES},_ at", f"measles,{LUNG},"):
        path = write_names(f"name,concept,cues\n{row}")
        assert_is_true_to(corpus)
        assert NameTally.objects.exclude(rule=0).exists()
    path.unlink()
    assert_is_true_to(corpus)
    assert not NameTally.objects.exclude(rule=0).exists()


@pytest.mark.parametrize("leaving", ["Phthisis with", "Measles"])
def test_a_decision_made_while_its_occurrence_leaves_is_counted_rightly(corpus, passages, monkeypatch, leaving):
    set_excluded(corpus, corpus.passages.filter(text__startswith=leaving), True)

    def overtaken(*arguments):
        monkeypatch.undo()
        decide_name(None, corpus, "phthisis", LUNG)
        decide_name(None, corpus, "measles", MEASLES)
        return RowChanges(*arguments)

    monkeypatch.setattr(index_steps, "RowChanges", overtaken)
    assert_is_true_to(corpus)


def test_changes_do_not_pile_up_where_nobody_opens_term_review(corpus, passages, monkeypatch):
    monkeypatch.setattr(index, "MOST_CHANGES", 1)
    other = make_corpus("Other")
    suggest(make_passages(other, "Phthisis.")[0], {"Phthisis": LUNG})
    decide_name(None, other, "phthisis", LUNG)
    new_document(corpus, passages)
    index.limit_changes()
    run_job(Job.objects.get())
    assert not IndexChange.objects.exists() and not RuleChange.objects.exists()
    assert not index.is_ready(other)
    assert_is_true_to(corpus)
    assert_is_true_to(other)


def test_a_stopped_run_is_not_shown_until_it_is_resumed_and_ends(corpus, passages):
    before = stored(corpus)
    run = held_run(corpus, passages[:2])
    assert_is_true_to(corpus)
    assert stored(corpus) == before
    store_suggestions(run, [LinkedPassage(passage.pk, ()) for passage in passages[2:]], hold=True)
    assert replace_earlier_runs(run, corpus.passages.all()) == ""
    assert_is_true_to(corpus)
    assert {row[2] for row in stored(corpus)} == {MEASLES}


def test_it_follows_whether_other_runs_fill_in(corpus, passages):
    run = held_run(corpus, passages[:1])
    for others_fill_in, count in ((False, 1), (True, 4)):
        choose_run(corpus, run, others_fill_in)
        assert_is_true_to(corpus)
        assert len(stored(corpus)) == count


@pytest.mark.parametrize("part", ["run", "documents"])
def test_it_follows_a_removal_and_its_restoring(corpus, passages, part):
    before = stored(corpus)
    parts = {"run": corpus.runs.get(), "documents": corpus.documents.filter(year=1885)}
    removal = remove(Target(corpus, **{part: parts[part]}), None)
    assert_is_true_to(corpus)
    assert MEASLES not in {row[2] for row in stored(corpus)}
    restore(removal)
    assert_is_true_to(corpus)
    assert stored(corpus) == before


def test_a_removal_is_followed_though_every_passage_is_done_again_at_once(corpus, passages):
    remove(Target(corpus, documents=corpus.documents.filter(year=1885)), None)
    fewer_namespaces(corpus, passages)
    assert_is_true_to(corpus)


def test_an_added_name_is_found_in_later_documents_and_goes_when_it_is_withdrawn(corpus, passages):
    decision = decide_name(None, corpus, "gripes", "", FEVER, source=Source.ADDED)
    assert_is_true_to(corpus)
    make_passages(corpus, "Gripes again.")
    assert_is_true_to(corpus)
    assert IndexedName.objects.get(source=Source.ADDED).count == 3
    actions.withdraw_term_decision(None, decision)
    assert_is_true_to(corpus)
    assert not IndexedName.objects.filter(source=Source.ADDED).exists()


def test_work_that_does_not_bear_on_it_leaves_it_alone(corpus, passages):
    corpus.save()
    passages[0].document.save()
    corpus.passages.update(rank=5)
    decide_name(None, corpus, "phthisis", LUNG)
    assert not IndexChange.objects.exists()


def test_each_corpus_has_its_own(corpus, passages):
    other = make_corpus("Other")
    suggest(make_passages(other, "Phthisis.")[0], {"Phthisis": MEASLES})
    assert_is_true_to(other)
    assert_is_true_to(corpus)


@pytest.fixture
def small_steps(monkeypatch):
    """So that four passages are more than a request does."""
    monkeypatch.setattr(index_steps, "STEP", 1)
    monkeypatch.setattr(index, "REQUEST_WORK", 1)


def test_what_takes_occurrences_away_hides_it_until_one_job_has_caught_up(corpus, passages, small_steps):
    larger_unassisted_share(corpus, passages)
    assert not index.prepare(corpus).is_ready
    with pytest.raises(index.BeingPrepared):
        index.require(corpus)
    run_job(Job.objects.get())
    assert Job.objects.get().status == Job.Status.DONE
    assert_is_true_to(corpus)


@pytest.mark.parametrize("event", [new_document, added_name])
def test_it_is_shown_while_a_run_or_an_added_name_comes_in(corpus, passages, small_steps, event):
    event(corpus, passages)
    preparation = index.prepare(corpus)
    assert preparation.is_ready and not preparation.is_complete
    run_job(Job.objects.get())
    assert_is_true_to(corpus)


def test_a_decision_is_counted_at_once_while_a_job_is_at_work(corpus, passages, small_steps):
    new_document(corpus, passages)
    assert not index.prepare(corpus).is_complete
    decide_name(None, corpus, "measles", MEASLES)
    assert index.prepare(corpus).is_ready
    assert IndexedName.objects.get(suggested=MEASLES).unchecked == 0


def test_more_decisions_than_a_request_counts_hide_it_until_a_job_has(corpus, passages, small_steps, monkeypatch):
    monkeypatch.setattr(index, "REQUEST_TALLYING", 0)
    decide_name(None, corpus, "measles", MEASLES)
    decide_name(None, corpus, "fever", FEVER)
    assert not index.prepare(corpus).is_ready
    run_job(Job.objects.get())
    assert_is_true_to(corpus)


def test_a_job_that_was_cancelled_is_reported_and_not_started_again_at_once(corpus, passages, small_steps):
    fewer_namespaces(corpus, passages)
    index.prepare(corpus)
    Job.objects.get().cancel()
    assert "Cancelled" in index.prepare(corpus).problem
    Job.objects.update(created_at=Job.objects.get().created_at - index_jobs.RETRY_AFTER)
    assert not index.prepare(corpus).problem
    assert Job.objects.unfinished().count() == 1


def test_a_refresh_that_is_killed_while_it_writes_is_harmless(corpus, passages, small_steps, monkeypatch):
    other_year(corpus, passages)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):

        def die(changes, name_ids):
            if name_ids:
                raise KeyboardInterrupt

        patch.setattr(TallyChanges, "_write_totals", die)
        index.refresh(corpus)
    assert not index.is_ready(corpus)
    index.refresh(corpus)
    assert_is_true_to(corpus)


@pytest.mark.parametrize("meanwhile", ["another refresh", "another change"])
def test_what_happens_between_a_steps_reading_and_its_writing_is_harmless(corpus, passages, monkeypatch, meanwhile):
    new_run(corpus, passages)

    def overtaken(*arguments):
        changes = RowChanges(*arguments)
        monkeypatch.undo()
        if meanwhile == "another refresh":
            index_steps.Steps(corpus.pk, {}).take_one()
        else:
            suggest(passages[0], {"fever": MEASLES})
        return changes

    monkeypatch.setattr(index_steps, "RowChanges", overtaken)
    assert_is_true_to(corpus)


def test_a_terms_senses_are_right_without_the_index_catching_up(corpus, passages):
    term = IndexedName.objects.get(suggested=LUNG).term
    assert {name.suggested for name in index.names_of(corpus, term)} == {LUNG}
    new_run(corpus, passages)
    assert {name.suggested for name in index.names_of(corpus, term)} == {LUNG, MEASLES}
    set_excluded(corpus, corpus.passages.filter(pk=passages[2].pk), True)
    assert {name.suggested for name in index.names_of(corpus, term)} == {MEASLES}
    assert not index.is_ready(corpus)


@pytest.mark.django_db(transaction=True)
def test_a_site_from_before_term_review_gets_its_index(corpus, passages):
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes("annotator")
    executor.migrate([("annotator", "0007_passage_continues_in")])
    MigrationExecutor(connection).migrate(latest)
    assert not index.is_ready(corpus)
    assert_is_true_to(corpus)
    exclusion(corpus, passages)
    assert_is_true_to(corpus)
    assert len(stored(corpus)) == 4
