"""Answering a comment, correcting or withdrawing the answer, and showing it to the expert who asked."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.actions.guards import lock_passage
from annotator.annotating.exposure import record_help
from annotator.models import Annotation, Help, Passage, Reply, User
from annotator.models.questions import comment_digest


class StaleQuestion(Exception):
    """The comment or its answer is no longer as the curator saw it. Nothing was written."""


@transaction.atomic
def answer(curator: User, annotation: Annotation, seen: str, text: str) -> Reply:
    """Reply to the comment whose digest was `seen`; with no text, close it. Doing it twice changes nothing."""
    _lock_as_curator(curator, annotation)
    annotation.refresh_from_db(fields=["comment"])
    if not annotation.comment.strip() or comment_digest(annotation.comment) != seen:
        raise StaleQuestion(f"{annotation.user} has changed the comment since you opened the page.")
    standing = Reply.objects.standing().filter(annotation=annotation, comment=annotation.comment).first()
    if standing is None:
        return Reply.objects.create(annotation=annotation, comment=annotation.comment, curator=curator, text=text)
    if standing.text != text:
        raise StaleQuestion(f"{standing.curator} has answered this since you opened the page.")
    return standing


@transaction.atomic
def correct(curator: User, reply: Reply, text: str) -> Reply:
    """Put another text in a reply's place. It is new to the expert, even if they had marked the first as read."""
    _lock_as_curator(curator, reply.annotation)
    standing = Reply.objects.standing().filter(annotation=reply.annotation, comment=reply.comment).first()
    if standing and standing.text == text:
        return standing
    if standing != reply:
        raise StaleQuestion("That reply has been corrected or withdrawn since you opened the page.")
    Reply.objects.filter(pk=reply.pk).update(is_withdrawn=True)
    return Reply.objects.create(
        annotation=reply.annotation,
        comment=reply.comment,
        curator=curator,
        text=text,
        is_correction=standing.is_correction or standing.shown_at is not None,
    )


@transaction.atomic
def withdraw(curator: User, reply: Reply) -> None:
    """The question is open again. Help that the reply has given stays recorded."""
    _lock_as_curator(curator, reply.annotation)
    if Reply.objects.standing().filter(annotation=reply.annotation, comment=reply.comment).exclude(pk=reply.pk):
        raise StaleQuestion("That reply has been corrected since you opened the page.")
    Reply.objects.filter(pk=reply.pk).update(is_withdrawn=True)


def record_replies_shown(user: User, replies: Sequence[Reply]) -> None:
    """A reply is another's view of the passage.

    It makes a reading in progress assisted at once, and a finished or skipped one when it is next written to.
    """
    record_help(user, {reply.annotation.passage_id for reply in replies}, [Help.OTHERS])
    if new := [reply.pk for reply in replies if reply.shown_at is None]:
        Reply.objects.filter(pk__in=new).update(shown_at=timezone.now())


def mark_read(user: User, reply_id: int) -> None:
    Reply.objects.sent_to(user).unread().filter(pk=reply_id).update(read_at=timezone.now())


def _lock_as_curator(curator: User, annotation: Annotation) -> None:
    lock_passage(annotation.passage)
    if not Passage.objects.filter(pk=annotation.passage_id).labels_visible_to(curator).exists():
        raise PermissionDenied
