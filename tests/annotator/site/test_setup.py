from io import StringIO

import pypdfium2
import pytest
from django.core.management import CommandError, call_command

from annotator.models import Annotation, Corpus, Document, OntologyRelease, Passage, Run, Suggestion, User
from tests.builders import make_corpus, make_passages

pytestmark = pytest.mark.django_db


def set_up(*arguments):
    said = StringIO()
    call_command("setup", *arguments, stdout=said, stderr=said)
    return said.getvalue()


@pytest.mark.slow
def test_the_sample_is_invented_prelinked_read_and_installed_once():
    set_up()
    counts = [model.objects.count() for model in (Passage, Suggestion, Annotation, User, Run)]
    set_up()

    assert [model.objects.count() for model in (Passage, Suggestion, Annotation, User, Run)] == counts
    assert Passage.objects.count() == 111
    assert set(Document.objects.values_list("year", flat=True)) == set(range(1900, 1930)) - {1916, 1917}
    assert Run.objects.get().linker == "retrieval"
    assert Suggestion.objects.filter(text="phthisis", concept="DOID:2957").exists()
    assert all("invented" in document.title for document in Document.objects.all())
    scan = pypdfium2.PdfDocument(Document.objects.exclude(scan="").get().scan_path)
    assert all("Invented text" in page.get_textpage().get_text_range() for page in scan)
    assert User.objects.count() == 2
    assert not User.objects.able_to_sign_in().exists()
    assert set(Passage.objects.values_list("standing", flat=True)) == set(Passage.Standing.values)


@pytest.mark.slow
def test_a_selector_leaves_out_the_sample_once_real_documents_match():
    set_up()
    assert Document.objects.selected("BMJ_1929").count() == 3
    make_passages(make_corpus(), "Gout.", name="BMJ_1929_03_16.txt")
    assert [document.name for document in Document.objects.selected("BMJ_1929")] == ["BMJ_1929_03_16.txt"]
    assert Document.objects.selected(None).count() == 1


def test_a_site_that_began_without_the_sample_stays_so():
    set_up("--no-demo")
    make_corpus()
    set_up()
    assert not Corpus.objects.filter(is_sample=True).exists()


def test_the_starter_stands_in_when_the_default_cannot_be_had(settings, tmp_path):
    settings.DEFAULT_ONTOLOGY = str(tmp_path / "absent.obo")
    said = set_up("--no-demo")
    assert "absent.obo" in said
    assert "load_ontology" in said
    assert OntologyRelease.objects.active().is_starter


def test_a_named_ontology_that_cannot_be_had_is_an_error(tmp_path):
    with pytest.raises(CommandError, match=r"absent\.obo"):
        set_up("--ontology", str(tmp_path / "absent.obo"))
    assert OntologyRelease.objects.active() is None


def test_the_migrations_match_the_models():
    said = StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=said)
    assert "No changes" in said.getvalue()
