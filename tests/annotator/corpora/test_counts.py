from itertools import product

import pytest

from annotator.corpora.counts import PassageCounts, count_passages
from annotator.models import Passage
from tests.builders import make_corpus, make_passages

pytestmark = pytest.mark.usefixtures("site")


@pytest.mark.parametrize("sample_size", [None, 3])
def test_each_passage_is_counted_in_one_group(sample_size):
    corpus = make_corpus("Counted", sample_size=sample_size)
    make_passages(make_corpus("Other"), "Gout.")
    states = list(product(Passage.Standing.values, (False, True), (False, True)))
    *passages, hidden = make_passages(corpus, *["Gout."] * (len(states) + 1))
    for passage, (standing, is_excluded, in_sample) in zip(passages, states, strict=True):
        Passage.objects.filter(pk=passage.pk).update(standing=standing, is_excluded=is_excluded, in_sample=in_sample)
    Passage.objects.filter(pk=hidden.pk).update(number=None)

    assert count_passages(corpus) == PassageCounts(waiting=1, read=2, excluded=6, outside_sample=3)


def test_an_empty_corpus_has_none():
    assert count_passages(make_corpus()) == PassageCounts()
