import pytest

from tests.annotator.counting.samples.archive import TUBERCULOSIS, make_archive


@pytest.fixture
def asked(corpus, expert):
    make_archive(corpus, expert)
    return {"corpus": corpus.pk, "query": TUBERCULOSIS, "size": 40}


def test_a_sample_is_drawn_once_listed_and_changed(api, asked, lead):
    caller = api(lead)
    first, second = (caller.post("count-samples/", asked | {"seed": 3}) for _ in range(2))
    assert (first.status_code, second.status_code) == (201, 200)
    (sample,) = caller.rows("count-samples/", corpus=asked["corpus"])
    assert sample == first.json() == second.json()
    assert (sample["seed"], sample["strata"]["hits"], len(sample["order"]), sample["needed"]) == (3, 18, 40, 40)
    changed = caller.patch(f"count-samples/{sample['id']}/", {"size": 50, "is_stopped": True}).json()
    assert (changed["order"][:40], changed["size"], changed["is_stopped"]) == (sample["order"], 50, True)


def test_it_tells_a_blind_curator_no_stratum_and_others_nothing(api, asked, curator, expert, outsider):
    sample = api(curator).post("count-samples/", asked).json()
    assert (sample["size"], sample["seed"], sample["strata"], sample["order"]) == (40, None, None, None)
    for user, status in ((expert, 403), (outsider, 404)):
        caller = api(user)
        assert caller.post("count-samples/", asked).status_code == status
        assert caller.patch(f"count-samples/{sample['id']}/", {"size": 50}).status_code == 404
        assert caller.rows("count-samples/") == []


@pytest.mark.parametrize("wrong", [{"query": "phthisis"}, {"size": 1}, {"tier": "gold"}, {"facets": {"hue": ["red"]}}])
def test_what_cannot_be_drawn_is_refused(api, asked, lead, wrong):
    assert api(lead).post("count-samples/", asked | wrong).status_code == 400
