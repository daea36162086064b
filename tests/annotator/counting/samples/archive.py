"""A small archive whose truth is known, with a linker that both misses and invents."""

from dataclasses import dataclass

from annotator.counting.queries import parse_query
from annotator.counting.records import Search, Selection
from annotator.counting.samples.drawing import draw_sample
from annotator.counting.series import count
from annotator.models import Corpus, Run
from tests.builders import make_passages, read, suggest

TUBERCULOSIS, MEASLES = "DOID:399", "DOID:8622"
# Each text, with the words that the linker and the readers take for tuberculosis. Every ten passages have these.
KINDS = [
    ("A case of phthisis.", "phthisis", "phthisis"),
    ("Another had phthisis.", "phthisis", "phthisis"),
    ("The consumption of coal.", "consumption", ""),
    ("A phthisical girl.", "", "phthisical"),
    ("A phthisical boy.", "", "phthisical"),
    *[("Nothing here.", "", "")] * 5,
]


@dataclass
class Archive:
    corpus: Corpus
    reader: object
    run: Run

    def add(self, year, tens=3, **details):
        """Each ten passages have three hits, and four true ones."""
        kinds = KINDS * tens
        passages = make_passages(self.corpus, *(text for text, _, _ in kinds), year=year, **details)
        for passage, (_, linked, _) in zip(passages, kinds, strict=True):
            suggest(passage, {linked: TUBERCULOSIS} if linked else {}, self.run)
        return passages

    def draw(self, size=40, seed=1, query=TUBERCULOSIS, **selection):
        return draw_sample(Selection(self.corpus, **selection), parse_query(query, self.corpus), size, seed)[0]

    def passage(self, number):
        return self.corpus.passages.get(number=number)

    def read(self, numbers, reader=None):
        for passage in map(self.passage, numbers):
            read(reader or self.reader, passage, true_links(passage))

    def series(self, query=TUBERCULOSIS, by="", **selection):
        search = Search(Selection(self.corpus, **selection), (parse_query(query, self.corpus),), by)
        return count(search).series[0]


def true_links(passage):
    return {true: TUBERCULOSIS for _, _, true in KINDS if true and true in passage.text}


def make_archive(corpus, reader):
    """Sixty passages of two years, with 18 hits and 24 true ones. One reading makes gold."""
    corpus.readings_required = 1
    corpus.save()
    archive = Archive(corpus, reader, Run.objects.create(corpus=corpus, linker="retrieval"))
    for year in (1900, 1901):
        archive.add(year)
    return archive
