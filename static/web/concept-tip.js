// A highlight's concept, on a tap or by keyboard. A `title` alone shows only under a mouse that rests on it.
const MARGIN = 8;

const tip = Object.assign(document.createElement("div"), { id: "concept-tip", role: "status" });
(document.querySelector("main") ?? document.body).append(tip);

/** With no mark, or one that has no concept, the tip goes away. */
export function showTip(mark) {
  tip.textContent = mark?.title ?? "";
  if (!tip.textContent) return;
  const [line] = mark.getClientRects();
  tip.style.left = "0";
  const left = Math.min(line.left, document.documentElement.clientWidth - tip.offsetWidth - MARGIN);
  const above = line.top - tip.offsetHeight - MARGIN / 2;
  const top = above > 0 ? above : mark.getBoundingClientRect().bottom + MARGIN / 2;
  tip.style.left = `${Math.max(left, MARGIN) + scrollX}px`;
  tip.style.top = `${top + scrollY}px`;
}

/** On the annotation page a highlight opens its card instead. */
function showTipOf({ target }) {
  showTip(target.closest?.(".editor") ? null : target.closest?.("mark"));
}

addEventListener("click", showTipOf);
addEventListener("focusin", showTipOf);
addEventListener("keydown", ({ key }) => key === "Escape" && showTip(null));
addEventListener("resize", () => showTip(null));
