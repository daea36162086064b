"""One table of figures, as CSV and as text."""

import pytest

from annotator.metrics.figures import ONE_DOCUMENT, make_figure, undefined_figure
from annotator.metrics.glossary import percentage
from annotator.metrics.tables import FigureCell, FigureRow, FigureTable

TWO_THIRDS = make_figure(2 / 3, (0.123456, 0.9), {"links_right": 4, "gold": 7, "predicted": 5}, documents=3)
FROM_ONE_DOCUMENT = make_figure(1, (0.1, 1), {"links_right": 1, "gold": 1, "predicted": 1}, documents=1)
UNDEFINED = undefined_figure({"links_right": 0, "gold": 0, "predicted": 0}, 0, "Nothing was linked.")
ROWS = {"1900s": TWO_THIRDS, "1910s": FROM_ONE_DOCUMENT, "1920s": UNDEFINED, "1930s": UNDEFINED}
TABLE = FigureTable(
    "decades",
    "By decade",
    "By year.",
    ["Decade"],
    ["F1"],
    [FigureRow([decade], [FigureCell("full_f1", figure, {})]) for decade, figure in ROWS.items()],
)


def test_csv_gives_each_figure_its_interval_counts_and_note():
    assert list(TABLE.csv_rows())[:4] == [
        ["Decade", "F1", "F1: low", "F1: high", "F1: count", "F1: out of", "F1: documents", "F1: note"],
        ["1900s", 0.6667, 0.1235, 0.9, 8, 12, 3, ""],
        ["1910s", 1, 0.1, 1, 2, 2, 1, ONE_DOCUMENT],
        ["1920s", "n/a", "", "", 0, 0, 0, "Nothing was linked."],
    ]


def test_text_lines_up_the_columns_and_gives_each_footnote_once():
    assert [line.rstrip() for line in TABLE.text_lines()] == [
        "",
        "By decade",
        "---------",
        "By year.",
        "",
        "Decade  F1",
        "1900s   0.667  (0.12 to 0.90)  8 of 12",
        "1910s   1.000*  (0.10 to 1.00)  2 of 2",
        "1920s   n/a [1]",
        "1930s   n/a [1]",
        "[1] Nothing was linked.",
        f"* {ONE_DOCUMENT}",
    ]


def test_a_table_without_rows_prints_nothing():
    assert FigureTable("runs", "Runs", "", ["Run"], [], []).text_lines() == []


def test_a_cells_address_names_its_figure_and_leaves_out_empty_filters():
    cell = FigureCell("full_f1", TWO_THIRDS, {"of": "agreement", "help": "", "readers": ["a&b", "c"], "low": 0})
    assert cell.query == "of=agreement&readers=a%26b&readers=c&low=0&figure=full_f1"
    assert FigureCell("full_f1", TWO_THIRDS, {}).query == ""


@pytest.mark.parametrize(
    ("value", "shown"), [(0, "0%"), (0.001, "under 1%"), (2 / 3, "67%"), (0.999, "over 99%"), (1, "100%")]
)
def test_a_percentage_is_never_rounded_to_all_or_to_nothing(value, shown):
    assert percentage(value) == shown
