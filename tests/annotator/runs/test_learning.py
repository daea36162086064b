"""A run is never scored on passages that it may have learned from, by any route."""

import json
import time

import pytest
import spacy
from spacy.tokens import DocBin

from annotator import vocabulary
from annotator.formats.annotations.splits import Splits
from tests.builders import annotate, make_corpus, make_passages, read
from tests.commands import run

pytestmark = pytest.mark.slow

ASTHMA = "DOID:2841"
NAMES = [f"report {number}" for number in range(4)]


@pytest.fixture
def add_gold(corpus, expert, teammate):
    def add(name, words="blue staggers"):
        (passage,) = make_passages(corpus, f"He had the {words}.", name=name)
        for reader in (expert, teammate):
            annotate(reader, passage, words, ASTHMA, flag="historical")
            read(reader, passage)

    return add


@pytest.fixture
def names_file():
    vocabulary.lexicon_folder().mkdir(exist_ok=True)
    path = vocabulary.lexicon_folder() / "terms.sssom.tsv"
    yield path
    path.unlink(missing_ok=True)


def scored(selector="Journal"):
    """How many passages the newest run is scored on, and how many it is not because it may know them."""
    passages = json.loads(run("metrics", selector, "--json"))["runs"][0]["passages"]
    return passages["gold"], passages["learned_from"]


def train(docbin, folder):
    nlp = spacy.blank("en")
    entities = [entity for doc in DocBin().from_disk(docbin).get_docs(nlp.vocab) for entity in doc.ents]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": each.label_, "pattern": each.text} for each in entities])
    nlp.to_disk(folder)
    return folder


def test_the_gold_that_a_lexicon_came_from_is_not_scored(add_gold, names_file, tmp_path):
    add_gold("taught")
    run("export_dataset", "--format", "sssom", "--out", tmp_path / "terms.sssom.tsv")
    add_gold("unrelated", "wheezes")
    names_file.write_bytes((tmp_path / "terms.sssom.tsv").read_bytes())
    time.sleep(0.02)  # a file's time is coarser than the clock
    add_gold("later", "blue staggers again")
    run("prelink", "Journal", "--linker", "retrieval")
    assert scored() == (2, 1)
    run("export_dataset", "--format", "pubtator", "--out", tmp_path / "gold.txt")
    assert json.loads(run("benchmark", tmp_path / "gold.txt", "--linker", "retrieval", "--json"))["passages"] == 2


def test_nor_is_that_which_a_lead_has_typed_names_from(add_gold, names_file, tmp_path):
    add_gold("taught", "Blue-Staggers")
    time.sleep(0.02)
    names_file.with_suffix(".tsv").write_text(f"name\tconcept\nblue staggers\t{ASTHMA}\n")
    run("prelink", "Journal", "--linker", "retrieval")
    assert scored() == (0, 1)
    # The same gold, arriving in another corpus only after its run.
    run("export_dataset", "--format", "jsonl", "--annotator", "expert", "--out", tmp_path / "moved.jsonl")
    make_passages(make_corpus("Moved", readings_required=1), "He had the Blue-Staggers.", name="taught")
    run("prelink", "Moved", "--linker", "retrieval", "--seed", 1)
    run("import_annotations", "Moved", tmp_path / "moved.jsonl")
    runs = json.loads(run("metrics", "Moved", "--json"))["runs"]
    assert [each["passages"]["learned_from"] for each in runs] == [1, 1]


def test_the_gold_that_a_detector_was_trained_on_is_not_scored_here_or_in_a_copy(add_gold, tmp_path):
    add_gold("taught")
    run("export_dataset", "--format", "spacy", "--out", tmp_path / "train.spacy")
    detector = train(tmp_path / "train.spacy", tmp_path / "detector")
    time.sleep(0.02)
    add_gold("later")
    run("export_dataset", "--format", "brat", "--out", tmp_path / "gold")  # which renames the documents
    run("import_annotations", "Copy", tmp_path / "gold")
    for name in ("Journal", "Copy"):
        run("prelink", name, "--linker", "retrieval", "--detector", detector)
        assert scored(name) == (1, 1)
    run("prelink", "Journal", "--linker", "retrieval")
    assert scored() == (2, 0)


def test_a_test_split_is_scored_for_a_detector_and_for_another_system(add_gold, tmp_path):
    for name in NAMES:
        add_gold(name)
    held_out = sum(Splits((0.5, 0.5), NAMES).of(name) == "test" for name in NAMES)
    run("export_dataset", "--format", "csv", "--out", tmp_path / "all.csv")
    run("export_dataset", "--format", "spacy", "--splits", "50/50", "--out", tmp_path / "splits")
    detector = train(tmp_path / "splits" / "train.spacy", tmp_path / "detector")
    run("prelink", "Journal", "--linker", "retrieval", "--detector", detector)
    assert scored() == (held_out, len(NAMES) - held_out)
    run("export_dataset", "--format", "pubtator", "--out", tmp_path / "all.txt")
    run("import_annotations", "Journal", tmp_path / "all.txt", "--run", "rival")
    assert scored() == (held_out, len(NAMES) - held_out)
    time.sleep(0.02)
    retrained = train(tmp_path / "splits" / "train.spacy", tmp_path / "after the whole export")
    run("prelink", "Journal", "--linker", "retrieval", "--detector", retrained)
    assert scored() == (0, len(NAMES))
