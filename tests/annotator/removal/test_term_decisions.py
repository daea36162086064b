"""What removing, restoring and purging do to term review."""

import pytest
from django.db import connection
from django.utils import timezone

from annotator.exchange.texts.storing import store_document
from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.models import DroppedCandidate, Removal, ReviewedLine, Source, TermDecision, User
from annotator.progress import Silent
from annotator.removal.consequences import of_purging, of_removing
from annotator.removal.purging import purge
from annotator.removal.removing import remove, restore, set_apart
from annotator.removal.target import Target
from tests.annotator.removal.mistakes import ASTHMA, GOUT, MEASLES, document_target
from tests.builders import make_passages, suggest
from tests.corrections import correct, take_back
from tests.reviewing import checked, decide_name, line


@pytest.fixture
def passages(corpus, curator):
    """Gout stands in all three documents, measles in two, and asthma in one."""
    corpus.unassisted_share = 0
    corpus.save()
    texts = {"a": "The gout, measles and asthma.", "b": "The gout, and measles.", "c": "The gout of Smith."}
    found, run = {}, None
    for name, text in texts.items():
        (found[name],) = make_passages(corpus, text, name=name)
        links = {"gout": GOUT, "measles": MEASLES, "asthma": ASTHMA}
        links = {word: concept for word, concept in links.items() if word in text}
        run = suggest(found[name], links, run, dropped={"The": GOUT})
    decide_name(curator, corpus, "gout", GOUT, lines=[line(found["a"], "gout", is_exception=True)])
    decide_name(curator, corpus, "measles", MEASLES)
    decide_name(curator, corpus, "asthma", ASTHMA, lines=[line(found["a"], "asthma")])
    yield found
    connection.check_constraints()


def decided(corpus):
    return sorted(corpus.term_decisions.values_list("text", flat=True))


def as_imported(decision, corpus):
    annotation_import = corpus.annotation_imports.create(name="export.jsonl")
    reviewer = User.objects.create_user(f"reviewer {annotation_import.pk}")
    corpus.add_member(reviewer)
    TermDecision.objects.filter(pk=decision.pk).update(annotation_import=annotation_import, user=reviewer)
    return Target(corpus, annotation_import=annotation_import)


def test_a_decision_goes_with_the_only_document_that_has_its_name_and_comes_back(corpus, curator, passages):
    before, target = checked(passages["a"]), document_target(corpus, "a")
    said = [f"{curator.username}: 1 term decision, 2 reviewed lines"]
    assert of_removing(target, None).work_lines == said
    removal = remove(target, None)
    assert decided(corpus) == ["gout", "measles"]
    assert of_purging(removal, None).work_lines == said
    restore(removal)
    assert checked(passages["a"]) == before == [("measles", MEASLES, "rule"), ("asthma", ASTHMA, "seen")]


def test_a_part_or_an_added_name_goes_only_if_its_words_do(corpus, curator, passages):
    decide_name(curator, corpus, "gout", GOUT, None, after="of Smith")
    for words in ("Smith", "The gout"):
        decide_name(curator, corpus, words, "", GOUT, source=Source.ADDED)
    purge([remove(document_target(corpus, "c"), None)], Silent())
    assert sorted(TermDecision.objects.values_list("text", "after")) == [
        (text, "") for text in ("The gout", "asthma", "gout", "measles")
    ]


def import_text(corpus, name, text):
    return store_document(corpus, DocumentRecord(name, (PassageRecord(1, text),))).document.passages.get()


@pytest.mark.parametrize("then", [restore, purge])
def test_review_comes_back_when_the_removed_texts_are_imported_anew(corpus, passages, then):
    before = checked(passages["a"])
    removal = remove(document_target(corpus, *"abc"), None)
    assert decided(corpus) == []
    import_text(corpus, "other", "Only measles here.")
    assert decided(corpus) == ["measles"]
    for _ in range(2):
        again = import_text(corpus, "a", passages["a"].text)
    suggest(again, {"gout": GOUT, "measles": MEASLES, "asthma": ASTHMA}, corpus.runs.get())
    assert (checked(again), again.reviewed_lines.count()) == (before, 2)
    if then is purge:
        purge([removal], Silent())
    else:
        restore(removal, "earlier")
        assert checked(passages["a"]) == before
    assert (checked(again), decided(corpus)) == (before, ["asthma", "gout", "measles"])


@pytest.mark.parametrize(("more", "lines"), [("", 0), (" It was a long paragraph." * 4, 1)])
def test_under_another_name_only_a_long_passage_is_known_by_its_text(corpus, curator, passages, more, lines):
    (old,) = make_passages(corpus, f"Of gout.{more}", name="old")
    decide_name(curator, corpus, "gout", GOUT, lines=[line(old, "gout", is_exception=True)])
    remove(document_target(corpus, "old"), None)
    assert import_text(corpus, "new", old.text).reviewed_lines.count() == lines


def test_a_text_does_not_bring_back_the_decisions_of_a_removed_import(corpus, passages):
    remove(as_imported(corpus.term_decisions.get(text="asthma"), corpus), None)
    import_text(corpus, "new", "She had asthma.")
    assert "asthma" not in decided(corpus)


