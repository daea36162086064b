"""How many annotations a better transcription carries over from real OCR, and whether any lands on other words.

The labelled passages are printed, smudged and read by Tesseract, which must be on the path. Where each word stands on
the page says which word of the OCR is which of the transcription, so the check owes nothing to alignment.
"""

import argparse
import csv
import io
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

from annotator.alignment.passages import align_passages
from annotator.alignment.places import PassageAlignment
from annotator.alignment.words import WORD, Spelling
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch

FONT = ImageFont.truetype("DejaVuSerif.ttf", 20)
WIDTH, MARGIN, LEADING = 900, 20, 30
NOISE = (55, 75)


def printed(text, noise, random):
    """A picture, and for each word its offsets, its row and its left and right edges."""
    places, row, left, start = [], 0, MARGIN, 0
    for word in text.split():
        start, width = text.index(word, start), FONT.getlength(word)
        if left + width > WIDTH - MARGIN:
            row, left = row + 1, MARGIN
        places.append((start, start + len(word), row, left, left + width))
        left, start = left + width + FONT.getlength(" ") * 1.3, start + len(word)
    picture = Image.new("L", (WIDTH, (row + 1) * LEADING + 2 * MARGIN), 255)
    for start, end, row, left, _ in places:
        ImageDraw.Draw(picture).text((left, MARGIN + row * LEADING), text[start:end], font=FONT)
    grey = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.8))) + random.normal(0, noise / 2, picture.size[::-1])
    return Image.fromarray(np.where(grey < 150, 0, 255).astype("uint8")), places


def read(picture):
    """The text, and its words' places in the same form."""
    data = io.BytesIO()
    picture.save(data, "PNG")
    command = ["tesseract", "-", "-", "--psm", "6", "--dpi", "150", "tsv"]
    table = subprocess.run(command, input=data.getvalue(), capture_output=True, check=True).stdout.decode()
    text, places = "", []
    for word in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        if (word["text"] or "").strip():
            row = (int(word["top"]) + int(word["height"]) // 2 - MARGIN) // LEADING
            left = int(word["left"])
            places.append((len(text), len(text) + len(word["text"]), row, left, left + int(word["width"])))
            text += word["text"] + " "
    return text.strip(), places


def on_the_same_spot(start, end, places, other_places):
    """The offsets of the other text's words that lie mostly under these, or these mostly under them."""
    own = [place for place in places if place[0] < end and start < place[1]]
    found = [
        other
        for other in other_places
        for _, _, row, left, right in own
        if row == other[2] and 2 * (min(right, other[4]) - max(left, other[3])) > min(right - left, other[4] - other[3])
    ]
    return (found[0][0], found[-1][1]) if found else None


def measure(rows, noise, spelling, show):
    random, counts = np.random.default_rng(0), Counter()
    pages = [printed(row["text"], noise, random) for row in rows]
    ocr = [read(picture) for picture, _ in pages]
    old, new = [text for text, _ in ocr], [row["text"] for row in rows]
    alignment = align_passages(old, new, spelling)
    for index, row in enumerate(rows):
        (text, read_places), places = ocr[index], pages[index][1]
        counts["words"] += len(new[index].split())
        counts["misread"] += Levenshtein.distance(text.split(), new[index].split())
        aligned = PassageAlignment(text, alignment.matches.get(index, []), dict(enumerate(new)))
        for mention in row["mentions"]:
            spot = on_the_same_spot(mention["start"], mention["end"], places, read_places)
            words = list(WORD.finditer(text, *spot)) if spot else []
            if not words:
                continue
            start, end = words[0].start(), words[-1].end()
            place = (
                (alignment.unchanged[index], start, end) if index in alignment.unchanged else aligned.place(start, end)
            )
            first, last = on_the_same_spot(start, end, read_places, places)
            is_garbled = WORD.findall(text[start:end]) != WORD.findall(new[index][first:last])
            is_right = place and place[0] == index and first <= place[1] and place[2] <= last
            outcome = "carried" if is_right else "misplaced" if place else "unplaced"
            counts["garbled" if is_garbled else "intact", outcome] += 1
            if show and outcome != "carried":
                print(f"  {outcome}: {text[start:end]!r} for {new[index][first:last]!r}", place or "")
    print(f"{counts['misread'] / counts['words']:.0%} of {counts['words']:,} words misread")
    for kind in ("intact", "garbled"):
        print(f"  {kind}:", ", ".join(f"{counts[kind, each]} {each}" for each in ("carried", "unplaced", "misplaced")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="JSON Lines with a text and its mentions on each line")
    parser.add_argument("--ontology", required=True)
    parser.add_argument("--show", action="store_true", help="list what is not carried")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.labels.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        search = ConceptSearch(build_release(options.ontology, Path(folder)), load_lexicon(load_language("en")))
        for noise in NOISE:
            measure(rows, noise, Spelling(search.language, search.corrector), options.show)


if __name__ == "__main__":
    main()
