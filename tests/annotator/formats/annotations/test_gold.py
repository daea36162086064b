import gzip
import json

import pytest

from annotator.formats.annotations.gold import read_gold
from ontology.errors import InputError

PUBTATOR = "7|t|Gout\n7|a|Or\x0cague.\n7\t8\t12\tague\tDisease\tD008288\n\n"


def gold_of(folder, content):
    (folder / "gold").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_gold(folder / "gold")


def row(*mentions, **more):
    mentions = [{"start": 0, "end": 4} | mention for mention in mentions]
    return json.dumps({"text": "ague", "mentions": mentions, **more}) + "\n"


def test_pubtator_is_read_gzipped_under_any_name_and_a_repeat_counts_once(tmp_path):
    (passage,) = gold_of(tmp_path, gzip.compress(2 * PUBTATOR.encode()))
    assert (passage.document, passage.text) == ("7", "Gout Or\x0cague.")
    assert [(mention.text, mention.concepts) for mention in passage.mentions] == [("ague", ("MESH:D008288",))]


def test_rows_are_grouped_by_document_or_title_and_else_stand_alone(tmp_path):
    rows = [row(title="a_line_1"), row(title="a_line_2"), row(title="a_line_1"), row(document="b"), row(id=9), row()]
    assert [(passage.document, passage.name) for passage in gold_of(tmp_path, "".join(rows))] == [
        ("a", "a_line_1"),
        ("a", "a_line_2"),
        ("b", "line 4"),
        ("9", "9"),
        ("line 6", "line 6"),
    ]


@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ({"concept": "DOID:1", "optional": True}, (("DOID:1",), True, False)),
        ({"concepts": ["DOID:1"], "historical": True, "flag": "none"}, (("DOID:1",), False, True)),
        ({"concepts": ["NIL"], "flag": "obsolete"}, ((), False, True)),
        ({"concept": None, "flag": None, "unsure": None, "confidence": "high"}, ((), False, False)),
    ],
)
def test_a_mention_may_be_worded_in_several_ways(tmp_path, mention, expected):
    (found,) = gold_of(tmp_path, row(mention))[0].mentions
    assert (found.concepts, found.unsure, found.historical) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (row({"concpet": "DOID:1"}), 'line 1: the mention .ague. needs "concepts"'),
        (row({"concepts": [1]}), "are not all ids"),
        (row({"concepts": [], "historical": "maybe"}), "should be true or false"),
        (row({"concepts": [], "end": 9}), "0 to 9 is no span"),
        ('{"text": "ague"}', 'needs a "text" and a list of "mentions"'),
        (PUBTATOR + PUBTATOR.replace("Gout", "Pain"), "line 5: document 7 came before with another text"),
        (PUBTATOR.replace("\tague", "\tgout"), "line 3: the quote is “gout”"),
        ("Only prose.", "starts with a line like"),
        (gzip.compress(PUBTATOR.encode(), mtime=0)[:-9], "damaged or cut-off gzip"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        gold_of(tmp_path, content)
