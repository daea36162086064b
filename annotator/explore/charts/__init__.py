"""Counts as a chart on the page, and as a figure with its caption."""
