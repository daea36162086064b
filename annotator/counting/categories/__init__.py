"""Historians' own named sets of concepts and terms, as queries."""
