"""Checked links leave the site under their own name, and never come back as someone's reading."""

import csv
import json

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotator.corpora.settings import set_excluded
from annotator.exchange.export.exporting import export as export_scope
from annotator.exchange.export.scope import ConfirmationNeeded, ExportOptions, ExportScope
from annotator.formats.annotations.gold import read_gold
from annotator.formats.annotations.registry import FORMATS
from annotator.models import Corpus, ExportedPassage, Exposure, Job, Passage, Reading, ReviewedLine, Suggestion, User
from annotator.progress import Silent
from ontology.errors import InputError
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, export, import_files
from tests.builders import make_passages, read, suggest
from tests.reviewing import decide_name

IMPORTED = ("hf", "jsonl", "pubtator", "bioc", "bioc-json", "brat", "inception", "elevant")
LINKS = [
    [("consumption", TUBERCULOSIS, "seen"), ("asthma", ASTHMA, "suggested")],
    [],
    [("consumption", TUBERCULOSIS, "rule"), ("gouty measles", MEASLES, "rule")],
    [("wheezes", ASTHMA, "rule")],
    [],
    [("morbilli", MEASLES, "seen")],
]


def links(rows):
    return [[(each["text"], each["concept"], each["basis"]) for each in row["entities"]] for row in rows]


def export_checked(folder, format, *flags):
    path = folder / f"out{FORMATS[format].suffix}"
    export(path, "--checked", "--format", format, *flags)
    return path


def test_a_corpus_without_gold_opens_as_its_checked_links(reviewed, curator, tmp_path, load):
    export(tmp_path / "out")
    rows = load()["train"]
    assert links(rows) == LINKS
    decided, suggested = rows[0]["entities"]
    assert (decided["reviewer"], decided["decision"]) == (curator.pseudonym, str(reviewed.consumption.key))
    assert (suggested["reviewer"], suggested["decision"], suggested["confidence"]) == (None, None, 0.9)
    assert "consumption" in [each["text"] for each in load("suggestions")["train"][1]["entities"]]


def test_a_file_of_names_alone_makes_a_checked_tier(corpus, tmp_path, load, write_names):
    suggest(make_passages(corpus, "Of the heaves.")[0], {"heaves": MEASLES})
    assert "No name is decided yet" in " ".join(export(tmp_path / "out")["notes"])
    write_names(f"name,concept\nheaves,{ASTHMA}")
    export(tmp_path / "out")
    assert links(load("checked")["train"]) == [[("heaves", ASTHMA, "rule")]]


def test_the_dataset_lists_the_decisions_in_force(reviewed, tmp_path, load):
    export(tmp_path / "out")
    rows = load("term_decisions")["train"]
    assert list(zip(rows["text"], rows["after"], rows["verdict"], strict=True)) == [
        ("consumption", "", "link"),
        ("consumption", "of beer", "none"),
        ("measles", "", "link"),
        ("wheezes", "", "link"),
        ("morbilli", "", "link"),
    ]
    assert (rows[0]["flags"], rows[0]["comment"]) == ([{"form": "", "flag": "historical"}], "")


def test_gold_stays_the_default_and_takes_nothing_from_a_decision(reviewed, expert, teammate, tmp_path, load):
    for reader in (expert, teammate):
        read(reader, reviewed.seen, {"asthma": ASTHMA})
    export(tmp_path / "out")
    assert [[each["text"] for each in row["entities"]] for row in load()["train"]] == [["asthma"]]
    assert links(load("checked")["train"]) == LINKS
    export(tmp_path / "out", "--checked")
    assert {path.parent.name for path in (tmp_path / "out").rglob("*.parquet")} == {"checked", "term_decisions"}
    assert "Agreement" not in (tmp_path / "out" / "README.md").read_text()


def test_the_card_gives_the_share_checked_and_thanks_reviewers_who_chose_it(reviewed, curator, lead, tmp_path):
    export(tmp_path / "out")
    card = (tmp_path / "out" / "README.md").read_text()
    assert "a decision has checked: 83.3%" in card and "Acknowledgements" not in card
    User.objects.filter(pk=curator.pk).update(credit_name="Cora Curator")
    User.objects.filter(pk=lead.pk).update(credit_name="Not In Force")
    said = export(tmp_path / "out")
    card = (tmp_path / "out" / "README.md").read_text()
    assert "- Cora Curator" in card and "Not In Force" not in card
    assert any("only reviewer" in note for note in said["notes"])


