"""κ and α, by hand and against independent libraries."""

import random
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from annotator.metrics.agreement import Agreement
from annotator.metrics.comparison import Hierarchy
from annotator.metrics.readings import FinishedReading, ReadPassage
from linking.scope import ScoringScope
from linking.spans import LinkedSpan
from ontology.lexicon import FLAGS

CONCEPTS = ("X:1", "X:2", "X:3")


def agreement(labels, field="concept"):
    """A row for each reader and a column for each passage, which has one span. None is a passage left unread."""
    passages = []
    for number, column in enumerate(zip(*labels, strict=True)):
        passage = ReadPassage(number, 1, number, number, None, "waiting", document=number)
        for reader, label in enumerate(column):
            if label is not None:
                fields = {"concepts": (CONCEPTS[label],)} if field == "concept" else {"flag": FLAGS[label]}
                passage.readings.append(FinishedReading(f"reader{reader}", "", False, [LinkedSpan(0, 5, **fields)]))
        passages.append(passage)
    return Agreement(passages, Hierarchy(ScoringScope(None))).report()


def noisy_labels(readers, unread_share=0):
    chance = random.Random(readers)
    truth = [chance.randrange(3) for _ in range(40)]
    labels = [[each if chance.random() < 0.6 else chance.randrange(3) for each in truth] for _ in range(readers)]
    return [[None if chance.random() < unread_share else label for label in row] for row in labels]


def test_a_case_worked_by_hand():
    figures = agreement([[0, 0, 1, 1], [0, 1, 1, 1]])
    # They differ once in four. By their own habits they would twice in four; drawing from all eight labels, 30 in 56.
    assert figures["concept_kappa"]["value"] == pytest.approx(1 - (1 / 4) / (2 / 4))
    assert figures["concept_alpha"]["value"] == pytest.approx(1 - (1 / 4) / (30 / 56))
    assert figures["concept_kappa"]["counts"] == {"same": 3, "aligned": 4}


@pytest.mark.parametrize("field", ["concept", "flag"])
@pytest.mark.parametrize("readers", [2, 3])
def test_each_pairs_kappa_is_scikit_learns(field, readers):
    labels = noisy_labels(readers)
    found = [pair[f"{field}_kappa"]["value"] for pair in agreement(labels, field)["by_pair"]]
    assert found == pytest.approx([cohen_kappa_score(*pair) for pair in combinations(labels, 2)])


@pytest.mark.parametrize("field", ["concept", "flag"])
@pytest.mark.parametrize(("readers", "unread_share"), [(2, 0), (3, 0), (4, 0.3)])
def test_alpha_is_krippendorffs_also_where_readers_share_only_some_passages(field, readers, unread_share):
    labels = noisy_labels(readers, unread_share)
    alpha = agreement(labels, field)[f"{field}_alpha"]
    assert alpha["value"] == pytest.approx(krippendorff.alpha(np.array(labels, float), level_of_measurement="nominal"))
    low, high = alpha["interval"]
    assert low < alpha["value"] < high


def test_the_teams_kappa_pools_the_pairs_and_does_not_average_them():
    figures = agreement([[0, 1, 0, 0, 1, 1], [0, 1, None, None, None, None], [None, None, 0, 1, 0, 1]])
    assert [pair["concept_kappa"]["value"] for pair in figures["by_pair"]] == [1, 0]
    # Two differences, where chance would give one for the first pair and two for the second.
    assert figures["concept_kappa"]["value"] == pytest.approx(1 - 2 / 3)


def test_readers_who_always_differ_score_below_chance():
    assert agreement([[0, 1], [1, 0]])["concept_kappa"]["value"] == -1


@pytest.mark.parametrize("name", ["concept_kappa", "concept_alpha"])
def test_one_concept_throughout_gives_no_value_but_its_reason(name):
    figure = agreement([[0, 0], [0, 0]])[name]
    assert (figure["value"], figure["interval"]) == (None, None)
    assert "only one concept" in figure["reason"]
