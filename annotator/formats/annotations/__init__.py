"""Annotated files: bytes to and from plain records. Nothing here knows the database.

Each format has one module. To add one for export, write its module and give it an entry in `registry.FORMATS`. If it
can be imported too, `input_files.py` must also tell it from its content.
"""
