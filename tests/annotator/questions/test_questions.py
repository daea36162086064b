"""The curators' lists of comments, and what they can do there."""

import json

import pytest
from django.core.exceptions import PermissionDenied

from annotator.models import Reply
from annotator.models.questions import comment_digest
from annotator.questions import replies
from annotator.questions.comments import LISTS, SHORTEST_QUEUE_FOR_A_COUNT, Questions
from linking.spans import COMMENT_LIMIT
from tests.builders import annotate, change, make_corpus, make_member, make_passages, read
from tests.commands import run
from tests.visiting import Visitor, texts

MEASLES = "DOID:8622"


def lists_of(user):
    """The names of the lists that hold anything, with their lengths."""
    questions = Questions(user.memberships.get())
    return {name: count for name in LISTS if (count := questions.listed(name).count())}


def answer(user, annotation, **data):
    data = {"seen": comment_digest(annotation.comment), **data}
    return Visitor(user).send("answer_question", annotation.passage.corpus_id, annotation.pk, **data)


def change_reply(user, reply, **data):
    return Visitor(user).send("change_reply", reply.annotation.passage.corpus_id, reply.pk, **data)


def home_of(user):
    return Visitor(user).open("home").text


def test_a_comment_is_open_until_it_is_answered_and_again_once_it_is_edited(asked, lead):
    assert lists_of(lead) == {"open": 1}
    answer(lead, asked, text="Yes.")
    asked = change(asked, flag="historical")
    assert lists_of(lead) == {"answered": 1}
    asked = change(asked, comment="Or rheumatism?")
    assert lists_of(lead) == {"open": 1}
    page = Visitor(lead).open("questions", asked.passage.corpus_id).text
    assert all(words in page for words in ("Or rheumatism?", "Is this the joint disease?", "Yes."))
    change(asked, comment="")
    assert lists_of(lead) == {"answered": 1}


def test_a_blank_comment_and_a_curators_own_are_no_questions(corpus, passage, expert, lead):
    annotate(expert, passage, "gout", None, comment=" \n")
    annotate(lead, passage, "measles", MEASLES, comment="A note to myself")
    read(lead, passage)
    assert lists_of(lead) == {}


def test_a_comment_on_a_removed_annotation_is_listed_apart_and_its_reply_is_still_shown(asked, expert, lead):
    asked = change(asked, removed=True)
    assert lists_of(lead) == {"removed": 1}
    answer(lead, asked, text="You were right to mark it.")
    assert lists_of(lead) == {"answered": 1}
    assert "You were right to mark it." in home_of(expert)
    assert "?annotation=" not in home_of(expert)


def test_a_comment_from_a_file_is_listed_apart_until_its_author_works_on_it_here(passage, expert, lead, tmp_path):
    entity = {"start": 7, "end": 11, "text": "gout", "concept": "DOID:13189", "comment": "From the old tool"}
    row = {"document": passage.document.name, "line": 1, "text": passage.text, "entities": [entity]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(row))
    run("import_annotations", passage.corpus.name, tmp_path / "labels.jsonl", "--annotator", expert.username)
    assert lists_of(lead) == {"imported": 1}
    change(passage.annotations.get(), comment="Still unsure")
    assert lists_of(lead) == {"open": 1}


def test_closing_tells_the_expert_nothing_and_can_be_taken_back(asked, expert, lead):
    answer(lead, asked, close="")
    assert lists_of(lead) == {"answered": 1}
    assert "eplies to your comments" not in home_of(expert)
    change_reply(lead, Reply.objects.get(), withdraw="")
    assert lists_of(lead) == {"open": 1}


def test_a_corrected_reply_is_unread_again_even_if_an_old_tab_marks_the_first_as_read(asked, expert, lead):
    answer(lead, asked, text="It is arthritis.")
    first = Reply.objects.get()
    assert "It is arthritis." in home_of(expert)
    change_reply(lead, first, text="It is gout after all.")
    Visitor(expert).send("mark_reply_read", first.pk)
    home = home_of(expert)
    assert "It is gout after all." in home
    assert "corrects an earlier reply" in home
    assert "It is arthritis." not in home + Visitor(expert).open("my_replies").text


def test_a_withdrawn_reply_leaves_the_expert_and_stays_with_the_open_question(asked, expert, lead):
    answer(lead, asked, text="It is arthritis.")
    change_reply(lead, Reply.objects.get(), withdraw="")
    assert "It is arthritis." not in home_of(expert)
    assert "It is arthritis." in Visitor(lead).open("questions", asked.passage.corpus_id, list="open").text


