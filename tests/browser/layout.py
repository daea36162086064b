"""Whether a page fits the window of a tablet and of a phone."""

WIDTHS = (820, 390)
# The innermost elements that stick out, other than those within something that scrolls or clips by itself.
FIND_OVERFLOW = """() => {
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth <= clientWidth) return null;
  const sticksOut = (element) => element.getBoundingClientRect().left + element.scrollWidth > clientWidth;
  const innermost = (element) => {
    const clips = getComputedStyle(element).overflowX !== "visible";
    const inner = clips ? [] : [...element.children].filter(sticksOut);
    return inner.length ? inner.flatMap(innermost) : [element.outerHTML.slice(0, 100)];
  };
  return `${scrollWidth - clientWidth} px too wide, as at ${innermost(document.body).slice(0, 2)}`;
}"""
FIND_MENU_OUTSIDE = """() => [...document.querySelectorAll("details.menu")].find((menu) => {
  menu.open = true;
  const { left, right } = menu.querySelector("div").getBoundingClientRect();
  menu.open = false;
  return left < 0 || right > document.documentElement.clientWidth;
})?.querySelector("summary").textContent"""


def sideways_scrolling(page):
    """A line for each width at which the whole page scrolls sideways, or a menu is out of reach."""
    before, found = page.viewport_size, []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        if overflow := page.evaluate(FIND_OVERFLOW):
            found.append(f"{page.url} at {width} px is {overflow}")
        if menu := page.evaluate(FIND_MENU_OUTSIDE):
            found.append(f"{page.url} at {width} px opens the menu “{menu}” outside the window")
    page.set_viewport_size(before)
    return found
