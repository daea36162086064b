"""How far a corpus and its members have come. These are counts, and show nobody's labels."""

from dataclasses import dataclass

from django.db.models import Count

from annotator.models import Corpus, Passage


@dataclass(frozen=True, slots=True)
class CorpusTally:
    waiting: int
    read: int
    excluded: int
    outside_sample: int

    @property
    def wanted(self) -> int:
        return self.waiting + self.read


def tally_corpus(corpus: Corpus) -> CorpusTally:
    groups = corpus.passages.visible().values_list("standing", "is_excluded", "in_sample").annotate(Count("pk"))
    counts = dict.fromkeys(("waiting", "read", "excluded", "outside_sample"), 0)
    for standing, is_excluded, in_sample, count in groups:
        state = "waiting" if standing == Passage.Standing.WAITING else "read"
        counts["excluded" if is_excluded else state if in_sample else "outside_sample"] += count
    return CorpusTally(**counts)
