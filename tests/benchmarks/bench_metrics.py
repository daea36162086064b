"""How long `metrics` and its pages take on a large campaign. The command's target is 30 s for 100,000 annotations.

python -m tests.benchmarks.bench_metrics [--annotations N] [--passages-per-document N] [--runs N] [--ontology SOURCE]

The campaign is random, made in a temporary site: eight experts, two readings a passage, four mentions a reading.
"""

import argparse
import io
import json
import os
import random
import sys
import time

import django

TARGET = 30
WORDS = ["phthisis", "measles", "dropsy", "apoplexy"]
TEXT = " and ".join(WORDS)
SPANS = [(TEXT.index(word), TEXT.index(word) + len(word)) for word in WORDS]


def mentions(chance, truth, concepts, slips):
    """The true mentions, a share of them with another span, concept or flag."""
    for (start, end), concept in zip(SPANS, truth, strict=True):
        end -= chance.random() < slips / 2
        flagged = (start == 0) != (chance.random() < slips)
        yield {
            "start": start,
            "end": end,
            "text": TEXT[start:end],
            "concept": chance.choice(concepts) if chance.random() < slips else concept,
            "flag": "historical" if flagged else "none",
        }


def build(options):
    from django.conf import settings

    from annotator.gold.store import recompute_outdated
    from annotator.models import Annotation, Coverage, OntologyRelease, Reading, Run, Suggestion
    from ontology.concept import CLINICAL
    from ontology.release import build_release
    from tests.builders import make_corpus, make_member, make_passages

    release = build_release(options.ontology or settings.DEFAULT_ONTOLOGY, settings.DATA_DIR / "releases")
    OntologyRelease.objects.record(release).activate()
    chance, corpus = random.Random(1), make_corpus()
    concepts = [concept.id for concept in release.values() if concept.namespace in CLINICAL]
    experts = [make_member(corpus, f"expert{n}", expertise=("doctor", "historian")[n % 2]) for n in range(8)]
    runs = [Run.objects.create(corpus=corpus, linker="random") for _ in range(options.runs)]
    readings, annotations, coverage, suggestions = [], [], [], []
    for n in range(-(-options.annotations // (2 * len(SPANS) * options.passages_per_document))):
        for passage in make_passages(corpus, *[TEXT] * options.passages_per_document, name=str(n), year=1900 + n % 90):
            truth, helped = chance.sample(concepts, len(SPANS)), chance.random() < 0.8
            for user in chance.sample(experts, 2):
                owner = {"user": user, "passage": passage}
                readings.append(Reading(**owner, corpus=corpus, status="finished", saw_suggestions=helped))
                marks = mentions(chance, truth, concepts, 0.04)
                annotations += [Annotation(**owner, reading=readings[-1], **mark) for mark in marks]
            for run in runs:
                coverage.append(Coverage(run=run, passage=passage))
                marks = mentions(chance, truth, concepts, 0.3)
                suggestions += [Suggestion(run=run, passage=passage, confidence=chance.random(), **m) for m in marks]
    for rows in (readings, annotations, coverage, suggestions):
        type(rows[0]).objects.bulk_create(rows, batch_size=2000)
    corpus.passages.update(gold_is_outdated=True)
    recompute_outdated()
    print(f"{len(annotations):,} annotations in {corpus.documents.count():,} documents; runs: {len(runs)}")
    return corpus


def timed(title, work):
    start, used = time.perf_counter(), time.process_time()
    work()
    seconds = time.perf_counter() - start
    print(f"{title}: {seconds:.1f} s ({time.process_time() - used:.1f} s of CPU)")
    return seconds


def time_pages(corpus):
    from django.test import Client
    from django.urls import reverse

    from annotator.models import Role
    from tests.builders import make_member

    client = Client(headers={"host": "localhost"})
    client.force_login(make_member(corpus, "lead", Role.LEAD))

    def fetch(name):
        assert client.get(reverse(name, args=[corpus.pk])).status_code == 200

    for name in ("metrics", "disputes"):
        timed(f"The {name} page", lambda name=name: fetch(name))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotations", type=int, default=100_000)
    parser.add_argument("--passages-per-document", type=int, default=5)
    parser.add_argument("--runs", type=int, default=1, choices=range(1, 10))
    parser.add_argument("--ontology", help="default: the starter vocabulary")
    options = parser.parse_args()
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", TEST_DATABASE_URL="")
    django.setup()
    from django.core.management import call_command
    from django.db import transaction

    call_command("migrate", verbosity=0)
    with transaction.atomic():
        corpus = build(options)
    out = io.StringIO()
    seconds = timed("metrics --json", lambda: call_command("metrics", "--json", stdout=out))
    print("link_f1", json.loads(out.getvalue())["agreement"]["link_f1"]["value"])
    time_pages(corpus)
    sys.exit(f"That is over the target of {TARGET} s." if seconds > TARGET else 0)


if __name__ == "__main__":
    main()
