// A point's label on hover, focus and touch; arrow keys between the points; and copying the caption.

const POINT = ".chart-plot a, .chart-bars a";
const FINGER_REACH = 32; // px
const MOUSE_REACH = 6; // px: a marker's radius
const TIP_GAP = 10; // px

let isTouch = false;

function centre(point) {
  const { left, top, width, height } = point.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

function least(points, distance) {
  const distances = points.map(distance);
  return points[distances.indexOf(Math.min(...distances))];
}

function hideTip() {
  document.querySelector(".chart-chosen")?.classList.remove("chart-chosen");
  for (const tip of document.querySelectorAll(".chart-tip")) tip.hidden = true;
}

function showTip(point, { asLink = false } = {}) {
  hideTip();
  const chart = point.closest("[data-chart]");
  const tip = chart.querySelector(".chart-tip");
  tip.textContent = point.getAttribute("aria-label");
  if (asLink) tip.href = point.getAttribute("href");
  else tip.removeAttribute("href");
  tip.hidden = false;
  point.classList.add("chart-chosen");
  const frame = chart.getBoundingClientRect();
  const { top, bottom } = point.getBoundingClientRect();
  const left = centre(point).x - frame.left - tip.offsetWidth / 2;
  const above = top - tip.offsetHeight - TIP_GAP;
  tip.style.left = `${Math.max(0, Math.min(left, frame.width - tip.offsetWidth))}px`;
  tip.style.top = `${(above >= 0 ? above : bottom + TIP_GAP) - frame.top}px`;
}

function pointFor(key, point) {
  const series = point.closest("[data-series]");
  const points = [...(series ?? point.closest(".chart-bars")).querySelectorAll("a")];
  if (key === "Home") return points[0];
  if (key === "End") return points.at(-1);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
  if (!step) return null;
  if (!series || key === "ArrowLeft" || key === "ArrowRight") return points[points.indexOf(point) + step] ?? point;
  const allSeries = [...series.parentElement.querySelectorAll("[data-series]:has(a)")];
  const other = allSeries.at((allSeries.indexOf(series) + step) % allSeries.length);
  const { x } = centre(point);
  return least([...other.querySelectorAll("a")], (each) => Math.abs(centre(each).x - x));
}

// By distance, since a marker may lie under those of other series.
function pointAt(event, reach) {
  const distance = (point) => {
    const { x, y } = centre(point);
    return Math.hypot(x - event.clientX, y - event.clientY);
  };
  const nearest = least([...(event.target.closest(".chart-time")?.querySelectorAll("a") ?? [])], distance);
  return nearest && distance(nearest) <= reach ? nearest : event.target.closest(POINT);
}

// A finger is wider than a marker, and can't hover: its first touch shows the nearest point's label.
function touch(event) {
  if (event.target.closest(".chart-tip")) return;
  const point = pointAt(event, FINGER_REACH);
  if (!point) return hideTip();
  event.preventDefault();
  if (point.classList.contains("chart-chosen")) location.assign(point.getAttribute("href"));
  else showTip(point, { asLink: true });
}

async function copyCaption(button) {
  const caption = button.closest(".chart-caption").querySelector("[data-caption]");
  const status = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(caption.textContent);
    status.textContent = "Copied.";
  } catch {
    // Browsers give the clipboard only to sites on HTTPS or localhost.
    getSelection().selectAllChildren(caption);
    status.textContent = "Selected: press Ctrl+C.";
  }
}

document.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
document.addEventListener("pointermove", (event) => {
  if (event.pointerType === "touch") return;
  const point = pointAt(event, MOUSE_REACH);
  if (point) showTip(point);
  else if (!event.target.closest(".chart-tip")) hideTip();
});
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(POINT)) return;
  target.closest("[data-chart]").querySelector('[tabindex="0"]').setAttribute("tabindex", "-1");
  target.setAttribute("tabindex", "0");
  if (!isTouch) showTip(target);
});
document.addEventListener("focusout", ({ target }) => {
  if (target.matches(POINT) && !isTouch) hideTip();
});
document.addEventListener("keydown", (event) => {
  isTouch = false;
  if (event.key === "Escape") hideTip();
  if (!event.target.matches(POINT) || event.altKey || event.ctrlKey || event.metaKey) return;
  const next = pointFor(event.key, event.target);
  if (!next) return;
  event.preventDefault();
  next.focus();
});
document.addEventListener("click", (event) => {
  if (event.target.matches("[data-copy-caption]")) copyCaption(event.target);
  // A screen reader's click has no count, and goes straight to the lines.
  else if (isTouch && event.detail) touch(event);
});
