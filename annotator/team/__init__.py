"""Accounts, members, a corpus's settings and its queue."""
