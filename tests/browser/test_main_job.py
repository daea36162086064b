"""Import, prelink with llama.cpp, annotate as two experts, settle, export and load: the whole job in one go."""

import datasets
from playwright.sync_api import expect

from annotator.models import Corpus, Passage, Role, Run
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import make_member
from tests.commands import run

TEXT = "🩺 Her  father died of phthisis,\r\n\r\nand she had measles and the blue staggers.\r\n"


def test_from_a_text_file_to_a_dataset(open_page, site, tiny_gguf, tmp_path, monkeypatch):
    (tmp_path / "BMJ_1929_03_16_art004.txt").write_bytes(TEXT.encode())
    run("import_corpus", "BMJ", tmp_path / "BMJ_1929_03_16_art004.txt", "--layout", "lines")
    run("prelink", "BMJ_1929", "--model", tiny_gguf)
    assert Run.objects.get().exam["model"] == tiny_gguf.name
    Corpus.objects.update(unassisted_share=0)
    corpus, (_, second) = Corpus.objects.get(), Passage.objects.order_by("line")

    for name, concept in (("doctor", "DOID:2841"), ("historian", "DOID:4")):
        page = open_page(make_member(corpus, name), "/")
        page.get_by_role("link", name="Start annotating").click()
        editor = Editor(page)
        expect(editor.card("phthisis").get_by_text("model-labelled")).to_be_visible()
        editor.press("Enter", "f")
        editor.wait_for_passage(second)
        editor.press("Enter")
        editor.link("blue staggers", concept)
        editor.press("f")
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    page = open_page(make_member(corpus, "lead", Role.LEAD), f"/corpora/{corpus.pk}/disputes/")
    assert_accessible(page)
    page.get_by_role("link", name="blue staggers").click()
    page.wait_for_load_state()
    assert_accessible(page)
    page.keyboard.press("b")
    expect(page.get_by_text("passage 2 has gold")).to_be_visible()

    run("export_dataset", "--out", tmp_path / "dataset")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    gold = datasets.load_dataset(str(tmp_path / "dataset"), cache_dir=str(tmp_path / "cache"))["train"]
    assert [(row["text"][e["start"] : e["end"]], set(e["concepts"])) for row in gold for e in row["entities"]] == [
        ("phthisis", {"DOID:2957"}),
        ("measles", {"DOID:8622"}),
        ("blue staggers", {"DOID:2841", "DOID:4"}),
    ]
