"""The one way to PDFium, which is not thread-safe: each use holds a lock, and closes what it opened under it."""

import ctypes
import io
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as raw

from annotator.formats.records import Box
from ontology.errors import InputError

_LOCK = threading.Lock()
GRID = 10_000  # PDFium maps a page, however rotated or cropped, to whole numbers
LINE_END_HYPHEN = "\x02"  # PDFium's stand-in for the hyphen and for the line break after it
MAX_PIXELS = 20_000_000
JPEG_QUALITY = 80


class PrintedLine(NamedTuple):
    text: str
    box: Box


class Pdf:
    """Pages count from 1. Other threads get their turn between calls."""

    def __init__(self, path: Path, name: str = "The scan") -> None:
        self._name = name
        with self._locked():
            self._document = pypdfium2.PdfDocument(path)
            self.pages: int = len(self._document)

    def close(self) -> None:
        with _LOCK:
            self._document.close()

    def text(self, number: int) -> str:
        with self._page(number) as page:
            return str(page.get_textpage().get_text_range())

    def lines(self, number: int) -> list[PrintedLine]:
        with self._page(number) as page:
            return [PrintedLine(text, _on_screen(page, boxes)) for text, boxes in _lines(page.get_textpage())]

    def jpeg(self, number: int, width: int) -> bytes:
        with self._page(number) as page:
            across, down = page.get_size()
            scale = min(width / across, (MAX_PIXELS / across / down) ** 0.5, MAX_PIXELS**0.5 * 4 / down)
            with closing(page.render(scale=scale)) as bitmap:
                image = bitmap.to_pil().convert("RGB")
        image.save(picture := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
        return picture.getvalue()

    @contextmanager
    def _page(self, number: int) -> Iterator[pypdfium2.PdfPage]:
        with self._locked(), closing(self._document[number - 1]) as page:
            yield page

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with _LOCK:
            try:
                yield
            except pypdfium2.PdfiumError as error:
                if error.err_code == raw.FPDF_ERR_PASSWORD:
                    raise InputError(f"{self._name} is locked with a password; save a copy without one.") from error
                raise InputError(f"{self._name} is damaged or is not a PDF.") from error


def _lines(layer: pypdfium2.PdfTextPage) -> Iterator[tuple[str, list[Box]]]:
    letters: list[str] = []
    boxes: list[Box] = []
    count = layer.count_chars()
    for index in range(count + 1):
        letter = chr(min(raw.FPDFText_GetUnicode(layer, index), 0x10FFFF)) if index < count else "\n"
        letters.append("-" if letter == LINE_END_HYPHEN else letter)
        if letter > " ":
            boxes.append(layer.get_charbox(index, loose=True))
        if letter in ("\n", LINE_END_HYPHEN):
            if boxes:
                # A character beyond U+FFFF comes as two halves.
                text = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                yield " ".join(text.replace("\0", "\ufffd").split()), boxes
            letters, boxes = [], []


def _on_screen(page: pypdfium2.PdfPage, boxes: list[Box]) -> Box:
    left, bottom, right, top = zip(*boxes, strict=True)
    across, down = [], []
    for corner in ((min(left), min(bottom)), (max(right), max(top))):
        x, y = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(page, 0, 0, GRID, GRID, 0, *corner, x, y)
        across.append(min(max(x.value / GRID, 0.0), 1.0))
        down.append(min(max(y.value / GRID, 0.0), 1.0))
    return min(across), min(down), max(across), max(down)
