"""Finding the spans of a passage that may name a disease.

`combined.py` looks each detector's spans up in the dictionary, merges them and reads their context.
`docs/architecture.md` has the steps for adding a detector.
"""
