"""What an expert is told on their home page: the team's notices, and the replies to their comments."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotator.models import Corpus, Notice, Reply, User
from annotator.models.questions import ReplyQuerySet
from annotator.questions.replies import record_replies_shown

REPLIES_AT_HOME = 5


@dataclass(frozen=True, slots=True)
class Inbox:
    notices: list[Notice]
    replies: list[Reply]  # the latest of the unread ones
    further_unread: int
    has_replies: bool  # read or not


def open_inbox(user: User) -> Inbox:
    """The replies in it count as shown."""
    unread = replies_to(user).unread()
    replies = shown(user, unread[:REPLIES_AT_HOME])
    return Inbox(
        notices=list(
            Notice.objects.posted().filter(corpus__in=Corpus.objects.open_to(user)).select_related("corpus", "author")
        ),
        replies=replies,
        further_unread=unread.count() - len(replies) if len(replies) == REPLIES_AT_HOME else 0,
        has_replies=bool(replies) or replies_to(user).exists(),
    )


def replies_to(user: User) -> ReplyQuerySet:
    """The latest first."""
    related = ("curator", "annotation__reading", "annotation__passage__corpus")
    return Reply.objects.sent_to(user).select_related(*related).order_by("-pk")


def shown(user: User, replies: Iterable[Reply]) -> list[Reply]:
    """These replies, recorded as help."""
    listed = list(replies)
    record_replies_shown(user, listed)
    return listed
