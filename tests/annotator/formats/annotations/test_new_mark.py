"""A mark that is added to `LinkedSpan` reaches the formats with no edit to them."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import linking.spans

# Runs in a process of its own, in which `LinkedSpan` has one more field.
SCRIPT = """
import csv, json, sys, types
from pathlib import Path

source, folder = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
module = sys.modules["linking.spans"] = types.ModuleType("linking.spans")
exec(source.replace("    typo: ", "    made_up: bool = False\\n    typo: ", 1), module.__dict__)

import django
django.setup()
from annotator.exchange.export import earlier_exports
from annotator.exchange.export.export_log import marks_digest
from annotator.formats.annotations import table
from annotator.formats.annotations.records import GoldRecord
from tests.annotator.formats.annotations.files import passage_of, read, span_of, write

text = "ague or gout"
gold = [span_of(text, words, "DOID:4", span_class=GoldRecord, made_up=words == "ague") for words in ("ague", "gout")]
passages = [passage_of(text, gold=gold, spans=gold)]
earlier_exports._site_holds = lambda text: True  # there is no database here
found = {}
for name in ("jsonl", "hf", "bioc", "bioc-json", "brat", "elevant", "pubtator", "sssom", "csv"):
    path, report = write(name, passages, folder)
    found[name] = {"lost": report.left_out["marks of “made_up”, which the format can't hold"]}
    if name == "csv":
        found[name]["read"] = [row["made_up"] == "yes" for row in csv.DictReader(path.open(encoding="utf-8-sig"))]
    elif name != "sssom":
        found[name]["read"] = [span.made_up for span in read(path)[0][0].spans_or_gold]
    if name in ("csv", "elevant"):
        found[name]["is_export"] = earlier_exports.is_export(path)
found["knows earlier headings"] = table.are_our_headings([name for name in table.COLUMNS if name != "made_up"])
found["digests"] = {"set": marks_digest(gold[:1], "bioc"), "unset": marks_digest(gold[1:], "bioc")}
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    source = Path(linking.spans.__file__)
    command = [sys.executable, "-c", SCRIPT, source, tmp_path_factory.mktemp("formats")]
    return json.loads(subprocess.run(command, cwd=source.parents[1], stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.parametrize("name", ["jsonl", "hf", "bioc", "bioc-json", "brat", "elevant", "csv"])
def test_it_comes_back(found, name):
    assert (found[name]["read"], found[name]["lost"]) == ([True, False], 0)


@pytest.mark.parametrize("name", ["pubtator", "sssom"])
def test_it_is_counted_as_lost_where_there_is_no_room(found, name):
    assert found[name]["lost"] == 1


def test_it_changes_an_exports_digest_only_where_it_is_set(found):
    def first_releases_digest(start, end):
        return hashlib.sha256(json.dumps([start, end, "none", "False", "False", "", ""]).encode()).hexdigest()

    assert found["digests"]["unset"] == first_releases_digest(8, 12)
    assert found["digests"]["set"] != first_releases_digest(0, 4)


def test_exports_with_it_and_from_before_it_are_recognised(found):
    assert found["csv"]["is_export"] and found["elevant"]["is_export"] and found["knows earlier headings"]
