"""Removing an import of annotations, with whatever has happened on top of it."""

import pytest

from annotator.annotating.actions.corrections import take_back_correction
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.importing import import_annotations
from annotator.jobs.restarting import restart_job
from annotator.jobs.tasks import run_job
from annotator.models import Annotation, Corpus, Correction, Job, Reading, Removal, Suggestion, UnplacedWork, User
from annotator.progress import Silent
from annotator.removal import removing
from annotator.removal.removing import begin_removal, remove, restore
from annotator.removal.target import Target
from ontology.errors import InputError
from tests.annotator.removal.mistakes import ASTHMA, GOUT, document_target, import_labels, labels
from tests.builders import annotate, make_corpus, make_passages, read
from tests.commands import run
from tests.corrections import correct
from tests.visiting import Visitor


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, "The gout and the asthma.", "More gout.", name="a")


@pytest.fixture
def imported(corpus, tmp_path):
    """Imports rows, by default as the work of a new account."""

    def imported(rows, *flags):
        return import_labels(corpus, tmp_path / "labels.jsonl", rows, *(flags or ["--annotator", "roe"]))

    return imported


def take_out(annotation_import):
    return remove(Target(annotation_import.corpus, annotation_import=annotation_import), None)


def votes(corpus):
    return sorted(Annotation.objects.votes().filter(passage__corpus=corpus).values_list("user__username", "text"))


def test_a_reading_that_its_expert_has_worked_on_since_stays_whole(corpus, passages, expert, imported):
    made = imported([labels(passage, {"gout": GOUT}) for passage in passages], "--annotator", "expert")
    annotate(expert, passages[0], "asthma", ASTHMA)
    said = run("remove", "Journal", "--import", made.pk, "--purge", "--yes")
    assert "expert: 1 reading, 1 annotation" in said
    assert "expert has since worked on 1 imported reading" in said
    assert votes(corpus) == [("expert", "asthma"), ("expert", "gout")]


def test_its_documents_go_unless_someone_has_worked_on_them(corpus, expert, imported):
    made = imported([labels((name, "The gout."), {"gout": GOUT}) for name in ("read", "unread")])
    read(expert, corpus.passages.get(document__name="read"), {"gout": GOUT})
    removal = take_out(made)
    assert (corpus.documents.get().name, votes(corpus)) == ("read", [("expert", "gout")])
    assert corpus.passages.get().standing == "waiting"
    restore(removal)
    assert (corpus.documents.count(), len(votes(corpus)), corpus.passages.gold().count()) == (2, 3, 1)


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_two_imports_into_one_reading_go_one_by_one_and_leave_no_empty_vote(corpus, passages, imported, order):
    words = ["gout", "asthma"]
    made = [imported([labels(passages[0], {word: GOUT})]) for word in words]
    first = take_out(made[order[0]])
    assert votes(corpus) == [("roe", words[order[1]])]
    second = take_out(made[order[1]])
    assert not (Reading.objects.exists() or corpus.memberships.exists())
    assert "stays removed" in restore(first)
    restore(second)
    assert restore(first).endswith("”.")
    assert (votes(corpus), Removal.objects.count()) == ([("roe", "asthma"), ("roe", "gout")], 0)


def test_the_right_file_can_take_its_place_and_restoring_overwrites_nothing(corpus, passages, imported, tmp_path):
    removal = take_out(imported([labels(passage, {"gout": ASTHMA}) for passage in passages]))
    (tmp_path / "right.jsonl").write_text((tmp_path / "labels.jsonl").read_text().splitlines()[0].replace(ASTHMA, GOUT))
    import_annotations("Journal", [tmp_path / "right.jsonl"], ImportOptions("roe", may_admit=False))
    assert corpus.memberships.get().user.username == "roe"
    assert "except for its work on 1 passage" in restore(removal)
    assert [passage.annotations.get().concept for passage in passages] == [GOUT, ASTHMA]


