"""Each thing that needs a lead appears with its link, and goes once it is dealt with."""

from datetime import timedelta

import pytest
from django.urls import resolve
from django.utils import timezone

from annotator.accounts import links
from annotator.annotating import actions
from annotator.annotating.assignments import set_languages
from annotator.corpora.settings import set_excluded
from annotator.gold.votes import votes_for_curator
from annotator.jobs.restarting import restart_job
from annotator.models import Annotation, Corpus, Job, Membership, Reading, Role, User
from annotator.overview.needs import STOPPED_JOBS_FOR
from annotator.overview.newcomers import NEW_FOR
from annotator.releases.replacing import replace_concept
from annotator.removal.removing import remove
from annotator.removal.target import Target
from annotator.runs.shown import choose_run
from tests.builders import annotate, change, make_corpus, make_member, make_passages, read, suggest
from tests.corrections import correct
from tests.visiting import Visitor, texts

GOUT, MEASLES, ASTHMA = "DOID:13189", "DOID:8622", "DOID:2841"


def needs(lead):
    """The text of each, with the route of its link."""
    found = Visitor(lead).open("overview", lead.memberships.get().corpus_id).context["needs"]
    return {need.text: resolve(need.url.partition("?")[0]).url_name for need in found}


@pytest.fixture
def passages(corpus, expert, teammate, lead):
    """Of a campaign that is set up, and needs nothing."""
    passages = make_passages(corpus, "He had gout.", "She had measles.")
    suggest(passages[0], {"gout": GOUT})
    Corpus.objects.update(licence="CC0-1.0")
    Membership.objects.update(is_checked=True)
    assert needs(lead) == {}
    return passages


def test_a_new_corpus_is_led_through_its_setting_up(corpus, lead):
    assert list(needs(lead).values()) == ["import_texts", "team", "corpus_settings"]
    make_passages(corpus, "He had gout.")
    make_member(corpus, "expert")
    corpus.add_member(User.objects.create_user("imported"))
    links.invite(lead.memberships.get(), role=Role.ANNOTATOR, note="")
    assert needs(lead) == {
        "Each passage needs 2 readings, and only 1 member takes passages. 1 invitation is not yet used.": "team",
        "No linker has been run, so annotators get no suggestions.": "runs",
        "The dataset has no licence yet.": "corpus_settings",
    }
    Corpus.objects.update(suggestions="never", readings_required=1, licence="CC0-1.0")
    assert needs(lead) == {}
    set_excluded(corpus, corpus.passages.all(), True)
    assert needs(lead) == {"Every passage is excluded.": "exclusions"}


def test_open_and_reopened_disputes_are_told_apart(passages, expert, teammate, lead):
    read(expert, passages[0], {"gout": GOUT})
    read(teammate, passages[0], {"gout": MEASLES})
    assert needs(lead) == {"1 dispute is open.": "disputes"}
    votes = votes_for_curator(lead, passages[0])
    actions.decide(lead, passages[0], 7, votes.version_token(votes.result_at(7)), [])
    assert needs(lead) == {}
    change(Annotation.objects.get(user=teammate), concept=ASTHMA)
    assert needs(lead) == {"1 settled dispute is open again, as a vote has changed.": "disputes"}


def test_questions_and_skips_count_only_outside_the_leads_own_queue(passages, corpus, expert, teammate, lead):
    annotate(expert, passages[0], "gout", GOUT, comment="Is it?")
    for reader in (expert, teammate):
        actions.set_status(reader, passages[1], "skipped", "unreadable")
    assert needs(lead) == {
        "1 question has no answer yet.": "questions",
        "1 passage was skipped as unreadable or not medical.": "exclusions",
    }
    set_excluded(corpus, corpus.passages.filter(number=2), True)
    assert list(needs(lead).values()) == ["questions"]
    set_excluded(corpus, corpus.passages.filter(number=2), False)
    lead.memberships.get().take_passages()
    assert needs(lead) == {}
    assert "those in your own queue are left out" in Visitor(lead).open("overview", corpus.pk).text


def test_a_stopped_job_is_listed_until_it_is_started_again_or_is_old(passages, corpus, lead):
    def stopped(title, kind="apply_settings", status="failed", **fields):
        fields = {"corpus": corpus, "queue": "default", "arguments": {"of": title}, **fields}
        return Job.objects.create(kind=kind, title=title, status=status, user=lead, **fields)

    stopped("Old", created_at=timezone.now() - STOPPED_JOBS_FOR)
    stopped("Another's", corpus=make_corpus("Other"))
    stopped("The wrong file", "preview_texts")
    cancelled = stopped("Apply", status="cancelled")
    assert list(needs(lead)) == ["The job “Apply” was stopped.", "The job “The wrong file” has failed."]
    restart_job(cancelled, lead)
    stopped("The right file", "preview_texts", "done")
    assert needs(lead) == {}