@pytest.mark.parametrize("is_covered", [False, True])
def test_a_decision_stays_for_a_document_in_which_no_run_has_found_its_name(corpus, passages, is_covered):
    (passage,) = make_passages(corpus, "She had asthma.", name="new")
    if is_covered:
        suggest(passage, {}, corpus.runs.get())
    remove(document_target(corpus, "a"), None)
    assert "asthma" in decided(corpus)


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_name_comes_back_with_either_of_its_documents(corpus, passages, is_purged):
    first, last = (remove(document_target(corpus, name), None) for name in "ba")
    assert decided(corpus) == ["gout"]
    if is_purged:
        purge([last], Silent())
    restore(first)
    assert decided(corpus) == ["gout", "measles"]
    assert TermDecision.objects.filter(text="asthma").exists() != is_purged


def test_of_documents_removed_together_each_is_purged_with_its_own_names(corpus, passages):
    removal = remove(document_target(corpus, "a", "b"), None)
    purge([set_apart(removal, [passages["a"].document_id])], Silent())
    restore(Removal.objects.get())
    assert decided(corpus) == ["gout", "measles"]
    assert (TermDecision.objects.count(), ReviewedLine.objects.count(), DroppedCandidate.objects.count()) == (2, 0, 2)


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_decision_that_arrives_after_its_document_has_gone_shares_its_fate(corpus, curator, passages, is_purged):
    removal = remove(document_target(corpus, "a"), None)
    decide_name(curator, corpus, "asthma", ASTHMA, lines=[line(passages["a"], "asthma", is_exception=True)])
    if is_purged:
        purge([removal], Silent())
        assert not TermDecision.objects.filter(text="asthma").exists()
    else:
        restore(removal)
        assert checked(passages["a"]) == [("measles", MEASLES, "rule")]


def test_decisions_outlast_their_run(corpus, passages):
    purge([remove(Target(corpus, run=corpus.runs.get()), None)], Silent())
    assert not DroppedCandidate.objects.exists()
    suggest(passages["a"], {"gout": GOUT, "asthma": ASTHMA})
    assert checked(passages["a"]) == [("asthma", ASTHMA, "seen")]


def test_imported_decisions_and_their_reviewers_go_and_come_back_with_their_import(corpus, passages):
    target = as_imported(corpus.term_decisions.get(text="gout"), corpus)
    members = corpus.memberships.count()
    assert of_removing(target, None).work_lines[0].endswith(": 1 term decision, 1 reviewed line")
    removal = remove(target, None)
    assert (checked(passages["a"])[0], corpus.memberships.count()) == (("gout", GOUT, "suggested"), members - 1)
    restore(removal)
    assert (checked(passages["a"])[0][0], corpus.memberships.count()) == ("measles", members)
    purge([remove(target, None)], Silent())
    assert sorted(TermDecision.objects.values_list("text", flat=True)) == ["asthma", "measles"]
    assert not User.objects.filter(username__startswith="reviewer").exists()


def test_a_decision_that_was_imported_again_is_one_after_restoring(corpus, passages):
    first = corpus.term_decisions.get(text="gout")
    removal = remove(as_imported(first, corpus), None)
    again = as_imported(decide_name(None, corpus, "gout", GOUT, key=first.key), corpus)
    restore(removal)
    purge([remove(again, None)], Silent())
    assert decided(corpus) == ["asthma", "gout", "measles"]
    assert checked(passages["a"])[0][0] == "measles"


def test_an_imported_exception_outlasts_a_correction_taken_back_while_it_was_removed(corpus, passages):
    target = as_imported(corpus.term_decisions.get(text="gout"), corpus)
    correct(passages["a"], "The taste, measles and asthma.")
    removal = remove(target, None)
    take_back(passages["a"].document)
    restore(removal)
    assert checked(passages["a"])[0][0] == "measles"


def test_a_restored_import_leaves_a_name_with_the_removed_document_that_alone_has_it(corpus, passages):
    of_import = remove(as_imported(corpus.term_decisions.get(text="asthma"), corpus), None)
    of_document = remove(document_target(corpus, "a"), None)
    restore(of_import)
    assert "asthma" not in decided(corpus)
    restore(of_document)
    assert "asthma" in decided(corpus)


def test_an_imported_document_stays_once_someone_has_reviewed_a_line_of_it(corpus, passages):
    annotation_import = corpus.annotation_imports.create(name="export.jsonl")
    corpus.documents.update(annotation_import=annotation_import)
    remove(Target(corpus, annotation_import=annotation_import), None)
    assert list(corpus.documents.values_list("name", flat=True)) == ["a"]


def test_what_an_import_withdrew_stands_again_while_it_is_removed(corpus, curator, passages):
    annotation_import = corpus.annotation_imports.create(name="export.jsonl")
    withdrawal = {"withdrawn_at": timezone.now(), "withdrawn_by": curator, "withdrawal_import": annotation_import}
    corpus.term_decisions.filter(text="gout").update(**withdrawal)
    removal = remove(Target(corpus, annotation_import=annotation_import), None)
    assert checked(passages["c"]) == [("gout", GOUT, "rule")]
    restore(removal)
    assert corpus.term_decisions.get(**withdrawal).text == "gout"
