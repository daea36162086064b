"""A page that is seldom drawn must not wait for a user to show that its template or script has moved."""

import re

from tests.sites import ROOT

TEMPLATE = re.compile(r'"((?:\w+/)+\w+\.html)"')
STATIC = re.compile(r"{% static '(?!drf_)([^']+)' %}")
SOURCES = [*ROOT.glob("annotator/**/*.py"), *ROOT.glob("templates/**/*.html")]


def missing(pattern, folder):
    names = {name for source in SOURCES for name in pattern.findall(source.read_text())}
    assert names
    return {name for name in names if not (ROOT / folder / name).is_file()}


def test_every_template_that_is_named_exists():
    assert missing(TEMPLATE, "templates") == set()


def test_every_static_file_that_is_named_exists():
    assert missing(STATIC, "static") == set()
