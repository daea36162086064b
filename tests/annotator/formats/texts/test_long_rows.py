import io
import json
import tracemalloc
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.formats.texts import limits, rows
from annotator.formats.texts.documents import read_documents
from annotator.formats.texts.options import ReadOptions
from ontology.errors import InputError

SIZE = 8_000_000


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "ROW_BYTES", 200_000)
    monkeypatch.setattr(rows, "BLOCK_BYTES", 100_000)


def assert_refused_in_little_memory(path, cause):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            list(read_documents(path, ReadOptions()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < SIZE / 2


@pytest.mark.parametrize(
    ("name", "start", "piece", "encoding", "cause"),
    [
        ("t.csv", "id,text\n1,", "gout ", "utf-8", "line 2: the line has over"),
        ("t.csv", "id,text\r1,", "gout ", "utf-16", "line 2: the line has over"),
        ("t.tsv", "", "gout ", "utf-8", "line 1: the line has over"),
        ("t.jsonl", '{"text": "Ague."}\n{"text": "', "gout ", "utf-8", "line 2: the line has over"),
        ("t.csv", "text", ",", "utf-8", "line 1: the line has over"),
        ("t.csv", 'id,text\n1,"', "gout " * 30_000 + "\n", "utf-8", "line 2: a cell is over the limit"),
        ("t.csv", "id,text\n", '"gout and ague\n",', "utf-8", "line 2: the row has over"),
        ("t.csv", "text", "," * 100_000 + "\n", "utf-8", "line 1: the row has over 20,000 cells"),
    ],
    ids=range(8),
)
def test_a_huge_row_is_refused_before_it_is_read(small_limits, tmp_path, name, start, piece, encoding, cause):
    (tmp_path / name).write_bytes((start + piece * (SIZE // len(piece))).encode(encoding))
    assert_refused_in_little_memory(tmp_path / name, cause)


def test_a_huge_cell_in_a_workbook_is_refused_before_it_is_read(small_limits, tmp_path):
    book = openpyxl.Workbook()
    for cell in ("text", "GOUT"):
        book.active.append([cell])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as small, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as large:
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(b"GOUT", b"x" * SIZE))
    assert_refused_in_little_memory(tmp_path / "t.xlsx", "a cell far over the limit")


def test_the_longest_passage_fits_in_a_row_however_it_is_escaped(cut):
    text = "🩺" * limits.PASSAGE_CHARACTERS
    assert cut("t.jsonl", json.dumps({"text": text})) == [(1, text)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_on_one_line_may_be_longer_than_a_row(small_limits, cut, encoding):
    assert len(cut("t.jsonl", json.dumps([{"text": "gout " * 5000}] * 20).encode(encoding))) == 20


def test_a_file_of_annotations_may_have_lines_longer_than_a_row_and_go_on(small_limits, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 400_000)
    (tmp_path / "t").write_text(("gout " * 60_000 + "\n") * 2)
    assert [len(line) for line in rows.read_lines(tmp_path / "t", "t", "")] == [300_001] * 2


@given(st.text("aæ🩺\r\n\x85"), st.sampled_from(["utf-8", "utf-16", "utf-16-be"]), st.integers(4, 20))
def test_lines_are_the_same_wherever_the_blocks_end(tmp_path_factory, text, encoding, block):
    (path := tmp_path_factory.getbasetemp() / "lines").write_bytes(text.encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "BLOCK_BYTES", block)
        lines = list(rows.read_lines(path, "t", encoding if encoding == "utf-16-be" else ""))
    assert lines == list(io.StringIO(text.replace("\r\r\n", "\n"), newline=None))
