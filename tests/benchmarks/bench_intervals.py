"""How often the 95% intervals of `metrics` cover the truth, on simulated documents.

A trial draws some documents and computes a figure as `metrics` does. Its truth is the same figure on very many
documents of the same kind.
"""

import argparse
from itertools import product
from typing import NamedTuple

import numpy as np

from annotator.metrics.figures import CountsByDocument, Ratio
from annotator.metrics.kappa import kappa_and_alpha
from linking.scoring import Counts

DOCUMENTS = (1, 2, 3, 5, 10, 20, 50, 200)
MENTIONS = (3, 20)
RATES = (0.02, 0.5, 0.8, 0.98)
CLUSTERING = (0, 0.1, 0.5, 1)
MENTIONS_FOR_TRUTH = 300_000
CONCEPTS, CONCEPTS_A_DOCUMENT = 40, 4
FLAGGED = 0.15


class Setting(NamedTuple):
    mentions: int  # in a document, on average
    rate: float  # of the mentions that go right
    clustering: float  # the correlation of two mentions in one document: at 1, all of them go right or none


def sizes_of(random, documents, setting):
    """Uneven, as articles are: one in twenty has three times the mean."""
    return np.maximum(1, np.round(setting.mentions * random.lognormal(-0.32, 0.8, documents))).astype(int)


def rates_of(random, documents, rate, clustering):
    if clustering == 0:
        return np.full(documents, rate)
    if clustering == 1:
        return (random.random(documents) < rate).astype(float)
    return random.beta(rate * (1 / clustering - 1), (1 - rate) * (1 / clustering - 1), documents)


def run_figures(random, documents, setting):
    """A mention that goes wrong is missed, gets the wrong concept, or is a false find. Two readers agree on all that.

    Recall is as the curve's, and the share right of a few of the links is as a bin's in the calibration.
    """
    sizes = sizes_of(random, documents, setting)
    right = random.binomial(sizes, rates_of(random, documents, setting.rate, setting.clustering))
    missed, wrong, spurious = random.multinomial(sizes - right, [0.4, 0.3, 0.3]).T
    counts = np.array([right + wrong + missed, right + wrong + spurious, right + wrong, right]).T
    right_in_bin, wrong_in_bin = random.binomial(right, 0.2), random.binomial(wrong + spurious, 0.2)
    once, twice, in_bin = CountsByDocument(Counts), CountsByDocument(Counts), CountsByDocument(Counts)
    for document, row in enumerate(counts.tolist()):
        once.add(document, Counts(*row))
        twice.add(document, Counts(*(2 * count for count in row)))
        links = right_in_bin[document] + wrong_in_bin[document]
        in_bin.add(document, Counts(predicted=links, links_right=right_in_bin[document]))
    shares = [
        Ratio("accuracy", "links_right", ("spans_right",), ""),
        Ratio("recall", "links_right", ("gold",), ""),
        Ratio("full_f1", "links_right", ("gold", "predicted"), ""),
    ]
    return {
        **once.figures(shares),
        **twice.figures([Ratio("readings_f1", "links_right", ("gold", "predicted"), "")]),
        **in_bin.figures([Ratio("calibration", "links_right", ("predicted",), "")]),
    }


def agreement_figures(random, documents, setting):
    """Each document is about a few concepts, and has two of three readers, who either agree on a span or guess."""
    sizes = sizes_of(random, documents, setting)
    document = np.repeat(np.arange(documents), sizes)
    spans = len(document)
    agree = random.random(spans) < rates_of(random, documents, setting.rate, setting.clustering)[document]
    common = 1 / np.arange(1, CONCEPTS + 1)
    topics = random.choice(CONCEPTS, (documents, CONCEPTS_A_DOCUMENT), p=common / common.sum())
    concept = topics[document, random.integers(CONCEPTS_A_DOCUMENT, size=spans)]
    other_concept = np.where(agree, concept, random.choice(CONCEPTS, spans, p=common / common.sum()))
    flag = random.random(spans) < rates_of(random, documents, FLAGGED, 0.1)[document]
    other_flag = np.where(agree, flag, random.random(spans) < FLAGGED)
    readers = np.array([(0, 1), (0, 2), (1, 2)])[random.integers(3, size=documents)][document]
    aligned = np.column_stack([document, np.arange(spans), readers, concept, other_concept, flag, other_flag])
    return kappa_and_alpha(aligned.ravel(), "")


def trial(simulate, setting, sizes, repeats, mentions_for_truth=MENTIONS_FOR_TRUTH):
    """For each figure and number of documents: the share of intervals that cover the truth, and their mean width."""
    random = np.random.default_rng(1929)
    truths = simulate(random, mentions_for_truth // setting.mentions, setting)
    results = {}
    for documents in sizes:
        drawn = [simulate(random, documents, setting) for _ in range(repeats)]
        for name, truth in truths.items():
            low, high = np.array([figures[name]["interval"] for figures in drawn if figures[name]["interval"]]).T
            results[name, documents] = np.mean((low <= truth["value"]) & (truth["value"] <= high)), np.mean(high - low)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300)
    parser.add_argument("--below", type=float, default=0.9, help="list the settings with less coverage than this")
    options = parser.parse_args()
    results = {}
    for simulate, *values in product((run_figures, agreement_figures), MENTIONS, RATES, CLUSTERING):
        for (name, documents), result in trial(simulate, Setting(*values), DOCUMENTS, options.repeats).items():
            results.setdefault(name, {}).setdefault(documents, []).append(result)
            if result[0] < options.below:
                print(f"{name}, {documents} documents, {Setting(*values)}: {result[0]:.3f}", flush=True)
    print("Mean coverage (the lowest), and mean width, by the number of documents:", *DOCUMENTS)
    for name, by_size in results.items():
        cells = (np.array(found).T for found in by_size.values())
        texts = (f"{cover.mean():.1%} ({cover.min():.0%}) {width.mean():.2f}" for cover, width in cells)
        print(name, *texts, sep=" | ")


if __name__ == "__main__":
    main()
