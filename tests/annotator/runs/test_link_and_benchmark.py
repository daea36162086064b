import gzip
import json

import pytest
from django.core.management import CommandError

from annotator.models import OntologyRelease, Run
from tests import commands
from tests.ontologies import NEW

pytestmark = pytest.mark.usefixtures("site")
PUBTATOR = (
    "1|t|Measles and gout\n1|a|Or flux.\n1\t0\t7\tMeasles\tDisease\tDOID:8622\n1\t12\t16\tgout\tDisease\tDOID:2841\n"
)


def run(command, path, content, *flags):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return commands.run(command, path, "--linker", "retrieval", *flags)


def test_link_prints_a_line_for_each_passage_in_the_files_order_and_stores_nothing(tmp_path):
    rows = [{"id": 7, "title": "b_line_1", "text": "Of phthisis."}, {"id": "x", "title": "a_line_1", "text": "None."}]
    first, second = map(json.loads, run("link", tmp_path / "a.jsonl", "\n".join(map(json.dumps, rows))).splitlines())
    expected = {"start": 3, "end": 11, "text": "phthisis", "concept": "DOID:2957", "historical": True}
    assert first["mentions"][0].items() >= expected.items()
    assert (first["id"], second["id"], second["mentions"], Run.objects.count()) == (7, "x", [], 0)


def test_link_uses_another_ontology_without_making_it_the_sites(tmp_path, site):
    (tmp_path / "tiny.obo").write_text(NEW)
    printed = run("link", tmp_path / "a.txt", "He had asthma.", "--ontology", tmp_path / "tiny.obo")
    assert json.loads(printed)["mentions"][0]["concept"] == "DOID:14"
    assert OntologyRelease.objects.active().digest == site.digest


def test_benchmark_gives_the_papers_three_figures_and_the_errors(tmp_path):
    figures = json.loads(run("benchmark", tmp_path / "gold.gz", gzip.compress(PUBTATOR.encode()), "--json", "--errors"))
    names = ("ner_f1", "disambiguation_accuracy", "full_f1", "tokens_per_mention")
    assert [figures[name] for name in names] == [1, 0.5, 0.5, 0]
    assert [(error["kind"], error["gold"]["text"]) for error in figures["errors"]] == [("wrong_concept", "gout")]


def test_benchmark_reads_json_lines_and_scores_the_historical_subset(tmp_path):
    mentions = [{"start": 0, "end": 8, "concepts": ["DOID:399", "DOID:2957"], "historical": True}]
    figures = json.loads(
        run("benchmark", tmp_path / "a", json.dumps({"text": "Phthisis, gout", "mentions": mentions}), "--json")
    )
    assert (figures["precision"], figures["historical"]["full_f1"]) == (0.5, 1)


@pytest.mark.slow
def test_benchmark_prints_linkers_side_by_side(tmp_path, tiny_gguf):
    table = run("benchmark", tmp_path / "gold.txt", PUBTATOR, "--linker", "cbel", "--model", tiny_gguf, "--no-exam")
    assert any(line.lower().split()[-2:] == ["retrieval", "cbel"] for line in table.splitlines())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a", "mentions": []}\n{"text":', "line 2: this is not one whole JSON"),
        ('{"text": "gout", "mentions": [{"start": 0, "end": 4, "text": "ague", "concepts": []}]}', "quotes 'ague'"),
        (PUBTATOR.replace("DOID:", "MESH:D"), "use --ontology"),
    ],
)
def test_a_bad_gold_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(CommandError, match=message):
        run("benchmark", tmp_path / "gold", content)
