"""What each release stored opens whole. `keep.py` made the folders, which are never written again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from annotator.jobs.tasks import run_job
from tests.annotator.site.backups.test_backups import rows
from tests.sites import Site

pytestmark = pytest.mark.slow

RELEASES = sorted(path for path in (Path(__file__).parent / "kept").iterdir() if path.is_dir())
JOB_PATH = ("annotator.job", "work")  # now its kind, by which the waiting jobs are run below


def run_waiting_jobs():
    """Runs in the site."""
    from annotator.models import Job

    for job in Job.objects.unfinished().order_by("pk"):
        run_job(job)
    return list(Job.objects.values_list("title", "status", "summary"))


def state():
    """Runs in the site."""
    from annotator.models import Decision, Dispute, Passage, Reading, Run, Suggestion

    return {
        "outdated": Passage.objects.filter(gold_is_outdated=True).count(),
        "gold": list(Passage.objects.gold().order_by("line").values_list("line", flat=True)),
        "disputes": list(Dispute.objects.values_list("state", flat=True)),
        "incomplete_decisions": Decision.objects.filter(links_digest="").count(),
        "sources": sorted(set(Reading.objects.values_list("source", flat=True))),
        "learned_from": [run.learned_from.count() for run in Run.objects.order_by("pk")],
        "from_lexicon": list(Suggestion.objects.filter(from_lexicon=True).order_by("pk").values_list("pk", flat=True)),
    }


def import_exports(folder):
    """Runs in the site. The new readings from each format, in the corpus that it came from and in a new one."""
    from annotator.exchange.annotations.importing import import_annotations

    return {
        path.name: [import_annotations(name, [path]).done["readings"] for name in ("Kept", path.name)]
        for path in sorted(Path(folder).iterdir())
    }


def assert_whole(site, release, but=()):
    """Later versions may add fields and rows, and must lose none."""
    now = {(row["model"], row["pk"]): row["fields"] for row in site.call(rows)}
    kept_rows = json.loads((release / "rows.json").read_text())
    for row in kept_rows:
        kept = {name: value for name, value in row["fields"].items() if (row["model"], name) not in [*but, JOB_PATH]}
        assert kept.items() <= now[row["model"], row["pk"]].items()
    suggestions = [row for row in kept_rows if row["model"] == "annotator.suggestion"]
    period_names = sorted(row["pk"] for row in suggestions if row["fields"]["reason"] == "period name: phthisis")
    assert 0 < len(period_names) < len(suggestions)
    # The second run took a name from the team's file, which was written after the passage was read.
    expected = {"outdated": 0, "gold": [1, 4], "disputes": ["settled"], "sources": ["site"], "learned_from": [0, 1]}
    assert site.call(state) == expected | {"incomplete_decisions": 0, "from_lexicon": period_names}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_data_directory_opens_whole_knows_its_exports_and_does_its_waiting_jobs(release, tmp_path):
    site = Site(tmp_path)
    shutil.unpack_archive(release / "data.zip", site.data)
    shutil.unpack_archive(release / "exports.zip", tmp_path / "exports")
    site.run("setup")
    assert_whole(site, release, but=[("annotator.run", "learned_from")])
    added = site.call(import_exports, str(tmp_path / "exports"))
    assert added == {"jsonl": [0, 7], "hf": [0, 7]} | {name: [0, 2] for name in ("bioc", "brat", "elevant", "pubtator")}
    jobs = site.call(run_waiting_jobs)
    assert [status for _, status, _ in jobs] == ["done"] * 6, jobs


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_backup_is_restored_whole(release, tmp_path):
    site = Site(tmp_path)
    site.run("restore", release / "backup.zip")
    cancelled = [("annotator.job", "status"), ("annotator.job", "summary")]
    assert_whole(site, release, but=[("annotator.run", "learned_from"), *cancelled])


def review_first_name():
    """Runs in the site. Returns the bases of the checked links that the decision reaches."""
    from annotator.checking.records import Line, Scope
    from annotator.models import Corpus, Source
    from annotator.review.concordance import concordance
    from annotator.review.names import NameFilter, list_names
    from tests.reviewing import decide_name

    corpus = Corpus.objects.get()
    row = list_names(corpus, NameFilter(source=Source.SUGGESTED)).rows[0]
    first = concordance(None, corpus, Scope(row.name)).lines[0]
    lines = [Line(first.passage, first.start, first.end, first.text)]
    decide_name(None, corpus, row.text, row.name.suggested, lines=lines)
    return review_state()


def review_state():
    """Runs in the site."""
    from annotator.models import DroppedCandidate, Passage
    from tests.reviewing import checked

    links = [link for passage in Passage.objects.order_by("pk") for link in checked(passage)]
    return {"links": links, "dropped": DroppedCandidate.objects.count()}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_kept_site_can_be_reviewed_and_a_backup_holds_that(release, tmp_path):
    site, restored = Site(tmp_path / "site"), Site(tmp_path / "restored")
    shutil.unpack_archive(release / "data.zip", site.data)
    site.run("setup")
    assert "seen" in [basis for *_, basis in site.call(review_first_name)["links"]]
    site.run("prelink", "Kept", "--linker", "retrieval", "--threshold", "1")  # so that it drops every candidate
    reviewed = site.call(review_state)
    assert reviewed["dropped"] and "seen" in [basis for *_, basis in reviewed["links"]]
    site.run("backup", tmp_path / "backup.zip")
    restored.run("restore", tmp_path / "backup.zip")
    assert not any(row["model"].startswith("annotator.index") for row in restored.call(rows))
    assert restored.call(review_state) == reviewed


def upgraded_state():
    """Runs in the site."""
    from annotator.models import Corpus, GoldMention, Reading, Run

    return {
        "gold": GoldMention.objects.count(),
        "queue_is_outdated": Corpus.objects.get().queue_is_outdated,
        "run": Run.objects.values_list("linker", "model", "exam__model").get(pk=1),
        "rejections_with_a_reading": Reading.objects.filter(user__username="historian", passage__line=2).count(),
        "imported": list(Reading.objects.filter(source="file").values_list("pk", flat=True)),
    }


def test_an_upgrade_corrects_what_the_first_release_could_get_wrong(tmp_path):
    site = Site(tmp_path)
    shutil.unpack_archive(Path(__file__).parent / "kept" / "97a77fd" / "data.zip", site.data)
    with closing(sqlite3.connect(site.data / "nosograph.sqlite3")) as database:
        database.executescript("""
            UPDATE annotator_corpus SET readings_required = 3;
            UPDATE annotator_run SET linker = 'cbel', model = 'tiny', exam = '{"overruled": true}' WHERE id = 1;
            DELETE FROM annotator_reading
                WHERE (passage_id, user_id) IN (SELECT passage_id, user_id FROM annotator_rejection);
            UPDATE annotator_reading SET started_at = updated_at WHERE id = 1;
        """)
    site.run("setup")
    expected = {"gold": 0, "run": ["retrieval", "", "tiny"], "rejections_with_a_reading": 1, "imported": [1]}
    assert site.call(upgraded_state) == expected | {"queue_is_outdated": True}
