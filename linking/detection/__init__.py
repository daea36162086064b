"""Finding the spans of a passage that may name a disease.

To add a detector:

1. Write a class with a `name` and `detect(passage) -> list[DetectedSpan]`. `spacy.py` is the example.
2. Give it a `SpanSource` in `detected.py` and, if its spans should count for more or less, an `Evidence` in
   `linking/evidence.py` with a line in `linking/weights.tsv`.
3. Add it to the list in `linking.linkers.retrieval_linker`.

`combined.py` then looks its spans up in the dictionary, merges them with the other detectors', and reads their context.
"""
