"""What the linkers need of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

# One message to the model, in parts, from the most widely shared (the instructions) to the least (the question).
Prompt = tuple[str, ...]


@dataclass(slots=True)
class Usage:
    """Running totals. A prefix that is reused and an answer that was stored cost nothing."""

    evaluated: int = 0
    generated: int = 0
    seconds: float = 0.0


class Model(Protocol):
    """An answer depends on the arguments alone, never on what was asked before."""

    name: str
    digest: str
    usage: Usage

    def weigh(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        """The probability that the answer starts with each of the letters, given that it starts with one."""

    def write(self, prompt: Prompt, grammar: str, limit: int) -> str:
        """The likeliest answer that the GBNF grammar allows, cut after `limit` tokens."""

    def speed(self) -> float:
        """Tokens read in a second, on this machine."""
