"""A PDF's own text, with the PDF as its scan."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from statistics import median

from annotator.formats.pdf import Pdf, PrintedLine
from annotator.formats.records import DocumentRecord
from annotator.formats.texts import limits
from annotator.formats.texts.paragraphs import PrintedBlock, passages_of
from annotator.progress import Progress
from ontology.errors import InputError

BLANK_LINE = 1.45  # times the usual step from line to line


def open_pdf(path: Path, name: str) -> Pdf:
    """Refuses one that is damaged, locked or over the limits."""
    limits.check_size(path, name, limits.PDF_BYTES)
    pdf = Pdf(path, name)
    try:
        limits.check_count(name, pdf.pages, limits.PAGES, "pages")
    except InputError:
        pdf.close()
        raise
    return pdf


def read_pdf(path: Path, name: str, progress: Progress) -> DocumentRecord:
    blocks: list[PrintedBlock] = []
    with closing(open_pdf(path, name)) as pdf:
        for page in range(1, pdf.pages + 1):
            blocks += _blocks(page, pdf.lines(page))
            if page % 50 == 0:
                progress.show(f"Reading {name}", page)
    passages = passages_of(blocks)
    if not passages:
        raise InputError(
            f"{name} has no text layer; OCR it first (with OCRmyPDF, say), or import it with a text of the same name."
        )
    bare = pdf.pages - len({block.page for block in blocks})
    note = f"{bare} of its {pdf.pages} pages gave no text; if they have print on them, OCR it first." if bare else ""
    return DocumentRecord(name, passages, scan=path, form="PDF with a text layer", note=note)


def _blocks(page: int, lines: Sequence[PrintedLine]) -> Iterator[PrintedBlock]:
    """A block ends at a gap, or where the next line is higher up."""
    steps = [following.box[3] - line.box[3] for line, following in pairwise(lines)]
    heights = [line.box[3] - line.box[1] for line in lines]
    # Where most paragraphs have one line, the usual step is itself a gap.
    usual = median([step for step, height in zip(steps, heights, strict=False) if 0 < step < 2.5 * height] or [0])
    start = 0
    for index, step in enumerate(steps):
        if step < -heights[index] or step > max(BLANK_LINE * usual, heights[index]):
            yield PrintedBlock(page, lines[start : index + 1])
            start = index + 1
    if lines:
        yield PrintedBlock(page, lines[start:])
