import json
import re
import shlex
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotator.models import Annotation, Corpus, Document, OntologyRelease, Passage, Reading, Run
from ontology.release import build_release
from tests.annotator.exchange.commands import MEASLES, annotations, export, import_files
from tests.builders import change
from tests.commands import run
from tests.ontologies import NEW

pytestmark = pytest.mark.usefixtures("site")
MANUAL = Path(__file__).parents[3] / "docs" / "formats.md"
PUBTATOR = (
    f"7|t|Anæmia and measles\n7|a|Of gout.\n7\t11\t18\tmeasles\tDisease\t{MEASLES}\n7\t22\t26\tgout\tDisease\tD006073\n"
)


def file_of(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def test_a_file_is_the_named_persons_finished_unassisted_readings(tmp_path):
    said = import_files(file_of(tmp_path / "a.txt", PUBTATOR), "--annotator", "ann")
    reading = Reading.objects.get()
    assert (reading.user.username, reading.status, reading.is_assisted) == ("ann", "finished", False)
    assert not reading.user.has_usable_password()
    assert (Corpus.objects.get().readings_required, Passage.objects.get().standing) == (1, "gold")
    assert annotations("text", "concept") == [("gout", "MESH:D006073"), ("measles", MEASLES)]
    assert said["kept"] == {"concept ids that the ontology lacks": 1}


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_a_file_as_people_save_it_gives_the_same(tmp_path, encoding, end):
    import_files(file_of(tmp_path / "A.TXT", PUBTATOR.replace("\n", end), encoding))
    assert annotations("passage__text", "start") == [("Anæmia and measles Of gout.", start) for start in (11, 22)]


def test_alternative_ids_resolve(tmp_path, settings):
    release = build_release(file_of(tmp_path / "tiny.obo", NEW), settings.DATA_DIR / "releases")
    OntologyRelease.objects.record(release).activate()
    import_files(file_of(tmp_path / "a.txt", PUBTATOR.replace(MEASLES, "DOID:13")))
    assert ("DOID:14", "asthma") in annotations("concept", "label")


def test_a_wrong_quote_is_reported_with_its_line_and_stops_no_other_file(tmp_path):
    file_of(tmp_path / "good.txt", PUBTATOR)
    file_of(tmp_path / "bad.txt", "He had gout.")
    file_of(tmp_path / "bad.ann", "T1\tDisease 7 11\tgout\nT2\tDisease 0 2\tague\n")
    with pytest.raises(CommandError, match=r"bad.ann, line 2: the quote is “ague”, but 0 to 2 reads “He”"):
        import_files(tmp_path)
    assert [document.name for document in Document.objects.all()] == ["7"]


def test_discontinuous_spans_and_relations_are_counted(tmp_path):
    file_of(tmp_path / "a.txt", "breast and ovarian cancer")
    said = import_files(file_of(tmp_path / "a.ann", "T1\tDisease 0 6;19 25\tbreast cancer\nR1\tPart Arg1:T1 Arg2:T1\n"))
    assert annotations("text") == [("breast and ovarian cancer",)]
    assert (list(said["changed"].values()), said["left_out"]) == ([1], {"relations and events": 1})


def test_importing_again_neither_restores_what_was_removed_nor_changes_a_text(tmp_path):
    import_files(file_of(tmp_path / "a.txt", PUBTATOR))
    change(Annotation.objects.get(text="measles"), removed=True)
    import_files(tmp_path / "a.txt")
    with pytest.raises(CommandError, match="another text"):
        import_files(file_of(tmp_path / "a.txt", PUBTATOR.replace("Of", "In")))
    assert annotations("text") == [("gout",)]


def test_no_xml_entity_is_fetched(tmp_path):
    secret = file_of(tmp_path / "secret", "hidden words")
    body = (
        "<collection><document><id>1</id><passage><offset>0</offset><text>&x;</text></passage></document></collection>"
    )
    with pytest.raises(CommandError, match="entities are not read"):
        import_files(
            file_of(tmp_path / "a.xml", f'<!DOCTYPE collection [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{body}')
        )
    assert not Passage.objects.exists()


def test_another_systems_predictions_are_scored_as_a_run(campaign, tmp_path):
    export(tmp_path / "gold.jsonl", "--format", "elevant")
    article = json.loads((tmp_path / "gold.jsonl").read_text())
    article["entity_mentions"] = [{"span": [15, 22], "id": MEASLES, "linked_by": "rival"}]
    import_files(file_of(tmp_path / "rival.jsonl", json.dumps(article)), corpus="Journal")
    assert Run.objects.get(linker="rival").is_external
    (scored,) = (each for each in json.loads(run("metrics", "--json"))["runs"] if each["linker"] == "rival")
    assert (scored["gold"]["precision"]["value"], scored["gold"]["recall"]["value"]) == (1, 0.5)


def test_the_ncbi_test_set_is_100_documents_and_960_annotations(shared_data):
    counts = import_files(shared_data / "benchmarks" / "NCBItestset_corpus.txt")["counts"]
    assert (counts["documents"], counts["annotations"]) == (100, 960)


def test_the_manuals_examples_give_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```console\n(.*?)```", MANUAL.read_text("utf-8").partition("## Annot")[2], re.S)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(examples), re.M)
    assert len(steps) >= 4
    for command, shown in steps:
        program, *arguments = shlex.split(command)
        if program == "nosograph":
            assert run(*arguments) == shown
        elif (path := Path(arguments[0])).exists():
            assert path.read_text("utf-8").strip() == shown.strip()
        else:
            file_of(path, shown)


def test_a_comment_over_the_limit_is_refused_with_its_line(tmp_path):
    row = {"text": "Gout.", "entities": [{"start": 0, "end": 4, "comment": "a" * 20_001}]}
    (tmp_path / "long.jsonl").write_text(json.dumps(row))
    with pytest.raises(CommandError, match="line 1: a comment has 20,001 characters; the limit is 20,000"):
        import_files(tmp_path / "long.jsonl")
