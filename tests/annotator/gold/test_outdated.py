"""Gold is never served by settings that have been changed, however the work of recomputing it ends."""

import json
import threading
import time

import pytest
from django.db import connection, transaction

from annotator.corpora import settings
from annotator.gold.store import recompute_gold
from annotator.jobs.tasks import run_job
from annotator.models import Corpus, GoldMention, Job, Passage
from tests.builders import make_passages, read
from tests.commands import run
from tests.visiting import Visitor

GOUT = {"gout": "DOID:13189"}


@pytest.fixture
def save_and_cancel(corpus, lead, expert, teammate, monkeypatch):
    """One passage has two readings and one has one, in a corpus that is large enough to need a job."""
    monkeypatch.setattr(settings, "MAX_PASSAGES_WITHOUT_JOB", 1)
    twice, once = make_passages(corpus, "A case of gout.", "More gout.")
    for reader, passage in ((expert, twice), (teammate, twice), (expert, once)):
        read(reader, passage, GOUT)

    def save(**changes):
        visitor = Visitor(lead)
        form = visitor.form_on("corpus_settings", corpus.pk, holding="licence")
        visitor.send("corpus_settings", corpus.pk, **form | changes)
        Job.objects.get().cancel()

    return save


def exported_gold(folder):
    run("export_dataset", "--format", "jsonl", "--out", folder / "all.jsonl")
    return [json.loads(line)["gold"] is not None for line in (folder / "all.jsonl").read_text().splitlines()[1:]]


def test_raising_the_readings_withdraws_gold_at_once(save_and_cancel, tmp_path):
    save_and_cancel(readings_required=3)
    assert not GoldMention.objects.exists() and not Passage.objects.gold().exists()
    assert exported_gold(tmp_path) == [False, False]


@pytest.mark.parametrize("route", ["export", "metrics", "api", "page"])
def test_whoever_asks_for_gold_gets_it_by_the_new_settings(save_and_cancel, corpus, lead, tmp_path, route):
    save_and_cancel(readings_required=1)
    count = {
        "export": lambda: sum(exported_gold(tmp_path)),
        "metrics": lambda: json.loads(run("metrics", "--json"))["passages"]["gold"],
        "api": lambda: len(Visitor(lead).open("api:gold-list").json()["results"]),
        "page": lambda: Visitor(lead).open("export", corpus.pk).context["counts"]["gold"],
    }
    assert count[route]() == 2


@pytest.mark.parametrize("changes", [{"readings_required": 1}, {"sample_size": 1}])
def test_saving_again_finishes_what_a_cancelled_job_left(save_and_cancel, corpus, lead, changes):
    save_and_cancel(**changes)
    visitor = Visitor(lead)
    visitor.send("corpus_settings", corpus.pk, **visitor.form_on("corpus_settings", corpus.pk, holding="licence"))
    run_job(Job.objects.unfinished().get())
    assert Passage.objects.gold().count() == (2 if "readings_required" in changes else 1)
    assert Passage.objects.filter(in_sample=True).count() == changes.get("sample_size", 2)
    assert not Corpus.objects.get().queue_is_outdated


def test_gold_that_is_as_it_was_is_not_written_again(corpus, expert, teammate):
    (passage,) = make_passages(corpus, "A case of gout.")
    for reader in (expert, teammate):
        read(reader, passage, GOUT)
    before = list(GoldMention.objects.values())
    recompute_gold([passage.pk])
    assert list(GoldMention.objects.values()) == before != []


@pytest.mark.django_db(transaction=True)
def test_a_save_that_is_under_way_leaves_no_gold_by_the_old_settings(corpus, lead, expert, teammate):
    (passage,) = make_passages(corpus, "A case of gout.")
    read(expert, passage, GOUT)
    has_saved = threading.Event()

    def save_slowly():
        with transaction.atomic():
            read(teammate, passage, GOUT)
            has_saved.set()
            time.sleep(0.3)
        connection.close()

    thread = threading.Thread(target=save_slowly)
    thread.start()
    assert has_saved.wait(60)
    settings.change_settings(lead, corpus, {"readings_required": 3})
    thread.join()
    assert (Passage.objects.get().finished_readings, GoldMention.objects.count()) == (2, 0)
