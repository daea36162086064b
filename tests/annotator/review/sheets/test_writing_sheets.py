import openpyxl
import pytest
from django.core.management import CommandError

from annotator.models import Exposure, Passage
from tests.annotator.checking.test_team_names import HEADER
from tests.builders import make_corpus, make_passages, suggest
from tests.commands import run
from tests.reviewing import checked, decide_name
from tests.sheets import MALARIA, MEASLES, TUBERCULOSIS, apply, filled, rows_of, save, write


def test_names_come_in_the_lists_order_with_their_examples(rows):
    assert [(row["term"].lower(), row["count"]) for row in rows] == [
        ("consumption", "2"),
        ("tuberculosis", "2"),
        ("measles", "1"),
    ]
    assert (rows[2]["concept"], rows[2]["label"], rows[2]["decision"]) == (MEASLES, "measles", "")
    assert rows[2]["example 1"] == "An outbreak of [measles], and of ague. (1929, passage 3)"
    assert (rows[0]["flag"], rows[0]["confidence"], rows[0]["state"]) == ("historical", "0.5", "open")


def test_decisions_and_parts_are_shown_with_their_authors(passages, corpus, curator, path):
    decide_name(curator, corpus, "measles", MEASLES, MALARIA)
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="Officer")
    shown = {(row["term"].lower(), row["after"]): (row["decision"], row["decided by"]) for row in write(path)}
    assert shown == {
        ("consumption", ""): ("", ""),
        ("tuberculosis", ""): ("", ""),
        ("tuberculosis", "officer"): ("none", "curator"),
        ("measles", ""): (MALARIA, "curator"),
    }


def test_an_unassisted_passage_is_neither_quoted_nor_counted(passages, corpus, path):
    corpus.unassisted_share = 0.5
    corpus.save()
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(number__in=[2, 3]).update(draw=0)
    assert {row["term"].lower(): row["count"] for row in write(path)} == {"consumption": "1", "tuberculosis": "2"}
    assert "milk" not in path.read_text() and "measles" not in path.read_text()


def test_examples_are_help_for_whoever_writes_or_applies_the_sheet(passages, curator, lead, path):
    rows = write(path, "--reviewer", "curator", "--limit", 1)
    assert set(Exposure.objects.values_list("user", "passage__number")) == {(curator.pk, 1), (curator.pk, 2)}
    apply(path, filled(rows, consumption="right"), "--reviewer", "lead", without=["example 1", "example 2"])
    assert set(Exposure.objects.filter(user=lead).values_list("passage__number", flat=True)) == {1, 2}
    assert checked(passages[0]) == [("consumption", TUBERCULOSIS, "rule")]


def test_a_workbook_offers_choices_and_comes_back(passages, tmp_path):
    path = tmp_path / "names.xlsx"
    run("review", "Journal", "--out", path)
    book = openpyxl.load_workbook(path)
    menu = book.active.data_validations.dataValidation[0]
    assert (book.active.freeze_panes, book.active["E1"].value, book.active["E2"].number_format) == (
        "B2",
        "decision",
        "@",
    )
    assert "right,none" in menu.formula1 and not menu.showErrorMessage
    book.active["E2"] = "None"
    book.save(path)
    apply(path)
    assert checked(passages[0]) == []


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_text_like_a_formula_stays_text_and_comes_back(corpus, tmp_path, ending):
    [passage] = make_passages(corpus, "=fever(1) came")
    suggest(passage, {"=fever": MEASLES})
    path = tmp_path / f"names.{ending}"
    run("review", "Journal", "--out", path)
    if ending == "csv":
        assert rows_of(path)[0]["term"] == "'=fever"
        save(path, [rows_of(path)[0] | {"decision": "none"}], without=["key"])
    else:
        book = openpyxl.load_workbook(path)
        assert (book.active["A2"].value, book.active["A2"].data_type) == ("=fever", "s")
        book.active["E2"] = "none"
        book.save(path)
    apply(path)
    assert checked(passage) == []


def test_a_sheet_is_written_over_only_once_its_decisions_are_applied(rows, path):
    assert len(write(path)) == 3
    before = save(path, filled(rows, measles="right")).read_bytes()
    with pytest.raises(CommandError, match="have not been applied"):
        write(path)
    assert path.read_bytes() == before
    apply(path)
    assert write(path)[-1]["decision"] == "right"


@pytest.mark.parametrize("cells", [{"comment": "ask Ann"}, {"my notes": "ask Ann"}])
def test_notes_are_not_written_over(rows, path, cells):
    save(path, filled(rows, measles=cells))
    with pytest.raises(CommandError, match="kept nowhere else"):
        write(path)


def test_another_file_is_not_written_over(passages, path):
    path.write_text("name,age\nAnn,3\n")
    with pytest.raises(CommandError, match="is not a review sheet"):
        write(path)


def test_the_start_of_document_names_narrows_the_sheet_but_not_its_decisions(passages, corpus, path):
    [other] = make_passages(corpus, "More measles.", name="lancet.txt")
    suggest(other, {"measles": MEASLES}, corpus.runs.get())
    assert "holds for the whole corpus" in run("review", "lan", "--out", path)
    assert [(row["term"], row["count"]) for row in rows_of(path)] == [("measles", "1")]
    run("review", "lan", "--apply", save(path, filled(rows_of(path), measles="none")))
    assert checked(other) == checked(passages[2]) == []


def test_a_selector_of_two_corpora_is_refused(passages, path):
    make_passages(make_corpus("Other"), "Text.")
    with pytest.raises(CommandError, match="“Journal”, “Other”"):
        run("review", "document_", "--out", path)


def test_a_corpus_with_no_run_gives_an_empty_sheet_and_says_why(corpus, path):
    make_passages(corpus, "Text.")
    assert "no suggestions yet" in run("review", "Journal", "--out", path)
    assert "changes nothing" in apply(path)


def test_a_file_of_names_is_shown_as_an_author_and_can_be_overruled(passages, path, write_names):
    names = write_names(f"{HEADER}measles,{MALARIA},,,")
    [row] = [row for row in write(path) if row["concept"] == MEASLES]
    assert (row["decision"], row["in force"], row["decided by"]) == ("", f"malaria ({MALARIA})", names.name)
    apply(path, [row | {"decision": "right"}])
    assert checked(passages[2]) == [("measles", MEASLES, "rule")]


def test_an_empty_sheet_says_why_it_is(corpus, path):
    [passage] = make_passages(corpus, "Of measles.")
    assert "no suggestions yet" in run("review", "Journal", "--out", path)
    suggest(passage, {"measles": MEASLES}, corpus.runs.create(linker="theirs", is_external=True))
    assert "chosen to show it" in run("review", "Journal", "--out", path)
    suggest(passage, {"measles": MEASLES}, corpus.runs.create(linker="retrieval"))
    corpus.unassisted_share = 1
    corpus.save()
    said = run("review", "Journal", "--out", path)
    assert "no such names" in said and "unassisted passages, about 100% of all" in said
