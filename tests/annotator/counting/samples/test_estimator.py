import math
from collections import Counter
from itertools import combinations
from statistics import mean

import numpy as np
import pytest

from annotator.counting.samples.estimator import StratumPart, estimate_unread
from annotator.counting.samples.frame import BLOCK, Frame, Stratum, random_order


def whole(size, errors, unread_hits=0):
    return StratumPart(size, len(errors), errors, size - len(errors), unread_hits)


def test_with_many_errors_it_agrees_with_prediction_powered_inference():
    """The expected values are ppi-python 0.2.3's `ppi_mean_pointestimate` and `ppi_mean_ci`, with `lam=1`.

    It takes the predictions for a sample too, so they are many here, and its own part of the width is small.
    It is not installed, since it brings a package named `tests` that hides ours.
    """
    value, low, high = 1.0992600, 1.0777204, 1.1207996
    rng, size, read = np.random.RandomState(1), 2_000_000, 4000
    predicted = rng.poisson(1.0, size)
    gold = rng.binomial(predicted, 0.8) + rng.poisson(0.3, size)
    ours = estimate_unread([whole(size, (gold - predicted)[:read].tolist(), int(predicted[read:].sum()))])
    assert ours.value / (size - read) == pytest.approx(value)
    assert [end / (size - read) for end in ours[1:]] == pytest.approx([low, high], abs=0.02 * (high - low))


def test_over_all_samples_the_estimate_is_the_truth():
    predicted, gold = [9, 7, 8, 9, 6, 7], [9, 5, 8, 12, 6, 8]
    estimates = []
    for read in combinations(range(6), 3):
        part = whole(6, [gold[i] - predicted[i] for i in read], sum(predicted) - sum(predicted[i] for i in read))
        estimates.append(sum(gold[i] for i in read) + estimate_unread([part]).value)
    assert mean(estimates) == pytest.approx(sum(gold))


def test_where_no_error_was_seen_the_interval_follows_the_rule_of_three():
    value, low, high = estimate_unread([whole(10_100, [0] * 100, unread_hits=5000)])
    assert value == 5000
    assert (low, high) == pytest.approx((4700, 5300), abs=3)


def test_a_stratum_that_is_read_whole_adds_nothing():
    assert estimate_unread([whole(3, [1, -1, 2])]) == (0, 0, 0)


def test_it_is_never_below_zero():
    value, low, high = estimate_unread([whole(100, [-9] + [0] * 9, unread_hits=20)])
    assert value == low == 0 < high


@pytest.mark.parametrize("missed", [1, 10, 30, 35, 60, 200])
def test_rare_misses_are_covered_about_95_times_in_100(missed):
    size, read = 1000, 100

    def is_covered(seen):
        _, low, high = estimate_unread([whole(size, [1] * seen + [0] * (read - seen))])
        return math.floor(low) <= missed - seen <= math.ceil(high)

    covering = filter(is_covered, range(min(missed, read) + 1))
    samples = sum(math.comb(missed, seen) * math.comb(size - missed, read - seen) for seen in covering)
    assert samples / math.comb(size, read) >= 0.93


FRAME = Frame.of(range(1, 301), range(1, 31), dict.fromkeys(range(31, 61), 2))


def test_a_seed_gives_the_same_order_everywhere():
    assert random_order(FRAME, 7, 40)[:6] == [34, 191, 31, 81, 149, 237]
    assert random_order(Frame.unpacked(FRAME.packed()), 7, 40) == random_order(FRAME, 7, 40)
    assert random_order(FRAME, 8, 40) != random_order(FRAME, 7, 40)


def test_an_enlarged_order_is_the_one_that_would_have_been_drawn_at_once():
    assert random_order(FRAME, 7, 250, random_order(FRAME, 7, 45)) == random_order(FRAME, 7, 250)
    assert sorted(random_order(FRAME, 7, 1000)) == list(range(1, 301))


def test_every_block_has_each_stratum_and_a_place_in_it_tells_none():
    blocks = [list(map(FRAME.stratum, random_order(FRAME, seed, BLOCK))) for seed in range(60)]
    assert all(min(Counter(block)[stratum] for stratum in Stratum) >= 2 for block in blocks)
    assert all(set(strata) == set(Stratum) for strata in zip(*blocks, strict=True))


def test_the_passages_of_a_stratum_have_the_same_chance():
    drawn = Counter(number for seed in range(1500) for number in random_order(FRAME, seed, BLOCK))
    times = [drawn[number] for number in FRAME.numbers(Stratum.HITS)]
    assert 0.75 * mean(times) < min(times) <= max(times) < 1.25 * mean(times)