def test_a_name_of_an_excluded_passage_is_not_published(reviewed, corpus, tmp_path, load):
    set_excluded(corpus, Passage.objects.filter(pk=reviewed.added.pk), True)
    said = export(tmp_path / "out")
    assert "morbilli" not in str([load(name)["train"][:] for name in ("checked", "term_decisions")])
    assert said["left_out"]["term decisions on names that stand in none of these passages"] == 1


def test_a_test_split_keeps_its_documents_and_its_names_to_itself(reviewed, tmp_path, load):
    export(tmp_path / "out", "--splits", "50/50")
    checked, decisions = load("checked"), load("term_decisions")
    assert {name: set(rows["document"]) for name, rows in checked.items()} == {
        name: set(rows["document"]) for name, rows in load("suggestions").items()
    }
    only_in_test = {"Leeds": "measles", "York": "morbilli"}[checked["test"][0]["document"]]
    assert only_in_test in decisions["test"]["text"] and only_in_test not in decisions["train"]["text"]
    assert decisions["train"].num_rows + decisions["test"].num_rows == 5
    assert set(ExportedPassage.objects.filter(by_experts=True).values_list("use", flat=True)) == {"training", "test"}


def test_without_the_text_it_has_terms_and_checksums(reviewed, tmp_path, load):
    export(tmp_path / "out", "--checked", "--no-text")
    assert links(load()["train"]) == LINKS
    assert "Milk" not in str(load()["train"][:])


@pytest.mark.parametrize(
    ("format", "mark"),
    [
        ("jsonl", '"basis":"seen"'),
        ("pubtator", "\tchecked=seen"),
        ("bioc", '<infon key="basis">seen<'),
        ("bioc-json", '"basis": "seen"'),
        ("brat", "Checked T1 seen"),
        ("elevant", '"basis": "seen"'),
        ("inception", "checked-tier"),
    ],
)
def test_each_format_names_the_tier(reviewed, tmp_path, format, mark):
    path = export_checked(tmp_path, format)
    assert mark in "".join(each.read_text() for each in (path.iterdir() if path.is_dir() else [path]))


def test_a_spreadsheet_has_the_basis_and_no_annotator(reviewed, expert, curator, tmp_path):
    read(expert, reviewed.seen, {"asthma": ASTHMA})
    rows = list(csv.DictReader(export_checked(tmp_path, "csv").read_text("utf-8-sig").splitlines()))
    assert [(row["text"], row["concept"], row["basis"]) for row in rows] == [link for each in LINKS for link in each]
    assert {(row["annotator"], row["gold"]) for row in rows} == {("checked tier", "")}
    assert rows[0]["reviewer"] == curator.pseudonym


@pytest.mark.parametrize("flags", [[], ["--checked"]])
def test_sssom_has_the_decisions_though_there_is_no_gold(reviewed, tmp_path, flags):
    export(path := tmp_path / "out.sssom.tsv", "--format", "sssom", *flags)
    rows = list(csv.DictReader((row for row in path.read_text().splitlines() if row[0] != "#"), delimiter="\t"))
    assert {row["subject_label"] for row in rows} == {"consumption", "measles", "wheezes", "morbilli"}
    assert {row["tier"] for row in rows} == {"checked"}


def test_spacy_has_a_span_group_for_each_basis(reviewed, tmp_path):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    first = next(DocBin().from_disk(export_checked(tmp_path, "spacy")).get_docs(Vocab()))
    assert [[span.text for span in first.spans[f"checked_{basis}"]] for basis in ("seen", "rule", "suggested")] == [
        ["consumption"],
        [],
        ["asthma"],
    ]
    assert ExportedPassage.objects.filter(by_experts=True, use="training").count() == len(LINKS)


@pytest.mark.parametrize("format", IMPORTED)
def test_an_import_makes_no_reading_of_them_but_may_make_a_run(reviewed, tmp_path, format):
    path = export_checked(tmp_path, format)
    for corpus, flags in (("Copy", ()), ("Copy", ("--annotator", "ann")), ("Journal", ())):
        said = import_files(path, *flags, corpus=corpus)
        assert said["left_out"]["checked links, which are nobody's reading"] == 6
    assert not Reading.objects.exists()
    copy = Corpus.objects.get(name="Copy")
    assert (copy.passages.count(), copy.runs.count(), copy.term_decisions.count()) == (len(LINKS), 0, 0)
    assert import_files(path, "--run", "Theirs")["counts"]["suggestions"] == 6
    assert Suggestion.objects.filter(run__corpus=copy, text="gouty measles").exists()


