import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.formats.texts.documents import read_documents
from annotator.management.base import NosographCommand
from annotator.management.linker_arguments import add_linker_arguments, linker_options
from annotator.vocabulary import search_with_embeddings
from linking.linkers import build_linker, estimate
from linking.pipeline import Pipeline
from linking.records import DocumentText, LinkedPassage, PassageText
from ontology.errors import InputError

MENTION_KEYS = ("start", "end", "text", "concept", "label", "confidence", "historical", "flag", "broader", "typo")


class Command(NosographCommand):
    help = "Link the mentions in a text file, and print one JSON line for each passage. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="any text file that import_corpus reads")
        parser.add_argument("--ontology", metavar="SOURCE", help="a file or URL; default: the site's ontology")
        add_linker_arguments(parser)
        parser.add_argument("--json", action="store_true", help="accepted, though the output is always JSON")

    def handle(self, *args: Any, **flags: Any) -> None:
        documents = list(read_documents(flags["file"]))
        search = search_with_embeddings(flags["ontology"], self.progress)
        options = linker_options(flags, flags["linker"])
        linker = build_linker(search, options, settings.DATA_DIR / "cache", self.progress.say)
        passages = [passage for document in documents for passage in document.passages]
        if time_needed := estimate(linker, sum(len(passage.text.split()) for passage in passages)):
            self.progress.say(time_needed)
        failed = 0
        for done, (document, passage, result) in enumerate(_in_file_order(linker, documents), 1):
            self.stdout.write(json.dumps(_row(document, passage, result)))
            self.progress.show("Linking", done, len(passages))
            failed += bool(result.error)
        if failed:
            raise InputError(f'{failed} of {len(passages)} passages failed; their lines say why under "error".')


def _in_file_order(
    linker: Pipeline, documents: Sequence[DocumentRecord]
) -> Iterator[tuple[DocumentRecord, PassageRecord, LinkedPassage]]:
    """A table may mix its documents. Each is linked whole, and a result waits for its turn."""
    places = [(number, index) for number, document in enumerate(documents) for index in range(len(document.passages))]
    places.sort(key=lambda place: documents[place[0]].passages[place[1]].position)
    results = (
        ((number, result.id), result)
        for number in dict.fromkeys(number for number, _ in places)
        for result in linker.link(_text_of(documents[number]))
    )
    waiting: dict[tuple[int, int | str], LinkedPassage] = {}
    for number, index in places:
        while (number, index) not in waiting:
            waiting.update([next(results)])
        yield documents[number], documents[number].passages[index], waiting.pop((number, index))


def _text_of(document: DocumentRecord) -> DocumentText:
    texts = tuple(PassageText(index, passage.text) for index, passage in enumerate(document.passages))
    return DocumentText(document.name, texts, document.year)


def _row(document: DocumentRecord, passage: PassageRecord, result: LinkedPassage) -> dict[str, Any]:
    return {
        "id": passage.line if passage.id is None else passage.id,
        "document": document.name,
        "line": passage.line,
        "text": passage.text,
        "mentions": [{key: getattr(link, key) for key in MENTION_KEYS} for link in result.links],
    } | ({"error": result.error} if result.error else {})
