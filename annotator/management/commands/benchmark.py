import json
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings

from annotator.formats.annotations.gold import read_gold
from annotator.management.base import NosographCommand, has_pending_migrations, positive
from annotator.management.linker_arguments import add_linker_arguments, linker_options
from annotator.runs.learning import texts_learned_through_files
from annotator.vocabulary import lexicon_files, search_with_embeddings
from linking.benchmark import Benchmark, Figures, GoldPassage
from linking.benchmark_report import error_line, results_table
from linking.linkers import build_linker, estimate, retrieval_linker
from ontology.errors import InputError
from ontology.search import ConceptSearch


class Command(NosographCommand):
    help = "Score one or more linkers on a gold file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("gold", metavar="GOLD", type=Path, help="PubTator or JSON Lines, gzipped or not")
        parser.add_argument("--ontology", metavar="SOURCE", help="the gold file's vocabulary; default: the site's")
        add_linker_arguments(parser, several=True)
        parser.add_argument("--limit", type=positive, metavar="N", help="score the first N passages only")
        parser.add_argument("--errors", action="store_true", help="list every error too")
        parser.add_argument("--json", action="store_true", help="print JSON instead of a table")

    def handle(self, *args: Any, **flags: Any) -> None:
        passages = read_gold(flags["gold"])[: flags["limit"]]
        search = search_with_embeddings(flags["ontology"], self.progress)
        search.warm()
        passages = self._without_learned(passages, flags)
        benchmark = Benchmark(passages, search.release)
        if benchmark.unknown_mentions:
            self.progress.say(
                f"Gold mentions whose concept the ontology lacks: {benchmark.unknown_mentions}. They count as "
                "errors, or neither way if they are outside the namespaces that the linker looks in."
            )
        names = dict.fromkeys(flags["linker"] or [None])
        columns = [self._score_linker(benchmark, search, name, flags) for name in names]
        retrieval = retrieval_linker(search, replace(linker_options(flags, "retrieval"), threshold=0))
        recall = benchmark.candidate_recall(retrieval)
        columns = [column | {"candidate_recall": recall} for column in columns]
        if flags["json"]:
            self.stdout.write(json.dumps(columns[0] if len(columns) == 1 else {"linkers": columns}))
            return
        for column in columns:
            for error in column.get("errors", ()):
                self.stdout.write(f"{column['linker']}\t{error_line(error, search.release)}")
        self.stdout.write(
            f"{flags['gold'].name}: {len(passages):,} passages, {search.release.name} {search.release.version}"
        )
        self.stdout.write(results_table(columns))

    def _without_learned(self, passages: list[GoldPassage], flags: dict[str, Any]) -> list[GoldPassage]:
        """The site's own gold may have taught the team's names, or the detector."""
        may_have_learned = flags["detector"] or lexicon_files()
        if not may_have_learned or has_pending_migrations():
            return passages
        learned = texts_learned_through_files([each.text for each in passages], linker_options(flags, None))
        kept = [each for each in passages if each.text not in learned]
        cause = "the team's names or the detector may have been learned from this site's labels for them"
        if learned and not kept:
            raise InputError(f"No passage of {flags['gold'].name} can be scored: {cause}.")
        if learned:
            self.progress.say(f"Passages that are not scored: {len(passages) - len(kept):,}, since {cause}.")
        return kept

    def _score_linker(
        self, benchmark: Benchmark, search: ConceptSearch, name: str | None, flags: dict[str, Any]
    ) -> Figures:
        linker = build_linker(search, linker_options(flags, name), settings.DATA_DIR / "cache", self.progress.say)
        if forecast := estimate(linker, sum(len(passage.text.split()) for passage in benchmark.passages)):
            self.progress.say(forecast)
        result = benchmark.run(linker, partial(self.progress.show, f"Linking with {linker.provenance.linker}"))
        for passage, linked in zip(benchmark.passages, result.linked, strict=True):
            if linked.error:
                self.progress.say(f"{passage.name} failed, and its mentions count as missed: {linked.error}")
        figures = benchmark.figures(result)
        if flags["errors"]:
            figures["errors"] = benchmark.errors(result)
        return figures
