"""JSON Lines carries all of term review, so that another site has the same checked tier."""

import json
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.annotating import actions
from annotator.checking.history import histories, in_force, reviewers_differ
from annotator.formats.annotations.header import TermDecisionRecord
from annotator.formats.annotations.records import KeptDifferenceRecord, ReviewedLineRecord
from annotator.jobs.tasks import run_job
from annotator.models import (
    Corpus,
    DroppedCandidate,
    Exposure,
    KeptDifference,
    Passage,
    Removal,
    ReviewedLine,
    Role,
    Source,
    TermDecision,
    User,
)
from annotator.removal.removing import restore
from linking.spans import Prediction
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, export, import_files
from tests.annotator.exchange.test_whole_round_trip import without_keys
from tests.builders import make_corpus, make_member, make_passages, read
from tests.commands import run
from tests.reviewing import checked, decide_name, line
from tests.visiting import Visitor


def tier(name):
    passages = Passage.objects.visible().filter(corpus__name=name).order_by("document__name", "line")
    return [(passage.text, checked(passage)) for passage in passages]


def export_whole(path, *flags, selector="Journal"):
    export(path, "--format", "jsonl", *flags, selector=selector)
    return path


def rows_of(path):
    return [json.loads(row) for row in path.read_text().splitlines()]


def comparable(path):
    rows = [row | {"dropped": list(row.get("dropped", {}).values())} for row in rows_of(path)]
    return without_keys(rows)


def edited(path, change):
    rows = rows_of(path)
    change(rows)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    ("model", "carried", "implied"),
    [
        (
            TermDecision,
            TermDecisionRecord.model_fields,
            {"id", "term", "user", "sheet", "annotation_import", "withdrawal_import"},
        ),
        (ReviewedLine, ReviewedLineRecord.model_fields, {"id", "passage"}),
        (KeptDifference, KeptDifferenceRecord.model_fields, {"id", "passage", "user"}),
        (DroppedCandidate, Prediction.__dataclass_fields__, {"id", "term", "run", "passage", "concept"}),
    ],
)
def test_every_column_is_carried(model, carried, implied):
    """But for those that follow from others or go by another name, and those that say how it came to this site."""
    assert {field.name for field in model._meta.fields} - implied <= set(carried)


def test_all_of_it_comes_back_and_a_second_import_adds_nothing(reviewed, curator, tmp_path):
    reviewed.consumption.kept_differences.create(passage=reviewed.seen, digest="abc", user=curator)
    KeptDifference.objects.create(passage=reviewed.seen, digest="of a file's rule", user=curator)
    path = export_whole(tmp_path / "first.jsonl")
    preview, said = import_files(path, "--dry-run"), import_files(path)
    assert preview["counts"] == said["counts"]
    assert (said["counts"]["term decisions"], said["counts"]["reviewed lines"]) == (7, 4)
    assert tier("Copy") == tier("Journal")
    assert comparable(export_whole(tmp_path / "second.jsonl", selector="Copy")) == comparable(path)
    for name in ("Copy", "Journal"):
        for flags in (["--dry-run"], []):
            assert not any(import_files(path, *flags, corpus=name)["counts"].values())
    assert (TermDecision.objects.count(), ReviewedLine.objects.count(), DroppedCandidate.objects.count()) == (14, 8, 2)
    assert TermDecision.objects.filter(corpus__name="Copy", annotation_import=None).count() == 0
    assert KeptDifference.objects.count() == 4


def test_reviewers_who_are_unknown_here_get_accounts_that_cannot_sign_in(reviewed, curator, tmp_path):
    path = export_whole(tmp_path / "out.jsonl")
    path.write_text(path.read_text().replace(curator.pseudonym, "expert-abroad"))
    said = run("import_annotations", "Copy", path, "--dry-run")
    assert "Would store 4 term decisions as expert-abroad, a new account" in said
    assert not User.objects.filter(pseudonym="expert-abroad").exists()
    import_files(path)
    reviewer = User.objects.get(pseudonym="expert-abroad")
    assert not reviewer.can_sign_in and TermDecision.objects.filter(user=reviewer).count() == 4
    assert Exposure.objects.filter(user=reviewer).count() == 3


