"""How often search finds the right concept, and how fast.

python -m tests.benchmarks.bench_search TERMS.tsv --ontology SOURCE [--store FOLDER] [--errors]

TERMS.tsv has the columns kind, term and concepts; any of the concepts, separated by `|`, is right.
"""

import argparse
import csv
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

from ontology.languages import DEFAULT_LANGUAGE, load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from ontology.semantic import DEFAULT_MODEL, Embeddings


def report_accuracy(search, rows, list_errors):
    ranks = defaultdict(list)
    for row in rows:
        matches = search.search(row["term"], limit=5)
        right = set(re.split(r"[|, ]+", row["concepts"]))
        rank = next((rank for rank, match in enumerate(matches) if match.concept.id in right), 5)
        ranks[row["kind"]].append(rank)
        if list_errors and rank > (4 if row["kind"] == "description" else 0):
            found = "; ".join(f"{match.concept.label} ({match.reason})" for match in matches[:2])
            print(f"{row['kind']}: {row['term']} → {found} | wanted {row.get('label')}, rank {rank + 1}")
    for kind, found in sorted(ranks.items()):
        first, five = np.mean(np.array(found) == 0), np.mean(np.array(found) < 5)
        print(f"{kind:12} {len(found):4} queries   first {first:.3f}   top five {five:.3f}")


def report_speed(search, terms):
    """Whole terms, and their beginnings as they arrive while someone types."""
    times = []
    for query in [term[:length] for term in terms for length in (2, 5, len(term))]:
        start = time.perf_counter()
        search.search(query)
        times.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(times, [50, 95])
    memory = psutil.Process().memory_info().rss / 2**20
    print(f"{len(times)} searches: median {median:.1f} ms, 95th percentile {slow:.1f} ms, in {memory:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("terms", type=Path)
    parser.add_argument("--ontology", required=True)
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir()) / "nosograph-releases")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="an embedding model, or none")
    parser.add_argument("--errors", action="store_true", help="list the misses")
    options = parser.parse_args()
    with options.terms.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    release = build_release(options.ontology, options.store)
    start = time.perf_counter()
    search = ConceptSearch(
        release,
        load_lexicon(load_language(DEFAULT_LANGUAGE)),
        None if options.model == "none" else Embeddings(release, options.model),
    )
    search.warm()
    print(f"Indexes built in {time.perf_counter() - start:.1f} s")
    if search.embeddings:
        search.embeddings.load()
    report_accuracy(search, rows, options.errors)
    report_speed(search, [row["term"] for row in rows])


if __name__ == "__main__":
    main()
