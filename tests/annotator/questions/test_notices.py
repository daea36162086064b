import pytest

from annotator.models import Notice
from annotator.questions.forms import NOTICE_LIMIT
from tests.visiting import Visitor

TEXT = "We meet on Friday."


def is_shown_to(user):
    return TEXT in Visitor(user).open("home").text


def test_a_notice_reaches_the_active_members_until_it_is_taken_down(corpus, curator, expert, teammate, outsider):
    visitor = Visitor(curator)
    for _ in range(2):
        visitor.send("notices", corpus.pk, text=TEXT)
    notice = Notice.objects.get()
    teammate.memberships.update(is_active=False)
    assert [is_shown_to(user) for user in (curator, expert, teammate, outsider)] == [True, True, False, False]
    visitor.send("change_notice", corpus.pk, notice.pk)
    assert not is_shown_to(expert)
    visitor.send("change_notice", corpus.pk, notice.pk, put_back="")
    assert is_shown_to(expert)


def test_only_a_curator_of_the_corpus_posts_or_takes_down(corpus, lead, expert, outsider):
    Visitor(lead).send("notices", corpus.pk, text=TEXT)
    notice, elsewhere = Notice.objects.get(), outsider.memberships.get().corpus_id
    assert Visitor(expert).send("notices", corpus.pk, text="Mine").status_code == 403
    assert Visitor(expert).send("change_notice", corpus.pk, notice.pk).status_code == 403
    assert Visitor(outsider).send("change_notice", elsewhere, notice.pk).status_code == 404
    assert Notice.objects.posted().get() == notice


@pytest.mark.parametrize("text", [" ", "a" * (NOTICE_LIMIT + 1)])
def test_an_empty_or_overlong_notice_is_refused(corpus, lead, text):
    assert "errorlist" in Visitor(lead).send("notices", corpus.pk, text=text).text
    assert not Notice.objects.exists()
