"""An import says whose work it becomes, alters nobody's own, and makes no reader of the corpus's own export."""

import json
from collections import Counter

import pytest
from django.apps import apps
from django.core.management import CommandError

from annotator.annotating import actions
from annotator.corpora.settings import set_excluded
from annotator.jobs.tasks import run_job
from annotator.models import Annotation, Corpus, Job, Passage, Reading, Role, Run, User
from tests.annotator.exchange.commands import ASTHMA, MEASLES, annotations, export, import_files
from tests.builders import annotate, change, make_corpus, make_passages, read, suggest
from tests.commands import run
from tests.visiting import Visitor, texts

SINGLE_SET = ["bioc", "bioc-json", "brat", "pubtator", "elevant"]


def labels_file(path, passages, word="measles", concept=ASTHMA):
    """Plain rows that link the word wherever it stands."""
    rows = []
    for passage in passages:
        start = passage.text.find(word)
        entities = [{"start": start, "end": start + len(word), "concept": concept}] if start >= 0 else []
        rows.append(
            {"document": passage.document.name, "line": passage.line, "text": passage.text, "entities": entities}
        )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def everything():
    models = apps.get_app_config("annotator").get_models()
    return {model: list(model.objects.order_by("pk").values()) for model in models if model is not Job}


def import_in_browser(user, corpus, path, **fields):
    visitor = Visitor(user)
    with path.open("rb") as file:
        visitor.send("import_annotations", corpus.pk, files=file, **fields)
    preview = Job.objects.first()
    run_job(preview)
    visitor.send("annotations_confirm", corpus.pk, preview.pk)
    run_job(Job.objects.first())
    return Job.objects.first()


def test_a_reading_that_a_person_made_is_never_added_to(campaign, expert, tmp_path):
    actions.set_status(expert, campaign[3], "skipped", "unreadable")
    before = everything()
    said = import_files(labels_file(tmp_path / "a.jsonl", campaign, "a"), "--annotator", "expert", corpus="Journal")
    assert everything() == before
    assert said["left_out"] == {"annotations on passages that expert has read already": 4}


def test_an_imported_reading_is_added_to_until_someone_works_on_it(corpus, tmp_path):
    passages = make_passages(corpus, "Gout, asthma and measles.")
    for word in ("Gout", "asthma"):
        import_files(labels_file(tmp_path / "a.jsonl", passages, word), "--annotator", "ann", corpus="Journal")
    change(Annotation.objects.get(text="Gout"), flag="historical")
    import_files(labels_file(tmp_path / "a.jsonl", passages), "--annotator", "ann", corpus="Journal")
    assert annotations("text", corpus="Journal") == [("Gout",), ("asthma",)]


def test_a_later_export_continues_the_readings_of_an_earlier_one(campaign, expert, tmp_path):
    import_files(export(tmp_path / "first.jsonl", "--format", "jsonl")["path"])
    read(expert, campaign[2], {"More": ASTHMA})
    import_files(export(tmp_path / "second.jsonl", "--format", "jsonl")["path"])
    fields = ("text", "concept", "user", "reading__status")
    assert annotations(*fields) == annotations(*fields, corpus="Journal")


@pytest.mark.parametrize("target", ["Journal", "Empty", "Unknown"])
@pytest.mark.parametrize("kind", ["jsonl", "hf", "labels", "predictions"])
def test_a_dry_run_stores_nothing_and_says_what_the_import_does(campaign, tmp_path, target, kind):
    make_corpus("Empty")
    if kind in ("jsonl", "hf"):
        arguments = [export(tmp_path / "out", "--format", kind)["path"]]
    else:
        files = [labels_file(tmp_path / f"{word}.jsonl", campaign, word) for word in ("measles", "asthma")]
        arguments = [*files, "--annotator", "Dr Roe"] if kind == "labels" else [files[0], "--run", "rival"]
    before = everything()
    foreseen = import_files(*arguments, "--dry-run", corpus=target)
    assert everything() == before
    done = import_files(*arguments, corpus=target)
    assert +Counter(foreseen["counts"]) == +Counter(done["counts"])
    assert [(r["name"], r["account"], r["annotations"]) for r in foreseen["readers"]] == [
        (r["name"], r["account"], r["annotations"]) for r in done["readers"]
    ]


