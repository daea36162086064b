import datetime
import json

import openpyxl
import pytest
from django.core.management import CommandError

from annotator.checking.links import Checker
from annotator.models import AppliedSheet, DroppedCandidate, Run, Source, TermDecision, write_turns
from tests.builders import make_corpus, make_passages, suggest
from tests.commands import run
from tests.reviewing import checked, decide_name, line
from tests.sheets import MALARIA, MEASLES, TUBERCULOSIS, apply, filled, save, write


def concepts(passage):
    return [concept for _, concept, _ in checked(passage)]


def link_in(passage):
    return Checker(passage.corpus).links_in({passage.pk: passage.text})[passage.pk][0]


def test_each_kind_of_decision_is_applied_once(passages, rows, path):
    said = apply(path, filled(rows, consumption="right", tuberculosis="none", measles=MALARIA))
    assert "stored 3 decisions, for the whole corpus" in said
    assert [concepts(each) for each in passages] == [[TUBERCULOSIS], [TUBERCULOSIS], [MALARIA], [], []]
    assert "changes nothing" in apply(path)
    assert (TermDecision.objects.filter(user=None).count(), AppliedSheet.objects.count()) == (3, 1)


def test_a_dry_run_stores_nothing(rows, path):
    report = json.loads(apply(path, filled(rows, measles=MALARIA), "--dry-run", "--json"))
    assert report["decided"] == [f"row 4: “measles” is malaria ({MALARIA})."]
    assert not TermDecision.objects.exists() and not AppliedSheet.objects.exists()


@pytest.mark.parametrize(
    "typed",
    [
        " doid:399 ",
        "DOID_399",
        "DOID: 399",
        "http://purl.obolibrary.org/obo/DOID_399",
        "DOID:399 tuberculosis",
        "tuberculosis (DOID:399)",
    ],
)
def test_an_id_is_read_as_people_type_it(passages, rows, path, typed):
    apply(path, filled(rows, measles=typed, consumption="Right\xa0"))
    assert concepts(passages[2]) == [TUBERCULOSIS] and TermDecision.objects.count() == 2


@pytest.mark.parametrize(
    "saving",
    [
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252", "delimiter": ";"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"without": ["key"]},
        {"without": ["term", "concept"]},
        {"without": ["key", "source", "count", "corpus", "flag", "broader", "before", "after"]},
    ],
)
def test_a_sheet_is_read_however_it_was_saved(passages, rows, path, saving):
    turned = [{"Mine": "é", **dict(reversed(row.items()))} for row in reversed(filled(rows, consumption="none"))]
    apply(path, turned, **saving)
    assert concepts(passages[0]) == [] and TermDecision.objects.count() == 1


def test_a_workbook_may_have_a_title_other_worksheets_and_terms_that_were_converted(corpus, tmp_path, path):
    [passage] = make_passages(corpus, "true, SEPT2 and β-fever")
    suggest(passage, dict.fromkeys(["true", "SEPT2", "β-fever"], MEASLES))
    converted = {"true": True, "SEPT2": datetime.date(2026, 9, 2), "β-fever": "?-fever"}
    book, rows = openpyxl.Workbook(), write(path)
    book.active.append(["Decision", "Count of term"])
    book.active.append(["none", 3])
    names = book.create_sheet()
    for cells in (["Our names"], [], [column.title() for column in rows[0]]):
        names.append(cells)
    for row in rows:
        names.append(list((row | {"term": converted[row["term"]], "decision": "none"}).values()))
    book.save(tmp_path / "names.xlsx")
    apply(tmp_path / "names.xlsx")
    assert checked(passage) == []


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"decision": "DOID:99999999"}, "the ontology has no concept “DOID:99999999”"),
        ({"decision": "maybe"}, "“maybe” is no decision"),
        ({"decision": "not DOID:399"}, "is no decision"),
        ({"decision": "DOID:399 or DOID:8622"}, "is no decision"),
        ({"decision": "right", "flag": "old"}, "the flag “old”"),
        ({"flag": "obsolete"}, "has no decision"),
        ({"decision": "right", "concept": MALARIA}, "its concept was changed"),
        ({"decision": "right", "concept": "malaria"}, "its concept was changed"),
        ({"decision": "right", "concept": "DOID:99999999"}, "its concept was changed"),
        ({"concept": "the ague"}, "its concept was changed"),
        ({"decision": "right", "label": "Malaria"}, f"its label is that of {MALARIA}"),
        ({"decision": "Malaria"}, f"is a label; .* {MALARIA}"),
        ({"decision": "none", "term": "consumption"}, "was written for “measles”"),
        ({"decision": "none", "after": "nowhere"}, "“measles nowhere” is not in the list"),
    ],
)
def test_a_bad_row_is_named_as_the_spreadsheet_numbers_it_and_the_others_are_applied(rows, path, cells, cause):
    with pytest.raises(CommandError, match=f"row 4: .*{cause}"):
        apply(path, filled(rows, consumption={"decision": "right", "comment": "two\nlines"}, measles=cells))
    assert list(TermDecision.objects.values_list("text", "comment")) == [("consumption", "two lines")]


