"""Words a second of the retrieval linker and of Gilda on the same text and vocabulary, each with its index warm.

python -m tests.benchmarks.bench_speed TEXT --ontology SOURCE [--store FOLDER]

Gilda comes with the extra `benchmark`. Each reads the text once, so no cache has seen it.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

from annotator.formats.texts.documents import read_documents
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText
from ontology.concept import CLINICAL
from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings

WARM_UP = ["A case of phthisis, with perichondritis and a high fevver."]


def retrieval(release):
    search = ConceptSearch(release, load_lexicon(load_language("en")), Embeddings(release))
    search.embeddings.load()
    search.warm()
    linker = retrieval_linker(search, LinkerOptions())

    def link(texts):
        document = DocumentText("text", tuple(PassageText(*each) for each in enumerate(texts)))
        return sum(len(passage.links) for passage in linker.link(document))

    return link


def gilda(release):
    from gilda import Grounder, Term, ner
    from gilda.process import normalize

    terms = [
        Term(normalize(name.name), name.name, concept.namespace, concept.id, concept.label, "name", "ontology")
        for concept in release.values()
        if concept.namespace in CLINICAL and not concept.retired
        for name in concept.names
    ]
    grounder = Grounder(terms)
    grounder.gilda_disambiguators = grounder.adeft_disambiguators = {}  # or it would download them
    return lambda texts: sum(len(ner.annotate(text, grounder=grounder)) for text in texts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--ontology", required=True)
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir()) / "nosograph-releases")
    options = parser.parse_args()
    texts = [passage.text for document in read_documents(options.text) for passage in document.passages]
    release, words = build_release(options.ontology, options.store), sum(len(text.split()) for text in texts)
    for system in (retrieval, gilda):
        link = system(release)
        link(WARM_UP)
        began = time.perf_counter()
        links = link(texts)
        speed, peak = words / (time.perf_counter() - began), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"{system.__name__}: {words:,} words, {links:,} links, {speed:,.0f} words a second")
        if system is retrieval:
            print(f"at most {peak / 1000:.0f} MB")


if __name__ == "__main__":
    main()
