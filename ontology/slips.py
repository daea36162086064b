"""Former names, until their callers have moved."""

# ruff: noqa
from ontology.ocr import OcrCorrector as Mender
