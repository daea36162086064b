from hypothesis import given
from hypothesis import strategies as st

from annotator.corpora.sampling import yearly_quotas


@given(st.dictionaries(st.integers(1900, 1920), st.integers(1, 30)), st.integers(0, 300))
def test_no_year_gives_two_more_than_one_that_has_passages_left(sizes, wanted):
    quotas = yearly_quotas(sizes, wanted, seed=1)
    assert sum(quotas.values()) == min(wanted, sum(sizes.values()))
    assert all(quotas[year] == size or max(quotas.values()) - 1 <= quotas[year] < size for year, size in sizes.items())
