import json
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotator.exchange.export.exporting import export
from annotator.exchange.export.publishing import check_licence, push
from annotator.exchange.export.scope import ExportOptions, ExportScope
from annotator.formats.annotations.registry import FORMATS
from annotator.management.base import NosographCommand, positive
from annotator.models import Document
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Write annotations as a dataset, by default in the Hugging Face layout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("selector", nargs="?", metavar="SELECTOR", help="a corpus, or the start of document names (default: all)")
        add("--out", type=Path, metavar="PATH", help="a folder or a file (default: dataset, with the format's ending)")
        add("--format", type=str.lower, choices=FORMATS, default="hf", metavar="F", help=", ".join(FORMATS))
        add("--annotator", default="", metavar="NAME", help="only this person's work")
        add("--run", type=positive, metavar="N", help="only this run's suggestions")
        add("--checked", action="store_true", help="only the checked tier: suggestions with term decisions applied")
        add("--comments", action=BooleanOptionalAction, help="experts' comments (default: only in jsonl)")
        add("--no-text", action="store_true", help="offsets, quoted terms and checksums, without the passages")
        add("--splits", default="", metavar="80/10/10", help="train, validation and test, by whole documents")
        add("--dataset-version", default="", metavar="V", help="for the card (default: a checksum of the data)")
        add("--licence", "--license", default="", metavar="NAME", help="in place of the corpus's licence")
        add("--push", metavar="REPO", help="then upload it to the Hugging Face Hub, as a private dataset")
        add("--public", action="store_true", help="with --push: anyone may read it")
        add("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        documents = Document.objects.selected(options["selector"])
        format, out = options["format"], options["out"]
        if options["push"] and format != "hf":
            raise InputError("--push uploads the format hf only.")
        if options["push"]:
            check_licence(documents, options["licence"])
        if format == "bioc" and out and out.suffix.lower() == ".json":
            format = "bioc-json"
        names = ("annotator", "run", "checked", "comments", "splits", "licence", "no_text")
        given = {name: options[name] for name in names}
        chosen = ExportOptions(format, version=options["dataset_version"], **given)
        path = Path(out).expanduser() if out else _usual_path(chosen)
        done = export(ExportScope(documents, chosen, viewer=None), path, self.progress)
        if options["push"]:
            done.report.note(f"Uploaded to {push(done.path, options['push'], options['public'])}")
        if options["json"]:
            self.stdout.write(json.dumps({"path": str(done.path), "format": format, **done.report.as_json()}))
        else:
            self.stdout.write("\n".join([f"Wrote {done.path} ({FORMATS[format].title}):", *done.report.lines()]))


def _usual_path(options: ExportOptions) -> Path:
    suffix = FORMATS[options.format].suffix
    stem = "dataset-checked" if options.checked else "dataset"
    if options.format == "hf":
        return Path(stem)
    return Path(f"{stem}{suffix}" if suffix and not options.splits else f"{stem}-{options.format}")
