"""Backing up a whole site to one archive, restoring it, and putting back lost files."""
