"""After a removal every route answers as on a site that never had the thing, and after restoring as it did before."""

import logging
import re

import pytest
from django.db import transaction
from django.urls import reverse

from annotator.counting.link_index import preparing
from annotator.models import Corpus, Suggestion
from annotator.removal.removing import remove, restore
from tests.annotator.blindness.visits import Visit, visits
from tests.annotator.blindness.walker import Walker, differences
from tests.annotator.blindness.world import plant
from tests.annotator.removal.mistakes import WRONG, make_mistakes

pytestmark = pytest.mark.slow

# These list what has been removed. The home page does too, at its end.
LISTING = ("/removed/", "/api/v1/removals")
REMOVED_CORPORA = '<section class="card" aria-labelledby="removed-heading">'
# What a visit makes has a random id, or a higher one where there have been more rows.
NEW_ROW = re.compile(r"/corrections/\d+|/team/links/\w+")


def visits_to(mistakes):
    """Its own addresses, which must then be as those of something that never was."""
    corpus, document, run = mistakes.corpus.pk, mistakes.document, mistakes.run.pk
    passage, suggestion = document.passages.earliest("line"), Suggestion.objects.filter(run=run).first()
    places = [
        *((name, corpus, document.pk) for name in ("document", "scan_original", "scan_page")),
        *((name, corpus, passage.number) for name in ("passage", "passage_work", "scan_place")),
        ("scan_original", corpus, mistakes.scanned.pk),
        ("run", corpus, run),
        ("trail", corpus, suggestion.pk),
        *((name, mistakes.other_corpus.pk) for name in ("documents", "guideline", "api:corpus-detail")),
        ("api:document-detail", document.pk),
        ("api:passage-detail", passage.pk),
        ("api:annotation-detail", passage.annotations.first().pk),
        ("api:run-detail", run),
        ("api:suggestion-detail", suggestion.pk),
    ]
    return [Visit(name, reverse(name, args=values)) for name, *values in places]


def answers(walker, planned):
    # Once for all visits, each of which is rolled back. The overview waits for it, too.
    for corpus in Corpus.objects.all():
        preparing.refresh(corpus)
    found = {}
    for visit in planned:
        answer = walker.answer(visit)
        if not any(part in visit.address for part in LISTING) and "<h1>Removed</h1>" not in answer.text:
            before, _, after = answer.text.partition(REMOVED_CORPORA)
            text = NEW_ROW.sub("", before + after.partition("</section>")[2])
            found[visit] = answer._replace(text="\n".join(filter(str.strip, text.splitlines())))
    return found


def changed(one, other):
    found = {visit.address: differences(one[visit], other[visit]) for visit in one.keys() & other.keys()}
    return {address: lines for address, lines in found.items() if lines}


@pytest.mark.parametrize("who", ["lead", "reader"])
def test_a_removal_leaves_no_trace_and_restoring_brings_everything_back(site, caplog, tmp_path, who):
    caplog.set_level(logging.ERROR, "annotator")
    caplog.set_level(logging.ERROR, "django.request")
    world = plant()
    walker = Walker(world.lead if who == "lead" else world.rivals[0])
    planned = list(visits(world))
    with transaction.atomic():
        mistakes = make_mistakes(world.corpus, world.rivals, world.lead, tmp_path)
        planned += visits_to(mistakes)
        with_them = answers(walker, planned)
        planned = [visit for visit, answer in with_them.items() if answer.status != 403]  # only to save time
        removals = [remove(target, world.lead) for target in mistakes.targets()]
        removed = answers(walker, planned)
        for removal in removals:
            restore(removal)
        restored = answers(walker, planned)
        transaction.set_rollback(True)
    never_had = answers(walker, planned)

    assert len(changed(never_had, with_them)) > 30
    assert [visit.address for visit, answer in removed.items() if WRONG in answer.text] == []
    assert changed(never_had, removed) == {}
    assert changed(with_them, restored) == {}
