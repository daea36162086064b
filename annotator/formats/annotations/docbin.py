"""spaCy's DocBin, to train a detector. spaCy is slow to import, so that waits until it is needed."""

import re
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from annotator.formats.annotations.checked import BASES, TIER, basis_of
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.report import Report
from linking.spans import LinkedSpan

# A detector need not tell these apart, and learns faster with one label. The last two are NCBI Disease's.
CLINICAL = re.compile(r"disease|symptom|phenotype|modifier|compositemention", re.I)


def write_docbin(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    """A Doc for each passage. `ents` can't overlap, so the longest stay; the span group `sc` has them all.

    The words of an unsure span are marked as missing, so that training takes them neither for a mention nor for none.
    Checked links are also in a span group for their basis, such as `checked_seen`.
    """
    import spacy
    from spacy.tokens import DocBin
    from spacy.util import filter_spans

    nlp, docs = spacy.blank("en"), DocBin(attrs=["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"])
    for passage in passages:
        spans = passage.spans or ()
        doc = _tokenised(nlp, passage.text, spans)
        sure = [span for span in spans if not span.unsure]
        found = [doc.char_span(*span.offsets, _label(span), "|".join(span.concepts)) for span in sure]
        kept = [tokens for tokens in found if tokens is not None and tokens.text == tokens.text.strip()]
        doc.spans["sc"], doc.ents = kept, filter_spans(kept)
        for basis in BASES if header.tier == TIER else ():
            own = (tokens for span, tokens in zip(sure, found, strict=True) if basis_of(span) == basis)
            doc.spans[f"{TIER}_{basis}"] = [tokens for tokens in own if tokens is not None]
        doc.set_ents([], missing=_unknown_tokens(doc, spans), default="unmodified")
        report.changed["unsure spans, whose words are marked as missing"] += len(spans) - len(sure)
        report.left_out["spans that begin or end with a space"] += len(found) - len(kept)
        report.left_out["overlapping spans, from ents (the span group sc has them)"] += len(kept) - len(doc.ents)
        docs.add(doc)
    docs.to_disk(path)


def _tokenised(nlp: Any, text: str, spans: Iterable[LinkedSpan]) -> Any:
    """spaCy's tokens, cut again wherever a span begins or ends inside one."""
    from spacy.tokens import Doc

    edges = {edge for span in spans for edge in span.offsets}
    words, spaces = [], []
    for token in nlp.make_doc(text):
        start, end = token.idx, token.idx + len(token)
        cuts = [start, *(edge for edge in range(start + 1, end) if edge in edges), end]
        words += [text[first:last] for first, last in pairwise(cuts)]
        spaces += [False] * (len(cuts) - 2) + [bool(token.whitespace_)]
    return Doc(nlp.vocab, words=words, spaces=spaces)


def _unknown_tokens(doc: Any, spans: Iterable[LinkedSpan]) -> list[Any]:
    """Each token that is in an unsure span and in none of `ents`, as a span of its own."""
    unsure = (doc.char_span(*span.offsets, alignment_mode="expand") for span in spans if span.unsure)
    places = {token.i for tokens in unsure for token in tokens or () if not token.ent_type}
    return [doc[place : place + 1] for place in places]


def _label(span: LinkedSpan) -> str:
    kind = kind_of(span)
    return "DISEASE" if CLINICAL.search(kind) else kind.upper()
