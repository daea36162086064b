"""Time and memory of `import_corpus` at two sizes, and what kill -9 leaves of it.

python -m tests.benchmarks.bench_import [--passages N] [--shape jsonl|files] [--kills N]

It imports a tenth of N passages and then N, each into a temporary site. The target is memory that does not grow.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.pdfs import prose

TEXTS = [prose(seed, 80) for seed in range(101)]
LONG_EVERY = 50  # such documents take several transactions


def documents(passages):
    number = 0
    while passages:
        size = min(passages, 30 if number % LONG_EVERY else 1500)
        yield f"Journal_1929_art{number:06}.txt", [TEXTS[(number + line) % len(TEXTS)] for line in range(size)]
        passages, number = passages - size, number + 1


def write_texts(folder, passages, shape):
    folder.mkdir()
    for name, texts in documents(passages):
        if shape == "files":
            (folder / name).write_text("\n".join(texts))
        else:
            with (folder / "all.jsonl").open("a") as file:
                file.writelines(json.dumps({"document": name, "text": text}) + "\n" for text in texts)


def start(site, *arguments):
    settings = {"NOSOGRAPH_DATA_DIR": str(site), "DATABASE_URL": "", "TMPDIR": str(site.parent)}
    command = [sys.executable, "-m", "annotator", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def measure(site, *arguments):
    """Seconds, CPU seconds and peak MB."""
    began = time.perf_counter()
    process = start(site, *arguments)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, arguments
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def check(site, passages):
    """Every document that shows is whole, and the numbers have no gap. Returns how many passages show."""
    sizes = {name: len(texts) for name, texts in documents(passages)}
    with closing(sqlite3.connect(site / "nosograph.sqlite3")) as database:
        shown = database.execute(
            "SELECT name, is_visible, count(number) FROM annotator_document d "
            "LEFT JOIN annotator_passage p ON p.document_id = d.id GROUP BY d.id"
        )
        for name, is_visible, count in shown:
            assert count == (sizes[name] if is_visible else 0), name
        ((count, last),) = database.execute("SELECT count(number), max(number) FROM annotator_passage")
    assert count == (last or 0)
    return count


def trial(folder, passages, shape):
    write_texts(folder / "texts", passages, shape)
    measure(folder / "site", "migrate", "--skip-checks")
    seconds, cpu, megabytes = measure(folder / "site", "import_corpus", "Journal", folder / "texts")
    assert check(folder / "site", passages) == passages
    print(f"{passages:>9,} passages: {seconds:.1f} s ({cpu:.1f} s of CPU), {megabytes:.0f} MB", flush=True)
    return seconds


def kill_trial(folder, passages, seconds, kills):
    chance, midway = random.Random(1), 0
    for kill in range(kills):
        site = folder / f"killed-{kill}"
        measure(site, "migrate", "--skip-checks")
        process = start(site, "import_corpus", "Journal", folder / "texts")
        time.sleep(chance.uniform(0.2, 1) * seconds)
        process.kill()
        process.wait()
        midway += 0 < check(site, passages) < passages
        measure(site, "import_corpus", "Journal", folder / "texts")
        assert check(site, passages) == passages
    print(f"{kills} kills, {midway} of them while storing: no partial document, and every import was finished")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--shape", choices=["jsonl", "files"], default="jsonl")
    parser.add_argument("--kills", type=int, default=20, help="of the smaller import")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        seconds = trial(Path(small), options.passages // 10, options.shape)
        trial(Path(large), options.passages, options.shape)
        if options.kills:
            kill_trial(Path(small), options.passages // 10, seconds, options.kills)


if __name__ == "__main__":
    main()
