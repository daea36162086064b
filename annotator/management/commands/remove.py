import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from annotator.management.base import NosographCommand, positive
from annotator.removal import consequences, removing
from annotator.removal.consequences import Consequences
from annotator.removal.imports import take_out_work
from annotator.removal.purging import purge, refuse_while_jobs_run
from annotator.removal.selection import Named, Removed, select
from ontology.errors import InputError


class Command(NosographCommand):
    help = "Remove documents, scans, runs or imports from a corpus or, with none of them named, the whole corpus."
    interrupted = "Stopped. The same command again finishes what was begun."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("corpus", metavar="CORPUS")
        many: dict[str, Any] = {"action": "append", "default": []}
        add("--document", **many, metavar="NAME", help="a document, with all work on it; may be repeated")
        add("--scan", **many, metavar="NAME", help="the scan of the document of this name")
        add("--run", **many, type=positive, metavar="N", help="the run of this number")
        add("--import", **many, type=positive, metavar="N", dest="imports", help="an import of annotations")
        add("--purge", action="store_true", help="erase it for good, whether or not it has been removed already")
        add("--restore", action="store_true", help="bring back what was removed")
        add("--as", default="", metavar="NAME", dest="new_name", help="restore it so, if its name has been taken")
        add("--yes", action="store_true", help="don't ask first")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["purge"] and options["restore"]:
            raise InputError("Give --purge or --restore, not both.")
        if options["new_name"] and not options["restore"]:
            raise InputError("--as goes with --restore.")
        named = select(*(options[name] for name in ("corpus", "document", "scan", "run", "imports")))
        if options["restore"]:
            self._restore(named, options["new_name"])
        elif options["purge"]:
            self._purge(named, options["yes"])
        else:
            self._remove(named, options["yes"])

    def _remove(self, named: Sequence[Named], is_confirmed: bool) -> None:
        targets = [each.present for each in named if each.present]
        if targets:
            self._ask("Remove", [consequences.of_removing(target, None) for target in targets], is_confirmed)
        for each in named:
            if each.present:
                title = each.present.title
                removing.remove(each.present, None, self.progress)
                self.stdout.write(f"Removed {title}. The same command with --restore brings it back.")
            else:
                take_out_work(each.removed[0].removal, self.progress)
                self.stdout.write(f"{each.title} has been removed already.")

    def _restore(self, named: Sequence[Named], new_name: str) -> None:
        for each in named:
            if not each.removed:
                raise InputError(f"{each.title} has not been removed.")
        for each in reversed(named):
            try:
                self.stdout.write(removing.restore(each.removed[0].alone(), new_name, self.progress))
            except removing.NameTaken as taken:
                raise InputError(f"{taken} For instance, add --as “{taken.suggestion}”.") from None

    def _purge(self, named: Sequence[Named], is_confirmed: bool) -> None:
        """Where a name is both removed and in use again, the removed thing is meant: the other is its replacement."""
        removed: list[Removed] = [one for each in named for one in each.removed]
        targets = [each.present for each in named if each.present and not each.removed]
        described = [consequences.of_purging(each.removal, None, each.document) for each in removed]
        described += [consequences.of_removing_and_purging(target) for target in targets]
        for corpus in {each.removal.corpus for each in removed} | {each.corpus for each in targets if each.is_a_part}:
            refuse_while_jobs_run(corpus)
        self._ask("Purge", described, is_confirmed)
        removals = [each.alone() for each in removed]
        removals += [removing.remove(target, None, self.progress) for target in targets]
        remarks = purge(removals, self.progress, with_paths=True)
        self.stdout.write("\n".join([*(f"Purged {each.title}." for each in described), *remarks]))
        for each in named:
            if each.present and each.removed:
                self.stdout.write(f"{each.title} that is in use now stays; only what had been removed was purged.")

    def _ask(self, verb: str, described: Sequence[Consequences], is_confirmed: bool) -> None:
        for each in described:
            self.stdout.write("\n".join([f"{verb} {each.title}:", *(f"  {line}" for line in each.lines())]))
        if is_confirmed:
            return
        if not (sys.stdin and sys.stdin.isatty()):
            raise InputError("Nothing was changed, since there is no terminal to ask at; add --yes to go ahead.")
        warning = " This can't be taken back." if verb == "Purge" else ""
        self.stdout.write(f"Go ahead?{warning} [y/N] ", ending="")
        self.stdout.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("Nothing was changed.")
