"""What the linkers need of a language model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from ontology.errors import InputError

# One message to the model, in parts, from the most widely shared (the instructions) to the least (the question).
Prompt = tuple[str, ...]


class ModelUnavailable(InputError):
    """The language model can't be had or run here. The message gives the cause and the cure."""


@dataclass(slots=True)
class TokenUsage:
    """Running totals. A prefix that is reused and an answer that was stored cost nothing."""

    evaluated: int = 0
    generated: int = 0
    seconds: float = 0.0


class Model(Protocol):
    """An answer depends on the arguments alone, never on what was asked before."""

    name: str
    digest: str
    usage: TokenUsage

    def option_probabilities(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        """The probability that the answer starts with each of the letters, given that it starts with one."""

    def generate(self, prompt: Prompt, grammar: str, limit: int) -> str:
        """The likeliest answer that the GBNF grammar allows, cut after `limit` tokens."""

    def speed(self) -> float:
        """Tokens read in a second, on this machine."""


@contextmanager
def explain_failure(model: Model) -> Iterator[None]:
    """For a model that has loaded, and fails before there is a passage to put the failure down to."""
    try:
        yield
    except ModelUnavailable:
        raise
    except (RuntimeError, ValueError, MemoryError) as error:
        cause = str(error) or type(error).__name__
        raise ModelUnavailable(
            f"{model.name} fails to run ({cause}); free some memory, or name another model with --model."
        ) from error
