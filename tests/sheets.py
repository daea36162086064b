"""Writing review sheets, and filling them in, in tests."""

import csv

from tests.builders import make_passages, suggest
from tests.commands import run

TUBERCULOSIS, MEASLES, MALARIA = "DOID:399", "DOID:8622", "DOID:12365"


def plant_names(corpus):
    """Three names, of which "consumption" is the most doubtful. "ague" stands in the text and is not suggested."""
    passages = make_passages(
        corpus,
        "He died of consumption at home.",
        "The consumption of milk rose.",
        "An outbreak of measles, and of ague.",
        "The Tuberculosis Officer wrote.",
        "Early tuberculosis is curable.",
    )
    made = suggest(passages[0], {"consumption": TUBERCULOSIS}, confidence=0.5, flag="historical")
    suggest(passages[1], {"consumption": TUBERCULOSIS}, made, confidence=0.5, flag="historical")
    suggest(passages[2], {"measles": MEASLES}, made, confidence=0.95)
    suggest(passages[3], {"Tuberculosis": TUBERCULOSIS}, made)
    suggest(passages[4], {"tuberculosis": TUBERCULOSIS}, made)
    return passages


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, without=(), encoding="utf-8", **dialect):
    columns = [column for column in dict.fromkeys(key for row in rows for key in row) if column not in without]
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def filled(rows, **cells_by_term):
    """A value is a decision, or several cells."""
    changes = {term: cells if isinstance(cells, dict) else {"decision": cells} for term, cells in cells_by_term.items()}
    return [row | ({} if row["state"] == "part" else changes.get(row["term"].lower(), {})) for row in rows]


def write(path, *flags):
    run("review", "Journal", "--out", path, *flags)
    return rows_of(path)


def apply(path, rows=None, *flags, **saving):
    return run("review", "Journal", "--apply", save(path, rows, **saving) if rows else path, *flags)
