"""The language model, and the questions that the linkers put to it."""
