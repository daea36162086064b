"""Annotated files: bytes to and from plain records. Nothing here knows the database."""
