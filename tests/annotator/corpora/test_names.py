"""Names that differ only in capitals, or in how Unicode writes them."""

import json

import pytest
from django.core.management import CommandError

from annotator.accounts.links import invite
from annotator.models import Corpus, Document, User
from tests.builders import PASSWORD, make_corpus, make_member, make_passages
from tests.commands import run
from tests.visiting import Visitor

ALIKE = [
    ("BMJ_1929", "bmj_1929"),
    ("LÄKARE", "läkare"),
    ("Läkare", "La\u0308kare"),
    ("Straße 1", "STRASSE  1"),
    ("BMJ", "\uff22\uff2d\uff2a"),
]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "a.txt").write_text("He had gout.")
    (tmp_path / "b.jsonl").write_text(json.dumps({"document": "b", "text": "She had ague.", "entities": []}))
    return tmp_path / "a.txt", tmp_path / "b.jsonl"


@pytest.mark.parametrize(("name", "alike"), ALIKE)
def test_no_page_route_or_command_makes_a_second_corpus_of_a_name(corpus, files, name, alike):
    existing, refusal = make_corpus(name), f"There is a corpus “{name}” already"
    visitor = Visitor(make_member(corpus, "site", is_superuser=True))
    assert refusal in visitor.send("new_corpus", name=alike).text
    form = visitor.form_on("corpus_settings", corpus.pk, holding="name")
    assert refusal in visitor.send("corpus_settings", corpus.pk, **form | {"name": alike}).text
    assert visitor.post("/api/v1/corpora/", {"name": alike}, content_type="application/json").status_code == 409
    assert f"to “{name}”" in run("import_corpus", alike, files[0])
    run("import_annotations", alike, files[1])
    assert {each.name for each in Corpus.objects.all()} == {"Journal", name}
    assert Document.objects.selected(alike).count() == existing.documents.count() == 2


def test_a_corpus_may_change_its_own_capitals_and_an_accent_makes_another_name(corpus, lead):
    make_corpus("Jöurnal")
    visitor = Visitor(lead)
    form = visitor.form_on("corpus_settings", corpus.pk, holding="name")
    visitor.send("corpus_settings", corpus.pk, **form | {"name": "JOURNAL"})
    assert {each.name for each in Corpus.objects.all()} == {"JOURNAL", "Jöurnal"}


def test_a_site_that_has_both_names_keeps_working(corpus, lead, files):
    other = Corpus.objects.create(name="journal")
    run("import_corpus", "journal", files[0])
    assert Document.objects.selected("journal").get().corpus == other
    visitor = Visitor(lead)
    form = visitor.form_on("corpus_settings", corpus.pk, holding="name")
    assert visitor.send("corpus_settings", corpus.pk, **form | {"licence": "mit"}).status_code == 302
    with pytest.raises(CommandError, match="write the name exactly"):
        run("import_corpus", "JOURNAL", files[0])


def test_the_start_of_document_names_still_selects_them(corpus):
    make_passages(corpus, "Gout.", name="a.txt")
    make_passages(make_corpus("Other"), "Ague.", name="journal_1.txt")
    assert Document.objects.selected("journal").get().name == "journal_1.txt"


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_an_import_says_which_documents_differ_only_in_capitals(corpus, files, tmp_path, flags):
    make_passages(corpus, "Croup.", name="B")
    (tmp_path / "c.csv").write_text("document,text\nÅmål,Croup.\nÅMÅL,Phthisis.\nb,Gout.\nAmal,Ague.\n")
    assert "“b” and “B” differ only" in run("import_annotations", "Journal", files[1], "--dry-run")
    said = run("import_corpus", "Journal", tmp_path / "c.csv", *flags)
    assert "“Åmål” and “ÅMÅL” differ only" in said
    assert "“b” and “B” differ only" in said
    assert "differ only" not in run("import_corpus", "Journal", files[0], *flags)


def test_a_user_name_is_one_name_in_capitals_beyond_ascii_too(corpus, lead):
    make_member(corpus, "Åsa")
    account = {"username": "åsa", "password1": PASSWORD, "password2": PASSWORD, "expertise": "doctor"}
    assert "has this name already" in Visitor().post(invite(lead.memberships.get(), "annotator", ""), account).text
    assert User.objects.named("åSA").username == "Åsa"
