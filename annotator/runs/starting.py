"""The former home of the form. Delete it once nothing imports it."""

from annotator.runs.forms import PrelinkForm

__all__ = ["PrelinkForm"]
