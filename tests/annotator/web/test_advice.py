"""A lead has no shell, so nothing that reaches a page tells them to use one."""

import ast
import re
from pathlib import Path

from annotator.web.advice import with_links

ROOT = Path(__file__).parents[3]
COMMANDS = [path.stem for path in ROOT.glob("annotator/management/commands/[a-z]*_*.py")]
SHELL_WORDS = re.compile(rf"(?<![\w-])--[a-z]{{2}}|\b(?:{'|'.join(COMMANDS)})\b(?!['\"])|`(?:make|pip|prelink)")
# What only a command prints, and the faults of a whole site, which are for whoever runs it.
NOT_FOR_LEADS = (
    "annotator/management/",
    "annotator/migrations/",
    "annotator/site/backups/",
    "annotator/site/server/",
    "annotator/exchange/export/publishing.py",
    "annotator/faults.py",
    "annotator/metrics/layout.py",
    "annotator/releases/loading.py",
    "annotator/removal/selection.py",
    "annotator/vocabulary.py",
    "linking/benchmark.py",
    "linking/detection/spacy.py",
)


def sentences():
    """Each string of several words in the source, other than docstrings, with its file."""
    for path in (path for package in ("annotator", "linking", "ontology") for path in ROOT.glob(f"{package}/**/*.py")):
        name = path.relative_to(ROOT).as_posix()
        if name.startswith(NOT_FOR_LEADS):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and " " in node.value and node not in docstrings:
                yield name, node.value


def test_each_message_that_names_a_command_or_a_flag_is_reworded_for_pages():
    found = [(name, text) for name, text in sentences() if name != "annotator/web/advice.py"]
    assert [(name, text) for name, text in found if SHELL_WORDS.search(with_links(text, 1))] == []


def test_no_template_names_a_command_or_a_flag_except_to_someone_who_cannot_sign_in():
    templates = {path.relative_to(ROOT).as_posix(): path.read_text() for path in ROOT.glob("templates/**/*.html")}
    naming = [name for name, text in templates.items() if "{{ program }}" in text or SHELL_WORDS.search(text)]
    assert naming == ["templates/accounts/sign_in.html"]


def test_the_rest_of_a_message_stays_text():
    assert with_links("<b>{0}.ann</b>: use import_annotations.", 7) == (
        '&lt;b&gt;{0}.ann&lt;/b&gt;: use <a href="/corpora/7/import/annotations/">Import annotations</a>.'
    )
