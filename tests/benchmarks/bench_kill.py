"""kill -9 of the server, a job's worker, an import, a prelink and a Dask worker, at random moments of their work."""

import hashlib
import random
import sqlite3
import threading
import time
from contextlib import closing, suppress

import httpx
import psutil

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, Expert
from tests.sites import wait_for

PASSAGES_A_KILL = 1000
LONG_DOCUMENT = 1500  # more than one transaction holds
rng = random.Random(1)


def query(site, sql):
    with closing(sqlite3.connect(site.data / "nosograph.sqlite3", timeout=30)) as database:
        return database.execute(sql).fetchall()


def count(site, table):
    return query(site, f"SELECT count(*) FROM annotator_{table}")[0][0]


def kill_at_work(site, table, find_process, within=0.25):
    """Kill soon after the table has grown, so that the moment falls in the work and not in the start-up."""
    before = count(site, table)
    wait_for(lambda: count(site, table) != before, 600)
    time.sleep(rng.uniform(0, within))
    process = find_process()
    assert process.status() != psutil.STATUS_ZOMBIE, "the work had ended before the kill"
    process.kill()
    wait_for(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


def suggestions(site):
    assert count(site, "run") == 1
    assert count(site, "coverage") == count(site, "passage")
    rows = query(
        site, 'SELECT passage_id, start, "end", concept, confidence FROM annotator_suggestion ORDER BY 1, 2, 3'
    )
    return len(rows), hashlib.sha256(repr(rows).encode()).hexdigest()


def forget_runs():
    from annotator.models import Run

    Run.objects.all().delete()


def start_prelink_job():
    from annotator.models import Corpus, User
    from annotator.runs.forms import PrelinkForm

    form = PrelinkForm({"linker": "retrieval"}, User.objects.create_user("lead"))
    assert form.is_valid()
    form.start(Corpus.objects.get())


def kill_imports(site, kills):
    for turn in range(kills):
        name, size = f"Import {turn}", 8 * LONG_DOCUMENT
        journal = campaign.write_journal(site.folder / "long.jsonl", size, per_document=LONG_DOCUMENT)
        process = site.start("import_corpus", name, journal)
        kill_at_work(site, "passage", lambda process=process: process)
        shown = "SELECT count(*) FROM annotator_passage WHERE number IS NOT NULL GROUP BY document_id"
        assert set(query(site, shown)) <= {(LONG_DOCUMENT,)}
        site.run("import_corpus", name, journal)
        assert query(site, shown) == [(LONG_DOCUMENT,)] * 8 * (turn + 1)
        assert count(site, "passage") == size * (turn + 1)
    print(f"import: {kills} kills; no part of a document was ever shown, and importing again completed it")


def kill_prelinks(site, kills, expected):
    for _ in range(kills):
        process = site.start("prelink", CORPUS, "--linker", "retrieval")
        kill_at_work(site, "coverage", lambda process=process: process)
    site.run("prelink", CORPUS, "--linker", "retrieval")
    assert suggestions(site) == expected
    print(f"prelink: {kills} kills; the same {expected[0]} suggestions as without")


def kill_workers(site, kills, expected):
    site.call(start_prelink_job)
    with site.serving() as server:
        for _ in range(kills):
            kill_at_work(site, "coverage", lambda: server.children()[-1])
        wait_for(lambda: query(site, "SELECT status FROM annotator_job") == [("done",)], 1200)
    assert suggestions(site) == expected
    print(f"worker: {kills} kills; the job ended by itself with the same suggestions")


def kill_dask_worker(site, kills, expected):
    process = site.start("prelink", CORPUS, "--linker", "retrieval", "--workers", 2)
    wait_for(lambda: count(site, "coverage") > count(site, "passage") / 3, 1200)
    kill_at_work(site, "coverage", lambda: next(p for p in process.children() if "spawn_main" in str(p.cmdline())))
    assert process.wait() == 0, site.log.read_text()
    assert suggestions(site) == expected
    print("Dask: one of two workers killed midway; the same suggestions as a single process")


def kill_servers(site, kills):
    server, ending = site.start_server(), threading.Event()
    experts = [Expert(site, *login) for login in site.call(campaign.add_experts, 3)]

    def retry(action, *arguments):
        while True:
            with suppress(httpx.TransportError):
                return action(*arguments)
            time.sleep(0.1)

    def work(expert):
        while not ending.is_set():
            retry(expert.next)
            for _ in range(5):
                retry(expert.send, expert.annotation())
            retry(expert.send, expert.finishing())

    threads = [threading.Thread(target=work, args=[expert], daemon=True) for expert in experts]
    for thread in threads:
        thread.start()
    for _ in range(kills):
        kill_at_work(site, "annotation", lambda server=server: server, within=4)
        server = site.start_server()
    assert all(thread.is_alive() for thread in threads)
    ending.set()
    for thread in threads:
        thread.join()
    server.terminate()
    acknowledged = sorted(pk for expert in experts for pk in expert.acknowledged)
    assert acknowledged == sorted(site.call(campaign.saved_annotations))
    print(f"server: {kills} kills; each of {len(acknowledged)} acknowledged annotations is there, once")


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    if options.postgres:
        parser.error("this trial watches the SQLite file")
    with campaign.scratch_site(options) as site:
        kill_imports(site, options.kills)
    with campaign.scratch_site(options) as site:
        journal = campaign.write_journal(site.folder / "journal.jsonl", PASSAGES_A_KILL * options.kills)
        site.run("import_corpus", CORPUS, journal)
        site.run("prelink", CORPUS, "--linker", "retrieval")
        expected = suggestions(site)
        for trial in (kill_prelinks, kill_workers, kill_dask_worker):
            site.call(forget_runs)
            trial(site, options.kills, expected)
        kill_servers(site, options.kills)
        assert query(site, "PRAGMA integrity_check") == [("ok",)]


if __name__ == "__main__":
    main()
