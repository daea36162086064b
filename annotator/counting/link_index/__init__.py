"""The checked and suggested links, stored so that they can be counted."""
