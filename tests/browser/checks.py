"""What every page must pass."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """No serious violation, light or dark."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page).response["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        assert [(scheme, v["id"], [node["html"] for node in v["nodes"]][:3]) for v in serious] == []
