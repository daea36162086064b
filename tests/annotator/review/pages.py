"""What the tests of the review pages share."""

import html
import re

from django.urls import reverse
from django.utils.html import strip_tags

from annotator.models import Exposure, Passage
from tests.builders import make_passages, suggest

TUBERCULOSIS, GOUT, MEASLES = "DOID:399", "DOID:13189", "DOID:8622"


def suggested(corpus, links, *texts, confidence=0.9, **details):
    """Passages in the corpus's one run, each with those of the links whose words it has."""
    passages = make_passages(corpus, *texts, **details)
    for passage in passages:
        here = {quote: concept for quote, concept in links.items() if quote in passage.text}
        suggest(passage, here, corpus.runs.first(), confidence)
    return passages


def make_unassisted(corpus, *passages):
    corpus.passages.update(draw=0.9)
    Passage.objects.filter(pk__in=[passage.pk for passage in passages]).update(draw=0.1)
    corpus.unassisted_share = 0.5
    corpus.save()


def let_review(corpus, *users):
    corpus.memberships.filter(user__in=users).update(may_review=True)


def visit(client, user, route, corpus, **query):
    client.force_login(user)
    return client.get(reverse(route, args=[corpus.pk]), query)


def words(response):
    assert response.status_code == 200
    return re.sub(r"\s+", " ", html.unescape(strip_tags(response.text)))


def helped(user):
    return set(Exposure.objects.filter(user=user, kind="suggestions").values_list("passage", flat=True))
