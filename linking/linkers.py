"""The way to a linker, by its name."""

from collections.abc import Callable
from pathlib import Path

from linking.options import LINKERS, LinkerOptions
from linking.records import Linker
from ontology.errors import InputError
from ontology.search import ConceptSearch


class ModelUnavailable(InputError):
    """The language model can't be had or run here. The message gives the cause and the cure."""


def make_linker(search: ConceptSearch, options: LinkerOptions, cache: Path, say: Callable[[str], None]) -> Linker:
    """Build the linker that the options name; `say` is told, a sentence at a time, what a user should know.

    `cache` keeps the model's answers and exams, and may be shared by several processes.
    `estimate(linker, words)`, beside this function, says what a run will cost before it starts.
    """
    if options.linker not in LINKERS:
        raise InputError(f"There is no linker called {options.linker!r}; choose from {', '.join(LINKERS)}.")
    if options.linker == "retrieval":
        from linking.retrieval import RetrievalLinker

        return RetrievalLinker(search, options)

    from linking.llm.assembly import assemble

    return assemble(search, options, cache, say)


def estimate(linker: Linker, words: int) -> str:
    """A sentence on the time that so many words will take; empty for a linker with no language model."""
    forecast = getattr(linker, "estimate", None)
    return forecast(words) if forecast else ""
