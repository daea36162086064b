"""Historians' own named sets of concepts and terms: finding, saving and counting them."""
