"""Settling disputes, and a curator's own edits of gold."""
