"""Editing details, and filtering by them, on pages and through the API."""

import pytest
from django.urls import reverse

from annotator.corpora.details.editing import edit_document, edit_passage
from annotator.models import Document
from tests.annotator.api.conftest import Caller
from tests.builders import make_passages

AWKWARD = ["1929", 'a "b" c', "a__b", "$.x[0]", "%s", "<b>bold</b>", "back\\slash", "Författare"]


@pytest.fixture
def document(corpus):
    document = make_passages(corpus, "Gout in Bath.", "Gout again.", name="bath", date="1929-03", title="A\nB")[
        0
    ].document
    edit_document(document, {"column:author": "Åke Hall", "column:genre": "case report", "language": "English"})
    edit_passage(document.passages.get(line=2), {"column:id": "1", "column:author": "J. Hill"})
    Document.objects.update(edits={})
    other = make_passages(corpus, "Gout in Lund.", name="lund")[0].document
    edit_document(other, {"column:Genre": "report", "column:id": "12"})
    return document


def address(document):
    return reverse("document_details", args=[document.corpus_id, document.pk])


def drawn(client, address):
    """What a browser would send of the form, untouched."""
    form = client.get(address).context["details_form"]
    return {field.name: (field.value() or "").replace("\n", "\r\n") for field in form}


def stored(document, *fields):
    return Document.objects.values_list(*fields).get(pk=document.pk)


def test_a_lead_changes_clears_and_adds_details_and_the_year_follows_the_date(client, lead, document):
    client.force_login(lead)
    changes = {"date": "16 March 1931", "language": "", "column:genre": "", "new_name": " place ", "new_value": "Bath"}
    client.post(address(document), drawn(client, address(document)) | changes)
    expected = ("1931-03-16", 1931, "", {"author": "Åke Hall", "place": "Bath"}, ["author", "id", "place"])
    assert stored(document, "date", "year", "language", "columns", "column_names") == expected
    assert "title" not in stored(document, "edits")[0]
    assert "As imported: case report" in client.get(address(document)).text
    client.post(address(document), drawn(client, address(document)) | {"date": ""})
    assert stored(document, "date", "year") == ("", None)


def test_a_stale_form_undoes_nobodys_work(client, lead, document):
    client.force_login(lead)
    stale = drawn(client, address(document))
    edit_document(document, {"title": "New", "column:place": "Bath", "column:genre": "", "column:author": ""})
    client.post(address(document), stale | {"journal": "Lancet", "column:author": "W. Hall"})
    expected = ("New", "Lancet", {"place": "Bath", "author": "W. Hall"})
    assert stored(document, "title", "journal", "columns") == expected


@pytest.mark.parametrize(
    ("sent", "error"),
    [
        ({"date": "03/04/1929"}, "may be 1929-04-03 or 1929-03-04; write it so."),
        ({"date": "soon"}, "is not a date"),
        ({"pmc_id": "abc"}, "is not a PMC id"),
        ({"language": "xx"}, "is not known as a language"),
        ({"journal": "x" * 256}, "at most 255 characters"),
        ({"column:genre": "x" * 5001}, "the limit is 5,000"),
        ({"new_name": "place"}, "both a name and a value"),
        ({"new_name": "AUTHOR", "new_value": "x"}, "already"),
        ({"new_name": "Date", "new_value": "x"}, "has a field of its own"),
        ({"shown": "["}, "The form is damaged"),
    ],
)
def test_a_mistake_is_explained_and_stores_nothing_and_what_was_typed_stays(client, lead, document, sent, error):
    client.force_login(lead)
    page = client.post(address(document), drawn(client, address(document)) | {"source": "Typed"} | sent).text
    assert error in page
    assert 'value="Typed"' in page
    assert stored(document, "source", "edits") == ("", {})


