"""How often a name's wrong suggestions show on the first screen of its concordance, against the text's own order.

    python -m tests.benchmarks.bench_concordance GOLD --ontology SOURCE --releases FOLDER

Only names that have more lines than are shown, and are right in most places but not all, are counted.
"""

import argparse
import os
from math import comb
from pathlib import Path

import django

from annotator.formats.annotations.gold import read_gold
from linking.benchmark import Benchmark
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from ontology.grouping import group_by_key
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch


def judged_uses(passages, release):
    """Each suggestion's name, with its use and whether it is wrong."""
    from annotator.checking.neighbours import neighbours_of
    from annotator.models.spans import term_of
    from annotator.review.variety import Use

    search = ConceptSearch(release, load_lexicon(load_language("en")), None)
    result = Benchmark(passages, release).run(retrieval_linker(search, LinkerOptions()))
    documents = {}
    for number, (passage, outcomes) in enumerate(zip(passages, result.outcomes, strict=True), 1):
        document = documents.setdefault(passage.document, len(documents))
        for outcome in outcomes:
            if (link := outcome.predicted) and outcome.kind != "ignored":
                neighbours = neighbours_of(passage.text, link.start, link.end)
                use = Use(number, link.start, link.end, link.text, *neighbours, link.flag, link.confidence, document, 0)
                yield (term_of(link.text), link.concept), (use, outcome.kind != "right")


def report(names, screen):
    from annotator.review.parts import small_words_in
    from annotator.review.variety import varied

    mixed = [wrong for wrong in names if len(wrong) > screen and 0 < sum(wrong.values()) < len(wrong) / 2]
    print(f"{screen} lines, {len(mixed)} names, {sum(sum(wrong.values()) for wrong in mixed)} wrong suggestions")
    orders = {"varied": lambda uses: varied(uses, screen, small_words_in("en")), "plain": lambda uses: sorted(uses)}
    for name, order in orders.items():
        shown = [sum(wrong[use] for use in order(list(wrong))[:screen]) for wrong in mixed]
        print(f"  {name}: a wrong line for {sum(map(bool, shown))} names; {sum(shown)} wrong lines")
    right = [(len(wrong) - sum(wrong.values()), len(wrong)) for wrong in mixed]
    expected = sum(1 - comb(count, screen) / comb(total, screen) for count, total in right)
    print(f"  at random, expected: a wrong line for {expected:.1f} names")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("--ontology", type=Path, required=True)
    parser.add_argument("--releases", type=Path, required=True, help="where parsed vocabularies are kept")
    flags = parser.parse_args()
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", TEST_DATABASE_URL="")
    django.setup()
    from annotator.review.concordance import EXAMPLES, FIRST_SCREEN

    by_name = group_by_key(judged_uses(read_gold(flags.gold), build_release(flags.ontology, flags.releases)))
    for screen in (FIRST_SCREEN, EXAMPLES):
        report([dict(uses) for uses in by_name.values()], screen)


if __name__ == "__main__":
    main()
