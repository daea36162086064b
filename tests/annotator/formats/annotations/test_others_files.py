"""The readers, on files that other programs wrote. What is expected is taken from each file by other means."""

import gzip
import json
import re
from xml.etree import ElementTree

import pytest

from annotator.formats.annotations.gold import read_gold
from annotator.formats.annotations.kinds import UNLABELLED
from tests.annotator.formats.annotations.files import read

DISCONTINUOUS = "discontinuous spans, kept as unsure from their first piece to their last"


def in_document(passages):
    """Each span under its document's name, with its offsets in the whole document."""
    return {
        (passage.document.name, passage.offset + span.start, passage.offset + span.end): span
        for passage in passages
        for span in passage.spans
    }


def lines_of(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()


PUBTATOR_FILES = [
    ("formats/pubtator/bconv-BC5CDR-example.txt", 1),
    ("formats/pubtator/bconv-elliptic-coordination.txt", 1),
    ("formats/pubtator/bconv-tutorial-example.txt", 1),
    ("benchmarks/NCBIdevelopset_corpus.txt", 100),
    ("benchmarks/NCBItrainset_corpus.txt.gz", 592),  # one of its 593 stands twice
    ("benchmarks/CDR_DevelopmentSet.PubTator.txt.gz", 500),
]


@pytest.mark.parametrize(("name", "documents"), PUBTATOR_FILES)
def test_every_pubtator_row_is_a_span_with_its_words_and_type(shared_data, name, documents):
    rows = [line.split("\t") for line in lines_of(shared_data / name) if "\t" in line]
    mentions = [row for row in rows if row[1].isdecimal()]
    passages, report = read(shared_data / name)
    found = {
        (
            passage.document.name,
            str(span.start),
            str(span.end),
            " ".join(span.text.replace('"', " ").split()),
            span.type,
        )
        for passage in passages
        for span in passage.spans
    }
    assert len(passages) == documents
    assert found == {(*row[:3], " ".join(row[3].replace('"', " ").split()), row[4]) for row in mentions}
    assert report.left_out["relations and events"] == len(rows) - len(mentions)


@pytest.mark.parametrize("name", ["NCBIdevelopset_corpus.txt", "CDR_DevelopmentSet.PubTator.txt.gz"])
def test_pubtator_ids_get_their_prefix_and_composites_are_split(shared_data, name):
    path = shared_data / "benchmarks" / name
    spans = in_document(read(path)[0])
    rows = [line.split("\t") for line in lines_of(path) if re.match(r"\d+\t\d", line)]
    for document, start, end, _, _, ids, *_ in rows:
        expected = {f"MESH:{bare}" for bare in re.findall(r"[CD]\d+", ids)} | set(re.findall(r"OMIM:\d+", ids))
        assert set(spans[document, int(start), int(end)].concepts) == expected
    assert any(len(span.concepts) > 1 for span in spans.values())


@pytest.mark.parametrize(("name", "documents"), PUBTATOR_FILES[3:5])
def test_benchmark_and_import_read_the_same_mentions(shared_data, name, documents):
    imported = [(passage.document.name, passage.text, passage.spans) for passage in read(shared_data / name)[0]]
    assert [(gold.document, gold.text, gold.mentions) for gold in read_gold(shared_data / name)] == imported


@pytest.mark.parametrize("suffix", [".xml", ".json"])
@pytest.mark.parametrize("stem", ["bconv-BC5CDR-example", "bconv-NCBIdevset-example", "bconv-elliptic-coordination"])
def test_every_bioc_annotation_is_a_span_with_its_type_and_id(shared_data, stem, suffix):
    path = shared_data / "formats" / "bioc" / f"{stem}{suffix}"
    expected = {}
    for document in ElementTree.parse(path.with_suffix(".xml")).iter("document"):
        for annotation in document.iter("annotation"):
            pieces = [(int(each.get("offset")), int(each.get("length"))) for each in annotation.iter("location")]
            infons = {infon.get("key"): infon.text for infon in annotation.iter("infon")}
            key = document.findtext("id"), pieces[0][0], sum(pieces[-1])
            expected[key] = annotation.findtext("text"), infons, len(pieces) > 1
    spans = in_document(read(path)[0])
    assert spans.keys() == expected.keys() != set()
    for key, (quote, infons, is_discontinuous) in expected.items():
        span = spans[key]
        assert (span.type, span.unsure) == (infons["type"], is_discontinuous)
        assert is_discontinuous or span.text == quote
        assert re.findall(r"\d+", " ".join(span.concepts)) == re.findall(r"\d+", infons["cui"])


@pytest.mark.parametrize("suffix", [".xml", ".json"])
def test_bioc_annotations_are_found_on_documents_and_sentences(shared_data, suffix):
    passages, report = read(shared_data / "formats" / "bioc" / f"bioc-everything{suffix}")
    assert [(passage.text, [span.text for span in passage.spans]) for passage in passages] == [
        ("abcdefghijklmnopqrstuvwxyz", ["bc", "fg", "fg"]),
        ("abcdefg测试Non-ASCII", ["bc", "测试"]),
    ]
    assert report.left_out["relations and events"] == 3


@pytest.mark.parametrize("suffix", [".xml", ".json"])
def test_bioc_sentences_are_joined_at_their_offsets(shared_data, suffix):
    path = shared_data / "formats" / "bioc" / f"bconv-sentence-level{suffix}"
    title, abstract = read(path)[0]
    first, *others = ElementTree.parse(path.with_suffix(".xml")).iter("sentence")
    assert title.text == title.document.title == first.findtext("text").strip()
    assert len(others) == 9
    for sentence in others:
        start = int(sentence.findtext("offset")) - abstract.offset
        assert abstract.text[start:].startswith(sentence.findtext("text").strip())


@pytest.mark.parametrize(
    ("stem", "discontinuous", "relations"),
    [
        ("bconv-elliptic-coordination", 2, 0),
        ("bioc-example1", 0, 3),  # only a space parts the pieces of T1
        ("brat-news-000-introduction", 0, 3),
        ("dkpro-document0c", 0, 4),  # only a line break parts those of T2
    ],
)
def test_every_brat_text_bound_is_a_span(shared_data, stem, discontinuous, relations):
    path = shared_data / "formats" / "brat" / f"{stem}.ann"
    text, expected = path.with_suffix(".txt").read_text("utf-8"), {}
    for line in lines_of(path):
        if line.startswith("T"):
            kind, start, *_, end = re.split("[ ;]", line.split("\t")[1])
            expected[f"{stem}.txt", int(start), int(end)] = kind, text[int(start) : int(end)]
    passages, report = read(path)
    assert {key: (span.type, span.text) for key, span in in_document(passages).items()} == expected
    assert (report.changed[DISCONTINUOUS], report.left_out["relations and events"]) == (discontinuous, relations)


def test_brat_normalisations_and_notes_reach_their_spans(shared_data):
    passages, report = read(shared_data / "formats" / "brat" / "brat-news-000-introduction.ann")
    spans = {span.offsets: span for passage in passages for span in passage.spans}.values()
    assert [(span.type, span.concepts) for span in spans if span.concepts] == [("Person", ("Wikipedia:64488",))]
    assert [span.type for span in spans if span.comment] == ["Money"]
    assert report.left_out["attributes and notes of other kinds"] == 5


def test_one_abstract_has_the_same_links_in_brat_and_in_bioc(shared_data):
    def links(path):
        spans = in_document(read(shared_data / "formats" / path)[0])
        return {key[1:]: (span.text, span.concepts, span.unsure) for key, span in spans.items()}

    from_brat = links("brat/bconv-elliptic-coordination.ann")
    assert from_brat == links("bioc/bconv-elliptic-coordination.xml")
    assert from_brat[15, 41][1:] == (("MESH:D001943",), True)


@pytest.mark.parametrize("name", ["kore50", "msnbc", "news-fair-v2-no-coref"])
def test_every_top_label_of_an_elevant_benchmark_is_a_span(shared_data, name):
    path = shared_data / "formats" / "elevant" / f"{name}.benchmark.jsonl"
    articles = [json.loads(line) for line in lines_of(path)]
    passages = {passage.text: passage for passage in read(path)[0]}
    assert len(passages) == len(articles)
    for article in articles:
        labels = [label for label in article["labels"] if label.get("parent") is None]
        spans = [span for span in passages[article["text"]].spans if span.type != UNLABELLED]
        assert [list(span.offsets) for span in spans] == [label["span"] for label in labels]
        for span, label in zip(spans, labels, strict=True):
            if re.fullmatch(r"Q\d+", label["entity_id"]):
                assert (span.concept, span.label) == (label["entity_id"], label["name"])
            if label.get("optional") or label["entity_id"] in ("<NO_MAPPING>", "DATETIME"):
                assert span.unsure
