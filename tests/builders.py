"""Short ways to put people, texts and work in the database."""

import uuid

from annotator import vocabulary
from annotator.annotating import actions
from annotator.models import Corpus, Document, Passage, Reading, Role, Run, User
from annotator.runs.suggestions import store_suggestions
from linking.records import LinkedPassage
from linking.spans import Prediction

PASSWORD = "a long test password"


def make_corpus(name="Journal", **settings):
    return Corpus.objects.get_or_create_named(name, **{"unassisted_share": 0, **settings})


def make_member(corpus, username, role=Role.ANNOTATOR, **profile):
    user = User.objects.create_user(username, password=PASSWORD, **profile)
    corpus.add_member(user, role)
    return user


def make_passages(corpus, *texts, name=None, year=1929, **details):
    """One new document with a passage for each text."""
    name = name or f"document_{corpus.documents.count() + 1}.txt"
    document = Document.objects.create(corpus=corpus, name=name, year=year, is_visible=True, **details)
    before = corpus.last_given_number()
    return Passage.objects.bulk_create(
        Passage(
            corpus=corpus,
            document=document,
            line=line,
            number=before + line,
            offset=sum(len(earlier) + 1 for earlier in texts[: line - 1]),
            text=text,
            draw=Passage.draw_for(name, line),
        )
        for line, text in enumerate(texts, 1)
    )


def annotate(user, passage, quote, concept, **fields):
    start = passage.text.index(quote)
    changes = {"start": start, "end": start + len(quote), "text": quote, "concept": concept, **fields}
    return actions.save_annotation(user, passage, uuid.uuid4(), changes, release=vocabulary.current_release())


def change(annotation, **changes):
    return actions.save_annotation(
        annotation.user,
        annotation.passage,
        annotation.pk,
        changes,
        release=vocabulary.current_release(),
        seen={"revision": annotation.revision},
    )


def read(user, passage, links=None):
    """A finished reading; `links` maps quotes to concepts."""
    for quote, concept in (links or {}).items():
        annotate(user, passage, quote, concept)
    actions.set_status(user, passage, Reading.Status.FINISHED)
    return Reading.objects.get(user=user, passage=passage)


def suggest(passage, links, run=None, confidence=0.9, dropped=None, **fields):
    """Cover a passage in a run; `links` and `dropped` map quotes to concepts."""
    run = run or Run.objects.create(corpus=passage.corpus, linker="retrieval")
    release = vocabulary.current_release()
    fields = {"confidence": confidence, "reason": "exact name", "decided_by": "retrieval", **fields}

    def predictions(concepts, **changes):
        return tuple(
            Prediction(start, start + len(quote), quote, (concept,), release[concept].label, **fields | changes)
            for quote, concept in concepts.items()
            for start in [passage.text.index(quote)]
        )

    unlikely = predictions(dropped or {}, confidence=0.2)
    store_suggestions(run, [LinkedPassage(passage.pk, predictions(links), dropped=unlikely)])
    return run