@pytest.mark.parametrize(
    ("cells", "without", "said"),
    [
        ({"comment": "ask Ann"}, [], "the comment “ask Ann”"),
        ({"comment": "ask Ann"}, ["key"], "the comment “ask Ann”"),
        ({"concept": MALARIA}, ["key"], "its “concept”"),
        ({"flag": "obsolete", "after": "and"}, ["key"], "its “flag” and “after”"),
        ({"decision": "none", "flag": "obsolete"}, [], "its flag"),
        ({"Notes": "ask Ann"}, [], "columns that were added"),
    ],
)
def test_what_was_typed_and_is_not_stored_is_named(rows, path, cells, without, said):
    rows = filled(rows, consumption={"decision": "none", "comment": "ask Ann"}, measles=cells)
    [sentence] = json.loads(apply(path, rows, "--json", without=without))["unstored"]
    assert sentence.startswith("row 4") and said in sentence


def test_a_comment_on_a_decision_that_is_stored_already_is_named(rows, path):
    apply(path, filled(rows, measles="right"))
    said = apply(path, filled(write(path), measles={"comment": "ask Ann"}))
    assert "not stored" in said and "“ask Ann”" in said


def test_rows_that_contradict_each_other_are_both_left_out(rows, path):
    with pytest.raises(CommandError, match="row 2 and row 3: they say different things"):
        apply(path, [rows[0] | {"decision": "right"}, rows[0] | {"decision": "none"}])
    assert not TermDecision.objects.exists()
    apply(path, [rows[0] | {"decision": "right"}, rows[0] | {"decision": TUBERCULOSIS}])
    assert TermDecision.objects.count() == 1


@pytest.mark.parametrize("without", [[], ["key"], ["corpus"]])
def test_a_sheet_of_another_corpus_is_refused(rows, path, without):
    suggest(make_passages(make_corpus("Other"), "More measles.")[0], {"measles": MEASLES})
    with pytest.raises(CommandError, match="not “Other”"):
        run("review", "Other", "--apply", save(path, filled(rows, measles="none"), without=without))


def test_a_sheet_outlives_a_new_name_of_its_corpus(passages, corpus, rows, path):
    corpus.name = "Renamed"
    corpus.save()
    run("review", "Renamed", "--apply", save(path, filled(rows, measles="none")))
    assert concepts(passages[2]) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"term,concept\nague,\n", "no column headed “decision”"),
        (b"word,decision\nague,none\n", "no column headed “term”"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "save or export it as .xlsx or CSV"),
        (b"term,concept,decision\nplague,,right\n", "row 2: “plague” is not in the list"),
        (b"term,concept,decision\n\nplague,,DOID:399\n", "row 3: “plague” is not in the list"),
        (b"term,concept,decision\nmeasles,DOID:399,right\n", "is listed with DOID:8622"),
    ],
)
def test_the_wrong_file_is_refused_with_its_cause(passages, path, content, cause):
    path.write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        apply(path)


def test_a_sheet_made_by_hand_decides_and_adds_names(passages, path):
    path.write_text(f"Term,Concept,Decision\nMeasles,doid:8622,right\nconsumption,,none\nague,,{MALARIA}\n")
    apply(path)
    assert checked(passages[2]) == [("measles", MEASLES, "rule"), ("ague", MALARIA, "rule")]
    assert concepts(passages[0]) == []
    assert "changes nothing" in apply(path)


@pytest.mark.parametrize(
    "cells", [{"concept": MALARIA}, {"concept": MALARIA, "decision": "right"}, {"decision": MALARIA}]
)
def test_a_new_row_adds_a_name(passages, rows, path, cells):
    apply(path, [*rows, {"term": "ague", **cells}])
    assert concepts(passages[2]) == [MEASLES, MALARIA]
    assert "changes nothing" in apply(path)


def test_a_copied_row_adds_a_name_or_decides_a_part(passages, rows, path):
    copies = [rows[2] | {"term": "ague", "decision": MALARIA}, rows[1] | {"after": "Officer", "decision": "none"}]
    apply(path, [*filled(rows, tuberculosis="right"), *copies])
    assert [concepts(each) for each in passages[2:]] == [[MEASLES, MALARIA], [], [TUBERCULOSIS]]


