import subprocess
import sys

import pytest
from django.template.loader import render_to_string
from django.urls import reverse
from lxml import html

from annotator.counting.parameters import behind, parameters_of
from annotator.explore.charts.html import page_chart
from tests.annotator.explore.charts.invented import counts, one, series
from tests.sites import ROOT

MARKUP = '"><script>&amp;{{ x }} %00 #'


def drawn(counted):
    return html.fromstring(render_to_string("explore/chart.html", {"chart": page_chart(counted)}))


@pytest.mark.parametrize(
    ("by", "groups"), [("year", ["1885", ""]), ("journal", [MARKUP, "Läkare + co", ""]), ("", [""])]
)
def test_each_point_leads_to_its_lines_and_users_text_stays_text(by, groups):
    counted = counts(*(series(title, dict.fromkeys(groups, (3, 4000)), by) for title in (MARKUP, "ague")), by=by)
    chart, page = drawn(counted), reverse("explore", args=[1])
    assert {link.get("href") for link in chart.xpath(".//a[@href]")} == {
        f"{page}?{parameters_of(behind(counted.search, query, group)).urlencode()}#lines"
        for query in counted.search.queries
        for group in groups
    }
    assert chart.xpath(".//a/@aria-label")[0].startswith(MARKUP)
    assert chart.xpath(".//script | .//*[@style]") == []


def test_hundreds_of_points_are_one_tab_stop():
    chart = drawn(one({1819: (0, 0)} | dict.fromkeys(range(1820, 1940), (3, 4000))))
    assert chart.xpath(".//a[@href]/@tabindex") == ["0", *["-1"] * 119]


def test_no_chart_leaves_nothing_on_the_page():
    assert render_to_string("explore/chart.html", {"chart": page_chart(one({}))}).strip() == ""


def test_the_pages_load_without_matplotlib(tmp_path, monkeypatch):
    monkeypatch.setenv("NOSOGRAPH_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "annotator.settings")
    script = "import sys, django; django.setup(); import annotator.urls; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0