def test_a_brat_file_without_links_is_no_reading_either(corpus, curator, tmp_path):
    suggest(make_passages(corpus, "Milk consumption.")[0], {"consumption": TUBERCULOSIS})
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, None)
    import_files(*export_checked(tmp_path, "brat").glob("*.ann"))
    assert Passage.objects.count() == 2 and not Reading.objects.exists()
    with pytest.raises(CommandError, match="pass for gold"):
        export_checked(tmp_path, "pubtator")


def test_rows_saved_from_the_dataset_are_neither_readings_nor_a_benchmark(reviewed, tmp_path, load):
    export(tmp_path / "out")
    load("checked")["train"].to_json(tmp_path / "rows.jsonl")
    assert import_files(tmp_path / "rows.jsonl")["counts"]["passages"] == len(LINKS)
    assert import_files(tmp_path / "out", corpus="Whole")["counts"]["suggestions"] == 6
    assert not Reading.objects.exists()
    for path in (tmp_path / "rows.jsonl", export_checked(tmp_path, "pubtator")):
        with pytest.raises(InputError, match="no gold"):
            read_gold(path)


@pytest.mark.parametrize("format", ["elevant", "bioc-json"])
def test_the_tiers_mark_holds_in_any_capitals(reviewed, tmp_path, format):
    path = export_checked(tmp_path, format)
    path.write_text(path.read_text().replace('"checked"', '"Checked "'))
    assert any("checked links" in what for what in import_files(path)["left_out"])
    assert not Reading.objects.exists()


def test_bioc_documents_stay_checked_without_their_collection(reviewed, tmp_path):
    path = export_checked(tmp_path, "bioc-json")
    path.write_text(json.dumps(json.loads(path.read_text())["documents"]))
    assert import_files(path)["counts"]["readings"] == 0


def test_a_further_column_named_like_the_tier_marks_nothing(corpus, expert, tmp_path):
    (passage,) = make_passages(corpus, "He had asthma.", columns={"nosograph_tier": "checked"})
    read(expert, passage, {"asthma": ASTHMA})
    for format in ("bioc", "bioc-json"):
        export(path := tmp_path / f"gold{FORMATS[format].suffix}", "--format", format, "--annotator", "expert")
        assert import_files(path, corpus=format)["counts"]["readings"] == 1


@pytest.mark.parametrize(("format", "checked"), [("hf", False), ("jsonl", False), ("csv", True), ("pubtator", True)])
def test_a_lead_who_reads_is_asked_first_and_then_counts_as_helped(reviewed, corpus, lead, tmp_path, format, checked):
    corpus.memberships.filter(user=lead).update(takes_passages=True)
    Exposure.objects.all().delete()
    documents = corpus.documents.visible()
    with pytest.raises(ConfirmationNeeded):
        export_scope(ExportScope(documents, ExportOptions(format, checked=checked), lead), tmp_path, Silent())
    assert not Exposure.objects.exists()
    export_scope(ExportScope(documents, ExportOptions(format, checked=checked, confirm=True), lead), tmp_path, Silent())
    helped = set(Exposure.objects.filter(user=lead).values_list("passage", flat=True))
    assert {reviewed.seen.pk, reviewed.dropped.pk, reviewed.added.pk} <= helped
    assert reviewed.untouched.pk not in helped
    excepted = ReviewedLine.objects.filter(is_exception=True).exclude(decision__user=lead).values("passage")
    assert excepted and not excepted.exclude(passage__in=Exposure.objects.filter(kind="others").values("passage"))


def test_the_page_and_the_api_offer_it(reviewed, corpus, lead, client):
    client.force_login(lead)
    client.post(reverse("export", args=[corpus.pk]), {"format": "csv", "whose": "checked"})
    assert Job.objects.get().arguments["checked"]
    answer = client.get(f"/api/v1/corpora/{corpus.pk}/export/", {"format": "jsonl", "checked": "true"})
    header, *rows = map(json.loads, b"".join(answer.streaming_content).splitlines())
    assert header["tier"] == "checked" and [len(row["checked"]) for row in rows] == list(map(len, LINKS))
    assert not any(row["gold"] or row["readings"] or row["suggestions"] for row in rows)


def test_it_is_refused_with_a_run_or_before_any(corpus, tmp_path):
    make_passages(corpus, "He had asthma.")
    for format in ("hf", "csv"):
        with pytest.raises(CommandError, match="no run has done"):
            export_checked(tmp_path, format)
    with pytest.raises(CommandError, match="choose one"):
        export_checked(tmp_path, "hf", "--run", "1")
    assert not list(tmp_path.iterdir())
