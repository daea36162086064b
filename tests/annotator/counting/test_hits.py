import pytest

from annotator.counting.hits import hits_of
from annotator.counting.records import Hit, Query


@pytest.mark.parametrize("printed", ["Graves'", "Graves’", "'Graves'", "goitre (toxic)", "G.D."])
def test_an_excluded_name_is_no_hit_whatever_mark_it_ends_in(printed):
    text = f"Of {printed} and goitre."
    links = [
        Hit(1, text.rindex(each), text.rindex(each) + len(each), each, each, ("X:1",)) for each in (printed, "goitre")
    ]
    query = Query("", "", "category", concepts=frozenset({"X:1"}), without_phrases=(printed,))
    assert hits_of(query, 1, text, links) == links[1:]
