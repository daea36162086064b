"""How often the 95% intervals of corrected counts cover the truth, with a gold file as the readers.

It is a simulation: the readers never err. The predictions are the retrieval linker's, and each sentence is a passage
unless `--whole` is given. The frame, the random order and the estimate are the product's own.

The diseases are the concepts that gold names at least five times, each counted with its narrower concepts. The common
one has the most mentions. The rare one has the fewest of those whose count the linker gets wrong, and then the lowest
id. The groups are five invented years, which take the documents in turn.
"""

import json
import re
import statistics
from collections import Counter
from pathlib import Path

from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS

SENTENCE_END = re.compile(r"(?<=[a-z)\d][.?])\s+(?=[A-Z])")
FEWEST_MENTIONS = 5
GROUPS = 5
WANTED_COVERAGE = 0.9


def passages_of(gold_file, whole):
    """Each one's document, line, text and mentions' concepts. No sentence ends inside a mention."""
    from annotator.formats.annotations.gold import read_gold

    for abstract in read_gold(Path(gold_file)):
        ends = [] if whole else [match.end() for match in SENTENCE_END.finditer(abstract.text)]
        ends = [end for end in ends if not any(each.start < end < each.end for each in abstract.mentions)]
        for line, (start, end) in enumerate(zip([0, *ends], [*ends, len(abstract.text)], strict=True), 1):
            mentions = [each.concepts for each in abstract.mentions if start <= each.start < end]
            yield abstract.document, line, abstract.text[start:end].strip(), mentions


def write_texts(gold_file, whole, path):
    """Runs in the site."""
    rows = [{"title": f"{name}_line_{line}", "text": text} for name, line, text, _ in passages_of(gold_file, whole)]
    Path(path).write_text("\n".join(map(json.dumps, rows)))


def diseases(gold_file, whole, step):
    """Runs in the site. Each disease's query, its frame, and its gold hits by passage's number."""
    from annotator import vocabulary
    from annotator.counting.finding import Finder
    from annotator.counting.queries import parse_query
    from annotator.counting.records import Selection
    from annotator.counting.samples.drawing import frame_for
    from annotator.models import Corpus

    corpus, release = Corpus.objects.get(name=CORPUS), vocabulary.current_release()
    numbers = {row[:2]: row[2] for row in corpus.passages.included().values_list("document__name", "line", "number")}
    mentions = [
        (numbers[name, line], {concept.id for concept in map(release.resolve, concepts) if concept})
        for name, line, _, found in passages_of(gold_file, whole)
        for concepts in found
        if (name, line) in numbers
    ]
    named = Counter(id_ for _, concepts in mentions for id_ in concepts)
    finder = Finder(Selection(corpus))
    for id_ in sorted(id_ for id_, times in named.items() if times >= FEWEST_MENTIONS)[::step]:
        query = parse_query(id_, corpus)
        yield query, frame_for(finder, query), Counter(number for number, ids in mentions if ids & query.concepts)


def estimates(frame, gold, prefix, group_of, sizes):
    """By group, and the total under None."""
    from annotator.counting.samples.frame import Stratum
    from annotator.counting.samples.tally import Tally, Weights

    tallies, read = {group: Tally(size) for group, size in sizes.items()}, set(prefix)
    for number in read.union(frame.numbers(Stratum.HITS), frame.numbers(Stratum.LIKELY)):
        stratum, predicted = frame.stratum(number), frame.hits(number)
        for tally in (tallies[group_of[number]], tallies[None]):
            if number in read:
                tally.add_read(stratum, predicted, gold[number])
            else:
                tally.add_unread(stratum, predicted)
    weights = Weights.of(frame, prefix)
    return {group: tally.estimate(weights) for group, tally in tallies.items()}