def test_a_reading_from_before_the_review_stays_unassisted(corpus, curator, tmp_path):
    (passage,) = make_passages(corpus, "The morbilli came.")
    read(curator, passage)
    decide_name(curator, corpus, "morbilli", "", MEASLES, source=Source.ADDED, lines=[line(passage, "morbilli")])
    import_files(export_whole(tmp_path / "out.jsonl"))
    assert not Corpus.objects.get(name="Copy").readings.get().is_assisted


def test_a_newer_file_withdraws_a_decision_and_an_older_one_does_not_bring_it_back(reviewed, curator, tmp_path):
    older = export_whole(tmp_path / "older.jsonl")
    import_files(older)
    actions.withdraw_term_decision(curator, reviewed.consumption)
    assert import_files(export_whole(tmp_path / "newer.jsonl"))["counts"]["withdrawals of term decisions"] == 1
    assert import_files(older)["left_out"]["term decisions that have been withdrawn here since"] == 1
    assert tier("Copy") == tier("Journal")
    assert checked(reviewed.seen) == [("asthma", ASTHMA, "suggested")]


def test_an_imports_decisions_and_withdrawals_go_and_come_back_with_it(reviewed, curator, tmp_path):
    import_files(export_whole(tmp_path / "older.jsonl"))
    before = tier("Copy")
    actions.withdraw_term_decision(curator, reviewed.consumption)
    decide_name(curator, reviewed.seen.corpus, "asthma", ASTHMA, None)
    import_files(export_whole(tmp_path / "newer.jsonl"))
    run("remove", "Copy", "--import", Corpus.objects.get(name="Copy").annotation_imports.first().pk, "--yes")
    assert tier("Copy") == before != tier("Journal")
    restore(Removal.objects.get())
    assert tier("Copy") == tier("Journal")


def test_the_browser_previews_the_decisions_and_then_stores_them(reviewed, lead, tmp_path):
    copy, visitor = make_corpus("Copy"), Visitor(lead)
    copy.add_member(lead, Role.LEAD)
    with export_whole(tmp_path / "out.jsonl").open("rb") as file:
        address = visitor.send("import_annotations", copy.pk, files=file).url
    preview = copy.jobs.get()
    run_job(preview)
    assert "4 term decisions as" in visitor.get(address).text
    assert not copy.term_decisions.exists()
    visitor.send("annotations_confirm", copy.pk, preview.pk)
    run_job(copy.jobs.unfinished().get())
    assert tier("Copy") == tier("Journal")


def test_a_decision_from_elsewhere_does_not_overrule_one_that_its_author_never_saw(reviewed, corpus, lead, tmp_path):
    import_files(export_whole(tmp_path / "out.jsonl"))
    copy = Corpus.objects.get(name="Copy")
    local = decide_name(make_member(copy, "local", "curator"), copy, "asthma", ASTHMA)
    decide_name(lead, corpus, "asthma", ASTHMA, None, settles=True)
    assert sum(import_files(export_whole(tmp_path / "out.jsonl"))["changed"].values()) == 1
    (history,) = histories(copy, [local.term]).values()
    assert in_force(history) == local and reviewers_differ(history)


def test_a_decision_dated_in_the_future_can_be_decided_again(reviewed, curator, tmp_path):
    TermDecision.objects.filter(pk=reviewed.consumption.pk).update(at=timezone.now() + timedelta(days=400))
    import_files(export_whole(tmp_path / "out.jsonl"))
    assert not TermDecision.objects.filter(corpus__name="Copy", at__gt=timezone.now()).exists()


