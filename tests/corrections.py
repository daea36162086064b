"""Short ways to correct texts, and to see what became of the work."""

from annotator.annotating import actions
from annotator.annotating.carrying.text_change import document_change
from annotator.exchange.texts.storing import new_passages
from annotator.formats.records import PassageRecord
from annotator.models import Annotation, Passage, UnplacedWork

GOUT, MEASLES, MUMPS, TYPHUS = "DOID:13189", "DOID:8622", "DOID:10264", "DOID:11256"
TUBERCULOSIS, FEVER = "DOID:399", "SYMP:0000613"


def correct(passage, text, user=None):
    """The passage that takes its place."""
    return Passage.objects.get(pk=actions.correct_passage(user, passage, text).new_passages[0])


def replace(document, *texts):
    """A new transcription with a passage on each line. Returns the document's passages."""
    records, offset = [], 0
    for line, text in enumerate(texts, 1):
        records.append(PassageRecord(line, text, offset))
        offset += len(text) + 1
    change = document_change(document, new_passages(document, records))
    if change.changes_something:
        actions.store_correction(None, change)
    return list(document.passages.order_by("line"))


def take_back(document):
    """The latest correction that stands."""
    return actions.take_back_correction(None, document.corrections.filter(taken_back_by=None, takes_back=None)[0])


def quotes():
    """Of the annotations that stand, as their passages read."""
    current = Annotation.objects.current().order_by("passage__line", "start")
    return [each.passage.text[each.start : each.end] for each in current]


def unplaced():
    return [work.quote for work in UnplacedWork.objects.waiting()]
