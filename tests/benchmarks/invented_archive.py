"""A large corpus with a run and decisions, whose names are spread as those of real period texts are.

Those texts have 2,299 names in 10,246 suggestions, over half of which occur once, and a fifth as many dropped
candidates, under 239 names. Their names grow with about the 0.65th power of the suggestions; here it is 0.7.
"""

import random
from collections import Counter
from typing import NamedTuple

from ontology.grouping import batched
from tests.benchmarks.campaign import CORPUS, SAMPLE

CONCEPT, COMMONEST = "DOID:2957", "consumption"
NAMES_A_PASSAGE, PASSAGES_A_DOCUMENT = 4, 50
GROWTH = 0.7
SUGGESTED_VARIETY, DROPPED_VARIETY = 25, 0.5  # which give about as many names as the real texts have, at their size
SPLIT_NAMES = 30
WORDS = [word for word in SAMPLE.split() if word.isalpha() and word != COMMONEST]


class Density(NamedTuple):
    suggestions: int = NAMES_A_PASSAGE  # in each passage
    passages_a_dropped_candidate: int = 1


DENSE = Density()


def ranks(rng, variety):
    """Names' numbers without end, by the Pitman-Yor process: most are rare, and new ones never cease to come."""
    earlier, counts = [], Counter()
    while True:
        rank = len(counts)
        if rng.random() > (variety + GROWTH * len(counts)) / (variety + len(earlier)):
            rank = rng.choice(earlier)
            while rng.random() < GROWTH / counts[rank]:
                rank = rng.choice(earlier)
        earlier.append(rank)
        counts[rank] += 1
        yield rank


def invented_name(rank):
    """It is its own term."""
    return "morb " + "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(rank))


def insert(model, rows):
    """Each row is a dictionary by column. With `bulk_create`, filling the site would take most of the trial's time."""
    from django.db import connection

    fields = [field for field in model._meta.concrete_fields if not field.primary_key or "id" in rows[0]]
    defaults = {field.column: field.get_db_prep_save(field.get_default(), connection) for field in fields}
    columns, values = ", ".join(f'"{column}"' for column in defaults), ", ".join(["%s"] * len(defaults))
    statement = f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({values})"
    with connection.cursor() as cursor:
        cursor.executemany(statement, [tuple((defaults | row).values()) for row in rows])


def sample_words(rng):
    return " ".join(rng.choices(WORDS, k=8))


def invented_passage(rng, chosen, concepts, other_words):
    """Its text, and a span for each name's number. None stands for the commonest name."""
    text, spans = "", []
    for rank in chosen:
        name = COMMONEST if rank is None else invented_name(rank)
        text += other_words(rng) + " "
        printed = name.capitalize() if rng.random() < 0.2 else name
        span = {"start": len(text), "end": len(text) + len(name), "text": printed, "term": name}
        concept = CONCEPT if rank is None else concepts[rank % len(concepts)]
        spans.append(span | {"concept": concept, "flag": "none" if rank and rank % 10 else "historical"})
        text += f"{printed} "
    return f"{text}again.", spans


def fill(suggestions, other_words=sample_words, density=DENSE, unassisted_share=0, concepts=()):
    """Runs in the site. One name is in every fifth passage. Any name may stand in any of 70 years.

    `other_words` gives what stands before each name. The names take the `concepts` in turn, or else all diseases.
    """
    from django.db import connection, transaction

    from annotator import vocabulary
    from annotator.models import Corpus, Coverage, Document, DroppedCandidate, Passage, Suggestion, word_index

    corpus, rng = Corpus.objects.get_or_create_named(CORPUS, unassisted_share=unassisted_share), random.Random(1)
    run = corpus.runs.create(linker="retrieval")
    concepts = concepts or sorted(each for each in vocabulary.current_release() if each.startswith("DOID:"))
    suggested_ranks, dropped_ranks = ranks(rng, SUGGESTED_VARIETY), ranks(rng, DROPPED_VARIETY)
    documents = Document.objects.bulk_create(
        Document(corpus=corpus, name=f"{n}.txt", year=1860 + n % 70, language="en" if n % 9 else "sv", is_visible=True)
        for n in range(suggestions // density.suggestions // PASSAGES_A_DOCUMENT)
    )
    for numbers in batched(range(1, len(documents) * PASSAGES_A_DOCUMENT + 1), 10_000):
        rows = {Passage: [], Coverage: [], Suggestion: [], DroppedCandidate: []}
        for number in numbers:
            document, line = divmod(number - 1, PASSAGES_A_DOCUMENT)
            chosen = [next(dropped_ranks)] if number % density.passages_a_dropped_candidate == 0 else []
            chosen.append(None if number % 5 == 0 else next(suggested_ranks))
            chosen += [next(suggested_ranks) for _ in range(density.suggestions - 1)]
            text, spans = invented_passage(rng, chosen, concepts, other_words)
            dropped, suggested = spans[: -density.suggestions], spans[-density.suggestions :]
            place = {"corpus_id": corpus.pk, "document_id": documents[document].pk, "line": line + 1, "number": number}
            place["word_count"] = len(text.split())
            rows[Passage].append({"id": number, "text": text, "draw": rng.random(), **place})
            of_run = {"run_id": run.pk, "passage_id": number}
            rows[Coverage].append(of_run | {"is_of_earlier_text": False})
            rows[Suggestion] += [of_run | span | {"confidence": rng.uniform(0.5, 1)} for span in suggested]
            rows[DroppedCandidate] += [of_run | span | {"confidence": rng.random() / 3} for span in dropped]
        with transaction.atomic():
            for model, values in rows.items():
                insert(model, values)
            word_index.add(connection, ((row["id"], row["text"]) for row in rows[Passage]))
    _restart_passage_ids()


def _restart_passage_ids():
    """They were given by hand, which PostgreSQL's sequence does not notice."""
    from django.core.management.color import no_style
    from django.db import connection

    from annotator.models import Passage

    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [Passage]):
            cursor.execute(statement)


def set_decisions(count):
    """Runs in the site. The commonest invented names are decided, and the first thirty of them only in part."""
    from annotator.checking import index
    from annotator.models import Corpus, IndexedName, TermDecision

    corpus = Corpus.objects.get(name=CORPUS)
    index.refresh(corpus)
    corpus.term_decisions.filter(term=COMMONEST).delete()
    corpus.term_decisions.filter(pk__in=list(corpus.term_decisions.values_list("pk", flat=True)[count:])).delete()
    names = IndexedName.objects.filter(corpus=corpus, source="suggested").exclude(term=COMMONEST)
    wanted = list(enumerate(names.order_by("-count", "term")[:count]))
    TermDecision.objects.bulk_create(
        TermDecision(
            corpus=corpus,
            text=name.term,
            suggested=name.suggested,
            after="of" if place < SPLIT_NAMES else "",
            other_senses=[["dropped", name.suggested]],
            verdict="link",
            concept=name.suggested if place % 10 else CONCEPT,
        )
        for place, name in wanted[corpus.term_decisions.count() :]
    )
    index.refresh(corpus)
