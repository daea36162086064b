import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotator.annotating import actions
from annotator.checking import index
from annotator.formats.report import counted
from annotator.management.base import NosographCommand, positive
from annotator.models import Corpus, Document, Membership, User
from annotator.review.forms import STATE_CHOICES
from annotator.review.names import NameFilter
from annotator.review.sheets.applying import apply_sheet
from annotator.review.sheets.destination import new_sheet
from annotator.review.sheets.writing import MOST_NAMES, write_names
from annotator.runs.shown import passages_by_shown_run
from ontology.errors import InputError

STATES = {value or "undecided": states for value, (_, states) in STATE_CHOICES.items()}


class Command(NosographCommand):
    help = "Write a corpus's names as a CSV or XLSX sheet, or apply the decisions that were filled in."
    interrupted = "Stopped. The same command again does the rest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("selector", metavar="SELECTOR", help="a corpus, or the start of document names")
        add("--out", type=Path, metavar="SHEET", help="write the names to this .csv or .xlsx")
        add("--apply", type=Path, metavar="SHEET", help="store its decisions, which hold for the whole corpus")
        add("--take-back", type=positive, metavar="N", help="withdraw the decisions of the applied sheet N")
        add("--reviewer", default="", metavar="NAME", help="whose sheet it is (default: the command line's)")
        add("--state", choices=STATES, help="with --out: only such names (default: all)")
        add("--limit", type=positive, metavar="N", help="with --out: only the first so many names")
        add("--dry-run", action="store_true", help="with --apply: say what would be stored; store nothing")
        add("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        if sum(bool(options[name]) for name in ("out", "apply", "take_back")) != 1:
            raise InputError("Give one of --out SHEET, --apply SHEET and --take-back N.")
        if (options["state"] or options["limit"]) and not options["out"]:
            raise InputError("--state and --limit go with --out.")
        if options["dry_run"] and not options["apply"]:
            raise InputError("--dry-run goes with --apply.")
        corpus, prefix = _selected(options["selector"])
        user = _reviewer(corpus, options["reviewer"]) if options["reviewer"] else None
        self._is_json = options["json"]
        if options["out"]:
            wanted = NameFilter(states=STATES[options["state"] or "all"], document_prefix=prefix)
            self._write(user, corpus, wanted, Path(options["out"]).expanduser(), options["limit"] or MOST_NAMES)
        elif options["apply"]:
            self._apply(user, corpus, Path(options["apply"]).expanduser(), options["dry_run"])
        else:
            self._take_back(user, corpus, options["take_back"])

    def _write(self, user: User | None, corpus: Corpus, wanted: NameFilter, path: Path, limit: int) -> None:
        index.refresh(corpus, self.progress)
        with new_sheet(user, corpus, path) as draft:
            written = write_names(user, corpus, wanted, draft, self.progress, limit)
        of_more = f" of {written.total:,}" if written.total > written.names else ""
        lines = [f"Wrote {counted(written.names, 'name')}{of_more} to {path}."]
        if wanted.document_prefix:
            lines.append(f"The counts are of the documents whose names start with “{wanted.document_prefix}”.")
        if not written.total:
            lines.append(_why_no_names(corpus))
        if corpus.unassisted_share:
            lines.append(
                f"It leaves out the unassisted passages, about {corpus.unassisted_share:.0%} of all, and any name that "
                "stands only there. Decisions reach those passages too."
            )
        lines.append(
            f"Under “decision”, write right, none or a concept's id. It holds for the whole corpus “{corpus}”."
        )
        self._print({"path": str(path), "corpus": corpus.name, **written._asdict()}, lines)

    def _apply(self, user: User | None, corpus: Corpus, path: Path, dry_run: bool) -> None:
        report = apply_sheet(user, corpus, path, path.name, self.progress, dry_run)
        lines = [report.headline]
        new = [("New", report.decided)] if dry_run and report.decided else []
        for heading, sentences in report.sections + new:
            lines += [f"{heading}:", *(f"  {sentence}" for sentence in sentences)]
        if report.sheet:
            lines.append(f"--take-back {report.sheet} withdraws what was stored.")
        self._print(asdict(report), lines)
        if report.bad:
            others = f" (And {counted(len(report.bad) - 1, 'more bad row')}.)" if report.bad[1:] else ""
            raise InputError(f"{path.name}, {report.bad[0]}{others}")

    def _take_back(self, user: User | None, corpus: Corpus, number: int) -> None:
        sheets = {sheet.pk: sheet for sheet in corpus.applied_sheets.all()}
        if number not in sheets:
            known = ", ".join(f"{pk} ({sheet})" for pk, sheet in list(sheets.items())[:10]) or "none"
            raise InputError(f"“{corpus}” has no applied sheet {number} (its latest: {known}).")
        if user and user != sheets[number].user and not Membership.objects.of(user).get(corpus=corpus).curates:
            raise InputError(f"{user} did not apply that sheet, and is no curator.")
        count = actions.take_back_sheet(user, sheets[number])
        sentence = f"Withdrew {counted(count, 'decision')} of {sheets[number]}. Applying it again brings them back."
        self._print({"sheet": number, "withdrawn": count}, [sentence])

    def _print(self, summary: dict[str, Any], lines: list[str]) -> None:
        self.stdout.write(json.dumps(summary) if self._is_json else "\n".join(lines))


def _selected(selector: str) -> tuple[Corpus, str]:
    """The corpus and, if the selector leaves out some of its documents, the start of the others' names."""
    documents = Document.objects.selected(selector)
    corpus, *others = documents.corpora().order_by("name")
    if others:
        names = ", ".join(f"“{each}”" for each in (corpus, *others))
        raise InputError(f"“{selector}” selects documents of {names}. A decision holds for one corpus; name it.")
    return corpus, "" if documents.count() == corpus.documents.visible().count() else selector


def _why_no_names(corpus: Corpus) -> str:
    if passages_by_shown_run(corpus):
        return "The shown run has no such names in the passages that are open to review."
    if corpus.runs.filter(is_external=True).exists():
        return "Another system's run is reviewed once a lead has chosen to show it, on the Runs page."
    return "The corpus has no suggestions yet; make some with prelink."


def _reviewer(corpus: Corpus, name: str) -> User:
    user = User.objects.named(name)
    member = Membership.objects.of(user).filter(corpus=corpus).first() if user else None
    if user is None or member is None or not member.reviews:
        raise InputError(f"“{name}” is no reviewer of “{corpus}”; a lead can make them one on the Team page.")
    return user
