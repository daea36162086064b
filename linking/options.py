"""Everything that a user can choose about a linker, as plain values that can be sent to a worker."""

from dataclasses import dataclass

from linking.records import LearnedName
from ontology.errors import InputError

LINKERS = ("cbel", "onenet", "retrieval")
MOST_ROUNDS = 100


@dataclass(frozen=True, slots=True)
class LinkerOptions:
    linker: str = "retrieval"
    model: str | None = None  # a GGUF, by path or from the hub; None is the default model
    detector: str | None = None  # a spaCy pipeline, by name or path
    namespaces: tuple[str, ...] = ()  # none: diseases and symptoms, or in another vocabulary everything
    threshold: float | None = None  # τ; None is the linker's own default
    rounds: int = 3  # K
    as_published: bool = False
    exam: bool = True
    discover: bool = False
    seed: int = 0
    learned: tuple[LearnedName, ...] = ()
    may_fall_back: bool = False  # a model that can't be had gives the retrieval linker, under that name

    def __post_init__(self) -> None:
        if self.linker not in LINKERS:
            raise InputError(f"There is no linker called {self.linker!r}; choose from {', '.join(LINKERS)}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold must be from 0 to 1, not {self.threshold}.")
        if not 1 <= self.rounds <= MOST_ROUNDS:
            raise InputError(f"The number of rounds must be from 1 to {MOST_ROUNDS}, not {self.rounds}.")
