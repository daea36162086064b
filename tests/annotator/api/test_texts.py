import pytest

from annotator.models import Passage, User
from tests.builders import make_passages


@pytest.fixture
def new(corpus):
    name = "BMJ_1929_03_16_vol001_pmc2450108.txt"
    return {"corpus": corpus.pk, "name": name, "title": "Notes", "passages": [" One,  spaced. ", "", "Two."]}


def test_a_lead_adds_a_document_whose_text_is_kept_exactly(api, lead, new):
    caller = api(lead)
    made = caller.post("documents/", new)
    assert made.status_code == 201
    assert made.json().items() >= {"title": "Notes", "year": 1929, "journal": "BMJ", "pmc_id": "PMC2450108"}.items()
    stored = [(row["line"], row["offset"], row["text"]) for row in caller.rows("passages/", document=made.json()["id"])]
    assert stored == [(1, 0, " One,  spaced. "), (3, 17, "Two.")]


def test_sending_a_document_again_adds_only_new_lines_and_never_changes_a_text(api, lead, new):
    caller = api(lead)
    caller.post("documents/", new)
    assert caller.post("documents/", new | {"passages": [*new["passages"], "Three."]}).status_code == 200
    assert caller.post("documents/", new | {"passages": ["One, spaced.", "", "Two.", "Three.", "4"]}).status_code == 409
    assert list(Passage.objects.order_by("line").values_list("text", flat=True)) == [
        " One,  spaced. ",
        "Two.",
        "Three.",
    ]


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"date": "soon"}, "not a date"),
        ({"passages": [" "]}, "blank"),
        ({"passages": ["a", "b" * 50_001]}, "passages.1"),
    ],
)
def test_a_wrong_document_is_refused_whole(api, lead, new, wrong, named):
    response = api(lead).post("documents/", new | wrong)
    assert (response.status_code, named in response.json()["detail"]) == (400, True)
    assert not Passage.objects.exists()


def test_only_a_lead_adds_documents(api, curator, outsider, new):
    assert [api(user).post("documents/", new).status_code for user in (curator, outsider)] == [403, 404]


def test_only_a_site_lead_adds_a_corpus_and_only_a_new_one(api, lead):
    assert api(lead).post("corpora/", {"name": "Lancet"}).status_code == 403
    caller = api(User.objects.create_superuser("site lead"))
    assert caller.post("corpora/", {"name": "Lancet"}).json().items() >= {"name": "Lancet", "role": "lead"}.items()
    assert caller.post("corpora/", {"name": "Lancet"}).status_code == 409


def test_to_an_outsider_a_corpus_does_not_exist(api, outsider, corpus, passage):
    caller = api(outsider)
    assert [row["name"] for row in caller.rows("corpora/")] == ["Elsewhere"]
    for address in (f"corpora/{corpus.pk}/", f"documents/{passage.document_id}/", f"passages/{passage.pk}/"):
        response = caller.get(address)
        assert (response.status_code, response.json()) == (404, caller.get("corpora/999999/").json())


def test_a_document_that_is_still_being_imported_is_hidden(api, lead, corpus, passages):
    Passage.objects.update(number=None)
    corpus.documents.update(is_visible=False)
    assert api(lead).rows("documents/") == api(lead).rows("passages/") == []


def test_documents_are_filtered_by_year_and_passages_by_their_words(api, expert, corpus):
    for year in (1910, 1929, 1950):
        make_passages(corpus, f"100% of {year}", "None", year=year)
    caller = api(expert)
    assert [row["year"] for row in caller.rows("documents/", year_from=1911, year_to=1929)] == [1929]
    assert [row["text"] for row in caller.rows("passages/", contains="% OF 191")] == ["100% of 1910"]
