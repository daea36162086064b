"""What imports keep out of the queue, and how a lead overrules it."""

import json

import pytest
from django.urls import reverse

from annotator.annotating.queue import next_passage
from annotator.corpora.counts import count_passages
from annotator.corpora.exclusions.boilerplate import count_excluded_boilerplate
from annotator.corpora.settings import set_excluded
from annotator.models import Corpus, GoldMention, Suggestion, Token
from tests.builders import annotate, read
from tests.commands import run
from tests.visiting import Visitor, table, texts

GOUT = "DOID:13189"
BOOK = [
    "CHAPTER I.",
    "The child was seen in the morning, and had measles.",
    "12",
    "MEASLES.",
    "INDEX.",
    "Gout, 3",
    "Measles, 12",
]


@pytest.fixture
def import_book(corpus, tmp_path):
    def import_book(*flags, name="book.txt", into=corpus.name):
        (tmp_path / name).write_text("\n".join(BOOK))
        return run("import_corpus", into, tmp_path / name, "--layout", "lines", *flags)

    return import_book


def excluded(corpus):
    return list(corpus.passages.filter(is_excluded=True).order_by("number").values_list("number", flat=True))


def test_the_preview_and_the_report_count_what_stays_out_of_the_queue_and_the_counts(corpus, expert, import_book):
    counted = "5 of them out of the queue: 1 heading, 1 page number, 3 lines of an index."
    preview = import_book("--dry-run")
    assert f"Would keep {counted}" in preview and "line 3 (excluded: page number): 12" in preview
    assert f"Kept {counted}" in import_book()
    assert (excluded(corpus), count_passages(corpus).wanted, count_excluded_boilerplate(corpus)) == (
        [1, 3, 5, 6, 7],
        2,
        5,
    )
    assert next_passage(expert, corpus).number == 2


def test_it_can_be_turned_off_and_stored_passages_stay_as_they_are(corpus, import_book):
    assert "out of the queue" not in import_book("--keep-all") + import_book() + import_book("--dry-run")
    assert excluded(corpus) == []


def test_the_api_excludes_the_same_unless_told_not_to(corpus, lead):
    api = Visitor(headers={"Authorization": f"Bearer {Token.objects.issue(lead, 'a')}"})
    for name, more in (("a", {}), ("b", {"keep_all": True})):
        sent = {"corpus": corpus.pk, "name": name, "passages": BOOK[:3], **more}
        api.post("/api/v1/documents/", sent, content_type="application/json")
    passages = api.get("/api/v1/passages/").json()["results"]
    assert [each["exclusion_reason"] for each in passages] == ["heading", "", "page_number", "", "", ""]


def test_a_lead_overrules_one_a_kind_a_document_or_all_and_can_take_that_back(corpus, lead, import_book):
    import_book()
    import_book(name="other.txt")
    set_excluded(corpus, corpus.passages.filter(number=2), True)
    visitor, address = Visitor(lead), reverse("exclusions", args=[corpus.pk])
    assert [row[:3] for row in table(visitor.get(address))][1] == ["Page numbers", "2 page numbers excluded", "0"]
    visitor.post(address, {"numbers": "6", "include": ""})
    visitor.post(address, {"kind": "page_number", "include": ""})
    assert excluded(corpus) == [1, 2, 5, 7, 8, 12, 13, 14]
    visitor.post(f"{address}?document=other.txt", {"kind": "all", "include": ""})
    assert excluded(corpus) == [1, 2, 5, 7]
    listed = visitor.get(address, {"kind": "index", "state": "put_back", "document": "book.txt"})
    assert texts(listed, "//p[@class='book']") == ["line of an index Gout, 3"]
    visitor.post(address, {"kind": "all", "include": ""})
    assert excluded(corpus) == [2]
    visitor.post(address, {"kind": "heading"})
    assert excluded(corpus) == [1, 2, 8]


@pytest.mark.parametrize(
    ("query", "kind"), [("", "nonsense"), ("?document=unknown", "all"), (f"?document={'a' * 300}", "all")]
)
def test_an_unknown_kind_or_document_changes_nothing(corpus, lead, import_book, query, kind):
    import_book()
    sent = Visitor(lead).post(reverse("exclusions", args=[corpus.pk]) + query, {"kind": kind, "include": ""})
    assert sent.status_code in (200, 302) and len(excluded(corpus)) == 5


def test_only_a_lead_overrules(corpus, curator, outsider, import_book):
    import_book()
    answers = [Visitor(user).send("exclusions", corpus.pk, kind="all", include="") for user in (curator, outsider)]
    assert [answer.status_code for answer in answers] == [403, 404] and len(excluded(corpus)) == 5