def test_a_parts_row_stays_a_part_without_its_columns(passages, corpus, curator, path):
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="Officer")
    part = next(row for row in write(path) if row["after"])
    apply(path, [part | {"decision": MALARIA}], without=["before", "after"])
    assert [concepts(each) for each in passages[3:]] == [[MALARIA], [TUBERCULOSIS]]


def test_a_parts_row_without_its_key_and_neighbours_does_not_decide_the_whole_name(passages, corpus, curator, path):
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="Officer")
    rows, without = write(path), ["key", "before", "after"]
    with pytest.raises(CommandError, match="is decided in parts"):
        apply(path, rows, without=without)
    assert TermDecision.objects.count() == 1
    apply(path, [row for row in filled(rows, tuberculosis=MALARIA) if not row["after"]], without=without)
    assert [concepts(each) for each in passages[3:]] == [[], [MALARIA]]


def test_an_added_names_row_is_not_taken_for_its_suggested_twin(passages, corpus, curator, path):
    suggest(make_passages(corpus, "Then measles came.")[0], {}, corpus.runs.get())
    decide_name(curator, corpus, "measles", "", MALARIA, source=Source.ADDED)
    assert "changes nothing" in apply(path, write(path), without=["key", "source"])


def drop_consumption(corpus, times):
    passages = make_passages(corpus, *["consumption of coal"] * times)
    for passage in passages:
        made = suggest(passage, {}, corpus.runs.get())
        place = {"passage": passage, "start": 0, "end": 11, "text": "consumption"}
        DroppedCandidate.objects.create(run=made, concept=TUBERCULOSIS, confidence=0.2, **place)
    return passages


@pytest.mark.parametrize("without", [[], ["key", "source", "count"]])
def test_right_does_not_reach_dropped_places_too_rare_to_be_listed(passages, corpus, path, without):
    [passage] = drop_consumption(corpus, 1)
    apply(path, filled(write(path), consumption="right"), without=without)
    assert (concepts(passages[0]), concepts(passage)) == ([TUBERCULOSIS], [])


def test_every_row_is_stored_over_several_transactions(rows, path, monkeypatch):
    monkeypatch.setattr(write_turns, "TURN_SECONDS", 0)
    apply(path, [row | {"decision": "right"} for row in rows])
    assert AppliedSheet.objects.get().decisions.count() == 3


def test_a_dropped_name_is_not_taken_for_its_suggested_twin(passages, corpus, path):
    drop_consumption(corpus, 3)
    rows = [row | {"decision": "none"} if row["source"] == "dropped" else row for row in write(path)]
    with pytest.raises(CommandError, match="nothing tells which"):
        apply(path, rows, without=["key", "source", "count"])
    apply(path, rows, without=["key", "source"])
    assert TermDecision.objects.get().source == "dropped"


def test_flags_and_broader_are_set_and_cleared(passages, rows, path):
    cleared, marked = {"decision": "right", "flag": ""}, {"decision": "right", "flag": "Obsolete", "broader": "TRUE"}
    apply(path, filled(rows, consumption=cleared, measles=marked))
    assert link_in(passages[0]).flag == "none"
    assert (link_in(passages[2]).flag, link_in(passages[2]).broader) == ("obsolete", True)


@pytest.mark.parametrize("without", [[], ["key"]])
def test_untouched_rows_store_nothing_and_a_change_keeps_flags_and_exceptions(passages, corpus, curator, path, without):
    exception = line(passages[1], "consumption", is_exception=True)
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, flags={"consumption": "obsolete"}, lines=[exception])
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="Officer")
    rows = write(path)
    assert "changes nothing" in apply(path, rows, without=without)
    apply(path, filled(rows, consumption=MALARIA))
    assert (link_in(passages[0]).concept, link_in(passages[0]).flag) == (MALARIA, "obsolete")
    assert MALARIA not in concepts(passages[1])


def test_a_sheet_written_before_a_later_run_reaches_the_names_new_concept(passages, corpus, rows, path):
    corpus.shown_run = suggest(passages[2], {"measles": MALARIA}, Run.objects.create(corpus=corpus, linker="cbel"))
    corpus.save()
    apply(path, filled(rows, measles="right"))
    passages[2].refresh_from_db()
    assert checked(passages[2]) == [("measles", MEASLES, "rule")]


def test_only_a_reviewer_can_be_named(rows, path, expert):
    with pytest.raises(CommandError, match="“expert” is no reviewer"):
        apply(path, filled(rows, measles="none"), "--reviewer", "expert")
