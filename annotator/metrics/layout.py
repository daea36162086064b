"""A report, laid out as tables and as text."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotator.metrics.glossary import (
    FIGURES,
    HELP_NAMES,
    MODEL_LABELLED,
    OUTCOME_NAMES,
    STANDING_NAMES,
    TRUTH_NAMES,
    checked_coverage,
    run_coverage,
    run_label,
)
from annotator.metrics.readings import HELP_KINDS
from annotator.metrics.tables import Drilldown, FigureCell, FigureRow, FigureTable, text_heading, wrap

Figures = dict[str, Any]

AGREEMENT_FIGURES = (
    *("span_f1", "overlap_f1", "link_f1", "hierarchy_f1", "passage_agreement", "aligned_share"),
    *("concept_agreement", "concept_kappa", "concept_alpha", "flag_agreement", "flag_kappa", "flag_alpha"),
)
PAIR_FIGURES = ("span_f1", "link_f1", "hierarchy_f1", "concept_kappa", "flag_kappa")
RUN_FIGURES = ("ner_f1", "disambiguation_accuracy", "full_f1")
ACCEPTANCE_FIGURES = ("acceptance_rate", "correction_rate", "rejection_rate")
SCORE_HEADINGS = ("Help", "Terms", "Passages")
ABOUT_HISTORICAL = (
    "Historical terms are those flagged historical or obsolete. A wrong suggestion counts against them when it "
    "overlaps such a term, or when the model itself flagged it where the experts marked nothing."
)


def report_as_text(report: Figures) -> str:
    lines = text_heading(", ".join(report["corpora"]), "=")
    lines += wrap("Each figure has its counts and its 95% interval, which allows for how documents differ.")
    if report["model_labelled"]:
        lines += wrap(MODEL_LABELLED)
    lines += [line for table in corpus_tables(report) for line in table.text_lines()]
    for run in report["runs"]:
        lines += ["", "", *text_heading(f"{run['name']}, on {run['corpus']}", "=")]
        lines += wrap(f"{run_label(run)} {run_coverage(run)}")
        if run["readings"]["passages"]:
            lines += [line for table in run_tables(run) for line in table.text_lines()]
    if not report["runs"]:
        lines += ["", "No run has been made, so there is no model to compare with the experts; see `prelink`."]
    for checked in report["checked"]:
        lines += ["", "", *text_heading(f"Checked links, in {checked['corpus']}", "=")]
        lines += wrap(checked_coverage(checked)) + checked_table(checked).text_lines()
    return "\n".join(_printable(line).rstrip() for line in lines)


def _printable(line: str) -> str:
    """Words from a passage must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def corpus_tables(report: Figures) -> list[FigureTable]:
    agreement = report["agreement"]
    by_expertise = _pair_rows(agreement["by_expertise"], "expertise")
    by_pair = _pair_rows(agreement["by_pair"], "readers")
    return [
        _passages(report["passages"], report["gold_mentions"]),
        _agreement(agreement),
        _pairs("expertise", "Doctors and historians", "By the expertise in each reader's profile.", by_expertise),
        _pairs("pairs", "Reader by reader", "Each pair, over the passages that both finished.", by_pair),
        _runs(report["runs"]),
    ]


def run_tables(run: Figures) -> list[FigureTable]:
    """Their keys tell apart the tables of one run only."""
    return [
        _against(run, "gold", "Against gold", "Gold counts as “without help” when none of its readers had any."),
        _against(run, "readings", "Against each reading", "Every finished reading counts, gold or not."),
        _by_expert(run),
        _ceiling(run),
        _breakdown(run, "namespace", "By the experts' concept; a false find goes by the model's."),
        _breakdown(run, "decade", "By the year of the document."),
        _acceptance(run),
        _curve(run),
        _calibration(run),
        _errors(run),
    ]


def checked_table(checked: Figures) -> FigureTable:
    names = (*RUN_FIGURES, "precision", "recall")
    rows = []
    for terms in ("All", "Historical"):
        for tier in ("suggested", "checked"):
            figures = checked[tier] if terms == "All" else checked[tier]["historical"]
            if checked["passages"]["scored"]:
                rows.append(FigureRow([tier.capitalize(), terms, figures["passages"]], _cells(figures, names, {})))
    about = f"The shown run's suggestions against gold, before and after the term decisions. {ABOUT_HISTORICAL}"
    headings = ["Links", "Terms", "Passages"]
    return FigureTable("checked", "Checked links beside suggested ones", about, headings, _titles(names), rows)