def test_importing_the_text_or_an_older_export_again_never_undoes_the_leads_choice(corpus, import_book, tmp_path):
    import_book()
    run("export_dataset", corpus.name, "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    set_excluded(corpus, corpus.passages.filter(number=1), False)
    import_book()
    run("import_annotations", corpus.name, tmp_path / "all.jsonl")
    assert excluded(corpus) == [3, 5, 6, 7]


def test_a_better_transcription_is_judged_anew_but_keeps_the_leads_choice(corpus, import_book, tmp_path):
    import_book()
    set_excluded(corpus, corpus.passages.filter(number=3), False)
    (tmp_path / "book.txt").write_text("\n".join(["CHAPTER I. GOUT.", BOOK[1], "12.", *BOOK[3:], "Yaws, 13"]))
    run("import_corpus", corpus.name, tmp_path / "book.txt", "--layout", "lines", "--replace")
    assert [passage.line for passage in corpus.passages.included().order_by("line")] == [1, 2, 3, 4]


def test_an_export_carries_the_reasons_and_the_leads_choice_to_another_corpus(corpus, import_book, tmp_path):
    import_book()
    set_excluded(corpus, corpus.passages.filter(number=1), False)
    run("export_dataset", corpus.name, "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Copy", tmp_path / "all.jsonl")
    copy = Corpus.objects.get(name="Copy")
    assert (excluded(copy), count_excluded_boilerplate(copy)) == ([3, 5, 6, 7], 4)


def labels_for_the_index(folder):
    entity = {"start": 0, "end": 4, "concept": GOUT}
    row = {"document": "book.txt", "line": 6, "text": BOOK[5], "entities": [entity]}
    (folder / "labels.jsonl").write_text(json.dumps(row))
    return folder / "labels.jsonl"


def test_imported_labels_put_a_passage_back_and_reach_gold_but_predictions_do_not(corpus, import_book, tmp_path):
    Corpus.objects.update(readings_required=1)
    import_book()
    labels = labels_for_the_index(tmp_path)
    run("import_annotations", corpus.name, labels, "--run", "other system")
    assert "put back" in run("import_annotations", corpus.name, labels, "--annotator", "a", "--dry-run")
    assert 6 in excluded(corpus)
    assert "put back" in run("import_annotations", corpus.name, labels, "--annotator", "a")
    assert GoldMention.objects.get(passage__in=corpus.passages.gold()).text == "Gout"


def test_labels_never_put_back_what_the_lead_has_excluded(corpus, expert, import_book, tmp_path):
    import_book()
    for wanted in (False, True):
        set_excluded(corpus, corpus.passages.filter(number=6), wanted)
    run("import_annotations", corpus.name, labels_for_the_index(tmp_path), "--annotator", "a")
    annotate(expert, corpus.passages.get(number=6), "Gout", GOUT)
    assert 6 in excluded(corpus)


def test_a_document_that_the_lead_excludes_whole_keeps_its_boilerplate_out_too(corpus, lead, expert, import_book):
    import_book()
    import_book(name="other.txt")
    visitor = Visitor(lead)
    visitor.send("exclusions", corpus.pk, document="book.txt")
    annotate(expert, corpus.passages.get(number=6), "Gout", GOUT)
    visitor.send("exclusions", corpus.pk, kind="all", include="")
    assert excluded(corpus) == [1, 2, 3, 4, 5, 6, 7]


def test_an_experts_annotation_puts_a_passage_back_for_the_others_too(corpus, expert, teammate, import_book):
    import_book()
    read(teammate, next_passage(teammate, corpus))
    read(teammate, next_passage(teammate, corpus))
    read(expert, corpus.passages.get(number=1), {"CHAPTER": GOUT})
    assert next_passage(teammate, corpus).number == 1


def test_an_index_gets_no_suggestions_until_it_is_put_back(corpus, lead, import_book):
    def suggested():
        run("prelink", corpus.name, "--linker", "retrieval")
        return sorted(Suggestion.objects.shown().values_list("passage__number", flat=True))

    import_book()
    assert suggested() == [2, 4]
    visitor = Visitor(lead)
    visitor.send("exclusions", corpus.pk, kind="index", include="")
    assert "3 passages that were put back have no suggestions" in visitor.open("exclusions", corpus.pk).text
    assert suggested() == [2, 4, 6, 7]
    assert "no suggestions yet" not in visitor.open("exclusions", corpus.pk).text
