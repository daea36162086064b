"""A corpus that uses every feature at once goes out as JSON Lines, and comes back the same."""

import json

import pytest

from annotator.annotating import actions
from annotator.corpora.details.editing import edit_document, edit_passage
from annotator.corpora.settings import set_excluded
from annotator.gold.votes import votes_for_curator
from annotator.models import Corpus, GoldMention, Passage, Suggestion
from linking.spans import LinkedSpan
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, export, import_files
from tests.builders import annotate, change, read
from tests.commands import run
from tests.corrections import correct

GOUT = "DOID:13189"
TEXTS = {
    "heading": "CHAPTER I.",
    "edited": "The carter had gout, phthisis, measles and asthma, and was seen in the morning.",
    "put back": "FOOTNOTES:",
    "corrected": "His wife had the measels too, and lay ill of asthma for a week.",
    "excluded": "The rest of this page was torn, and has nothing to do with gout.",
    "number": "12",
}
TABLE = "document,text,language,author,id\n" + "".join(
    f'Leeds,"{text}",en,Hall,r{row}\n' for row, text in enumerate(TEXTS.values())
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "texts.csv").write_text(TABLE)
    return tmp_path / "texts.csv"


@pytest.fixture
def everything(corpus, expert, teammate, lead, table):
    Corpus.objects.update(authors="A. Lead", acknowledgements="The library.", licence="CC0-1.0")
    run("import_corpus", "Journal", table)
    run("prelink", "Journal", "--linker", "retrieval", "--name", "Wide")
    run("prelink", "Journal", "--linker", "retrieval", "--namespace", "DOID")
    passages = dict(zip(TEXTS, corpus.passages.order_by("line"), strict=True))
    edited, corrected = passages["edited"], passages["corrected"]
    edit_document(edited.document, {"title": "Notes", "column:author": "", "column:place": "Leeds"})
    edit_passage(edited, {"column:id": "", "column:speaker": "Hall"})
    for reader, concept in ((expert, TUBERCULOSIS), (teammate, ASTHMA)):
        read(reader, edited, {"phthisis": TUBERCULOSIS, "measles and asthma": MEASLES})
        change(annotate(reader, corrected, "measels", ASTHMA, comment="Sic?"), concept=MEASLES)
        read(reader, corrected, {"asthma": concept})
    for links in ({"gout": GOUT, "carter": GOUT}, {"measles": MEASLES, "asthma": ASTHMA}):
        spans = [
            LinkedSpan(at, at + len(words), words, (concept,))
            for words, concept in links.items()
            for at in [edited.text.index(words)]
        ]
        actions.edit_gold(lead, edited, votes_for_curator(lead, edited).passage_token, spans)
    actions.take_back_edit(lead, edited, votes_for_curator(lead, edited).passage_token, edited.text.index("carter"))
    read(lead, corrected, {"measels": MEASLES, "asthma": ASTHMA})
    correct(corrected, corrected.text.replace("His wife", "His old wife").replace("measels", "measles"), lead)
    annotate(expert, passages["put back"], "FOOTNOTES", None)
    read(expert, passages["excluded"], {"gout": GOUT})
    set_excluded(corpus, Passage.objects.filter(pk=passages["excluded"].pk), True)


def state(name):
    passages = Passage.objects.visible().filter(corpus__name=name).order_by("line")
    return (
        list(passages.values_list("text", "is_excluded", "excluded_by_import", "standing", "finished_readings")),
        sorted(GoldMention.objects.filter(passage__in=passages).values_list("text", "concept", "experts")),
        sorted(Suggestion.objects.filter(passage__in=passages).shown().values_list("start", "text", "run__name")),
    )


def without_keys(value):
    """A copy on the same site has a name and ids of its own."""
    if isinstance(value, dict):
        runs = {"suggestions": list(value["suggestions"].values())} if "line" in value else {}
        kept = {key: each for key, each in (value | runs).items() if each not in ("Journal", "Copy")}
        return {key: each if key == "columns" else without_keys(each) for key, each in kept.items() if key != "id"}
    return [without_keys(item) for item in value] if isinstance(value, list) else value


def exported(folder, name, *flags):
    export(folder / f"{name}.jsonl", "--format", "jsonl", *flags, selector=name)
    return without_keys([json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()])


def test_all_of_it_comes_back_and_a_second_import_adds_nothing(everything, tmp_path):
    original = exported(tmp_path, "Journal")
    import_files(tmp_path / "Journal.jsonl")
    assert exported(tmp_path, "Copy") == original
    assert state("Copy") == state("Journal")
    assert [text for text, *_ in state("Copy")[1]] == ["asthma", "gout", "measles", "phthisis"]
    for name in ("Copy", "Journal"):
        assert not any(import_files(tmp_path / "Journal.jsonl", corpus=name)["counts"].values())
        assert exported(tmp_path, name) == original


def test_without_the_text_it_comes_back_onto_the_same_texts(everything, table, tmp_path):
    table.write_text(TABLE.replace("His wife", "His old wife").replace("measels", "measles"))
    run("import_corpus", "Copy", table)
    exported(tmp_path, "Journal", "--no-text")
    import_files(tmp_path / "Journal.jsonl")
    assert state("Copy") == state("Journal")
