"""Experts' comments as questions to the curators, the replies that they get, and notices to the whole team."""
