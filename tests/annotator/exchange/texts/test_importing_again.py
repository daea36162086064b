"""Each test stores a file as an earlier version cut it, and then imports that file."""

import openpyxl
import pytest

from annotator.annotating import actions
from annotator.exchange.texts.storing import store_document
from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.formats.texts.books.scans import page_count
from annotator.models import Annotation, Assignment, Correction, Document, Passage, Reading, Source, UnplacedWork
from tests.annotator.exchange.texts.test_import_corpus import problems, run, scan_of, stored, write
from tests.books import page_xml, picture
from tests.builders import make_corpus, make_member, read
from tests.pdfs import column, make_pdf
from tests.reviewing import checked, decide_name
from tests.reviewing import line as reviewed_line

FIRST, SECOND = "The carter and two of his children were removed with", "diphtheria, from which all three recovered."
THIRD = "Measles closed the infant school in December."
PDF = make_pdf(column(FIRST), column(SECOND), column(THIRD))
BOOK = {f"Book/page/000{n}.xml": page_xml(text) for n, text in enumerate([FIRST, SECOND, THIRD], 1)} | {"Book.pdf": PDF}


@pytest.fixture(autouse=True)
def folder(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(name, texts, page=None, **details):
    by_line = texts if isinstance(texts, dict) else dict(enumerate(texts, 1))
    passages = tuple(PassageRecord(line, text, page=page) for line, text in by_line.items())
    document = store_document(make_corpus(), DocumentRecord(name, passages, **details)).document
    return list(document.passages.order_by("line"))


def store_pages(prefix=""):
    return [store(f"{prefix}000{n}.xml", [text], 1)[0] for n, text in enumerate([FIRST, SECOND, THIRD], 1)]


def everything():
    return list(Document.objects.order_by("pk").values()), list(Passage.objects.order_by("pk").values())


def annotations():
    rows = Annotation.objects.order_by("passage__line", "start", "user")
    return [(row.passage.document.name, row.passage.text[row.start : row.end]) for row in rows]


def import_again_and_replace(*paths):
    before = everything()
    listed = problems(*paths)
    assert "the same text, cut differently" in listed and "--replace" in listed and "rename" not in listed
    assert "Would correct" in run(*paths, "--replace", "--dry-run")
    assert everything() == before
    run(*paths, "--replace")
    after = everything()
    assert run(*paths).startswith("Added no passages")
    assert "Corrected" not in run(*paths, "--replace")
    assert everything() == after
    assert not UnplacedWork.objects.filter(kind=UnplacedWork.Kind.ANNOTATION).exists()


@pytest.mark.parametrize("prefix", ["", "Book/page/", "all.zip/Book/page/"])
def test_page_documents_and_their_pdf_become_one_book_with_all_work(corpus, expert, prefix):
    write(BOOK)
    _, second, _ = store_pages(prefix)
    _, last = store("Book.pdf", {1: f"{FIRST} {SECOND}", 3: THIRD}, scan=PDF, source="City archive")
    Assignment.objects.create(document=second.document, member=corpus.memberships.get(user=expert))
    read(expert, second, {"diphtheria": None})
    read(expert, last, {"Measles": None})
    import_again_and_replace("Book", "Book.pdf")
    assert sorted(stored()) == [("Book", 1, f"{FIRST} {SECOND}"), ("Book", 3, THIRD)]
    assert annotations() == [("Book", "diphtheria"), ("Book", "Measles")]
    assert Reading.objects.get(passage__page=3).status == Reading.Status.FINISHED
    assert (Document.objects.get().source, scan_of("Book")) == ("City archive", PDF)
    assert Assignment.objects.get().document.name == "Book"


def test_work_on_the_same_words_in_both_versions_is_joined_and_can_be_taken_back(corpus, expert):
    write(BOOK)
    third = store_pages()[2]
    _, last = store("Book.pdf", {1: f"{FIRST} {SECOND}", 3: THIRD}, scan=PDF)
    read(expert, third, {"Measles": None})
    read(make_member(corpus, "bob"), last, {"Measles": None})
    import_again_and_replace("Book", "Book.pdf")
    assert [row.passage.line for row in Annotation.objects.all()] == [3, 3]
    actions.take_back_correction(None, Correction.objects.get())
    assert {row.passage_id for row in Annotation.objects.all()} == {third.pk, last.pk}
    assert list(Passage.objects.order_by("line").values_list("page", flat=True))[:3] == [1, 2, 3]


def test_another_books_pages_of_the_same_names_are_left_alone():
    store_pages()
    write({f"Seaford/page/000{n}.xml": page_xml(f"The {n} sailors had scurvy in December.") for n in (1, 2, 3)})
    assert run("Seaford", "--replace").startswith("Added 3 passages in 1 document")
    assert Document.objects.count() == 4


def report(year, deaths):
    return [
        "Annual report of the medical officer of health to the sanitary committee of the borough.",
        f"I have the honour to submit my report for {year}. The district was inspected from house to house.",
        f"The water has been good, and the drains were flushed in the summer. Measles caused {deaths} deaths.",
    ]


def write_book(folder, texts):
    write({f"{folder}/page/000{n}.xml": page_xml(text) for n, text in enumerate(texts, 1)})


def store_book(prefix, texts):
    for number, text in enumerate(texts, 1):
        store(f"{prefix}000{number}.xml", [text], 1)


@pytest.mark.parametrize(
    ("earlier", "new"),
    [
        ([THIRD, "Gout is rare.", "Ague is gone."], [THIRD, FIRST, SECOND]),
        (["Gout is rare.", "The End."], [THIRD, "The End."]),
        (report(1888, 12), report(1889, 31)),
        (report(1888, 12), report(1889, 12)),
    ],
    ids=["title page", "last page", "annual reports", "annual reports that end alike"],
)
@pytest.mark.parametrize("prefix", ["", "Other/page/"])
def test_a_book_that_only_resembles_stored_pages_is_new(earlier, new, prefix):
    store_book(prefix, earlier)
    write_book("Book", new)
    assert run("Book", "--replace").startswith("Added")
    assert Document.objects.count() == len(earlier) + 1


def test_reports_in_folders_of_one_name_each_take_their_own_pages(expert):
    for year, deaths in ((1888, 12), (1889, 31)):
        write_book(f"all/{year}/Report", report(year, deaths))
        store_book(f"{year}/Report/page/", report(year, deaths))
        read(expert, Passage.objects.get(text__contains=str(year)), {str(year): None})
    import_again_and_replace("all")
    assert sorted(annotations()) == [("1888/Report", "1888"), ("1889/Report", "1889")]
    assert Document.objects.count() == 2


def test_stored_pages_do_not_replace_another_years_report_of_their_books_name():
    store_book("", report(1888, 12))
    write_book("1888/Report", report(1888, 12))
    write_book("1889/Report", report(1889, 31))
    run("1889/Report")
    import_again_and_replace("1888/Report")
    assert {(name, text) for name, line, text in stored() if line == 2} == {
        ("Report", report(1889, 31)[1]),
        ("Report (2)", report(1888, 12)[1]),
    }


def test_the_pages_that_a_longer_book_added_to_anothers_are_its_own():
    store_book("", ["One sailor had scurvy.", "The cook had ague.", THIRD])
    write(BOOK)
    import_again_and_replace("Book")
    assert sorted(Document.objects.values_list("name", flat=True)) == ["0001.xml", "0002.xml", "Book"]


def test_reviewed_lines_follow_pages_that_are_gathered_and_come_back_with_them(corpus):
    pages = store_pages()
    for passage, text in ((pages[1], "diphtheria"), (pages[2], "Measles")):
        lines = [reviewed_line(passage, text, is_exception=True, concept="DOID:2841")]
        decide_name(None, corpus, text, "", "DOID:399", source=Source.ADDED, lines=lines)

    def links():
        return sorted(link for passage in corpus.passages.visible() for link in checked(passage))

    expected = [("Measles", "DOID:2841", "seen"), ("diphtheria", "DOID:2841", "seen")]
    write(BOOK)
    run("Book", "Book.pdf", "--replace")
    assert (Document.objects.get().name, links()) == ("Book", expected)
    actions.take_back_correction(None, Correction.objects.get())
    assert links() == expected


def test_a_poorer_ocr_of_the_same_pages_is_gathered_with_them():
    texts = [f"{FIRST} it.", THIRD]
    for group, version in (("OCR-D-GT", texts), ("OCR-D-OCR", [text.replace("the", "tbe") for text in texts])):
        write({f"Book/{group}/{group}_000{n}.xml": page_xml(text) for n, text in enumerate(version, 1)})
        store_book(f"{group}_", version)
    import_again_and_replace("Book")
    assert [(name, text) for name, _, text in stored()] == [("Book", text) for text in texts]


@pytest.mark.parametrize(("suffix", "scan"), [("pdf", make_pdf(column(THIRD))), ("png", picture())], ids=["pdf", "png"])
def test_the_scan_of_one_page_stays_in_step_with_its_stored_number(suffix, scan):
    store("essay_0017.xml", [THIRD], 1)
    Passage.objects.update(box=[0.1, 0.1, 0.9, 0.2])
    write({"in/essay_0017.xml": page_xml(THIRD), f"in/essay_0017.{suffix}": scan})
    for flags, page in (([], 1), (["--replace"], 17)):
        run("in", *flags)
        assert Passage.objects.visible().get().page == page
        assert page_count(Document.objects.get().scan_path, "scan") == page


def test_pages_in_folders_of_their_own_are_found_again():
    for number, text in enumerate([THIRD, f"{FIRST} it."], 1):
        write({f"Book/seq-{number}/ocr.xml": page_xml(text)})
        store(f"seq-{number}/ocr.xml", [text], 1)
    import_again_and_replace("Book")
    assert Document.objects.get().name == "Book"


def test_last_years_pdf_of_the_same_name_is_left_alone():
    store("report.pdf", report(1888, 12))
    write_book("1889", report(1889, 31))
    write({"1889/report.pdf": make_pdf(*map(column, report(1889, 31)))})
    assert run("1889").startswith("Added 3 passages")


def test_a_text_with_other_figures_is_not_called_the_same():
    store("report.txt", [" ".join(report(1888, 12) + [THIRD] * 20)])
    write({"report.txt": "\n".join(report(1889, 13) + [THIRD] * 20)})
    listed = problems("report.txt", "--layout", "lines")
    assert "differs" in listed and "the same text" not in listed
    assert len(stored()) == 1


@pytest.mark.parametrize(
    "earlier",
    [
        {1: "Gout.", 2: "Ague.", 3: f"25 {THIRD}"},
        {1: "Gout.", 2: "Ague.", 3: "25", 4: "Measles closed the", 5: "infant school in December."},
        {5: f"Gout. Ague. 25 {THIRD}"},
    ],
    ids=["split", "joined", "on other lines"],
)
def test_a_text_that_is_cut_differently_gains_nothing(expert, earlier):
    write({"a_1888.txt": f"Gout.\nAgue.\n25\n{THIRD}"})
    read(expert, next(each for each in store("a_1888.txt", earlier) if "Measles" in each.text), {"Measles": None})
    import_again_and_replace("a_1888.txt", "--layout", "lines")
    assert annotations() == [("a_1888.txt", "Measles")]


def test_a_text_that_is_cut_differently_and_has_grown_repeats_nothing():
    store("a.txt", ["Gout.", "Ague.", f"25 {THIRD}"])
    write({"a.txt": f"Gout.\nAgue.\n25\n{THIRD}\n{FIRST}."})
    assert "--replace" in problems("a.txt", "--layout", "lines")
    assert len(stored()) == 3


def test_annotations_follow_lines_that_were_in_the_wrong_order(expert):
    lines = ["In March there were nine cases of scarlet", "fever in the town, and in May twelve of whooping", "cough."]
    write({"a.xml": page_xml("\n".join(lines))})
    (passage,) = store("a.xml", [" ".join(lines[::-1])], 1)
    read(expert, passage, {"scarlet": None, "fever": None, "cough": None})
    import_again_and_replace("a.xml")
    assert [quote for _, quote in annotations()] == ["scarlet", "fever", "cough"]


def test_a_pdf_of_which_only_a_stamp_was_read_can_be_replaced():
    write({"a.pdf": PDF})
    store("a.pdf", ["Downloaded from the library."], 1, scan=PDF)
    import_again_and_replace("a.pdf")
    assert THIRD in [text for _, _, text in stored()]


def test_a_text_that_has_only_grown_gains_the_rest():
    store("a.txt", [THIRD, "Gout."])
    write({"a.txt": f"{THIRD}\nGout.\nGout.\n{THIRD}"})
    assert run("a.txt", "--layout", "lines").startswith("Added 2 passages")


def test_markup_that_was_stored_as_text_gives_way_with_its_annotations(expert):
    lines = [
        '<?xml version="1.0"?>',
        "<article><front><article-meta>" + "<counts><page-count/></counts>" * 20 + "</article-meta></front>",
        "<body><p>Two children died of <italic>croup</italic> &amp; one of an&#x000e6;mia.</p>"
        "<p>Phthisis is declining.</p></body></article>",
    ]
    write({"a.nxml": "\n".join(lines)})
    read(expert, store("a.nxml", lines)[2], {"croup": None, "Phthisis": None})
    import_again_and_replace("a.nxml")
    assert annotations() == [("a.nxml", "croup"), ("a.nxml", "Phthisis")]
    assert not Passage.objects.filter(text__contains="<").exists()


def test_a_pdf_that_was_read_in_place_of_its_article_gives_way_to_it():
    store("a.pdf", [THIRD], scan=PDF)
    write({"in/a.nxml": f"<article><body><p>{THIRD}</p></body></article>", "in/a.pdf": PDF})
    import_again_and_replace("in")
    assert (stored(), scan_of("a.nxml")) == ([("a.nxml", 1, THIRD)], PDF)


def test_rows_under_merged_cells_move_to_their_documents(expert):
    book = openpyxl.Workbook()
    rows = [("Milltown", "Croup."), (None, "Phthisis."), ("Seaford", "Measles."), (None, "Scurvy.")]
    for row in [("document", "text"), *rows]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    book.save("reports.xlsx")
    store("Milltown", ["Croup."])
    store("Seaford", ["Measles."])
    read(expert, store("reports.xlsx", ["Phthisis.", "Scurvy."])[1], {"Scurvy": None})
    import_again_and_replace("reports.xlsx")
    assert sorted(stored()) == [
        ("Milltown", 1, "Croup."),
        ("Milltown", 2, "Phthisis."),
        ("Seaford", 1, "Measles."),
        ("Seaford", 2, "Scurvy."),
    ]
    assert annotations() == [("Seaford", "Scurvy")]
    assert Document.objects.count() == 2


def test_a_document_that_is_named_after_a_date_follows_it():
    store("a.csv: Notes, 1929-03-01", [THIRD], title="Notes", date="1929-03-01")
    write({"a.csv": f"title,date,text\nNotes,1929-03,{THIRD}"})
    import_again_and_replace("a.csv")
    assert Document.objects.values_list("name", "date").get() == ("a.csv: Notes, 1929-03", "1929-03")
    assert Passage.objects.get().columns == {}


def test_an_invented_date_goes_only_on_request():
    store("scan_1600.txt", [THIRD], date="1600")
    write({"scan_1600.txt": THIRD})
    assert "keeps the date 1600" in run("scan_1600.txt")
    assert Document.objects.get().year == 1600
    run("scan_1600.txt", "--replace")
    assert Document.objects.values_list("date", "year").get() == ("", None)