def run_drilldown(run: Figures, against: str) -> Drilldown:
    return {"of": "run", "run": run["id"], "against": against}


def ceiling_sides(run: Figures) -> list[tuple[str, Figures, Drilldown]]:
    """Only these two rest on the same passages and readings, so no other figure is set beside the experts' own."""
    return [
        ("Model", run["ceiling"]["model"], {"of": "beside_ceiling", "run": run["id"]}),
        ("Experts' own", run["ceiling"], {"of": "ceiling", "run": run["id"]}),
    ]


def agreement_by_help(agreement: Figures) -> dict[str, Figures]:
    return {"unassisted": agreement, "assisted": agreement["assisted"]}


def help_kinds_in(figures: Figures) -> list[str]:
    return [kind for kind in HELP_KINDS if figures[kind]["passages"]]


def _passages(counts: dict[str, int], mentions: dict[str, int]) -> FigureTable:
    rows = []
    for standing, name in STANDING_NAMES.items():
        count, is_read = counts[standing], standing in ("gold", "disputed", "waiting")
        if count or is_read:
            drilldown = {"of": "standing", "standing": standing} if count and is_read else {}
            rows.append(FigureRow([name, count], drilldown=drilldown))
    about = "A passage without gold is left out of scores against gold, easy mentions and all."
    if mentions["curator_only"]:
        about += " Of {total:,} gold mentions, curators alone stand behind {curator_only:,}.".format(**mentions)
    return FigureTable("passages", "Passages", about, ["Standing", "Passages"], [], rows)


def _agreement(agreement: Figures) -> FigureTable:
    by_help = agreement_by_help(agreement)
    rows = []
    for name in AGREEMENT_FIGURES:
        cells = [FigureCell.of(by_help[kind], name, {"of": "agreement", "help": kind}) for kind in by_help]
        rows.append(FigureRow([FIGURES[name].title], cells, FIGURES[name].meaning))
    about = "Help pulls labels together, so quote the figures without it. A pair had help if either reader did."
    columns = [HELP_NAMES[kind] for kind in by_help]
    return FigureTable("agreement", "Every figure of agreement", about, ["Figure"], columns, rows)


def _pair_rows(groups: Sequence[Figures], field: str) -> list[FigureRow]:
    return [
        FigureRow(
            [" and ".join(group[field]), HELP_NAMES[kind], figures["passages"]],
            _cells(figures, PAIR_FIGURES, {"of": "agreement", "help": kind, field: group[field]}),
        )
        for group in groups
        for kind, figures in agreement_by_help(group).items()
        if figures["passages"] or (kind == "unassisted" and not group["assisted"]["passages"])
    ]


def _pairs(key: str, title: str, about: str, rows: Sequence[FigureRow]) -> FigureTable:
    return FigureTable(key, title, about, ["Readers", "Help", "Passages"], _titles(PAIR_FIGURES), rows)


def _runs(runs: Sequence[Figures]) -> FigureTable:
    rows = []
    for run in runs:
        basis = run["basis"]
        labels = [run["name"], run["mode"], run["detector"], TRUTH_NAMES[basis], run[basis]["passages"]]
        scores = _cells(run[basis], RUN_FIGURES, run_drilldown(run, basis))
        rows.append(FigureRow(labels, [FigureCell.of(run, "llm_share", {}), *scores]))
    about = "Each is scored on the passages that it covered, which may not be the same."
    headings = ["Run", "Mode", "Detector", "Against", "Passages"]
    return FigureTable("runs", "The runs side by side", about, headings, _titles(("llm_share", *RUN_FIGURES)), rows)


def _score_rows(figures: Figures, drilldown: Drilldown, *labels: str) -> Iterator[FigureRow]:
    """All terms and then historical ones, for each kind of help that there was."""
    kinds = help_kinds_in(figures)
    for kind in kinds if len(kinds) == 1 else ["", *kinds]:
        whole = figures[kind] if kind else figures
        for terms, subset, historical in (("All", whole, ""), ("Historical", whole["historical"], "on")):
            cells = _cells(subset, RUN_FIGURES, {**drilldown, "help": kind, "historical": historical})
            yield FigureRow([*labels, HELP_NAMES[kind], terms, subset["passages"]], cells)


def _against(run: Figures, against: str, title: str, about: str) -> FigureTable:
    rows = list(_score_rows(run[against], run_drilldown(run, against)))
    return FigureTable(against, title, f"{about} {ABOUT_HISTORICAL}", SCORE_HEADINGS, _titles(RUN_FIGURES), rows)


