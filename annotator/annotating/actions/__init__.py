"""Every write of readings, annotations, rejections and decisions.

Pages, the API and imports all call these. They alone lock the passage, record help, keep history and recompute gold, so
no caller has a rule to remember. A caller may give `seen`, the values that its user was looking at, so that nothing
newer is overwritten; and a `change_id`, so that a change which is sent twice is applied once.
"""

from annotator.annotating.actions.annotations import (
    AnnotationConflict,
    DuplicateAnnotation,
    ErasedRepeat,
    reject,
    save_annotation,
)
from annotator.annotating.actions.corrections import correct_passage, store_correction, take_back_correction
from annotator.annotating.actions.decisions import StaleDecision, decide
from annotator.annotating.actions.edits import edit_gold, take_back_edit
from annotator.annotating.actions.exclusions import put_back_for_labels
from annotator.annotating.actions.guards import PassageGone
from annotator.annotating.actions.imported_term_decisions import ImportedTermRows, store_imported_term_decisions
from annotator.annotating.actions.imports import ImportedRows, refuse_if_removed, store_imported
from annotator.annotating.actions.readings import StatusConflict, drop_claims, set_status, start_or_resume
from annotator.annotating.actions.repeats import erase_repeat
from annotator.annotating.actions.sheets import continue_sheet, take_back_sheet
from annotator.annotating.actions.term_decisions import (
    TermConflict,
    decide_term,
    restore_term_decision,
    settle_term,
    withdraw_term_decision,
)
from annotator.annotating.actions.unplaced import dismiss_unplaced, place_again, save_unplaced

__all__ = [
    "AnnotationConflict",
    "DuplicateAnnotation",
    "ErasedRepeat",
    "ImportedRows",
    "ImportedTermRows",
    "PassageGone",
    "StaleDecision",
    "StatusConflict",
    "TermConflict",
    "continue_sheet",
    "correct_passage",
    "decide",
    "decide_term",
    "dismiss_unplaced",
    "drop_claims",
    "edit_gold",
    "erase_repeat",
    "place_again",
    "put_back_for_labels",
    "refuse_if_removed",
    "reject",
    "restore_term_decision",
    "save_annotation",
    "save_unplaced",
    "set_status",
    "settle_term",
    "start_or_resume",
    "store_correction",
    "store_imported",
    "store_imported_term_decisions",
    "take_back_correction",
    "take_back_edit",
    "take_back_sheet",
    "withdraw_term_decision",
]
