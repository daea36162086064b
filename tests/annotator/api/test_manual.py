import doctest
import re
from pathlib import Path

from drf_spectacular.generators import SchemaGenerator

from annotator.models import Token, User

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"


def test_the_manuals_examples_give_what_it_shows(live_server, site, monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost")
    given = {"SITE": live_server.url, "TOKEN": Token.objects.issue(User.objects.create_superuser("lead"), "manual")}
    result = doctest.testfile(str(MANUAL), module_relative=False, globs=given, encoding="utf-8")
    assert (result.failed, result.attempted) == (0, MANUAL.read_text("utf-8").count(">>> "))


def test_the_manual_lists_every_route_and_no_other():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    routes = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    assert set(re.findall(r"`((?:GET|POST|PATCH|DELETE) /\S*)`", MANUAL.read_text("utf-8"))) == routes
