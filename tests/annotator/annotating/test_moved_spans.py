"""What becomes of an annotation's flag and typo when its words change. The browser tests put `MOVES` to the page."""

import pytest

from annotator.models import Token
from tests.builders import annotate, change, make_passages
from tests.visiting import Visitor

TEXT = "🩺 Acute phthlsis here, gout, and Acute  PHTHLSIS again."
TUBERCULOSIS = "DOID:2957"


def span(words):
    start = TEXT.index(words)
    return {"start": start, "end": start + len(words), "text": words}


def move(words, typo, flag_source, new_words, new_typo, new_flag):
    before = span(words) | {"flag": "historical", "flag_source": flag_source, "typo": typo}
    return before, span(new_words), {"flag": new_flag, "typo": new_typo}


MOVES = [
    move("phthlsis", "phthisis", "suggestion", "Acute phthlsis here", "Acute phthisis here", "historical"),
    move("phthlsis", "", "suggestion", "Acute phthlsis", "", "historical"),
    move("Acute phthlsis", "Acute phthisis", "suggestion", "phthlsis", "phthisis", "none"),
    move("Acute phthlsis", "Acute phthisis", "expert", "phthlsis here", "phthisis here", "historical"),
    move("Acute phthlsis", "Acute phthisis", "expert", "Acute", "", "historical"),
    move("Acute phthlsis", "Acute phthlsis", "expert", "Acute", "", "historical"),
    move("phthlsis", "phthisis", "expert", "gout", "", "none"),
    move("phthlsis", "phthisis", "suggestion", "gout", "", "none"),
    move("Acute phthlsis", "Acute phthisis", "suggestion", "Acute  PHTHLSIS", "Acute phthisis", "historical"),
    move("phthlsis", "x" * 1000, "expert", "Acute phthlsis", "", "historical"),
]


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, TEXT)[0]


def test_flag_and_typo_follow_the_words(expert, passage):
    for before, new_span, after in MOVES:
        fields = {name: before[name] for name in ("flag", "flag_source", "typo")}
        moved = change(annotate(expert, passage, before["text"], TUBERCULOSIS, **fields), **new_span)
        assert {"flag": moved.flag, "typo": moved.typo} == after, (before, new_span)
        change(moved, removed=True)


def test_the_api_keeps_them_with_a_new_concept_and_with_other_words_only_if_they_are_sent(expert, passage):
    made = annotate(expert, passage, "phthlsis", TUBERCULOSIS, flag="historical", typo="phthisis")
    headers = {"Authorization": f"Bearer {Token.objects.issue(expert, 'a')}"}
    steps = [
        ({"concept": "DOID:399"}, ("historical", "phthisis")),
        (span("gout") | {"flag": "historical"}, ("historical", "")),
        (span("again") | {"typo": "ague"}, ("none", "ague")),
    ]
    for revision, (sent, wanted) in enumerate(steps, 1):
        body, address = sent | {"revision": revision}, f"/api/v1/annotations/{made.pk}/"
        answer = Visitor().patch(address, body, content_type="application/json", headers=headers).json()
        assert (answer["flag"], answer["typo"]) == wanted
