"""The README's figures for the `retrieval` linker, measured again.

Embedding the two ontologies takes many minutes and moves no figure by more than 0.002, so the tests go without it.
With TEST_RELEASES set to a folder, they build the embeddings there once and measure as the `benchmark` command does.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from django.conf import settings

from annotator.formats.annotations.gold import read_gold
from linking.benchmark import Benchmark
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings

README = Path(__file__).parents[2] / "README.md"
KEPT_RELEASES = os.environ.get("TEST_RELEASES")
DO = "ontology/doid-with-imports.obo.gz"
MEDIC = "benchmarks/medic-2012.obo.gz"


class Pinned(NamedTuple):
    row: str  # how its row in the README starts
    gold: str
    ontology: str
    with_embeddings: float
    without_embeddings: float


NCBI = Pinned("NCBI Disease", "benchmarks/NCBItestset_corpus.txt", MEDIC, 0.724, 0.722)
BC5CDR = Pinned("BC5CDR", "benchmarks/CDR_DevelopmentSet.PubTator.txt.gz", MEDIC, 0.735, 0.736)
BMJ = Pinned("BMJ", "bmj1929/labels.jsonl", DO, 0.921, 0.921)
each_figure = pytest.mark.parametrize("pinned", [NCBI, BC5CDR, BMJ], ids=lambda pinned: pinned.row)


@pytest.fixture(scope="module")
def measure(shared_data):
    @cache
    def search_in(ontology):
        release = build_release(shared_data / ontology, Path(KEPT_RELEASES or settings.DATA_DIR / "releases"))
        search = ConceptSearch(
            release, load_lexicon(load_language("en")), Embeddings(release) if KEPT_RELEASES else None
        )
        if search.embeddings:
            search.embeddings.load()
        return search

    @cache
    def measure(pinned):
        search = search_in(pinned.ontology)
        benchmark = Benchmark(read_gold(shared_data / pinned.gold), search.release)
        return benchmark.figures(benchmark.run(retrieval_linker(search, LinkerOptions())))

    return measure


@each_figure
def test_full_f1_has_not_fallen(measure, pinned):
    least = pinned.with_embeddings if KEPT_RELEASES else pinned.without_embeddings
    assert round(measure(pinned)["full_f1"], 3) >= least


@each_figure
def test_the_readme_gives_the_figure_that_is_measured(measure, pinned):
    stated = re.findall(rf"(?m)^\| {pinned.row}[^|]*\| (0\.\d+) \|", README.read_text(encoding="utf-8"))
    assert stated == [f"{measure(pinned)['full_f1']:.2f}"]


def test_30_of_the_bmjs_36_historical_mentions_are_still_linked_rightly(measure):
    historical = measure(BMJ)["historical"]
    assert historical["gold"] == 36
    assert historical["links_right"] >= 30
