"""The flags that `prelink`, `link` and `benchmark` share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from annotator.management.base import positive
from linking.options import LINKERS, LinkerOptions


def share(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise ArgumentTypeError(f"“{text}” is not a number from 0 to 1")
    return value


def add_linker_arguments(parser: ArgumentParser, several: bool = False) -> None:
    again = "; repeat it to compare several" if several else ""
    parser.add_argument(
        "--linker",
        choices=LINKERS,
        action="append" if several else "store",
        help=f"default: cbel, or retrieval if the default model can't be had{again}",
    )
    parser.add_argument("--model", metavar="GGUF", help="a path, or OWNER/REPO[/FILE] on the hub; default: Qwen3-8B")
    parser.add_argument("--detector", metavar="NAME", help="a spaCy pipeline that finds further mentions")
    parser.add_argument("--namespace", action="append", metavar="PREFIX", help="link to this one only; may be repeated")
    parser.add_argument("--threshold", type=share, metavar="TAU", help="drop links less confident than this")
    parser.add_argument("--rounds", type=positive, default=LinkerOptions().rounds, metavar="K", help="CbEL's rounds")
    parser.add_argument("--as-published", action="store_true", help="the paper's method, with none of our additions")
    parser.add_argument("--no-exam", action="store_true", help="take the model at its word")
    parser.add_argument("--discover", action="store_true", help="have the model quote mentions that no detector finds")
    parser.add_argument("--seed", type=int, default=0)


def linker_options(flags: dict[str, Any], linker: str | None) -> LinkerOptions:
    needs_model = any(flags[name] for name in ("linker", "model", "as_published", "discover"))
    return LinkerOptions(
        linker=linker or "cbel",
        model=flags["model"],
        detector=flags["detector"],
        namespaces=tuple(flags["namespace"] or ()),
        threshold=flags["threshold"],
        rounds=flags["rounds"],
        as_published=flags["as_published"],
        exam=not flags["no_exam"],
        discover=flags["discover"],
        seed=flags["seed"],
        may_fall_back=not needs_model,
    )