def trial(frame, gold, group_of, samples, read):
    """One disease's figures, when the first `read` passages of each sample are read."""
    from annotator.counting.samples.frame import random_order

    sizes, truths = Counter(group_of.values()), Counter()
    for number, hits in gold.items():
        truths[group_of[number]] += hits
    sizes[None], truth = len(group_of), gold.total()
    totals, groups = [], []
    for seed in range(samples):
        found = estimates(frame, gold, random_order(frame, seed, read)[:read], group_of, sizes)
        totals.append(found.pop(None))
        groups += [each.low <= truths[group] <= each.high for group, each in found.items() if each]
    return {
        "truth": truth,
        "predicted": sum(map(frame.hits, frame.numbers())),
        "coverage": statistics.mean(each.low <= truth <= each.high for each in totals),
        "width": statistics.median(each.high - each.low for each in totals),
        "error": statistics.mean(abs(each.hits - truth) for each in totals),
        "bias": statistics.mean(each.hits - truth for each in totals),
        "group_coverage": statistics.mean(groups) if groups else None,
    }


def simulate(gold_file, whole, samples, step):
    """Runs in the site. For each design, a row for each disease."""
    from annotator.counting.samples.drawing import DEFAULT_SIZE, FEWEST_READ
    from annotator.counting.samples.frame import Frame, Stratum
    from annotator.models import Corpus

    rows = Corpus.objects.get(name=CORPUS).passages.included().values_list("number", "document")
    group_of = {number: document % GROUPS for number, document in rows}
    results = {}
    for query, frame, gold in diseases(gold_file, whole, step):
        hits = {number: frame.hits(number) for number in frame.numbers(Stratum.HITS)}
        designs = {
            f"{DEFAULT_SIZE} read": (frame, DEFAULT_SIZE),
            f"the first {FEWEST_READ} read": (frame, FEWEST_READ),
            f"{DEFAULT_SIZE} read, with no stratum of likely misses": (Frame.of(group_of, [], hits), DEFAULT_SIZE),
        }
        for name, (its_frame, read) in designs.items():
            figures = trial(its_frame, gold, group_of, samples, read)
            results.setdefault(name, []).append({"disease": f"{query.title} ({query.text})", **figures})
    return results


def report(name, rows):
    """Prints, and returns whether the common and the rare disease are covered often enough."""
    common = max(rows, key=lambda row: row["truth"])
    rare = min((row for row in rows if row["truth"] != row["predicted"]), key=lambda row: row["truth"])
    worst = min(rows, key=lambda row: row["coverage"])
    print(f"{name}:")
    for kind, row in (("common", common), ("rare", rare), ("least covered", worst)):
        print(
            "  {kind}, {disease}: {truth} in gold, {predicted} linked; covered {coverage:.1%}, "
            "median width {width:.0f}, mean error {error:.1f}, bias {bias:+.1f}".format(kind=kind, **row)
        )
    coverages = [row["coverage"] for row in rows]
    by_group = [row["group_coverage"] for row in rows if row["group_coverage"] is not None]
    print(
        f"  {len(rows)} diseases: covered {statistics.mean(coverages):.1%}, "
        f"{sum(each < WANTED_COVERAGE for each in coverages)} of them under {WANTED_COVERAGE:.0%}; "
        f"median width {statistics.median(row['width'] for row in rows):.0f}; "
        f"mean error {statistics.mean(abs(row['predicted'] - row['truth']) for row in rows):.1f} as linked, "
        f"{statistics.mean(row['error'] for row in rows):.1f} corrected; "
        f"groups covered {statistics.mean(by_group):.1%}, at least {min(by_group):.1%} for each disease"
    )
    return min(common["coverage"], rare["coverage"]) >= WANTED_COVERAGE


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("gold", type=lambda text: str(Path(text).resolve()), help="PubTator, gzipped or not")
    parser.add_argument("--samples", type=int, default=200)
    parser.add_argument("--whole", action="store_true", help="each abstract is one passage")
    parser.add_argument("--step", type=int, default=1, help="take only every so many diseases")
    options = parser.parse_args()
    with campaign.scratch_site(options) as site:
        texts = site.folder / "texts.jsonl"
        site.call(write_texts, options.gold, options.whole, str(texts))
        site.run("import_corpus", CORPUS, texts)
        site.run("prelink", CORPUS, "--linker", "retrieval")
        results = site.call(simulate, options.gold, options.whole, options.samples, options.step)
    are_covered = [report(name, rows) for name, rows in results.items()]
    raise SystemExit(0 if all(are_covered) else "The common or the rare disease was covered too seldom.")


if __name__ == "__main__":
    main()
