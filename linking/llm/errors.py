"""The error for a model that can't be used."""

from ontology.errors import InputError


class ModelUnavailable(InputError):
    """The language model can't be had or run here. The message gives the cause and the cure."""