def _by_expert(run: Figures) -> FigureTable:
    rows: list[FigureRow] = []
    for figures in run["by_expert"]:
        expert = figures["expert"]
        rows += _score_rows(figures, {**run_drilldown(run, "readings"), "expert": expert}, expert)
    about = "Each expert's finished readings, taken as the truth."
    return FigureTable("experts", "Against each expert", about, ["Expert", *SCORE_HEADINGS], _titles(RUN_FIGURES), rows)


def _ceiling(run: Figures) -> FigureTable:
    model, experts = (_score_rows(figures, drilldown, who) for who, figures, drilldown in ceiling_sides(run))
    rows = [row for pair in zip(model, experts, strict=True) for row in pair]
    about = (
        "On the run's passages that two people have read, disputed ones too. Each reading is taken as the truth in "
        "turn, and the other reader and the model are scored against it by one rule."
    )
    headings = ["Scored", *SCORE_HEADINGS]
    return FigureTable("ceiling", "The model beside the experts", about, headings, _titles(RUN_FIGURES), rows)


def _breakdown(run: Figures, field: str, about: str) -> FigureTable:
    rows = []
    for against, name in TRUTH_NAMES.items():
        for figures in run[against][f"by_{field}"]:
            drilldown = {**run_drilldown(run, against), field: figures[field]}
            historical = FigureCell.of(figures["historical"], "full_f1", {**drilldown, "historical": "on"})
            cells = [*_cells(figures, RUN_FIGURES, drilldown), historical]
            rows.append(FigureRow([figures[field], name, figures["passages"]], cells))
    columns = [*_titles(RUN_FIGURES), "Historical full F1"]
    return FigureTable(f"{field}s", f"By {field}", about, [field.capitalize(), "Against", "Passages"], columns, rows)


def _acceptance(run: Figures) -> FigureTable:
    cells = _cells(run, ACCEPTANCE_FIGURES, {"of": "answers", "run": run["id"]})
    rows = [FigureRow([cell.text.plain], [cell], cell.text.meaning) for cell in cells]
    about = "In finished readings. A suggestion that an expert passed over in silence is not counted."
    return FigureTable("answers", "What experts did with the suggestions", about, ["Answer"], ["Share"], rows)


def _curve(run: Figures) -> FigureTable:
    names, drilldown = ("precision", "recall"), run_drilldown(run, run["basis"])
    rows = [
        FigureRow([point["threshold"]], _cells(point, names, {**drilldown, "threshold": point["threshold"]}))
        for point in run["curve"]
    ]
    about = f"Keeping only the suggestions of confidence τ or more, against {TRUTH_NAMES[run['basis']].lower()}."
    return FigureTable("curve", "Precision and recall over τ", about, ["τ"], _titles(names), rows)


def _calibration(run: Figures) -> FigureTable:
    rows = []
    for group in run["calibration"]:
        cell = FigureCell.of(group, "precision", {**run_drilldown(run, run["basis"]), "low": group["low"]})
        rows.append(FigureRow([group["low"], group["high"], round(group["confidence"], 2)], [cell]))
    about = "A model is well calibrated when suggestions of confidence 0.8 are right eight times in ten."
    return FigureTable("calibration", "Calibration", about, ["Confidence from", "To", "Mean"], ["Share right"], rows)


def _errors(run: Figures) -> FigureTable:
    rows = []
    for error in run["errors"]:
        suggested = _concept_names(error["suggested"]) or "nothing"
        labels = [error["text"], OUTCOME_NAMES[error["kind"]], suggested, _expected(error), error["count"]]
        rows.append(FigureRow(labels, drilldown={**run_drilldown(run, run["basis"]), "error": error["key"]}))
    about = f"Against {TRUTH_NAMES[run['basis']].lower()}, the commonest first."
    return FigureTable(
        "errors", "The commonest errors", about, ["Words", "Error", "Model", "Experts", "Times"], [], rows
    )


def _expected(error: Figures) -> str:
    if not error["expected_text"]:
        return "nothing"
    concepts = _concept_names(error["expected"]) or "no suitable concept"
    return concepts if error["expected_text"] == error["text"] else f"“{error['expected_text']}”: {concepts}"


def _concept_names(concepts: Sequence[Figures]) -> str:
    return " or ".join(f"{each['label']} ({each['id']})" if each["label"] else each["id"] for each in concepts)


def _cells(figures: Figures, names: Sequence[str], drilldown: Drilldown) -> list[FigureCell]:
    return [FigureCell.of(figures, name, drilldown) for name in names]


def _titles(names: Sequence[str]) -> list[str]:
    return [FIGURES[name].technical for name in names]