def test_a_document_that_too_few_can_read_is_told_and_stops_the_forecast(passages, corpus, expert, lead):
    read(expert, passages[0])
    corpus.documents.update(language="sv")
    set_languages(expert, ["en"])
    assert needs(lead) == {"Too few members can read 1 document.": "assignments"}
    assert "be finished without more readers" in Visitor(lead).open("overview", corpus.pk).text


def test_boilerplate_is_counted_and_what_is_put_back_asks_for_suggestions(passages, corpus, lead):
    heading = corpus.passages.filter(number=2)
    heading.update(is_excluded=True, exclusion_reason="heading")
    assert "Imports have kept 1 passage out" in Visitor(lead).open("overview", corpus.pk).text
    set_excluded(corpus, heading, False)
    assert needs(lead) == {"1 passage that you put back has no suggestions.": "runs"}


def test_work_that_a_correction_could_not_place_is_told(passages, expert, lead):
    annotate(expert, passages[1], "measles", MEASLES)
    correct(passages[1], "She had morbilli.")
    assert needs(lead) == {"1 piece of work could not be carried over to a corrected text.": "corrections"}


def test_a_removed_document_needs_nothing_unless_its_purge_was_cut_short(passages, corpus, expert, teammate, lead):
    disputed, skipped = make_passages(corpus, "He had gout.", "Tbc", name="wrong.txt")
    annotate(expert, disputed, "gout", GOUT, comment="Is it?")
    read(expert, disputed)
    read(teammate, disputed)
    actions.set_status(expert, skipped, "skipped", "unreadable")
    assert list(needs(lead).values()) == ["questions", "disputes", "exclusions"]
    remove(Target(corpus, documents=corpus.documents.filter(name="wrong.txt")), lead)
    assert needs(lead) == {}
    corpus.removals.update(is_purging=True)
    assert list(needs(lead).values()) == ["removed"]


def test_a_run_that_annotators_do_not_see_is_told(passages, corpus, lead):
    choose_run(corpus, corpus.runs.get())
    suggest(passages[0], {"gout": MEASLES})
    assert list(needs(lead).values()) == ["runs"]


def test_a_concept_that_the_ontology_has_dropped_is_told_until_it_is_settled(passages, corpus, expert, lead):
    read(expert, passages[0], {"gout": GOUT})
    Annotation.objects.update(concept="DOID:7777777", release="0" * 64)
    assert list(needs(lead).values()) == ["ontology_changes"]
    replace_concept(corpus, lead, "DOID:7777777", GOUT)
    assert needs(lead) == {}


def test_a_newcomer_is_listed_from_their_first_annotation_until_checked(passages, corpus, teammate, outsider, lead):
    newcomer, listed = make_member(corpus, "newcomer"), {"newcomer is new, and has begun to annotate.": "member"}
    actions.start_or_resume(newcomer, passages[0])
    assert needs(lead) == {}
    annotate(newcomer, passages[0], "gout", GOUT)
    for user, status in ((newcomer, 403), (teammate, 403), (outsider, 404)):
        assert Visitor(user).send("check_member", corpus.pk, newcomer.pk).status_code == status
    assert needs(lead) == listed
    Visitor(lead).send("check_member", corpus.pk, newcomer.pk)
    assert needs(lead) == {}
    Visitor(lead).send("check_member", corpus.pk, newcomer.pk, undo="")
    read(newcomer, passages[0])
    assert needs(lead) == listed
    Reading.objects.update(finished_at=timezone.now() - NEW_FOR - timedelta(days=1))
    assert needs(lead) == {}


def test_the_overview_is_the_leads_alone_and_takes_the_place_of_jobs_in_the_menu(corpus, lead, curator, outsider):
    assert [Visitor(user).open("overview", corpus.pk).status_code for user in (curator, outsider)] == [403, 404]
    page = Visitor(lead).open("overview", corpus.pk)
    menu = texts(page, "//nav[@aria-label='Corpus']/details//a")
    assert menu[0] == "Overview"
    assert "Jobs" not in menu
    assert {"Jobs", "Exclusions", "Corrections", "Removed", "Assignments"} <= set(texts(page, "//main//nav//a"))


def test_the_overview_takes_no_more_queries_for_more_work(passages, corpus, expert, teammate, lead):
    def work_on(some):
        for passage in some:
            annotate(expert, passage, "had", GOUT, comment="Is it?")
            read(expert, passage)
            read(teammate, passage)
        return visitor.queries("overview", corpus.pk)

    visitor = Visitor(lead)
    assert work_on(passages[:1]) == work_on(make_passages(corpus, *["He had gout."] * 4))
