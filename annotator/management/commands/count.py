import io
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.counting.parameters import TIERS, read_years
from annotator.counting.records import Counts, Measure, Tier
from annotator.counting.selectors import Choices, count_selected
from annotator.counting.series import MOST_SERIES
from annotator.counting.summary import as_json, as_lines
from annotator.counting.table import COLUMNS, table
from annotator.explore.charts.figure import FORMATS, draw_figure
from annotator.files import durable
from annotator.files.scratch import scratch_folder
from annotator.formats.spreadsheet import CSV_ENCODING, write_csv
from annotator.management.base import NosographCommand
from ontology.errors import InputError

TABLE_START = ",".join(COLUMNS[:3]).encode(CSV_ENCODING)


class Command(NosographCommand):
    help = "Count words, diseases and categories, with the words that each count rests on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("selector", metavar="SELECTOR", help="a corpus, or the start of document names")
        add("queries", metavar="QUERY", nargs="+", help="words, a concept's id (with narrower concepts) or a category")
        add("--by", default="", metavar="DETAIL", help="year, decade, document, or a detail such as journal")
        add("--tier", choices=list(map(str, TIERS)), default=Tier.CHECKED, help="of the links (default: checked)")
        add("--since", default="", metavar="YEAR", help="from this year on; undated text is then left out")
        add("--until", default="", metavar="YEAR", help="up to and with this year")
        add("--names", action="store_true", help="a series for each of one query's five commonest names, and the rest")
        add("--measure", choices=list(map(str, Measure)), default=Measure.PER_10K, help="default: per_10k")
        add("--out", type=Path, metavar="FILE", help="also write a table (.csv) or a figure (.svg or .png)")
        add("--json", action="store_true", help="print the counts as JSON")

    def handle(self, *, selector: str, queries: list[str], **flags: Any) -> None:
        since, until = read_years(str(flags["since"]), str(flags["until"]))
        choices = Choices(flags["by"], Tier(flags["tier"]), since, until, Measure(flags["measure"]), flags["names"])
        path = Path(flags["out"]).expanduser() if flags["out"] else None
        if path:
            _check_destination(path, len(queries))
        counts = count_selected(selector, queries, choices, self.progress)
        self.progress.close()
        if path:
            _write(counts, path)
        if flags["json"]:
            self.stdout.write(json.dumps(as_json(counts, queries)))
        else:
            self.stdout.write("\n".join([*as_lines(counts), *([f"Wrote {path}."] if path else [])]))


def _format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _check_destination(path: Path, series: int) -> None:
    if _format_of(path) not in ("csv", *FORMATS):
        raise InputError(f"{path} must end in .csv, .svg or .png, which says how to write it.")
    if _format_of(path) in FORMATS and series > MOST_SERIES:
        raise InputError(f"A figure has at most {MOST_SERIES} series. A .csv file can have more.")
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is not an ordinary file; name a file to write.")
    if _format_of(path) == "csv" and path.exists():
        with path.open("rb") as file:
            if file.read(len(TABLE_START)) not in (b"", TABLE_START):
                raise InputError(f"{path} is not a table that count wrote; move it, or write somewhere else.")


def _write(counts: Counts, path: Path) -> None:
    if _format_of(path) in FORMATS:
        content = draw_figure(counts, _format_of(path))
    else:
        text = io.StringIO()
        write_csv(text, table(counts))
        content = text.getvalue().encode(CSV_ENCODING)
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent, ".unfinished-") as drafts:
        (drafts / path.name).write_bytes(content)
        durable.replace(drafts / path.name, path)
