"""The former way to the retrieval linker. Delete it once nothing imports it."""

from collections.abc import Iterator
from dataclasses import replace

from linking.linkers import retrieval_linker
from linking.mention import Mention
from linking.options import LinkerOptions
from linking.records import DocumentText, PassageText
from ontology.search import ConceptSearch


class RetrievalLinker:
    def __init__(self, search: ConceptSearch, options: LinkerOptions) -> None:
        self._search, self._options = search, options
        pipeline = retrieval_linker(search, options)
        self.provenance, self.link = pipeline.provenance, pipeline.link

    def propose(self, document: DocumentText) -> Iterator[tuple[PassageText, list[Mention]]]:
        pipeline = retrieval_linker(self._search, replace(self._options, threshold=0))
        for position, passage in enumerate(document.passages):
            mentions = pipeline.find_mentions(pipeline.tokenizer.tokenize(document, position))
            yield passage, [pipeline.candidates.widen(mention) for mention in mentions]
