"""A benchmark's figures as text: a column for each linker, as in the paper's Table 1."""

from collections.abc import Iterator, Sequence

from linking.benchmark import Figures
from ontology.release import Release

Shares = dict[float, tuple[int, int]]  # for each row, a part and its whole

SCORES = {
    "ner_f1": "NER F1",
    "disambiguation_accuracy": "Disambiguation accuracy",
    "full_f1": "Full F1",
    "precision": "Precision",
    "recall": "Recall",
    "gold": "Gold mentions",
    "predicted": "Links scored",
}
COSTS = {
    "candidate_recall": ("Candidate recall", ".3f"),
    "mentions_detected": ("Mentions detected", ","),
    "words_per_second": ("Words a second", ",.0f"),
    "tokens_per_mention": ("Tokens per mention", ",.1f"),
    "share_decided_by_llm": ("Links decided by the LLM", ".0%"),
    "share_of_time_outside_llm": ("Time outside llama.cpp", ".1%"),
    "passages_failed": ("Passages that failed", ","),
}


def _heading(column: Figures) -> str:
    if column["provenance"]["mode"] != "default":
        return f"{column['linker']} (as published)"
    if column["provenance"]["exam"].get("overruled"):
        return f"{column['linker']} (model overruled)"
    return str(column["linker"])


def results_table(columns: Sequence[Figures]) -> str:
    rows = [["", *map(_heading, columns)], *_rows(columns)]
    widths = [max(len(row[column]) for row in rows if len(row) > 1) for column in range(len(rows[0]))]
    lines = []
    for title, *cells in rows:
        if cells:
            lines.append("  ".join([title.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
        else:
            lines += ["", title]
    return "\n".join(lines)


def error_line(error: Figures, release: Release) -> str:
    """Passage, kind, prediction and gold, with tabs between."""

    def described(span: Figures, concepts: Sequence[str]) -> str:
        labels = [f"{id_} {concept.label}" if (concept := release.resolve(id_)) else id_ for id_ in concepts]
        return f"{span['start']}-{span['end']} {span['text']!r} → {' | '.join(labels) or 'no suitable concept'}"

    predicted, gold = error["predicted"], error["gold"]
    linked = f"linked {described(predicted, [predicted['concept']])} ({predicted['confidence']})" if predicted else ""
    expected = f"gold {described(gold, gold['concepts'])}" if gold else ""
    return "\t".join([error["passage"], error["kind"], linked, expected])


def _rows(columns: Sequence[Figures]) -> Iterator[list[str]]:
    """A row with one cell is a heading."""
    yield from _score_rows(columns)
    if columns[0]["historical"]["gold"]:
        yield ["Historical subset"]
        yield from _score_rows([column["historical"] for column in columns])
    yield ["Candidates and cost"]
    for key, (title, style) in COSTS.items():
        yield [title, *(_cell(column[key], style) for column in columns)]
    yield from _shares("Unsure mentions rescued", "Round {}", list(map(_rescued_by_round, columns)))
    yield from _shares("Calibration: links that were right", "Confidence near {}", list(map(_right_by_tenth, columns)))


def _score_rows(columns: Sequence[Figures]) -> Iterator[list[str]]:
    for key, title in SCORES.items():
        yield [title, *(_cell(column[key]) for column in columns)]


def _rescued_by_round(column: Figures) -> Shares:
    return {number: (each["rescued"], each["unsure"]) for number, each in enumerate(column["rounds"], 1)}


def _right_by_tenth(column: Figures) -> Shares:
    return {round(each["confidence"] + 1e-9, 1): (each["right"], each["count"]) for each in column["calibration"]}


def _shares(heading: str, title: str, columns: Sequence[Shares]) -> Iterator[list[str]]:
    keys = sorted({key for column in columns for key in column})
    if keys:
        yield [heading]
    for key in keys:
        pairs = (column.get(key, (0, 0)) for column in columns)
        yield [title.format(key), *(f"{part / whole:.0%} of {whole:,}" if whole else "n/a" for part, whole in pairs)]


def _cell(value: float | None, style: str = "") -> str:
    if value is None:
        return "n/a"
    return format(value, style or ("," if isinstance(value, int) else ".3f"))
