"""What each figure is called and what it means, for readers who are no statisticians."""

from typing import Any, NamedTuple

from annotator.formats.report import counted
from annotator.metrics.figures import Figure, part_weight


class FigureText(NamedTuple):
    plain: str
    technical: str
    meaning: str
    sentence: str = ""  # of a value; {} is the value as a percentage

    @property
    def title(self) -> str:
        return f"{self.plain} ({self.technical})"


CHANCE = "1 is full agreement, and 0 is what chance would give."
FIGURES = {
    "span_f1": FigureText(
        "Same words",
        "Span F1",
        "The share of one reader's mentions that the other marked too, to the letter.",
        "Of the mentions that one reader marked, the other marked {} too, to the letter.",
    ),
    "overlap_f1": FigureText(
        "Overlapping words",
        "Overlap F1",
        "As “same words”, but “acute rheumatism” and “rheumatism” count as a match.",
    ),
    "link_f1": FigureText(
        "Same words and concept",
        "Link F1",
        "The share of one reader's mentions that the other marked too and gave the same concept.",
        "For {} of one reader's mentions, the other chose the same words and the same concept.",
    ),
    "hierarchy_f1": FigureText(
        "Same words, related concept",
        "Hierarchy F1",
        "As “same words and concept”, with part of the credit for a broader or neighbouring concept.",
        "With part of the credit for a broader or neighbouring concept, the readers earn {} of full agreement.",
    ),
    "passage_agreement": FigureText(
        "Whole passages alike",
        "Passage agreement",
        "How often two readers gave a passage the very same words and concepts, or both found nothing.",
    ),
    "aligned_share": FigureText(
        "Words that both marked",
        "Aligned share",
        "The share of all marked spans that both readers marked. The figures below rest on these alone.",
    ),
    "concept_agreement": FigureText(
        "Same concept", "Concept agreement", "Where both marked the same words, how often they chose the same concept."
    ),
    "concept_kappa": FigureText("Concept, beyond chance", "Concept κ", f"Cohen's κ, for readers in pairs. {CHANCE}"),
    "concept_alpha": FigureText(
        "Concept, whole team", "Concept α", f"Krippendorff's α, for all readers at once. {CHANCE}"
    ),
    "flag_agreement": FigureText(
        "Same flag",
        "Flag agreement",
        "Where both marked the same words, how often they judged the term alike: current, historical or obsolete.",
    ),
    "flag_kappa": FigureText("Flag, beyond chance", "Flag κ", f"Cohen's κ, for readers in pairs. {CHANCE}"),
    "flag_alpha": FigureText("Flag, whole team", "Flag α", f"Krippendorff's α, for all readers at once. {CHANCE}"),
    "ner_f1": FigureText(
        "Finds the words",
        "NER F1",
        "How well the model's spans match the experts', counting both misses and false finds against it.",
        "Of the spans that the model and the experts marked, {} have an exact match on the other side.",
    ),
    "disambiguation_accuracy": FigureText(
        "Picks the concept",
        "Disambiguation accuracy",
        "Where the model found the experts' words, how often it chose their concept.",
        "Where the model found the experts' words, it chose their concept {} of the time.",
    ),
    "full_f1": FigureText(
        "Gets both right",
        "Full F1",
        "How well the model matches the experts in words and concept together.",
        "Of the links that the model and the experts made, {} match in both words and concept.",
    ),
    "precision": FigureText(
        "Suggestions that were right", "Precision", "The share of the model's links that were right."
    ),
    "recall": FigureText("Mentions found", "Recall", "The share of the experts' links that the model made too."),
    "llm_share": FigureText("Decided by the LLM", "LLM share", "The share of the run's links that the LLM decided."),
    "acceptance_rate": FigureText(
        "Accepted",
        "Acceptance rate",
        "Of the suggestions that experts answered, those that they kept with the same words and concept.",
        "Experts kept {} of the suggestions that they answered, with the same words and concept.",
    ),
    "correction_rate": FigureText("Corrected", "Correction rate", "Those that they kept with other words or concept."),
    "rejection_rate": FigureText("Rejected", "Rejection rate", "Those that they turned down."),
}
HELP_NAMES = {"": "Any", "unassisted": "Without help", "assisted": "With help"}
TRUTH_NAMES = {"gold": "Gold", "readings": "Each reading"}
STANDING_NAMES = {
    "gold": "Gold",
    "disputed": "Waiting for a curator",
    "waiting": "Waiting for more readings",
    "unread": "Not yet read",
    "excluded": "Excluded",
    "hidden": "Still in your own queue",
}
OUTCOME_NAMES = {
    "right": "Right",
    "wrong_concept": "Wrong concept",
    "wrong_span": "Wrong ends",
    "spurious": "Not a mention",
    "missed": "Missed",
    "ignored": "Not scored",
}
DIFFERENCE_NAMES = {
    "agreed": "Alike",
    "span": "Other words",
    "concept": "Other concept",
    "flag": "Other flag",
    "missed": "Missed",
}
# Why a gold passage is left out of the checked tier's score. The first that holds is counted.
LEFT_OUT_OF_CHECKED = {
    "assisted": "open to term review",
    "seen_in_review": "shown in term review before becoming unassisted",
    "not_covered": "not covered by the run that is shown",
    "learned_from": "in documents from which the run or a file of names may have learned",
}
MODEL_LABELLED = "These figures rest on model-labelled sample readers. They show how this works, and measure nothing."


def fraction(name: str, figure: Figure) -> tuple[float, float]:
    """The count and what it is out of. For κ and α, these are the labels alike before chance is allowed for."""
    part, *whole = figure["counts"].values()
    return part_weight(name) * part, sum(whole)


def fraction_text(name: str, figure: Figure) -> str:
    part, whole = fraction(name, figure)
    return f"{part:,.1f}".removesuffix(".0") + f" of {whole:,}"


def sentence(name: str, figure: Figure) -> str:
    if figure["value"] is None:
        return figure["reason"] or ""
    return FIGURES[name].sentence.format(percentage(figure["value"]))


def percentage(value: float) -> str:
    """Never rounded to all or to nothing."""
    if 0 < value < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def run_label(run: dict[str, Any]) -> str:
    share = run["llm_share"]
    made = share["reason"]
    if not made:
        made = f"An LLM decided {percentage(share['value'])} of its links ({fraction_text('llm_share', share)})."
    namespaces = ", ".join(run["namespaces"]) or "every namespace"
    return f"Mode: {run['mode']}. Detector: {run['detector'] or 'not recorded'}. Looked in {namespaces}. {made}"


def run_coverage(run: dict[str, Any]) -> str:
    names = {
        "gold": "with gold",
        "without_gold": "without gold, scored against readings only",
        "learned_from": "left out because the run may have learned from their documents",
        "not_covered": "not covered by the run",
    }
    parts = [f"{run['passages'][key]:,} {name}" for key, name in names.items() if run["passages"][key]]
    return f"Passages that experts have read: {'; '.join(parts) or 'none yet'}."


def checked_coverage(checked: dict[str, Any]) -> str:
    counts = checked["passages"]
    scored = f"Scored on {counted(counts['scored'], 'gold passage')} that term review has never shown."
    left_out = "; ".join(f"{counts[key]:,} {why}" for key, why in LEFT_OUT_OF_CHECKED.items() if counts[key])
    return (checked["reason"] or scored) + (f" Gold passages left out: {left_out}." if left_out else "")