def test_the_browser_shows_whose_work_it_becomes_before_storing_any(campaign, corpus, lead, tmp_path):
    visitor, stored = Visitor(lead), Annotation.objects.count()
    with labels_file(tmp_path / "a.jsonl", campaign).open("rb") as file:
        address = visitor.send("import_annotations", corpus.pk, files=file, annotator="Teammate").url
    preview = Job.objects.get()
    run_job(preview)
    assert texts(visitor.get(address), "//div[@class='card']/p[@class='notice warning']") == [
        "2 readings and 1 annotation as teammate, a person who signs in here; it counts as their own work."
    ]
    assert Annotation.objects.count() == stored
    assert address in visitor.open("import_annotations", corpus.pk).text
    first, second = (visitor.send("annotations_confirm", corpus.pk, preview.pk).url for _ in range(2))
    assert first == second
    run_job(Job.objects.first())
    assert Annotation.objects.count() == stored + 1


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_a_preview_that_has_not_run_yet_shows_its_progress(campaign, corpus, lead, tmp_path, headers):
    visitor = Visitor(lead)
    with labels_file(tmp_path / "a.jsonl", campaign).open("rb") as file:
        address = visitor.send("import_annotations", corpus.pk, files=file).url
    assert texts(visitor.get(address, headers=headers), "//*[@id='preview-step']") == ["Reading the files"]


def test_a_discarded_preview_is_not_imported(campaign, corpus, lead, expert, tmp_path):
    visitor = Visitor(lead)
    with labels_file(tmp_path / "a.jsonl", campaign).open("rb") as file:
        visitor.send("import_annotations", corpus.pk, files=file)
    preview = Job.objects.get()
    run_job(preview)
    assert Visitor(expert).send("annotations_confirm", corpus.pk, preview.pk).status_code == 403
    visitor.send("annotations_discard", corpus.pk, preview.pk)
    visitor.send("annotations_confirm", corpus.pk, preview.pk)
    assert Job.objects.count() == 1


@pytest.mark.parametrize("form", ["jsonl", "hf"])
@pytest.mark.parametrize("has_texts", [False, True])
def test_a_new_corpus_in_the_browser_becomes_what_the_shell_makes(campaign, corpus, lead, tmp_path, form, has_texts):
    settings = {"licence": "CC0-1.0", "guideline": "Mark diseases.", "guideline_version": 2, "unassisted_share": 0.5}
    Corpus.objects.update(**settings, readings_required=1)
    corpus.earlier_guidelines.create(version=1, text="Mark all.")
    set_excluded(corpus, corpus.passages.filter(number=4), True)
    path = tmp_path / f"all.{'zip' if form == 'hf' else form}"
    path.write_bytes(Visitor(lead).open("api:corpus-export", corpus.pk, format=form).getvalue())
    new = Corpus.objects.get_or_create_named("New")
    new.add_member(lead, Role.LEAD)
    if has_texts:
        make_passages(new, *(passage.text for passage in campaign[: 4 if form == "jsonl" else 3]))
    assert import_in_browser(lead, new, path).status == "done"
    import_files(path)

    def described(name):
        found = Corpus.objects.filter(name=name)
        passages = found.get().passages.order_by("line").values_list("standing", "is_excluded")
        return list(found.values(*settings, "readings_required", "earlier_guidelines__text")), list(passages)

    assert described("New") == described("Copy")
    assert described("New")[0] == described("Journal")[0]


def test_settings_that_a_lead_chose_or_that_people_worked_under_stay(campaign, tmp_path):
    Corpus.objects.update(licence="CC0-1.0", readings_required=3)
    path = export(tmp_path / "all.jsonl", "--format", "jsonl")["path"]
    Corpus.objects.update(licence="", readings_required=2)
    make_corpus("Chosen", licence="MIT")
    assert "keeps its own settings" in " ".join(import_files(path, corpus="Journal")["notes"])
    import_files(path, corpus="Chosen")
    assert list(Corpus.objects.values_list("licence", "readings_required")) == [("MIT", 3), ("", 2)]


@pytest.mark.slow
@pytest.mark.parametrize("whose", [(), ("--annotator", "teammate"), ("--run",)])
@pytest.mark.parametrize("form", SINGLE_SET)
def test_an_export_adds_no_reader_where_it_came_from(campaign, corpus, expert, teammate, tmp_path, form, whose):
    (empty,) = make_passages(corpus, "Nothing was amiss.")
    for reader in (expert, teammate):
        read(reader, empty)
    whose = (*whose, Run.objects.get().pk) if whose == ("--run",) else whose
    path = export(tmp_path, "--format", form, *whose)["path"]
    for reader in (expert, teammate):  # the corpus moves on
        annotate(reader, campaign[0], "and", ASTHMA)
    readings, agreement = Reading.objects.count(), json.loads(run("metrics", "--json"))["agreement"]
    for name in ((), ("--annotator", "someone")):
        import_files(path, *name, corpus="Journal")
    assert (Reading.objects.count(), User.objects.count()) == (readings, 2)
    assert json.loads(run("metrics", "--json"))["agreement"] == agreement


