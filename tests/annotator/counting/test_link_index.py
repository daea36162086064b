"""The stored links are exact or are waited for, and nothing waits for them needlessly."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from annotator.annotating import actions
from annotator.checking import index, index_steps
from annotator.checking.index import BeingPrepared
from annotator.corpora.settings import set_excluded
from annotator.counting.link_index import preparing, steps
from annotator.counting.link_index.rows import LinkChanges
from annotator.counting.records import Extent, Size
from annotator.jobs.tasks import run_job
from annotator.models import Corpus, Job, LinkChange, LinkForm, LinkIndex, OntologyRelease, Source, StoredLink
from annotator.models.link_index import LINK_INDEX_MODELS
from annotator.progress import Silent
from annotator.removal.purging import purge
from annotator.removal.removing import remove
from annotator.removal.target import Target
from annotator.runs.suggestions import store_suggestions
from annotator.site.backups.snapshots import load_snapshot, write_snapshot
from linking.records import LinkedPassage
from ontology.release import build_release
from tests.annotator.counting.expected_links import FEVER, LUNG, MEASLES, assert_is_exact, links_for
from tests.builders import make_corpus, make_passages, suggest
from tests.commands import run
from tests.conftest import ROOT
from tests.reviewing import decide_name, line, suggested

TEXTS = [f"Case {number} of phthisis with gripes." for number in range(6)]


@pytest.fixture
def passages(corpus):
    passages = suggested(corpus, "phthisis", *TEXTS, concept=LUNG)
    preparing.refresh(corpus)
    return passages


@pytest.fixture
def small_steps(monkeypatch):
    """So that six passages are more than a request does."""
    for module in (steps, index_steps, preparing):
        monkeypatch.setattr(module, "STEP", 2)
    monkeypatch.setattr(preparing, "REQUEST_WORK", 2)


def run_jobs():
    for job in Job.objects.unfinished():
        run_job(job)
        assert job.status == Job.Status.DONE


def other_concept(corpus, passages):
    decide_name(None, corpus, "phthisis", LUNG, MEASLES)


def no_disease_in_a_part(corpus, passages):
    decide_name(None, corpus, "phthisis", LUNG, None, before="of")


def added_name(corpus, passages):
    decide_name(None, corpus, "gripes", "", FEVER, source=Source.ADDED)


def run_that_takes_over(corpus, passages):
    later = corpus.runs.create(linker="retrieval")
    for passage in passages:
        suggest(passage, {"gripes": FEVER}, later)


def exclusion(corpus, passages):
    set_excluded(corpus, corpus.passages.all(), True)


def unassisted_share(corpus, passages):
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=1)


def replacement(corpus, passages):
    Corpus.objects.filter(pk=corpus.pk).update(settlements={LUNG: {"concept": MEASLES, "label": "", "release": ""}})


@pytest.mark.parametrize(
    "event",
    [other_concept, no_disease_in_a_part, added_name, run_that_takes_over, exclusion, unassisted_share, replacement],
)
def test_much_work_is_left_to_a_job_and_waited_for(corpus, passages, expert, small_steps, event):
    event(corpus, passages)
    with pytest.raises(BeingPrepared, match="counts of this corpus"):
        links_for(corpus, expert).extents()
    assert index.prepare(corpus).is_complete
    run_jobs()
    assert_is_exact(corpus, expert)


def test_the_shell_waits_and_starts_no_job(corpus, passages, small_steps):
    other_concept(corpus, passages)
    assert_is_exact(corpus)
    assert not Job.objects.exists()


def test_a_decision_that_changes_no_link_does_no_passage_again(corpus, passages, lead, monkeypatch):
    monkeypatch.delattr(LinkChanges, "__init__")
    ticked = [line(passage, "phthisis") for passage in passages]
    decision = decide_name(None, corpus, "phthisis", LUNG, flags={"": "historical"}, lines=ticked)
    links = links_for(corpus, lead)
    assert (links.share_decided({LUNG}), links.names()[0].is_flagged) == (1, True)
    actions.withdraw_term_decision(None, decision)
    links = links_for(corpus, lead)
    assert (links.share_decided({LUNG}), links.names()[0].is_flagged) == (0, False)


def test_a_decision_that_is_withdrawn_half_way_leaves_the_links_as_they_were(corpus, passages, small_steps):
    decision = decide_name(None, corpus, "phthisis", LUNG, None)
    index.refresh(corpus)
    steps.LinkSteps(corpus.pk, steps.STEP).take(3)
    assert LinkForm.objects.count() == 2
    actions.withdraw_term_decision(None, decision)
    assert_is_exact(corpus)


def test_what_is_stored_is_counted_while_a_run_adds_more(corpus, passages, lead, small_steps):
    suggested(corpus, "phthisis", *TEXTS, concept=LUNG)
    links = links_for(corpus, lead)
    assert not links.is_complete
    run_jobs()  # between the reading of one thing and the next
    extent = Extent.total(links.extents().values())
    assert 6 <= extent.counted.passages < 12 and extent.whole[:2] == (12, 72)
    assert len(links.hits({LUNG})) == links.names()[0].hits == extent.counted.mentions == extent.counted.passages
    assert Extent.total(links_for(corpus, lead).extents().values()) == Extent(counted=Size(12, 72, 12))


def test_a_run_that_is_not_shown_yet_keeps_nobody_waiting(corpus, passages, lead, small_steps):
    held = corpus.runs.create(linker="retrieval")
    store_suggestions(held, [LinkedPassage(passage.pk, ()) for passage in passages], hold=True)
    assert_is_exact(corpus, lead)


def test_links_that_change_between_two_readings_are_not_mixed(corpus, passages, lead):
    links = links_for(corpus, lead)
    links.extents()
    other_concept(corpus, passages)
    preparing.refresh(corpus)
    with pytest.raises(BeingPrepared):
        links.hits({LUNG})


@pytest.mark.parametrize("meanwhile", ["another refresh", "another decision"])
def test_what_happens_between_a_steps_reading_and_its_writing_is_harmless(corpus, passages, monkeypatch, meanwhile):
    other_concept(corpus, passages)

    def overtaken(*arguments):
        changes = LinkChanges(*arguments)
        monkeypatch.undo()
        if meanwhile == "another refresh":
            steps.LinkSteps(corpus.pk, steps.STEP).take_one()
        else:
            decide_name(None, corpus, "phthisis", LUNG, FEVER)
        return changes

    monkeypatch.setattr(steps, "LinkChanges", overtaken)
    preparing.refresh(corpus)
    assert_is_exact(corpus)


def test_it_follows_another_release(corpus, passages, settings, tmp_path):
    """Unticked from "right", a line is no link; and a merger makes this decision a "right"."""
    decide_name(None, corpus, "phthisis", LUNG, MEASLES, lines=[line(passages[0], "phthisis", is_exception=True)])
    assert len(links_for(corpus).hits({LUNG})) == 1
    terms = (ROOT / "fixtures" / "starter.obo").read_text().split("\n\n")
    kept = "\n\n".join(term for term in terms if f"\nid: {LUNG}\n" not in term)
    merged = tmp_path / "merged.obo"
    merged.write_text(
        kept.replace(f"\nid: {MEASLES}\n", f"\nid: {MEASLES}\nalt_id: {LUNG}\n").replace(
            f"is_a: {LUNG}", "is_a: DOID:4"
        )
    )
    OntologyRelease.objects.record(build_release(merged, settings.DATA_DIR / "releases")).activate()
    assert not links_for(corpus).hits({LUNG})
    assert_is_exact(corpus)


def test_a_finished_prelink_leaves_the_counts_ready(corpus, lead, monkeypatch):
    make_passages(corpus, "He died of measles.")
    run("prelink", corpus.name, "--linker", "retrieval")
    monkeypatch.delattr(steps.LinkSteps, "take_one")
    assert len(links_for(corpus, lead).hits({MEASLES})) == 1


def test_the_jobs_progress_only_rises(corpus, small_steps, monkeypatch):
    suggested(corpus, "phthisis", *TEXTS * 8, concept=LUNG)
    monkeypatch.setattr(preparing, "ROUND", 4)
    monkeypatch.setattr(index, "STEP", 1)
    shares, progress = [], Silent()
    progress.show = lambda task, done, total: shares.append(done / total)
    preparing.refresh(corpus, progress)
    assert shares == sorted(shares) and shares[0] < 0.2 and shares[-1] > 0.8


def test_a_purge_leaves_no_word(corpus, passages):
    (wrong,) = suggested(corpus, "quinsy", "A quinsy, misfiled.", concept=MEASLES)
    preparing.refresh(corpus)
    purge([remove(Target(corpus, documents=corpus.documents.filter(pk=wrong.document_id)), None)], Silent())
    assert list(LinkForm.objects.values_list("text", flat=True)) == ["phthisis"]
    assert StoredLink.objects.count() == 6
    purge([remove(Target(corpus), None)], Silent())
    assert not LinkForm.objects.exists() and not LinkIndex.objects.exists()


def test_changes_do_not_pile_up_where_nobody_counts(corpus, passages, monkeypatch):
    monkeypatch.setattr(index, "MOST_CHANGES", 1)
    for each, (passage, *_) in (
        (corpus, passages),
        (other := make_corpus("Other"), suggested(other, "phthisis", *TEXTS)),
    ):
        decide_name(None, each, "phthisis", LUNG, lines=[line(passage, "phthisis")])
    preparing.limit_changes()
    run_jobs()
    assert not LinkChange.objects.exists()
    assert LinkIndex.objects.get().corpus == corpus


@pytest.mark.django_db(transaction=True)
def test_a_backup_leaves_the_links_out_and_they_are_stored_again(corpus, passages, lead, tmp_path):
    decide_name(None, corpus, "phthisis", LUNG, lines=[line(passages[0], "phthisis", is_exception=True)])
    write_snapshot(tmp_path / "snapshot")
    load_snapshot(tmp_path / "snapshot")
    assert not any(model.objects.exists() for model in LINK_INDEX_MODELS)
    assert len(links_for(corpus, lead).hits({LUNG})) == 5


@pytest.mark.django_db(transaction=True)
def test_a_site_that_has_its_index_of_names_gets_its_links(corpus, passages, lead):
    decision = decide_name(None, corpus, "phthisis", LUNG, lines=[line(passages[0], "phthisis", is_exception=True)])
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes("annotator")
    executor.migrate([("annotator", "0009_name_index_triggers")])
    MigrationExecutor(connection).migrate(latest)
    assert index.is_ready(corpus)
    assert len(links_for(corpus, lead).hits({LUNG})) == 5
    decision.lines.all().delete()
    assert len(links_for(corpus, lead).hits({LUNG})) == 6
