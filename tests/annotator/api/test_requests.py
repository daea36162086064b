"""Pages, filters, limits and errors, as every route has them."""

from base64 import b64encode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.builders import annotate, make_passages, read, suggest

ASTHMA, MEASLES = "DOID:2841", "DOID:8622"
LISTS = ["documents/", "passages/", "annotations/", "readings/", "gold/", "suggestions/"]


def test_following_next_gives_every_row_once_even_within_one_passage(api, expert, corpus):
    words = [f"w{n}x" for n in range(7)]
    passages = make_passages(corpus, *[" ".join(words)] * 2)
    made = [str(annotate(expert, passage, word, ASTHMA).pk) for passage in passages for word in words]
    assert [row["id"] for row in api(expert).rows("annotations/", limit=3)] == made


def test_a_page_is_never_longer_than_the_limit(api, expert, corpus):
    make_passages(corpus, *["Text."] * 1001)
    assert len(api(expert).get("passages/").json()["results"]) == 100
    assert len(api(expert).get("passages/", {"limit": 5000}).json()["results"]) == 1000


def test_a_longer_page_takes_no_more_queries(api, expert, teammate, lead, corpus):
    for _ in range(4):
        (passage,) = make_passages(corpus, "Measles.")
        suggest(passage, {"Measles": MEASLES})
        for user in (expert, teammate):
            read(user, passage, {"Measles": MEASLES})
    caller = api(lead)
    caller.get("suggestions/")
    for address in LISTS:
        counts = []
        for limit in (1, 4):
            with CaptureQueriesContext(connection) as queries:
                assert len(caller.get(address, {"limit": limit}).json()["results"]) == limit
            counts.append(len(queries))
        assert counts[0] == counts[1], address


def test_annotations_are_filtered(api, expert, teammate, lead, passages):
    asthma = annotate(expert, passages[0], "asthma", ASTHMA, flag="historical")
    read(teammate, passages[1], {"Measles": MEASLES})
    later = teammate.annotations.get().updated_at.isoformat()
    for query in ({"concept": "doid_2841"}, {"term": "ASTHMA"}, {"annotator": "expert"}, {"flag": "historical"}):
        assert [row["id"] for row in api(lead).rows("annotations/", **query)] == [str(asthma.pk)], query
    for query in ({"status": "finished"}, {"passage": passages[1].pk}, {"updated_since": later}):
        assert [row["concept"] for row in api(lead).rows("annotations/", **query)] == [MEASLES], query


@pytest.mark.parametrize(
    "query",
    [
        "corpsu=1",
        "corpus=one",
        "corpus=1&corpus=2",
        f"corpus={10**30}",
        "limit=0",
        "limit=many",
        "annotator=%00",
        "updated_since=0001-01-01T00:00:00%2B14:00",
        "cursor=" + b64encode(b"p=ab").decode(),
    ],
)
def test_a_wrong_query_is_refused_by_name_not_ignored(api, expert, query):
    response = api(expert).get(f"annotations/?{query}")
    assert (response.status_code, list(response.json()["errors"])) == (400, [query.partition("=")[0]])


@pytest.mark.parametrize(
    ("body", "code"),
    [
        *((body, 400) for body in (b"{", b"[]", b"null", b"", b"\xff", b'{"\\ud800": 1}')),
        pytest.param(b"[" * 100_000, 400, id="deep"),
        pytest.param(b" " * 3_000_000, 413, id="large"),
    ],
)
def test_a_wrong_body_gets_a_sentence(api, expert, body, code):
    response = api(expert).post("link/", body, content_type="application/json")
    assert (response.status_code, type(response.json()["detail"])) == (code, str)


def test_json_saved_with_a_byte_order_mark_is_read(api, expert):
    response = api(expert).post("link/", '{"text": "measles"}'.encode("utf-8-sig"), content_type="application/json")
    assert response.json()["mentions"][0]["concept"] == MEASLES


def test_a_form_is_told_to_send_json(api, expert):
    response = api(expert).post("link/", "text=measles", content_type="application/x-www-form-urlencoded")
    assert (response.status_code, "Content-Type" in response.json()["detail"]) == (415, True)


def test_the_last_slash_is_optional_and_a_wrong_route_answers_in_json(api, expert):
    caller = api(expert)
    assert caller.post("link", {"text": "measles"}).status_code == 200
    for address in ("nothing/", "passages/x/", f"passages/{10**30}/", f"annotations/{'-' * 36}/"):
        response = caller.get(address)
        assert (response.status_code, list(response.json())) == (404, ["detail"])


def test_no_cache_may_keep_an_answer(api, expert):
    assert "no-store" in api(expert).get("annotations/")["Cache-Control"]
