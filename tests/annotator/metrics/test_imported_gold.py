"""What a gold file leaves unknown is scored neither way, and `benchmark` and `metrics` score the same gold."""

import json

import pytest
import spacy
from spacy.tokens import DocBin

from annotator.models import Annotation, Passage
from tests.annotator.exchange.commands import annotations, export, import_files
from tests.builders import suggest
from tests.commands import run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("site")]

MEASLES, ASTHMA, GOUT, COUGH = "DOID:8622", "DOID:2841", "DOID:13189", "SYMP:0000614"
ARTICLE = "He had asthma. Then measles and milk. At last gout."
COORDINATED = "acute and chronic gout, or milk"
DISCONTINUOUS = {
    "a.ann": f"T1\tDisease 0 5;18 22\tacute gout\nN1\tReference T1 {GOUT}\tgout\n"
    f"T2\tDisease 10 22\tchronic gout\nN2\tReference T2 {GOUT}\tgout\n",
    "a.xml": f"<collection><document><id>a</id><passage><offset>0</offset><text>{COORDINATED}</text>"
    f'<annotation><infon key="identifier">{GOUT}</infon><location offset="18" length="4"/>'
    '<location offset="0" length="5"/></annotation>'
    f'<annotation><infon key="identifier">{GOUT}</infon><location offset="10" length="12"/></annotation>'
    "</passage></document></collection>",
}


def written(path, text):
    path.write_text(text)
    return path


def article(folder, span=(15, 37), labels=({"span": [20, 27], "entity_id": MEASLES},)):
    row = {"title": "Case", "text": ARTICLE, "evaluation_span": span, "labels": labels}
    return written(folder / "case.jsonl", json.dumps(row))


def metrics(corpus="Copy"):
    return json.loads(run("metrics", corpus, "--json"))


def counts(corpus="Copy"):
    figures = metrics(corpus)["runs"][0]["gold"]
    return figures["ner_f1"]["counts"] | figures["full_f1"]["counts"]


def scored(links, corpus="Copy"):
    """Gold mentions, links scored and links right, for a run that suggests these."""
    suggest(Passage.objects.get(corpus__name=corpus), links)
    found = counts(corpus)
    return found["gold"], found["predicted"], found["links_right"]


EVERYTHING = {"asthma": ASTHMA, "measles": MEASLES, "milk": GOUT, "gout": GOUT}


def test_links_in_an_articles_unlabelled_text_count_neither_way(tmp_path):
    said = import_files(article(tmp_path))
    assert scored(EVERYTHING) == (1, 2, 1)
    assert said["changed"] == {"articles labelled only in part, whose other text is marked unsure": 1}


@pytest.mark.parametrize("form", ["jsonl", "hf", "bioc", "bioc-json", "brat", "elevant", "pubtator"])
def test_unlabelled_text_is_still_unknown_after_an_export(tmp_path, form):
    import_files(article(tmp_path))
    import_files(export(tmp_path / "out", "--format", form, selector="Copy")["path"], corpus="Again")
    assert scored(EVERYTHING, "Again") == (1, 2, 1)
    assert annotations("entity_type", "unsure", corpus="Again") == [("", False), *[("Unlabelled", True)] * 2]


def test_an_elevant_export_gives_the_evaluation_span_back(tmp_path):
    import_files(article(tmp_path))
    export(tmp_path / "out.jsonl", "--format", "elevant", selector="Copy")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert ARTICLE[slice(*row["evaluation_span"])].strip() == "Then measles and milk."
    assert [label["entity_id"] for label in row["labels"]] == [MEASLES]


def test_a_detector_learns_nothing_from_unlabelled_text(tmp_path):
    import_files(article(tmp_path))
    export(tmp_path / "out.spacy", "--format", "spacy", selector="Copy")
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    tags = {token.text: token.ent_iob_ for token in doc}
    assert [tags[word] for word in ("asthma", "measles", "milk", "gout")] == ["", "B", "O", ""]
    assert [span.text for span in doc.spans["sc"]] == ["measles"]


def test_readers_are_compared_only_where_both_have_labelled(tmp_path):
    import_files(article(tmp_path), "--annotator", "ann")
    labels = [{"span": [7, 13], "entity_id": ASTHMA}, {"span": [20, 27], "entity_id": MEASLES}]
    import_files(article(tmp_path, (0, len(ARTICLE)), labels), "--annotator", "bob")
    assert metrics()["agreement"]["span_f1"]["counts"] == {"spans_matched": 1, "spans": 2}


@pytest.mark.parametrize("label", [{"entity_id": "<NO_MAPPING>"}, {"type": "DATETIME"}, {"desc": True}])
def test_what_elevant_leaves_open_counts_neither_way(tmp_path, label):
    import_files(article(tmp_path, labels=[{"span": [20, 27], "entity_id": ASTHMA} | label]))
    assert scored({"measles": MEASLES}) == (0, 0, 0)


