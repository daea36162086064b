"""Exploring a million invented passages: whole requests to a running server, by the clock and by its processor."""

import statistics
import time
from contextlib import ExitStack, contextmanager
from itertools import accumulate, cycle
from pathlib import Path

from tests.benchmarks import campaign
from tests.benchmarks.bench_review import Reviewer
from tests.benchmarks.campaign import CORPUS
from tests.benchmarks.invented_archive import CONCEPT, Density, fill
from tests.sites import Site, wait_for

# The real texts have a suggestion to 40 words, and a fifth as many dropped candidates.
DENSITY = Density(suggestions=1, passages_a_dropped_candidate=5)
WORDS_A_STRETCH, STRETCHES = 31, 1.2  # one stands before each name, so that a passage has 40 words
UNASSISTED_SHARE = 0.2
DISEASE = "DOID:399"  # tuberculosis, which `CONCEPT` is narrower than
NAMES_TO_ONE_OF_THE_DISEASE = 20
# The share of passages that has each. The other words are as common as they are in everyday English.
PLANTED = {
    "quinsy": 0.001,
    "measles": 0.03,
    "smallpox": 0.01,
    "small-pox": 0.02,
    "scarlet fever": 0.02,
    "hæmorrhage": 0.02,
}
SEARCHES = {
    "a rare word": "quinsy",
    "a word in 3% of passages": "measles",
    "a word in 3%, mostly hyphenated": "smallpox",
    "a prefix in 3%": "measl*",
    "a prefix in 2%, in another spelling": "haemorrh*",
    "a phrase in 2%": "scarlet fever",
    "a word in 20%": "consumption",
    "a disease in 20%": CONCEPT,
}
REPEATS = 5


def fill_with_english(passages):
    """Runs in the site."""
    from wordfreq import get_frequency_dict

    from annotator import vocabulary

    frequencies = get_frequency_dict("en")
    frequencies |= {words: share / STRETCHES / WORDS_A_STRETCH for words, share in PLANTED.items()}
    words, weights = list(frequencies), list(accumulate(frequencies.values()))

    def stretch(rng):
        return " ".join(rng.choices(words, cum_weights=weights, k=WORDS_A_STRETCH)) + rng.choice(["", ",", "."])

    release = vocabulary.current_release()
    concepts = sorted(each for each in release if each.startswith("DOID:"))
    narrower = cycle(sorted({DISEASE, *release.descendants(DISEASE)}))
    for place in range(0, len(concepts), NAMES_TO_ONE_OF_THE_DISEASE):
        concepts[place] = next(narrower)
    fill(passages * DENSITY.suggestions, stretch, DENSITY, UNASSISTED_SHARE, concepts)


def prepare_counts():
    """Runs in the site."""
    from annotator.counting.link_index.preparing import refresh
    from annotator.models import Corpus

    refresh(Corpus.objects.get(name=CORPUS))


@contextmanager
def timed(what):
    began = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - began:.0f} s", flush=True)


@contextmanager
def large_site(options):
    with ExitStack() as stack:
        if options.site:
            site = Site(options.site.resolve(), NOSOGRAPH_ONTOLOGY=options.ontology)
            is_new = not site.data.exists()
            site.run(*(("setup", "--no-demo") if is_new else ("migrate",)))
        else:
            site, is_new = stack.enter_context(campaign.scratch_site(options)), True
        if is_new:
            with timed("storing and indexing the passages"):
                site.call(fill_with_english, options.passages)
        if not options.words_only:
            with timed("preparing the counts of diseases"):
                site.call(prepare_counts)
        yield site


def report(visitor, kind, path, **parameters):
    for _ in range(1 + REPEATS):
        page = visitor.request(kind, "GET", path, params=parameters)
        assert page.status_code == 200, kind
        assert "q" not in parameters or "<svg" in page.text, f"{kind} has no chart"
    (first, *again), (_, *processor) = visitor.times[kind], visitor.processor_times[kind]
    medians = f"{statistics.median(again):.0f} ms, processor {statistics.median(processor):.0f} ms"
    print(f"{kind}: first {first:.0f} ms; median of the next {REPEATS} {medians}", flush=True)


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--site", type=Path, help="a folder in which the site is kept, on SQLite, for the next trial")
    parser.add_argument("--words-only", action="store_true", help="leave out diseases, which take long to prepare")
    options = parser.parse_args()
    if options.site and (options.postgres or options.releases):
        parser.error("--site goes with neither --postgres nor --releases")
    with large_site(options) as site:
        (login,) = site.call(campaign.add_experts, 1)
        site.log.write_text("")
        with site.serving() as server:
            wait_for(lambda: "Search by name is ready" in site.log.read_text())
            visitor = Reviewer(site, server, *login)
            report(visitor, "the home page", "/")
            for kind, query in SEARCHES.items():
                if query != CONCEPT or not options.words_only:
                    report(visitor, kind, f"/corpora/{visitor.corpus}/explore/", q=query, by="year")


if __name__ == "__main__":
    main()
