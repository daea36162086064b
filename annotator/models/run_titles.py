"""What a run is called until a lead names it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from django.utils import dateformat, timezone

if TYPE_CHECKING:
    from annotator.models.runs import Run


def describe(run: Run, others: Sequence[Run]) -> str:
    """What ran, with whatever sets it apart from the other runs of its corpus."""
    if run.is_external:
        return run.linker
    own_runs = [other for other in others if not other.is_external]
    parts = _what_ran(run)
    for setting, words in _settings(run).items():
        if any(_settings(other).get(setting, words) != words for other in own_runs):
            parts.append(words)
    parts += [run.part] if run.part else []
    if any(_facts(other) == _facts(run) for other in own_runs):
        parts.append(dateformat.format(timezone.localtime(run.started_at), "j M Y, H:i"))
    return ", ".join(parts)


def _what_ran(run: Run) -> list[str]:
    parts = [
        run.linker,
        run.model,
        "as published" if run.mode == "as-published" else "",
        "with discovery" if run.parameters.get("discover") else "",
        "with names from gold" if run.parameters.get("learned") else "",
    ]
    return [part for part in parts if part]


def _settings(run: Run) -> dict[str, str]:
    """Each linker has a threshold of its own, so thresholds are compared only within one."""
    settings = {"namespaces": " + ".join(sorted(run.namespaces)) or "every namespace"}
    if "threshold" in run.parameters:
        settings[f"threshold of {run.linker}"] = f"threshold {run.parameters['threshold']}"
    settings["detector"] = f"detector {PurePath(run.detector).name}"
    settings["seed"] = f"seed {run.seed}"
    return settings


def _facts(run: Run) -> tuple[object, ...]:
    return _what_ran(run), _settings(run), run.part
