"""Notices to the whole team."""

from django.db import transaction

from annotator.models import Corpus, Notice, User


@transaction.atomic
def post_notice(author: User, corpus: Corpus, text: str) -> Notice:
    """Posting the same words twice makes one notice."""
    Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
    posted = Notice.objects.posted().filter(corpus=corpus, text=text).first()
    return posted or Notice.objects.create(corpus=corpus, author=author, text=text)


def set_taken_down(notice: Notice, is_taken_down: bool) -> None:
    notice.is_taken_down = is_taken_down
    notice.save(update_fields=["is_taken_down"])
