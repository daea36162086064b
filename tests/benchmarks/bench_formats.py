"""Time and memory of exporting and importing each format of annotations, at a usual size and at ten times that."""

import json
import re

from annotator.formats.annotations.registry import FORMATS
from tests.benchmarks import campaign
from tests.benchmarks.campaign import CORPUS, measure

IMPORTED = ("hf", "jsonl", "pubtator", "bioc", "bioc-json", "brat", "elevant")


def write_annotated(path, passages):
    """Two annotations a passage."""
    rows = map(json.loads, campaign.write_journal(path, passages).read_text().splitlines())
    with path.open("w") as file:
        for row in rows:
            words = list(re.finditer(r"[a-z]{4,}", row["text"]))[:2]
            row["entities"] = [{"start": word.start(), "end": word.end(), "concept": "DOID:2957"} for word in words]
            file.write(json.dumps(row) + "\n")
    return path


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--passages", type=int, default=2000)
    options = parser.parse_args()
    for passages in (options.passages, 10 * options.passages):
        print(f"{passages:,} passages")
        with campaign.scratch_site(options) as site:
            site.run("import_annotations", CORPUS, write_annotated(site.folder / "rows.jsonl", passages))
            for name, form in FORMATS.items():
                out = site.folder / f"{name}{form.suffix}"
                measure(site, "export_dataset", CORPUS, "--format", name, "--out", out)
                if name in IMPORTED:
                    measure(site, "import_annotations", name, out)


if __name__ == "__main__":
    main()
