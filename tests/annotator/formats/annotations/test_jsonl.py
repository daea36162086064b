import json

import pytest

from annotator.formats.annotations.header import Header, RunRecord
from linking.spans import Prediction
from ontology.errors import InputError
from tests.annotator.formats.annotations.files import passage_of, read, span_of, write

HEADER = Header(runs=[RunRecord(id=1, linker="retrieval")])


def suggested(name, folder, **values):
    prediction = span_of("ague", "ague", "DOID:12365", span_class=Prediction, **values)
    return write(name, [passage_of("ague", suggestions={1: [prediction]})], folder, HEADER)[0]


def only_suggestion(path):
    ((passage,), _) = read(path)
    return passage.suggestions[1][0]


@pytest.mark.parametrize("from_lexicon", [True, False])
def test_from_lexicon_comes_back_whatever_the_reason_says(tmp_path, from_lexicon):
    reason = "exact name" if from_lexicon else "period name"
    path = suggested("jsonl", tmp_path, from_lexicon=from_lexicon, reason=reason)
    assert only_suggestion(path).from_lexicon is from_lexicon


@pytest.mark.parametrize("name", ["jsonl", "hf"])
@pytest.mark.parametrize(
    ("reason", "expected"), [("a period name of it", True), ("lexicon name", True), ("exact name", False)]
)
def test_the_reason_tells_from_lexicon_where_a_file_lacks_the_key(tmp_path, name, reason, expected):
    path = suggested(name, tmp_path, reason=reason)
    if name == "jsonl":
        path.write_text(path.read_text().replace(',"from_lexicon":false', ""))
    assert only_suggestion(path).from_lexicon is expected


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ({"end": 4}, "“start” is missing"),
        ({"start": -1, "end": 4}, "“start” is wrong"),
        ({"start": 0, "end": 4, "flag": "old"}, r"“flag” is wrong \(should be one of none, historical, obsolete\)"),
        ({"start": 0, "end": 9}, "0 to 9 is no span in a text of 4 characters"),
        ({"start": 0, "end": 4, "text": "gout"}, "the quote is “gout”, but 0 to 4 reads “ague”"),
    ],
)
def test_a_wrong_label_is_refused_with_its_line_and_field(tmp_path, label, message):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "ague", "entities": [label]}))
    with pytest.raises(InputError, match=f"a.jsonl, line 1: {message}"):
        read(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("version", "message"), [(4, "the file is of version 4, .* upgrade it"), ("1", "“version” is wrong")]
)
def test_only_a_later_version_asks_for_an_upgrade(tmp_path, version, message):
    (tmp_path / "a.jsonl").write_text(json.dumps({"format": "nosograph", "version": version}))
    with pytest.raises(InputError, match=f"line 1: {message}"):
        read(tmp_path / "a.jsonl")


def test_a_time_that_no_database_can_store_is_refused(tmp_path):
    run = {"id": 1, "linker": "retrieval", "started_at": "0001-01-01T00:00:00+05:00"}
    (tmp_path / "a.jsonl").write_text(json.dumps({"format": "nosograph", "runs": [run]}))
    with pytest.raises(InputError, match="years 1 to 9999"):
        read(tmp_path / "a.jsonl")
