"""Whether a text and its labels, met in a file, are this site's own."""

from annotator.formats.annotations.recognition import LabelledText
from annotator.formats.annotations.records import NAME_AND_LINE
from annotator.models import Corpus, Passage, Revision


def site_holds(labelled: LabelledText) -> bool | None:
    """Whether all of its labels' words have been labelled there at some time. None if the site lacks the text."""
    passages = _passages(labelled)
    if not passages:
        return None
    known = {_plain(quote) for passage in passages for quote in _quotes(passage)}
    return known >= set(map(_plain, labelled.quotes))


def _passages(labelled: LabelledText) -> list[Passage]:
    """In every corpus that has the text. PubTator makes one text of a title and the passage after it."""
    numbered = NAME_AND_LINE.fullmatch(labelled.name)
    name, line = (numbered[1], int(numbered[2])) if numbered else (labelled.name, 1)
    found = []
    for corpus in Corpus.objects.filter(documents__name=name):
        nearby = Passage.objects.filter(document__corpus=corpus, document__name=name, line__in=[line, line + 1])
        both = list(nearby.order_by("line"))
        for passages in (both[:1], both):
            if _plain(" ".join(passage.text for passage in passages)) == _plain(labelled.text):
                found += passages
                break
    return found


def _quotes(passage: Passage) -> list[str]:
    states = Revision.objects.filter(annotation__passage=passage).values_list("state", flat=True)
    decided = [mention for decision in passage.decisions.all() for mention in decision.mentions]
    suggested = passage.suggestions.values("start", "end")
    return [passage.text[span["start"] : span["end"]] for span in [*states, *decided, *suggested]]


def _plain(text: str) -> str:
    return " ".join(text.split())
