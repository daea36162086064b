"""An export holds nothing that was excluded, and lacks nothing else."""

import json

import pytest
from django.core.management import CommandError

from annotator.annotating import actions
from annotator.corpora.settings import set_excluded
from annotator.exchange.export.query import ExportQuery
from annotator.formats.annotations.registry import FORMATS
from annotator.jobs.tasks import run_job
from annotator.models import Corpus, ExportedPassage, Exposure, Job, Passage, Run
from tests.annotator.blindness.walker import unpacked
from tests.annotator.exchange.commands import ASTHMA, export, import_files
from tests.builders import annotate, make_passages, read, suggest
from tests.visiting import Visitor


@pytest.fixture
def withdrawn(campaign, corpus, expert, teammate):
    """An excluded document with gold, from which a run has learned a name."""
    (passage,) = make_passages(
        corpus, "The withdrawn wheeze.", name="withdrawn.txt", title="Withdrawn", source="withdrawn"
    )
    for reader in (expert, teammate):
        annotate(reader, passage, "withdrawn wheeze", ASTHMA, flag="historical")
        read(reader, passage)
    run = suggest(passage, {"withdrawn": ASTHMA}, Run.objects.get())
    run.learned_from.add(passage.document)
    Run.objects.update(parameters={"learned": [{"name": "withdrawn wheeze", "concept": ASTHMA}]})
    set_excluded(corpus, passage.document.passages.all(), True)
    return passage


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "\n".join(f"{path.name} {path.read_bytes()!r} {unpacked(path.read_bytes())}" for path in files).lower()


@pytest.mark.parametrize("whose", [(), ("--annotator", "expert"), ("--run",)])
@pytest.mark.parametrize("form", sorted(FORMATS.keys() - {"jsonl"}))
def test_an_excluded_document_is_in_no_export(withdrawn, tmp_path, form, whose):
    whose = (*whose, Run.objects.get().pk) if whose == ("--run",) else whose
    said = export(tmp_path, "--format", form, *whose)
    assert "withdrawn" not in contents(tmp_path)
    assert (said["left_out"]["excluded passages"], said["counts"]["documents"]) == (1, 1)


def test_the_lossless_format_holds_it_marked_and_says_so(withdrawn, tmp_path):
    said = export(tmp_path, "--format", "jsonl")
    assert "withdrawn wheeze" in contents(tmp_path)
    assert said["kept"] == {"excluded passages, marked as such": 1}
    import_files(said["path"])
    assert Passage.objects.get(corpus__name="Copy", is_excluded=True).text == withdrawn.text


def test_an_exclusion_reaches_a_copy_in_which_people_have_worked(campaign, corpus, tmp_path):
    import_files(export(tmp_path / "all.jsonl", "--format", "jsonl")["path"])
    set_excluded(corpus, corpus.passages.filter(number=1), True)
    said = import_files(export(tmp_path / "all.jsonl", "--format", "jsonl")["path"])
    assert said["changed"] == {"passages that the file marks as excluded, and that now are": 1}
    assert Passage.objects.get(corpus__name="Copy", number=1).is_excluded


def test_a_linker_is_not_given_an_excluded_passage_to_quote(campaign, corpus):
    set_excluded(corpus, corpus.passages.filter(number=1), True)
    assert [each.id for each in campaign[0].document.as_text().passages] == [each.pk for each in campaign[1:]]


def test_an_export_fails_if_a_passage_is_excluded_meanwhile(campaign, corpus, tmp_path, monkeypatch):
    query = ExportQuery.passages

    def query_and_exclude(*arguments):
        yield from query(*arguments)
        set_excluded(corpus, corpus.passages.filter(number=1), True)

    monkeypatch.setattr(ExportQuery, "passages", query_and_exclude)
    with pytest.raises(CommandError, match="export again"):
        export(tmp_path / "rows.csv", "--format", "csv")
    assert not list(tmp_path.iterdir()) and not ExportedPassage.objects.exists()


@pytest.fixture
def reading_lead(campaign, lead):
    """Has pressed "Start annotating". Another's labels and a suggestion lie in their queue."""
    actions.start_or_resume(lead, campaign[3])
    return lead


def test_a_lead_with_a_queue_confirms_and_gets_the_whole(reading_lead, campaign, corpus, tmp_path):
    visitor = Visitor(reading_lead)
    asked = visitor.send("export", corpus.pk, format="jsonl")
    assert "2 passages that you have still to read" in asked.text and 'name="confirm"' in asked.text
    assert not Job.objects.exists() and not Exposure.objects.filter(user=reading_lead).exists()
    visitor.send("export", corpus.pk, format="jsonl", confirm="on")
    run_job(Job.objects.get())
    export(tmp_path / "shell.jsonl", "--format", "jsonl")
    downloaded = visitor.open("job_download", Job.objects.get().pk).getvalue().decode().splitlines()
    rows = [[json.loads(line) for line in lines] for lines in (downloaded, (tmp_path / "shell.jsonl").open())]
    for row in (rows[0][-1], rows[1][-1]):
        del row["readings"][0]["saw_suggestions"]  # which the export itself has changed
    assert rows[0] == rows[1]
    helped = set(Exposure.objects.filter(user=reading_lead).values_list("passage__number", "kind"))
    assert helped == {(3, "others"), (3, "labels"), (4, "suggestions")}
    assert read(reading_lead, campaign[3]).is_assisted


def test_the_api_asks_for_the_same_confirmation(reading_lead, corpus):
    visitor = Visitor(reading_lead)
    refused = visitor.open("api:corpus-export", corpus.pk)
    assert (refused.status_code, "confirm=true" in refused.json()["detail"]) == (409, True)
    assert visitor.open("api:corpus-export", corpus.pk, confirm="true").status_code == 200


def test_nothing_is_asked_of_an_export_that_shows_no_such_label(reading_lead, corpus):
    assert Visitor(reading_lead).open("api:corpus-export", corpus.pk, format="bioc").status_code == 200
    assert not Exposure.objects.filter(user=reading_lead).exists()


def test_labels_that_arrive_while_the_job_waits_are_not_shown_unasked(corpus, lead, expert):
    (passage,) = make_passages(corpus, "He had asthma.")
    actions.start_or_resume(lead, passage)
    Visitor(lead).send("export", corpus.pk, format="csv")
    read(expert, passage, {"asthma": ASTHMA})
    run_job(Job.objects.get())
    assert Job.objects.values_list("status", "download").get() == ("failed", "")
    assert Corpus.objects.get().readings.get(user=lead).is_assisted is False
