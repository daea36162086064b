"""Whatever a new transcription does, each annotation is on its own words or is kept as unplaced.

The oracle knows nothing of alignment. It gives each word a number, edits the words itself, and keeps the numbers.
"""

import uuid
from dataclasses import dataclass
from dataclasses import replace as changed
from itertools import pairwise

from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator import vocabulary
from annotator.annotating import actions
from annotator.models import Annotation, Passage, Reading, UnplacedWork
from tests.builders import make_passages
from tests.corrections import GOUT, replace, take_back

# Each word, a misreading of it, and another word that a corrector might put in its place.
WORDS = [
    row.split()
    for row in """
    measles measlcs mumps, typhus typhns typhoid, hypertension hypertensiou hypotension, nephritis nephritls neuritis,
    tuberculosis tubercnlosis tuberculin, aphasia aphasla aphagia, variola varlola varicella, cholera cholcra chorea,
    child chlld chill, winter wlnter winner, doctor doctcr docker, severe scvere severed, hospital hospltal hostel,
    parish parlsh perish, nurse nurso purse, patient patlent patent, morning mornlng mourning, letter lettcr latter,
    spread sprcad spared, country countrv county, village vlllage pillage, school sehool scholar, water watcr wafer,
    """.strip(", \n").split(",")
]
ADDED = ["rabies", "anthrax", "plague", "scurvy", "rickets", "asthma"]
EDITS = ["keep"] * 8 + ["fix", "fix", "replace", "drop", "add", "hyphenate", "capitals", "break", "break"]


@dataclass(frozen=True)
class Word:
    number: int | None  # None for one that the old text lacks
    text: str
    after: str  # a line feed ends a passage


def laid_out(words):
    """The passages, and for each word its line and offsets."""
    texts, places = [""], []
    for word in words:
        places.append((len(texts), len(texts[-1]), len(texts[-1]) + len(word.text)))
        texts[-1] += word.text + word.after.strip("\n")
        if word.after.endswith("\n"):
            texts.append("")
    return [text.strip() for text in texts if text], places


@st.composite
def transcriptions(draw):
    rows = draw(st.permutations(WORDS))[: draw(st.integers(2, len(WORDS)))]
    spaces = st.sampled_from([" ", " ", " ", " ", ", ", ". ", ".\n"])
    old = [Word(number, draw(st.sampled_from(row[:2])), draw(spaces)) for number, row in enumerate(rows)]
    new = []
    for word, (right, _, other) in zip(old, rows, strict=True):
        edit = draw(st.sampled_from(EDITS))
        new += {
            "keep": [word],
            "fix": [changed(word, text=right)],
            "replace": [changed(word, number=None, text=other)],
            "drop": [],
            "add": [Word(None, draw(st.sampled_from(ADDED)), draw(spaces)), word],
            "hyphenate": [changed(word, text=f"{right[:3]}- {right[3:]}")],
            "capitals": [changed(word, text=word.text.upper())],
            "break": [changed(word, after=" " if "\n" in word.after else "\n")],
        }[edit]
    turn = draw(st.sampled_from([0, 0, 0, len(new) // 2]))
    return old, new[turn:] + new[:turn] or [Word(None, "blank", " ")]


def state():
    work = Annotation.objects.order_by("pk").values_list("pk", "passage", "start", "end", "text", "removed")
    return (
        list(Passage.objects.order_by("pk").values()),
        list(work),
        set(Reading.objects.values_list("passage", "status")),
    )


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(transcriptions())
def test_a_correction_never_leaves_an_annotation_on_other_words_and_never_loses_one(corpus, expert, pair):
    old, new = pair
    (texts, places), (new_texts, new_places) = laid_out(old), laid_out(new)
    with transaction.atomic():
        passages = make_passages(corpus, *texts)
        numbers = {}
        spans = [[number] for number in range(len(old))] + [list(two) for two in pairwise(range(len(old)))][::3]
        for span in spans:
            (line, start, _), (last_line, _, end) = places[span[0]], places[span[-1]]
            if line == last_line:
                fields = {"start": start, "end": end, "text": texts[line - 1][start:end], "concept": GOUT}
                release = vocabulary.current_release()
                numbers[
                    actions.save_annotation(expert, passages[line - 1], uuid.uuid4(), fields, release=release).pk
                ] = span
        for passage in passages:
            actions.set_status(expert, passage, "finished")
        before = state()

        document = passages[0].document
        assert [passage.text for passage in replace(document, *new_texts)] == new_texts

        kept = list(UnplacedWork.objects.waiting().values_list("annotation_id", flat=True))
        placed = list(Annotation.objects.current().select_related("passage", "reading"))
        assert sorted([*kept, *(each.pk for each in placed)]) == sorted(numbers)
        for each in placed:
            on = [
                (word.number, start, end)
                for word, (line, start, end) in zip(new, new_places, strict=True)
                if line == each.passage.line and start < each.end and each.start < end
            ]
            assert [number for number, _, _ in on] == numbers[each.pk]
            assert (on[0][1], on[-1][2]) == (each.start, each.end)
            assert (each.text, each.reading.passage_id) == (each.passage.text[each.start : each.end], each.passage_id)
        never_seen = {line for word, (line, _, _) in zip(new, new_places, strict=True) if word.number is None}
        assert not Reading.objects.finished().filter(passage__line__in=never_seen).exists()

        if document.corrections.exists():
            take_back(document)
        assert state() == before
        transaction.set_rollback(True)