@pytest.mark.parametrize("name", DISCONTINUOUS)
def test_a_discontinuous_span_counts_neither_way_and_what_lies_in_it_still_counts(tmp_path, name):
    written(tmp_path / "a.txt", COORDINATED)
    import_files(written(tmp_path / name, DISCONTINUOUS[name]))
    assert annotations("text", "unsure") == [("acute and chronic gout", True), ("chronic gout", False)]
    assert scored({"acute and chronic gout": GOUT, "chronic gout": GOUT, "milk": GOUT}) == (1, 2, 1)


def test_pieces_that_only_a_line_break_parts_are_one_sure_span(tmp_path):
    written(tmp_path / "a.txt", "chronic\ngout")
    said = import_files(written(tmp_path / "a.ann", "T1\tDisease 0 7;8 12\tchronic gout\n"))
    assert (annotations("text", "unsure"), said["changed"]) == ([("chronic\ngout", False)], {})


def test_a_discontinuous_span_that_was_stored_as_sure_is_left_alone(tmp_path):
    written(tmp_path / "a.txt", COORDINATED)
    import_files(written(tmp_path / "a.ann", DISCONTINUOUS["a.ann"]))
    Annotation.objects.update(unsure=False)
    import_files(tmp_path / "a.ann")
    assert annotations("unsure") == [(False,), (False,)]


def pubtator(*rows):
    text = "Measles after aspirin, with gout and asthma."
    lines = [f"1\t{text.index(q)}\t{text.index(q) + len(q)}\t{q}\t{kind}\t{ids}" for q, kind, ids in rows]
    return "\n".join([f"1|t|{text}", "1|a|", f"1\t0\t7\tMeasles\tDisease\t{MEASLES}", *lines, "", ""])


def json_lines(*labels):
    mentions = [{"start": 0, "end": 7, "concepts": [MEASLES]}, *({"start": 9, "end": 13} | each for each in labels)]
    return json.dumps({"title": "a_line_3", "text": "Measles, gout.", "mentions": mentions}) + "\n"


CHEMICAL = ("aspirin", "Chemical", "D001241")


@pytest.mark.parametrize(
    ("content", "gold", "predicted"),
    [
        pytest.param(pubtator(CHEMICAL), 1, 3, id="chemical"),
        pytest.param(pubtator(("aspirin", "Chemical", "CHEBI:15365"), ("gout", "Gene", "672")), 1, 3, id="other types"),
        pytest.param(pubtator(("gout", "Disease", "-1")), 1, 3, id="no suitable concept"),
        pytest.param(pubtator(("gout", "Disease", "")), 1, 2, id="not linked"),
        pytest.param(pubtator(("gout", "Disease", f"{ASTHMA}|{GOUT}")), 2, 3, id="composite"),
        pytest.param(pubtator(("gout", "Disease", "DOID:99999999")), 2, 3, id="unknown id"),
        pytest.param(pubtator(("gout", "Disease", "D006073")), 1, 2, id="another vocabulary"),
        pytest.param(pubtator(*[("gout", "Disease", GOUT)] * 2), 2, 3, id="repeated row"),
        pytest.param(pubtator() + pubtator(("gout", "Disease", GOUT)), 1, 3, id="repeated abstract"),
        pytest.param(json_lines({"concepts": ["NIL"]}), 1, 2, id="NIL"),
        pytest.param(json_lines({"concepts": ["672"], "type": "Gene"}), 1, 2, id="typed row"),
        pytest.param(json_lines() * 2, 1, 2, id="repeated passage"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--namespace", "DOID")])
def test_benchmark_and_metrics_count_alike(tmp_path, content, gold, predicted, flags):
    path, flags = written(tmp_path / "gold", content), ("--linker", "retrieval", *flags)
    import_files(path)
    run("prelink", "Copy", *flags)
    figures, found = json.loads(run("benchmark", path, "--json", *flags)), counts()
    assert found == {name: figures[name] for name in found}
    assert (found["gold"], found["predicted"]) == (gold, predicted)


@pytest.mark.parametrize("ids", ["D001241", "CHEBI:15365"])
def test_a_chemical_is_not_missed_in_a_vocabulary_of_diseases_that_shares_its_namespace(tmp_path, ids):
    run(
        "load_ontology", written(tmp_path / "a.obo", "format-version: 1.2\n\n[Term]\nid: MESH:D008457\nname: measles\n")
    )
    path = written(tmp_path / "gold", pubtator(("aspirin", "Chemical", ids)).replace(MEASLES, "D008457"))
    import_files(path)
    run("prelink", "Copy", "--linker", "retrieval")
    assert counts()["gold"] == json.loads(run("benchmark", path, "--json", "--linker", "retrieval"))["gold"] == 1


def test_benchmark_leaves_out_the_namespaces_that_the_linker_did_not_look_in(tmp_path):
    path = written(tmp_path / "gold", pubtator(("aspirin", "Disease", COUGH)))
    assert json.loads(run("benchmark", path, "--json", "--linker", "retrieval", "--namespace", "DOID"))["gold"] == 1


def test_another_systems_chemicals_are_not_held_against_it(tmp_path):
    path = written(tmp_path / "gold", pubtator(CHEMICAL))
    import_files(path)
    import_files(path, "--run", "rival")
    assert counts() == {"gold": 1, "predicted": 1, "spans_right": 1, "links_right": 1}
    assert ("aspirin", "Chemical") in annotations("text", "entity_type")