def test_a_second_click_sends_nothing_twice(asked, lead):
    assert [answer(lead, asked, text="Yes.\r\nIt is.").status_code for _ in range(2)] == [302, 302]
    first = Reply.objects.get()
    assert [change_reply(lead, first, text="No.").status_code for _ in range(2)] == [302, 302]
    assert list(Reply.objects.values_list("text", "is_withdrawn")) == [("Yes.\nIt is.", True), ("No.", False)]


@pytest.mark.parametrize("meanwhile", ["edited", "cleared", "answered", "queued"])
def test_a_page_left_open_sends_nothing_and_keeps_what_was_typed(asked, lead, corpus, meanwhile):
    if meanwhile == "answered":
        answer(make_member(corpus, "other", "lead"), asked, text="Yes.")
    elif meanwhile == "queued":
        lead.memberships.get().take_passages()
    else:
        change(asked, comment="Never mind" if meanwhile == "edited" else "")
    response = answer(lead, asked, text="My long answer")
    assert response.status_code in (404, 409)
    assert "My long answer" in response.text
    assert not Reply.objects.filter(curator=lead).exists()


@pytest.mark.parametrize("data", [{"withdraw": ""}, {"text": "Third"}])
def test_a_reply_that_was_corrected_meanwhile_is_not_changed_unseen(asked, lead, data):
    answer(lead, asked, text="First")
    first = Reply.objects.get()
    change_reply(lead, first, text="Second")
    assert change_reply(lead, first, **data).status_code == 409
    assert Reply.objects.standing().get().text == "Second"


@pytest.mark.parametrize(
    "data", [{"text": " "}, {"text": "a\0"}, {"text": "a" * (COMMENT_LIMIT + 1)}, {"text": "Typed", "close": ""}]
)
def test_a_reply_that_cannot_be_sent_is_refused_with_the_reason(asked, lead, data):
    response = answer(lead, asked, **data)
    assert response.status_code == 400
    assert texts(response, "//*[@role='alert']") != [""]
    assert not Reply.objects.exists()


def test_only_a_curator_who_may_see_the_passage_can_answer(asked, corpus, expert, teammate, curator, outsider, lead):
    for user, status in ((expert, 403), (teammate, 403), (curator, 404), (outsider, 404)):
        assert answer(user, asked, text="No.").status_code == status
    with pytest.raises(PermissionDenied):
        replies.answer(curator, asked, comment_digest(asked.comment), "No.")
    answer(lead, asked, text="Yes.")
    reply = Reply.objects.get()
    for user, status in ((expert, 403), (curator, 404), (outsider, 404)):
        assert change_reply(user, reply, withdraw="").status_code == status
    elsewhere = outsider.memberships.get().corpus_id
    assert Visitor(outsider).send("change_reply", elsewhere, reply.pk, withdraw="").status_code == 404
    Visitor(teammate).send("mark_reply_read", reply.pk)
    assert Reply.objects.standing().unread().get() == reply
    assert "Yes." not in home_of(teammate)


def test_a_curator_sees_a_question_once_its_passage_has_left_their_queue(asked, passage, curator):
    assert lists_of(curator) == {}
    read(curator, passage)
    assert lists_of(curator) == {"open": 1}


def test_the_number_withheld_is_told_only_when_it_points_at_no_passage(asked, corpus, curator, lead):
    def notices(user):
        return texts(Visitor(user).open("questions", corpus.pk), "//p[@class='notice']")

    assert notices(lead) == []
    make_passages(corpus, *["Nothing."] * (SHORTEST_QUEUE_FOR_A_COUNT - 2))
    assert notices(curator)[0].startswith("Any comments on passages in your own queue are left out")
    make_passages(corpus, "Nothing.")
    assert notices(curator)[0].startswith("1 open question on passages in your own queue is left out")


def test_each_corpus_has_its_own_questions(asked, lead):
    other = make_corpus("Other").add_member(lead, "lead")
    assert not Questions(other).listed("open").exists()


def test_comments_and_replies_stay_text(corpus, passage, expert, lead):
    asked = annotate(expert, passage, "gout", None, comment="</blockquote><script>1</script>")
    answer(lead, asked, text="</textarea><script>2</script>")
    pages = home_of(expert) + Visitor(lead).open("questions", corpus.pk, list="answered").text
    assert "&lt;script&gt;2" in pages
    assert "<script>" not in pages


def test_the_list_takes_no_more_queries_for_more_questions(asked, corpus, expert, lead):
    visitor = Visitor(lead)
    for_one = visitor.queries("questions", corpus.pk)
    for passage in make_passages(corpus, *["Measles."] * 3):
        annotate(expert, passage, "Measles", MEASLES, comment="Which?")
    assert visitor.queries("questions", corpus.pk) == for_one
