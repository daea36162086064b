"""Documents, scans, runs and corpora, by the command, the pages and the API."""

import io
import uuid

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotator.accounts.links import may_link_to
from annotator.annotating import actions
from annotator.annotating.outbox import apply_change
from annotator.corpora.settings import change_settings
from annotator.exchange.annotations.predictions import external_run
from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export
from annotator.formats.texts.names import document_name
from annotator.jobs.tasks import run_job, start_job
from annotator.models import Annotation, Corpus, GoldMention, Passage, Reading, Removal, Run, Suggestion, User
from annotator.removal.holders import NameTaken
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from annotator.runs.pending import PendingPassages
from ontology.errors import InputError
from tests.annotator.removal.mistakes import GOUT, document_target, pdf_saying
from tests.builders import annotate, make_corpus, make_member, make_passages, read, suggest
from tests.commands import run
from tests.visiting import Visitor, texts


@pytest.fixture
def passages(corpus, expert):
    """Three documents of one passage each. The expert has read the second."""
    found = [make_passages(corpus, f"The gout of {name}.", name=name)[0] for name in "abc"]
    read(expert, found[1], {"gout": GOUT})
    return found


def names(corpus):
    return sorted(corpus.documents.values_list("name", flat=True))


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stdin", "left"), [(io.StringIO("y\n"), "abc"), (Terminal("\n"), "abc"), (Terminal("y\n"), "ac")]
)
def test_the_command_removes_only_on_a_yes_from_a_terminal(corpus, passages, monkeypatch, stdin, left):
    monkeypatch.setattr("sys.stdin", stdin)
    if "b" in left:
        with pytest.raises(CommandError, match="Nothing was changed"):
            run("remove", "Journal", "--document", "b")
    else:
        assert "expert: 1 reading, 1 annotation" in run("remove", "Journal", "--document", "b")
    assert names(corpus) == list(left)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Jour"], "no corpus “Jour”"),
        (["Journal\udcff"], "no corpus “Journal\ufffd”"),
        (["Journal", "--document", "a", "--document", "z"], "no document “z”"),
        (["Journal", "--document", ""], "no document “”"),
        (["Journal", "--document", "a", "--run", 10**30], "no run"),
        (["Journal", "--import", 7], "no import 7"),
        (["Journal", "--scan", "a"], "with a scan"),
        (["Journal", "--document", "a", "--restore"], "has not been removed"),
        (["Journal", "--restore", "--purge"], "not both"),
    ],
)
def test_a_wrong_name_removes_nothing(corpus, passages, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("remove", *arguments, "--yes")
    assert not Removal.objects.exists()


@pytest.mark.parametrize("file_name", ["Me\u0301de\u0301cine.txt", "M\udce9decine.txt", "two  spaces.TXT"])
def test_a_document_is_found_by_the_name_of_its_file(corpus, file_name):
    make_passages(corpus, "Text.", name=document_name(file_name))
    run("remove", "Journal", "--document", file_name, "--yes")
    assert not corpus.documents.exists()


def test_a_number_is_never_given_again_and_steps_pass_over_a_gap(corpus, passages, expert, tmp_path):
    run("remove", "Journal", "--document", "b", "--yes")
    run("remove", "Journal", "--document", "c", "--purge", "--yes")
    (tmp_path / "d.txt").write_text("The gout of d.")
    run("import_corpus", "Journal", tmp_path / "d.txt")
    assert list(corpus.passages.order_by("number").values_list("number", flat=True)) == [1, 4]
    visitor = Visitor(expert)
    first, last = (reverse("passage", args=[corpus.pk, number]) for number in (1, 4))
    assert f'href="{last}" data-shortcut="n"' in visitor.get(first).text
    assert f'href="{first}" data-shortcut="p"' in visitor.get(last).text
    assert visitor.open("go_to_number", corpus.pk, number=2).url == last
    assert visitor.get(f"/api/v1/corpora/{corpus.pk}/").json()["passages"] == 2
    run("remove", "Journal", "--document", "b", "--restore")
    assert "The gout of b." in visitor.open("passage", corpus.pk, 2).text


def test_the_right_file_takes_the_name_and_a_purge_spares_it(corpus, passages):
    run("remove", "Journal", "--document", "b", "--yes")
    make_passages(corpus, "The right text.", name="b")
    with pytest.raises(CommandError, match=r"another document named “b”.*--as"):
        run("remove", "Journal", "--document", "b", "--restore")
    assert "in use now stays" in run("remove", "Journal", "--document", "b", "--purge", "--yes")
    assert Passage.objects.get(document__name="b").text == "The right text."


def test_documents_whose_names_were_taken_are_restored_under_others(corpus, passages):
    removal = remove(document_target(corpus, "a", "b", "c"), None)
    for name in ("a", "b", "old/b"):
        make_passages(corpus, "New.", name=name)
    for name in ("", "old", "x" * 300):
        with pytest.raises(NameTaken):
            restore(removal, name)
    restore(removal, "first")
    assert names(corpus) == ["a", "b", "c", "first/a", "first/b", "old/b"]
    assert Corpus.with_removed.get() == corpus


def test_one_of_several_documents_can_be_restored_or_purged_alone(corpus, passages):
    remove(document_target(corpus, "a", "b", "c"), None)
    run("remove", "Journal", "--document", "b", "--restore")
    run("remove", "Journal", "--document", "a", "--purge", "--yes")
    assert (names(corpus), Removal.objects.get().name, corpus.readings.count()) == (["b"], "c", 1)


def test_a_restored_document_follows_the_settings_of_today(corpus, passages, lead):
    removal = remove(document_target(corpus, "b"), lead)
    change_settings(lead, corpus, {"readings_required": 1})
    restore(removal)
    assert GoldMention.objects.get().corpus == corpus


def test_a_change_for_a_removed_passage_is_refused_and_arrives_once_it_is_restored(corpus, passages, expert):
    state = {"id": str(uuid.uuid4()), "start": 4, "end": 8, "text": "gout", "concept": GOUT}
    change = {"id": str(uuid.uuid4()), "kind": "annotation", "passage": passages[0].pk, "state": state, "before": {}}
    removal = remove(document_target(corpus, "a"), None)
    assert "has been removed" in apply_change(expert, change)["message"]
    with pytest.raises(InputError, match="removed"):  # as when it is removed in the middle of a request
        annotate(expert, passages[0], "gout", GOUT)
    restore(removal)
    assert apply_change(expert, change)["outcome"] == "saved"


def test_a_run_under_way_passes_over_a_removed_document_and_stops_if_it_is_removed(corpus, passages):
    under_way = Run.objects.create(corpus=corpus, linker="retrieval")
    pending = PendingPassages(under_way, corpus.passages.all(), None)
    remove(document_target(corpus, "b"), None)
    assert [text.name for text, _ in pending] == ["a", "c"]
    pending.close()
    remove(Target(corpus, run=under_way), None)
    with pytest.raises(InputError, match="has been removed"):
        suggest(passages[0], {"gout": GOUT}, under_way)


def test_a_removed_run_is_not_resumed_and_comes_back_beside_its_successor(corpus, passages):
    run("prelink", "Journal", "--linker", "retrieval")
    first = corpus.runs.get()
    run("remove", "Journal", "--run", first.pk, "--yes")
    assert not Suggestion.objects.shown().exists()
    run("prelink", "Journal", "--linker", "retrieval")
    second = corpus.runs.get()
    run("remove", "Journal", "--run", first.pk, "--restore")
    assert {suggestion.run for suggestion in Suggestion.objects.shown()} == {second} != {first}
    assert corpus.runs.count() == 2


def test_another_systems_run_needs_a_new_name_if_its_own_was_taken(corpus):
    removal = remove(Target(corpus, run=external_run(corpus, "mine")), None)
    external_run(corpus, "mine")
    with pytest.raises(NameTaken):
        restore(removal)
    restore(removal, "older")
    assert external_run(corpus, "older") == corpus.runs.earliest("pk")


def test_a_replaced_scan_is_among_the_removed_and_can_be_swapped_back(corpus, tmp_path):
    (tmp_path / "a.txt").write_text("The gout of a, at some length.")
    scans = []
    for words in ("One", "Two"):
        (tmp_path / "a.pdf").write_bytes(pdf_saying(words))
        run("import_corpus", "Journal", tmp_path / "a.txt", tmp_path / "a.pdf", "--replace-scans")
        scans.append(corpus.documents.get().scan)
    replaced = Removal.objects.get()
    with pytest.raises(InputError, match="has another scan now"):
        restore(replaced)
    remove(Target(corpus, scan_of=corpus.documents.get()), None)
    restore(replaced)
    assert [corpus.documents.get().scan, Removal.objects.get().scan] == scans


def test_a_removed_corpus_frees_its_name_stops_its_jobs_and_gains_new_site_leads(corpus, passages, lead):
    job = start_job("prelink", "Prelink", lead, corpus)
    run("remove", "Journal", "--yes")
    job.refresh_from_db()
    assert job.status == "cancelled"
    with pytest.raises(CommandError, match="no documents"):
        run("metrics", "b")
    newcomer = User.objects.create_superuser("newcomer")
    assert make_corpus("Journal") != corpus
    with pytest.raises(CommandError, match="another corpus named"):
        run("remove", "Journal", "--restore")
    run("remove", "Journal", "--restore", "--as", "Older")
    assert newcomer.memberships.get(corpus=corpus, corpus__name="Older").leads


def test_exports_that_may_hold_it_are_withdrawn(corpus, passages, lead):
    done, waiting = (start_export(lead, corpus, ExportOptions("jsonl")) for _ in range(2))
    run_job(done)
    remove(document_target(corpus, "b"), lead)
    waiting.refresh_from_db()
    assert (Visitor(lead).open("job_download", done.pk).status_code, waiting.status) == (404, "cancelled")


def test_a_curator_who_could_see_the_labels_does_not_read_it_unassisted_after_restoring(
    corpus, passages, lead, curator
):
    change_settings(lead, corpus, {"readings_required": 1})
    removal = remove(document_target(corpus, "b"), lead)
    change_settings(lead, corpus, {"readings_required": 2})
    restore(removal)
    assert actions.start_or_resume(curator, passages[1]).saw_others


@pytest.mark.parametrize(("who", "status"), [("curator", 403), ("outsider", 404)])
def test_only_a_lead_removes_restores_or_purges(corpus, passages, request, who, status):
    visitor, kept_run = Visitor(request.getfixturevalue(who)), suggest(passages[0], {})
    annotation_import = corpus.annotation_imports.create(name="labels")
    removal, document = remove(document_target(corpus, "c"), None), passages[0].document_id
    pages = [
        *(reverse(name, args=[corpus.pk]) for name in ("removed", "remove_corpus", "choose_documents")),
        reverse("remove_documents", args=[corpus.pk]) + f"?document={document}",
        reverse("remove_scan", args=[corpus.pk, document]),
        reverse("remove_run", args=[corpus.pk, kept_run.pk]),
        reverse("remove_import", args=[corpus.pk, annotation_import.pk]),
        *(reverse(f"{verb}_removal", args=[removal.pk]) for verb in ("finish", "restore", "purge")),
    ]
    assert {visitor.post(page, {"understood": "on"}).status_code for page in pages} == {status}
    rows = {"corpora": corpus.pk, "documents": document, "runs": kept_run.pk, "imports": annotation_import.pk}
    for kind, pk in (*rows.items(), ("removals", removal.pk)):
        assert visitor.delete(f"/api/v1/{kind}/{pk}/?confirm=true").status_code in (403, 404)
    assert visitor.post(f"/api/v1/removals/{removal.pk}/restore/").status_code == 404
    assert list(Removal.objects.all()) == [removal]


def test_a_second_click_and_a_page_left_open_change_nothing(corpus, passages, lead):
    visitor, address = Visitor(lead), reverse("remove_documents", args=[corpus.pk])
    address += f"?all_up_to={passages[1].document_id}"
    assert texts(visitor.get(address), "//h1") == ["Remove 2 documents (a, b)?"]
    visitor.post(address)
    assert "removed already" in visitor.post(address, follow=True).text
    restoring = reverse("restore_removal", args=[Removal.objects.get().pk])
    visitor.post(restoring)
    assert "restored or purged" in visitor.post(restoring, follow=True).text
    assert names(corpus) == ["a", "b", "c"]


def test_the_api_says_whose_work_goes_and_wants_a_confirmation(corpus, passages, lead):
    api, address = Visitor(lead), f"/api/v1/documents/{passages[1].document_id}/"
    asked = api.delete(address)
    work = {"name": "expert", "readings": 1, "annotations": 1, "decisions": 0, "replies": 0}
    work |= {"term_decisions": 0, "reviewed_lines": 0}
    assert (asked.status_code, asked.json()["work"], len(names(corpus))) == (409, [work], 3)
    removal = f"/api/v1/removals/{api.delete(f'{address}?confirm=true').json()['id']}/"
    assert (api.get(address).status_code, api.delete(removal).status_code) == (404, 409)
    assert "No backup" in api.delete(f"{removal}?confirm=true").json()["detail"]
    assert not (Annotation.objects.exists() or Reading.objects.exists())


def test_a_lead_can_restore_their_only_corpus_but_not_purge_it(corpus, lead, outsider):
    api = Visitor(lead)
    removal = api.delete(f"/api/v1/corpora/{corpus.pk}/?confirm=true").json()["id"]
    assert texts(api.open("home"), "//*[@class='removal']//b") == ["Journal"]
    assert "Journal" not in Visitor(outsider).open("home").text
    assert Visitor(outsider).send("restore_removal", removal).status_code == 404
    assert api.delete(f"/api/v1/removals/{removal}/?confirm=true").status_code == 403
    assert api.send("purge_removal", removal, understood="on").status_code == 403
    assert api.post(f"/api/v1/removals/{removal}/restore/", {}, content_type="application/json").status_code == 200
    assert api.open("documents", corpus.pk).status_code == 200


def test_a_lead_of_another_corpus_cannot_take_over_the_lead_of_a_removed_one(corpus, lead, outsider):
    make_corpus("Elsewhere").add_member(lead)
    remove(Target(corpus), lead)
    assert not may_link_to(outsider, lead)
    assert may_link_to(outsider, make_member(make_corpus("Elsewhere"), "theirs"))


def test_capitals_count_only_between_namesakes_from_an_earlier_version(corpus):
    run("remove", "JOURNAL", "--yes")
    namesake = make_corpus("journal")
    assert "removed already" in run("remove", "Journal", "--yes")
    with pytest.raises(CommandError, match="another corpus named “journal”"):
        run("remove", "Journal", "--restore")
    Corpus.objects.filter(pk=namesake.pk).update(created_at=corpus.created_at)
    run("remove", "Journal", "--restore")
    assert Corpus.objects.count() == 2
