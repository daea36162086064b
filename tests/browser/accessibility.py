"""The accessibility check that every page must pass, by axe."""

from axe_playwright_python.sync_playwright import Axe

# Only these rules look at colours, so the others need not run again in the dark scheme.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
FIND_VIOLATIONS = """async (options) => {
  // Scripts learn of a new colour scheme only when the next frame is drawn.
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
  return violations.map(({ id, impact, nodes }) => ({ id, impact, html: nodes.slice(0, 3).map((node) => node.html) }));
}"""


def assert_accessible(page):
    """No serious violation, light or dark."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, options in (("dark", {"runOnly": COLOUR_RULES}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        violations = page.evaluate(FIND_VIOLATIONS, options)
        serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
        assert serious == [], f"{page.url} in the {scheme} scheme: {serious}"