def test_nor_does_the_gold_table_alone_or_one_readers_work_under_another_name(campaign, tmp_path):
    export(tmp_path / "hf")
    export(tmp_path / "one.jsonl", "--format", "jsonl", "--annotator", "teammate")
    readings = Reading.objects.count()
    for path in (tmp_path / "hf" / "gold", tmp_path / "one.jsonl"):
        import_files(path, "--annotator", "someone", corpus="Journal")
    assert Reading.objects.count() == readings


@pytest.mark.parametrize("names", [("left", "mended"), ("mended",)])
def test_suggestions_that_were_corrected_elsewhere_come_back_as_assisted_readings(corpus, tmp_path, names):
    made = None
    for name in names:
        made = suggest(make_passages(corpus, "He had measles.", name=name)[0], {"measles": MEASLES}, made)
    export(tmp_path, "--format", "brat", "--run", made.pk)
    (tmp_path / "mended.ann").write_text((tmp_path / "mended.ann").read_text().replace(MEASLES, ASTHMA))
    import_files(tmp_path, "--annotator", "ann", corpus="Journal")
    assert list(Reading.objects.values_list("saw_suggestions", flat=True)) == [True] * len(names)


def test_an_independent_reader_is_one_also_after_an_export(campaign, tmp_path):
    export(tmp_path / "gold.pubtator", "--format", "pubtator")
    name, text = "document_1.txt", campaign[0].text
    (tmp_path / "own.txt").write_text(f"{name}|t|{text}\n{name}|a|\n{name}\t15\t22\tmeasles\tDisease\t{MEASLES}\n")
    import_files(tmp_path / "own.txt", "--annotator", "ann", corpus="Journal")
    assert not Reading.objects.get(user__username="ann").is_assisted
    assert Passage.objects.get(number=1).finished_readings == 3


@pytest.fixture
def three_with_gold(corpus, expert, teammate):
    passages = [make_passages(corpus, "He had measles.", name=name)[0] for name in "abc"]
    for passage in passages:
        for reader in (expert, teammate):
            read(reader, passage, {"measles": MEASLES})
    return passages


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_readers_files_are_judged_together_so_that_those_which_agree_are_kept(three_with_gold, tmp_path, is_moved):
    export(tmp_path / "out", "--format", "jsonl" if is_moved else "pubtator")
    if is_moved:
        import_files(tmp_path / "out")
    (tmp_path / "ann").mkdir()
    for name, concept in zip("abc", (MEASLES, ASTHMA, ASTHMA), strict=True):
        rows = f"{name}|t|He had measles.\n{name}|a|\n{name}\t7\t14\tmeasles\tDisease\t{concept}\n"
        (tmp_path / "ann" / f"{name}.txt").write_text(rows)
    import_files(tmp_path / "ann", "--annotator", "ann", corpus="Copy" if is_moved else "Journal")
    assert Reading.objects.filter(user__username="ann").unassisted().count() == 3


def test_an_export_whose_flags_were_edited_is_an_assisted_reading(three_with_gold, tmp_path):
    path = tmp_path / "gold.json"
    export(path, "--format", "bioc-json")
    path.write_text(path.read_text().replace('"identifier"', '"flag": "historical", "identifier"', 1))
    import_files(path, "--annotator", "ann", corpus="Journal")
    assert Reading.objects.filter(user__username="ann", saw_others=True).count() == 3
    assert Annotation.objects.filter(flag="historical").count() == 1
    with pytest.raises(CommandError, match="changed since"):
        export(path, "--format", "bioc-json")


def test_an_export_converted_to_another_format_is_no_unassisted_reader(three_with_gold, tmp_path):
    export(tmp_path / "hf")
    import_files(labels_file(tmp_path / "plain.jsonl", three_with_gold, concept=MEASLES), corpus="Journal")
    assert Reading.objects.filter(user__username="imported", saw_others=True).count() == 3


def test_a_moved_corpus_still_knows_its_exports(three_with_gold, tmp_path):
    export(tmp_path / "gold.txt", "--format", "pubtator")
    import_files(export(tmp_path / "all.jsonl", "--format", "jsonl")["path"])
    assert import_files(tmp_path / "gold.txt")["counts"]["readings"] == 0


def test_one_persons_export_is_not_added_to_anothers_imported_reading(campaign, teammate, tmp_path):
    annotate(teammate, campaign[0], "and", ASTHMA)
    for name in ("expert", "teammate"):
        export(tmp_path / f"{name}.jsonl", "--format", "jsonl", "--annotator", name)
    import_files(tmp_path / "expert.jsonl")
    assert import_files(tmp_path / "teammate.jsonl", "--annotator", "expert")["counts"]["annotations"] == 0