def test_some_documents_take_only_their_own_names_and_lines(reviewed, corpus, curator, tmp_path):
    decide_name(curator, corpus, "asthma", ASTHMA, comment="Compare: the consumption of beer.")
    said = export(path := tmp_path / "leeds.jsonl", "--format", "jsonl", selector="Leeds")
    assert not any(word in path.read_text() for word in ("morbilli", "wheezes", "beer"))
    assert said["left_out"]["term decisions on names that stand in none of these passages"] == 3
    assert said["left_out"]["comments that quote a passage"] == 1
    import_files(path)
    assert tier("Copy") == tier("Journal")[:3]
    import_files(export_whole(tmp_path / "york.jsonl", selector="York"))
    assert tier("Copy") == tier("Journal")


def test_without_the_text_it_comes_back_onto_the_same_texts(reviewed, corpus, curator, tmp_path):
    (long,) = make_passages(corpus, "Few of those poor morbilli cases were ever seen.")
    copy = make_corpus("Copy")
    for document in corpus.documents.order_by("pk"):
        make_passages(copy, *document.passages.order_by("line").values_list("text", flat=True), name=document.name)
    expected = tier("Journal")
    quoting = {"before": "of those poor", "after": "cases were ever"}
    decide_name(curator, corpus, "morbilli", "", None, source=Source.ADDED, lines=[line(long, "morbilli")], **quoting)
    said = export(path := tmp_path / "out.jsonl", "--format", "jsonl", "--no-text")
    assert said["left_out"]["term decisions whose words quote a passage"] == 1
    assert "poor" not in path.read_text()
    import_files(path)
    assert tier("Copy") == expected


def test_the_version_rises_only_for_a_file_with_term_decisions(reviewed, expert, tmp_path):
    assert rows_of(export_whole(tmp_path / "all.jsonl"))[0]["version"] == 2
    read(expert, reviewed.seen)
    header, passage = rows_of(export_whole(tmp_path / "one.jsonl", "--annotator", "expert"))
    assert (header["version"], header["term_decisions"], passage["reviewed_lines"]) == (1, [], [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows[0].update(term_decisions=[]), "line 2: the passage names the term decision"),
        (lambda rows: rows[0]["term_decisions"][1].update(verdict="maybe"), "term_decisions.1.verdict"),
        (lambda rows: rows[0]["term_decisions"][1].update(flags={"": "old"}), "term_decisions.1.flags"),
        (lambda rows: rows[0]["term_decisions"][1].update(text=" - "), "term_decisions.1.text"),
        (lambda rows: rows[1]["reviewed_lines"][0].update(start=1), "line 2: the quote is"),
        (lambda rows: rows[4].update(suggestions={}), "line 5: the dropped candidates"),
    ],
)
def test_a_damaged_file_stores_nothing(reviewed, tmp_path, change, cause):
    with pytest.raises(CommandError, match=cause):
        run("import_annotations", "Copy", edited(export_whole(tmp_path / "out.jsonl"), change))
    assert not Corpus.objects.filter(name="Copy").exists()


def test_lines_follow_a_replaced_text(corpus, curator, tmp_path):
    (path := tmp_path / "Leeds.txt").write_text("The milk consumption rose in the towne last year.\n")
    run("import_corpus", "Journal", path)
    lines = [line(corpus.passages.get(), "consumption", is_exception=True, concept=ASTHMA)]
    decide_name(curator, corpus, "consumption", "", TUBERCULOSIS, source=Source.ADDED, lines=lines)
    path.write_text("A new first line, of consumption.\nThe fresh milk consumption rose in the town last year.\n")
    run("import_corpus", "Journal", path, "--replace")
    expected = [[("consumption", TUBERCULOSIS, "rule")], [("consumption", ASTHMA, "seen")]]
    assert [links for _, links in tier("Journal")] == expected
    import_files(export_whole(tmp_path / "out.jsonl"))
    assert tier("Copy") == tier("Journal")