def test_an_import_that_adds_nothing_leaves_no_record(corpus, passages, imported):
    rows = [labels(passages[0], {"gout": GOUT})]
    assert imported(rows) == imported(rows) == imported(rows, "--annotator", "other", "--dry-run")


def test_only_its_own_part_of_a_run_goes(corpus, passages, imported):
    made = [imported([labels(passage, {"gout": GOUT})], "--run", "system") for passage in passages]
    first = take_out(made[0])
    assert Suggestion.objects.present().get().passage == passages[1]
    second = take_out(made[1])
    assert not corpus.runs.exists()
    restore(first), restore(second)
    assert corpus.runs.get().suggestions.count() == 2


@pytest.mark.parametrize("has_other_work", [False, True])
def test_its_settings_are_set_back_unless_someone_has_worked_under_them(site, expert, tmp_path, has_other_work):
    source = make_corpus("Source", readings_required=3, guideline="Theirs.")
    source.add_member(expert)
    read(expert, make_passages(source, "The gout.", "More.")[0], {"gout": GOUT})
    run("export_dataset", "Source", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Journal", tmp_path / "all.jsonl")
    settings = Corpus.objects.filter(name="Journal").values_list("readings_required", "guideline")
    corpus = Corpus.objects.get(name="Journal")
    if has_other_work:
        read(expert, corpus.passages.get(line=2))
    removal = take_out(corpus.annotation_imports.get())
    assert settings.get() == ((3, "Theirs.") if has_other_work else (2, ""))
    restore(removal)
    assert (settings.get(), votes(corpus)) == ((3, "Theirs."), [("expert", "gout")])


def test_work_comes_back_though_another_corpus_has_taken_its_ids(site, expert, tmp_path):
    source = make_corpus("Source")
    source.add_member(expert)
    read(expert, make_passages(source, "The gout.", name="a")[0], {"gout": GOUT})
    run("export_dataset", "Source", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("remove", "Source", "--purge", "--yes")
    corpus = Corpus.objects.get()
    make_passages(corpus, "The gout.", name="a")
    run("import_annotations", "Journal", tmp_path / "all.jsonl")
    removal = take_out(corpus.annotation_imports.get())
    run("import_annotations", "Right", tmp_path / "all.jsonl")
    restore(removal)
    assert [annotation.history.count() for annotation in Annotation.objects.all()] == [1, 1]


def test_a_purge_frees_the_name_of_an_account_that_nothing_else_needs(corpus, passages, imported):
    made = [imported([labels(passage, {"gout": GOUT})]) for passage in passages]
    take_out(made[0])
    for each, is_needed in zip(reversed(made), [True, False], strict=True):
        run("remove", "Journal", "--import", each.pk, "--purge", "--yes")
        assert User.objects.filter(username="roe").exists() == is_needed


def test_it_can_be_removed_and_restored_while_its_document_is_removed(corpus, passages, imported):
    made = imported([labels(passages[0], {"gout": GOUT})])
    document = remove(document_target(corpus, "a"), None)
    removal = take_out(made)
    restore(document)
    assert votes(corpus) == []
    document = remove(document_target(corpus, "a"), None)
    restore(removal)
    assert not corpus.readings.exists()
    restore(document)
    assert corpus.readings.get().annotations.get().text == "gout"


def test_a_large_one_takes_a_job_that_can_be_stopped_and_finished(corpus, passages, lead, imported, monkeypatch):
    monkeypatch.setattr(removing, "MAX_PASSAGES_WITHOUT_JOB", 1)
    made, visitor = imported([labels(passage, {"gout": GOUT}) for passage in passages]), Visitor(lead)
    visitor.send("remove_import", corpus.pk, made.pk)
    Job.objects.get().cancel()
    assert "Finish removing" in visitor.open("removed", corpus.pk).text
    for route, left in (("finish_removal", 0), ("restore_removal", 2)):
        visitor.send(route, Removal.objects.get().pk)
        run_job(Job.objects.unfinished().get())
        assert len(votes(corpus)) == left
    assert not Removal.objects.exists()


def test_a_stopped_restore_that_is_started_again_brings_back_nothing_of_an_import_removed_since(
    corpus, passages, lead, imported, monkeypatch
):
    monkeypatch.setattr(removing, "MAX_PASSAGES_WITHOUT_JOB", 1)
    made = imported([labels(passage, {"gout": GOUT}) for passage in passages])
    stopped = removing.restore_or_start_job(take_out(made), lead, "")
    stopped.cancel()
    take_out(made)
    again = restart_job(stopped, lead)
    run_job(again)
    again.refresh_from_db()
    assert ("removed again" in again.summary, votes(corpus)) == (True, [])


def test_an_import_under_way_stops_when_it_is_removed(corpus, passages, imported, tmp_path):
    class RemovingMeanwhile(Silent):
        def show(self, task, done, total=None):
            if task.startswith("Storing") and not Removal.objects.exists():
                take_out(corpus.annotation_imports.get())

    for number, passage in enumerate(passages):
        import_labels(corpus, tmp_path / f"{number}.jsonl", [labels(passage, {"gout": GOUT})], "--dry-run")
    report = import_annotations("Journal", sorted(tmp_path.glob("*.jsonl")), progress=RemovingMeanwhile())
    assert ("has been removed" in report.failures[0], votes(corpus)) == (True, [])


def test_one_that_was_cut_short_can_be_restored(corpus, passages, imported):
    made = imported([labels(passages[0], {"gout": GOUT})])
    restore(begin_removal(Target(corpus, annotation_import=made), None))
    assert (votes(corpus), corpus.annotation_imports.get()) == ([("roe", "gout")], made)


def test_an_account_that_left_with_it_is_no_way_into_the_corpus_from_another(corpus, passages, imported, tmp_path):
    removal = take_out(imported([labels(passages[0], {"gout": GOUT})]))
    with pytest.raises(InputError, match="not a member"):
        import_annotations(
            make_corpus("Other").name, [tmp_path / "labels.jsonl"], ImportOptions("roe", may_admit=False)
        )
    taken_over = User.objects.get(username="roe")
    taken_over.set_password("set by someone else")
    taken_over.save()
    restore(removal)
    assert (votes(corpus), corpus.memberships.exists()) == ([("roe", "gout")], False)


def test_boilerplate_that_it_labelled_is_left_out_again(corpus, passages, imported):
    corpus.passages.update(is_excluded=True, excluded_by_import=True)
    removal = take_out(imported([labels(passages[0], {"gout": GOUT})]))
    assert corpus.passages.filter(excluded_by_import=True).count() == 2
    restore(removal)
    assert corpus.passages.included().get() == passages[0]


def test_work_is_never_restored_onto_other_words(corpus, passages, lead, imported):
    removal = take_out(imported([labels(passages[0], {"gout": GOUT})]))
    correct(passages[0], "A new start. The gout and the asthma.", lead)
    assert ("stays removed" in restore(removal), votes(corpus)) == (True, [])
    take_back_correction(lead, Correction.objects.get())
    restore(removal)
    assert votes(corpus) == [("roe", "gout")]


@pytest.mark.parametrize("has_worked_on_it", [False, True])
def test_what_a_correction_could_not_place_goes_or_stays_with_its_reading(
    corpus, passages, lead, expert, imported, has_worked_on_it
):
    made = imported([labels(passages[0], {"gout": GOUT, "asthma": ASTHMA})], "--annotator", "expert")
    if has_worked_on_it:
        annotate(expert, passages[0], "The", None)
    correct(passages[0], "The gout and the rest.", lead)
    run("remove", "Journal", "--import", made.pk, "--purge", "--yes")
    assert UnplacedWork.objects.shown().exists() == has_worked_on_it
    take_back_correction(lead, Correction.objects.get())
    assert (Annotation.objects.count(), Reading.objects.count()) == ((3, 1) if has_worked_on_it else (0, 0))