def test_only_a_lead_edits(client, curator, outsider, document):
    passage = document.passages.get(line=2)
    for user, status in ((curator, 403), (outsider, 404)):
        client.force_login(user)
        for page in (address(document), reverse("passage_details", args=[document.corpus_id, passage.number])):
            assert client.post(page, {"title": "x", "column:id": "x"}).status_code == status
        for path in (f"documents/{document.pk}/", f"passages/{passage.pk}/"):
            assert Caller(user).patch(path, {"columns": {"id": "x"}}).status_code == status
    client.force_login(curator)
    page = client.get(reverse("document", args=[document.corpus_id, document.pk])).text
    assert "Åke Hall" in page
    assert "J. Hill" in page
    assert "/details/" not in page


def test_a_changed_language_makes_the_queue_look_again(lead, corpus, document):
    corpus.memberships.update(bookmark=[0, 2])
    edit_document(document, {"language": "fr"})
    assert corpus.memberships.get().bookmark is None


@pytest.mark.parametrize(
    ("query", "documents"),
    [
        ({"language": "en"}, ["bath"]),
        ({"language": "unknown"}, ["lund"]),
        ({"column": "author", "value": "åke"}, ["bath"]),
        ({"column": "author", "value": "hill"}, ["bath"]),
        ({"column": "author"}, ["bath"]),
        ({"column": "genre", "value": "report"}, ["bath", "lund"]),
        ({"column": "Genre", "value": "“report”"}, ["lund"]),
        ({"column": "id", "value": '"1"'}, ["bath"]),
        ({"value": "12"}, ["lund"]),
        ({"column": "author", "value": ".*"}, []),
    ],
)
def test_documents_are_narrowed_by_details(client, expert, document, query, documents):
    client.force_login(expert)
    rows = client.get(reverse("documents", args=[document.corpus_id]), query).context["rows"]
    assert [row[0].name for row in rows] == documents


def test_any_name_is_only_text(client, lead, document):
    edit_document(document, {f"column:{name}": f"<i>{name}" for name in AWKWARD})
    Document.objects.update(edits={"title": "<i>imported"})
    client.force_login(lead)
    for name in AWKWARD:
        page = client.get(reverse("documents", args=[document.corpus_id]), {"column": name, "value": f'"<i>{name}"'})
        assert [row[0] for row in page.context["rows"]] == [document]
    page = client.get(reverse("document", args=[document.corpus_id, document.pk])).text
    assert "<i>" not in page
    assert "<b>bold" not in page
    assert "Nothing was changed" in client.post(address(document), drawn(client, address(document)), follow=True).text


def test_the_api_adds_changes_and_filters_details(lead, corpus, document):
    api = Caller(lead)
    sent = {
        "corpus": corpus.pk,
        "name": "new",
        "passages": ["Ague."],
        "language": "ger",
        "columns": {"genre": "letter"},
    }
    new = api.post("documents/", sent).json()
    assert (new["language"], new["columns"]) == ("de", {"genre": "letter"})
    changed = api.patch(f"documents/{document.pk}/", {"date": "1931", "title": None, "columns": {"Genre": None}}).json()
    assert (changed["year"], changed["title"], changed["columns"]) == (1931, "", {"author": "Åke Hall"})
    passage = document.passages.get(line=2)
    assert api.patch(f"passages/{passage.pk}/", {"columns": {"id": ""}}).json()["columns"] == {"author": "J. Hill"}
    assert [row["name"] for row in api.rows("documents/", column="GENRE", value="Report")] == ["lund"]
    assert [row["name"] for row in api.rows("documents/", language="German")] == ["new"]
    assert [row["number"] for row in api.rows("passages/", column="author", value="åke hall", language="en")] == [1]
    assert api.rows("passages/", column="none such") == []
    refused = [api.get("documents/", query) for query in ({"value": "x"}, {"language": "xx"})]
    many = {"columns": {f"c{number}": "x" for number in range(100)}}
    refused += [api.patch(f"documents/{document.pk}/", body) for body in ({"year": 1}, {"date": "soon"}, many)]
    assert [response.status_code for response in refused] == [400] * 5
