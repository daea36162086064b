import numpy as np
import pytest

from annotator.metrics.figures import share_interval
from annotator.metrics.layout import report_as_text
from annotator.metrics.report import report
from tests.benchmarks.bench_intervals import Setting, agreement_figures, run_figures, trial
from tests.builders import make_passages, read, suggest

LINKS = {"measles": "DOID:8622", "asthma": "DOID:2841", "gout": "DOID:13189"}


def figures_in(value):
    if isinstance(value, dict) and "interval" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from figures_in(inner)


@pytest.mark.parametrize("sizes", [(3, 2), (3,)])
def test_a_few_mentions_that_are_all_right_leave_every_figure_in_doubt(corpus, expert, teammate, sizes):
    run = None
    for size in sizes:
        links = dict(list(LINKS.items())[:size])
        (passage,) = make_passages(corpus, ", ".join(links))
        run = suggest(passage, links, run)
        for user in (expert, teammate):
            read(user, passage, links)
    found = report(corpus.documents.all())
    perfect = [figure["interval"] for figure in figures_in(found) if figure["value"] == 1]
    assert len(perfect) > 50
    assert all(low < 0.5 and high == 1 for low, high in perfect)
    assert "too narrow" not in report_as_text(found)


@pytest.mark.parametrize("simulate", [run_figures, agreement_figures])
@pytest.mark.parametrize("setting", [Setting(3, 0.98, 0.1), Setting(3, 0.02, 0), Setting(10, 0.8, 0.5)], ids=str)
def test_intervals_cover_the_truth_from_one_document_upward(simulate, setting):
    results = trial(simulate, setting, sizes=(1, 2, 5, 20), repeats=100, mentions_for_truth=30_000)
    assert {key: coverage for key, (coverage, _) in results.items() if coverage < 0.9} == {}


@pytest.mark.parametrize("clustering", [0.02, 0.3])
def test_with_many_documents_an_interval_is_as_narrow_as_resampling_gives(clustering):
    random = np.random.default_rng(1)
    wholes = random.integers(1, 20, 500)
    parts = random.binomial(wholes, random.beta(0.8 / clustering, 0.2 / clustering, 500))
    draws = random.integers(500, size=(2000, 500))
    resampled = np.percentile(parts[draws].sum(axis=1) / wholes[draws].sum(axis=1), [2.5, 97.5])
    assert np.diff(share_interval(parts, wholes)) == pytest.approx(np.diff(resampled), rel=0.15)
