"""What the stages of detection hand to one another."""

from dataclasses import dataclass, replace

from ontology.sense import Sense


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing that a name can mean."""

    concept: str  # empty for no disease
    name: str
    kind: str  # label, synonym, loose synonym, period name or learned name
    flag: str = "none"
    relation: str = "exact"
    sense: Sense | None = None
    count: int = 0  # how often experts have linked a learned name so


@dataclass(frozen=True, slots=True)
class Finding:
    """A stretch of a passage's words that may name a disease."""

    first: int
    stop: int  # the index after its last word
    source: str
    entries: tuple[Entry, ...] = ()  # best first; none leaves it to the search
    evidence: frozenset[str] = frozenset()  # names of the weights in `linking.confidence`
    query: str = ""  # where it is not the text itself

    def noting(self, *evidence: str) -> "Finding":
        return replace(self, evidence=self.evidence.union(evidence))
