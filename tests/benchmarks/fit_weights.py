"""Fit the weights in linking/weights.tsv, so that confidence is the share of suggestions that are right.

    python -m tests.benchmarks.fit_weights DATA RELEASES

It reads tuning data only: NCBI Disease's training and development sets, BC5CDR's training set, and the BMJ's labelled
passages but for every third. Nothing is learned about any name.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from annotator.formats.annotations.gold import read_gold
from linking.benchmark import Benchmark, documents_of
from linking.evidence import WEIGHTS_FILE, Evidence
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings

MEDIC, DO = "benchmarks/medic-2012.obo.gz", "ontology/doid-with-imports.obo.gz"
BMJ = "bmj1929/labels.jsonl"
# Each file with its vocabulary and what one of its mentions counts for. Period prose is scarce, and matters most.
TUNING = {
    "benchmarks/NCBItrainset_corpus.txt.gz": (MEDIC, 1),
    "benchmarks/NCBIdevelopset_corpus.txt": (MEDIC, 1),
    "benchmarks/CDR_TrainingSet.PubTator.txt.gz": (MEDIC, 1),
    BMJ: (DO, 3),
}
PULL = 12  # towards the expected weights, which so stand where examples are few


def examples(passages, search):
    """The evidence for each detected mention, and whether its first candidate is right."""
    benchmark = Benchmark(passages, search.release)
    linker = retrieval_linker(search, LinkerOptions(threshold=0))
    for document in documents_of(benchmark.passages):
        for position in range(len(document.passages)):
            passage = linker.tokenizer.tokenize(document, position)
            mentions = linker.find_mentions(passage)
            found = {mention.start: mention for mention in mentions if mention.candidates}
            links = [mention.link() for mention in found.values()]
            for outcome in benchmark.scope.outcomes(benchmark.passages[passage.id].mentions, links, ()):
                if outcome.predicted and outcome.kind != "ignored":
                    yield found[outcome.predicted.start].evidence, outcome.kind == "right"


def fit(rows):
    """Rewrite the weights from rows of (evidence, right, importance)."""
    lines = WEIGHTS_FILE.read_text().splitlines()
    table = [line.split("\t") for line in lines if not line.startswith("#")]
    expected = np.array([float(row[2]) for row in table])
    x = np.array([[({Evidence.START: 1} | evidence).get(row[0], 0) for row in table] for evidence, _, _ in rows])
    right, importance = np.array([row[1:] for row in rows], dtype=float).T

    def loss(weights):
        odds, off = x @ weights, weights - expected
        value = importance @ (np.logaddexp(0, odds) - right * odds) + PULL * off @ off / 2
        return value, x.T @ (importance * (expit(odds) - right)) + PULL * off

    fitted = minimize(loss, expected, jac=True, method="L-BFGS-B").x
    written = [f"{name}\t{weight:.2f}\t{prior}" for (name, _, prior), weight in zip(table, fitted, strict=True)]
    WEIGHTS_FILE.write_text("\n".join([*(line for line in lines if line.startswith("#")), *written, ""]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder with the gold files and their vocabularies")
    parser.add_argument("releases", type=Path, help="where parsed vocabularies and their embeddings are kept")
    flags = parser.parse_args()
    searches, rows = {}, []
    for source in (MEDIC, DO):
        release = build_release(flags.data / source, flags.releases)
        searches[source] = ConceptSearch(release, load_lexicon(load_language("en")), Embeddings(release))
        searches[source].embeddings.load()
    for name, (source, importance) in TUNING.items():
        passages = [p for number, p in enumerate(read_gold(flags.data / name), 1) if name != BMJ or number % 3]
        rows += [(*example, importance) for example in examples(passages, searches[source])]
    fit(rows)
    print(f"Fitted {WEIGHTS_FILE.name} on {len(rows):,} mentions.")


if __name__ == "__main__":
    main()
