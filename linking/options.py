"""Everything that a user can choose about a linker, as plain values that can be sent to a worker."""

from dataclasses import dataclass

from linking.records import LearnedName

LINKERS = ("cbel", "onenet", "retrieval")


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
