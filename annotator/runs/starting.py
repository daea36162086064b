"""The former home of these two. Delete it once nothing imports it."""

from annotator.runs.forms import PrelinkForm
from annotator.runs.prelinking import prelink_job

__all__ = ["PrelinkForm", "prelink_job"]
