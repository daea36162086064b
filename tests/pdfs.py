"""Small PDFs, and invented prose to print on them."""

import random
import textwrap

from fpdf import FPDF

WORDS = (
    "the patient was admitted with fever and a painful swelling of left knee which had begun three weeks before "
    "examination showed no sign phthisis but urine contained albumin treatment by rest gave slow recovery until "
    "pneumonia supervened in March when her physician advised operation under ether after several relapses"
)
WIDTH, HEIGHT, STEP = 600, 800, 12


def prose(seed, words=60):
    return " ".join(random.Random(seed).choices(WORDS.split(), k=words)).capitalize() + "."


def column(*paragraphs, left=50, top=100, width=50):
    """Printed lines as (left, baseline, text), with a blank line after each paragraph."""
    lines = [line for paragraph in paragraphs for line in [*textwrap.wrap(paragraph, width), ""]]
    return [(left, top + STEP * index, line) for index, line in enumerate(lines) if line]


def make_pdf(*pages, password=None):
    """A page without lines has a drawing and no text, as a scan without OCR has."""
    pdf = FPDF(unit="pt", format=(WIDTH, HEIGHT))
    pdf.set_font("Courier", size=8)
    if password:
        pdf.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        pdf.add_page()
        pdf.rect(20, 20, WIDTH - 40, HEIGHT - 40)
        for line in lines:
            pdf.text(*line)
    return bytes(pdf.output())
