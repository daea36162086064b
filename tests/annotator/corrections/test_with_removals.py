"""Corrections of what is removed afterwards, and removals of what is corrected afterwards."""

import json

import pytest

from annotator.models import AnnotationImport, Correction, ReplacedPassage, UnplacedWork
from annotator.progress import Silent
from annotator.removal.purging import purge
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from tests.annotator.annotating.test_outbox import linking, send
from tests.builders import make_passages, read
from tests.commands import run
from tests.corrections import GOUT, correct, quotes, replace, take_back, unplaced
from tests.visiting import Visitor


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, "Nothing was seen in May.", "He had gout in June.", name="a.txt")


@pytest.fixture
def imported(corpus, expert, passages, tmp_path):
    entities = [{"start": 7, "end": 11, "concept": GOUT}]
    row = {"document": "a.txt", "line": 2, "text": passages[1].text, "entities": entities}
    (tmp_path / "labels.jsonl").write_text(json.dumps(row))
    run("import_annotations", corpus.name, tmp_path / "labels.jsonl", "--annotator", expert.username)
    return Target(corpus, annotation_import=AnnotationImport.objects.get())


def test_a_removed_documents_corrections_go_with_it(corpus, expert, lead, passages):
    read(expert, passages[1], {"gout": GOUT})
    correct(passages[1], "He had ague in June.")
    removal = remove(Target(corpus, documents=corpus.documents.all()), lead)
    assert send(expert, linking(passages[1])) == ["refused"]
    assert "gout" not in Visitor(expert).open("home").text
    assert "a.txt" not in Visitor(lead).open("corrections", corpus.pk).text
    assert Visitor(lead).send("correction", corpus.pk, Correction.objects.get().pk).status_code == 404
    purge([removal], Silent())
    assert not (Correction.objects.exists() or ReplacedPassage.objects.exists() or UnplacedWork.objects.exists())


def test_unplaced_work_goes_with_the_import_that_brought_it(lead, passages, imported):
    correct(passages[1], "He had ague in June.")
    removal = remove(imported, lead)
    assert unplaced() == []
    restore(removal)
    assert unplaced() == ["gout"]
    purge([remove(imported, lead)], Silent())
    take_back(passages[1].document)
    assert quotes() == [] and not UnplacedWork.objects.exists()


def test_a_removed_import_can_be_restored_once_a_later_correction_is_taken_back(lead, passages, imported):
    removal = remove(imported, lead)
    replace(passages[0].document, "Nothing was seen in May. He had gout in June.")
    take_back(passages[0].document)
    restore(removal)
    assert quotes() == ["gout"]
