import os

import pytest

from annotator.annotating import actions
from annotator.models import AppliedSheet, TermDecision
from tests.commands import run
from tests.reviewing import checked, decide_name
from tests.sheets import MALARIA, MEASLES, TUBERCULOSIS, apply, filled, save, write

with_and_without_keys = pytest.mark.parametrize("without", [[], ["key"]])
with_or_made_by_hand = pytest.mark.parametrize("without", [[], ["key", "count"]])


@pytest.fixture
def measles(passages):
    return lambda: [concept for _, concept, _ in checked(passages[2])]


@with_and_without_keys
def test_a_row_that_was_decided_since_is_skipped(corpus, curator, rows, path, measles, without):
    decide_name(curator, corpus, "measles", MEASLES, MALARIA)
    said = apply(path, filled(rows, measles="none", consumption="right"), without=without)
    assert "stored 1 decision" in said and "row 4: “measles”" in said and "by curator" in said
    assert measles() == [MALARIA]


@with_and_without_keys
def test_an_old_sheet_again_does_not_undo_a_newer_one(rows, path, measles, without):
    old = filled(rows, measles="none")
    apply(path, old, without=without)
    path.unlink()
    apply(path, filled(write(path), measles=MALARIA))
    assert "Skipped" in apply(path, old, without=without)
    assert measles() == [MALARIA]


@with_and_without_keys
@pytest.mark.parametrize("name", ["names.csv", "copy.csv"])
def test_a_decision_that_was_undone_does_not_come_back(rows, path, measles, without, name):
    apply(path, filled(rows, measles="none"), without=without)
    actions.withdraw_term_decision(None, TermDecision.objects.get())
    assert "Skipped" in apply(path.with_name(name), filled(rows, measles="none"), without=without)
    assert measles() == [MEASLES]


@with_and_without_keys
def test_another_sheet_of_the_same_name_undoes_nothing(rows, path, measles, without):
    apply(path, filled(write(path), measles=MALARIA), without=without)
    assert "Skipped" in apply(path, filled(rows, measles="none"), without=without)
    assert measles() == [MALARIA]


@with_or_made_by_hand
def test_a_copy_that_was_saved_before_its_namesake_was_applied_is_no_correction(rows, path, measles, without):
    apply(path, filled(rows, measles=MALARIA), without=without)
    earlier = save(path, filled(rows, measles="none"), without).stat().st_mtime - 600
    os.utime(path, (earlier, earlier))
    assert "after this one was saved" in apply(path)
    assert measles() == [MALARIA]


@with_or_made_by_hand
def test_a_slip_is_corrected_in_the_same_file_and_its_earlier_version_undoes_nothing(rows, path, measles, without):
    apply(path, filled(rows, measles="none"), without=without)
    assert "it was not a disease" in apply(path, filled(rows, measles=MALARIA), without=without)
    assert "Skipped" in apply(path, filled(rows, measles="none"), without=without)
    assert measles() == [MALARIA]


def test_emptying_a_cell_takes_nothing_back_and_says_so(rows, path, measles):
    apply(path, filled(rows, measles="none"))
    assert "Emptying a cell takes nothing back" in apply(path, rows)
    assert measles() == []


def test_another_copy_of_the_sheet_is_no_correction(rows, path, measles):
    apply(path, filled(rows, measles=MALARIA))
    assert "Skipped" in apply(path.with_name("ann.csv"), filled(rows, measles="none"))
    assert measles() == [MALARIA]


def test_an_untouched_row_does_not_bring_back_what_it_showed(passages, corpus, curator, path, measles):
    decide_name(curator, corpus, "measles", MEASLES)
    write(path)
    decide_name(curator, corpus, "measles", MEASLES, MALARIA)
    assert "Skipped" not in apply(path)
    assert measles() == [MALARIA]


def test_another_reviewers_stale_opinion_waits_for_a_curator(corpus, curator, lead, rows, path, measles):
    decide_name(curator, corpus, "measles", MEASLES, MALARIA)
    assert "Kept for a curator" in apply(path, filled(rows, measles="none"), "--reviewer", "lead")
    assert "changes nothing" in apply(path, None, "--reviewer", "lead")
    assert measles() == [MALARIA] and TermDecision.objects.get(user=lead).is_late


def test_a_decision_made_while_the_sheet_is_applied_stays(corpus, rows, path, measles, monkeypatch):
    continue_sheet = actions.continue_sheet

    def decide_first(sheet):
        decide_name(None, corpus, "measles", MEASLES, MALARIA)
        continue_sheet(sheet)

    monkeypatch.setattr(actions, "continue_sheet", decide_first)
    assert "was decided while the sheet was applied" in apply(path, filled(rows, measles="none"))
    assert measles() == [MALARIA]


def test_a_whole_sheet_is_taken_back_and_can_be_applied_again(passages, corpus, curator, path, measles):
    decide_name(curator, corpus, "measles", MEASLES, MALARIA)
    apply(path, filled(write(path), measles="none", consumption="none"))
    assert "Withdrew 2 decisions" in run("review", "Journal", "--take-back", AppliedSheet.objects.get().pk)
    assert measles() == [MALARIA] and checked(passages[0]) == [("consumption", TUBERCULOSIS, "suggested")]
    assert "stored 2 decisions" in apply(path)
    assert measles() == []
