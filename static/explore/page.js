// Keeps the reader's place on the Explore page: open panels are in the address, and the scroll position in its history.
const PANELS = "details[data-panel]";

function fetchPartsIn(panel) {
  for (const part of panel.querySelectorAll(".part:not([data-loading])")) {
    part.dataset.loading = "";
    htmx.process(part);
    htmx.trigger(part, "opened");
  }
}

function putPanelInAddress(panel) {
  const address = new URL(location);
  if (address.searchParams.has("open", panel.dataset.panel) === panel.open) return;
  if (panel.open) address.searchParams.append("open", panel.dataset.panel);
  else address.searchParams.delete("open", panel.dataset.panel);
  history.replaceState(history.state, "", address);
}

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.matches(PANELS)) return;
    putPanelInAddress(target);
    if (target.open) fetchPartsIn(target);
  },
  true,
);
for (const panel of document.querySelectorAll(PANELS)) {
  panel.open ||= new URLSearchParams(location.search).has("open", panel.dataset.panel);
  if (panel.open) fetchPartsIn(panel);
}

// Parts arrive after the browser has scrolled, and push the page about. So until the reader takes over, each arrival
// is followed by a return to the place that they left or asked for.
const [arrival] = performance.getEntriesByType("navigation");
const placeLeft = arrival?.type === "navigate" ? undefined : history.state?.scrollY;
let keepsPlace = true;
let usesKeys = false;
let placeReached;

function returnToPlace() {
  if (!keepsPlace) return;
  if (placeLeft !== undefined) scrollTo(0, placeLeft);
  else if (arrival?.type === "navigate") document.getElementById(location.hash.slice(1))?.scrollIntoView();
  placeReached = scrollY;
}

for (const type of ["wheel", "pointerdown", "keydown"]) {
  const onReader = () => {
    keepsPlace = false;
    usesKeys = type === "keydown";
  };
  addEventListener(type, onReader, { capture: true, passive: true });
}
for (const type of ["click", "submit", "scrollend"]) {
  const notePlace = () => (type !== "scrollend" || !keepsPlace) && history.replaceState({ scrollY }, "");
  document.addEventListener(type, notePlace, true);
}
// Dragging the scroll bar sends none of those events.
document.addEventListener("htmx:beforeSwap", () => {
  if (placeLeft === undefined && scrollY !== placeReached) keepsPlace = false;
});
document.addEventListener("htmx:afterSettle", returnToPlace);
returnToPlace();

// A choice made with a pointer takes effect at once. Arrow keys pass through every choice, so they wait for the button.
for (const form of document.querySelectorAll("form[data-redraws]")) {
  form.addEventListener("change", ({ target }) => {
    if (!usesKeys && target.matches("select, [type=checkbox]")) form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    if (formData.has("redraw") && document.querySelector("#table[open]")) formData.set("open", "table");
  });
}
document.addEventListener("change", ({ target }) => {
  const form = target.closest("form[data-most-ticked]");
  if (!form) return;
  const most = Number(form.dataset.mostTicked);
  const extra = form.querySelectorAll(":checked").length - most;
  form.querySelector("button").setCustomValidity(extra > 0 ? `A chart has up to ${most} names. Untick ${extra}.` : "");
});
// A page that the browser kept whole still has the choices with which it was left.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.querySelectorAll("form[data-redraws], form.box")) form.reset();
});

function sayFailed(part, reason) {
  const reload = Object.assign(document.createElement("button"), { textContent: "Reload the page", className: "quiet" });
  reload.addEventListener("click", () => location.reload());
  const notice = Object.assign(document.createElement("p"), { className: "notice warning", role: "status" });
  notice.append(reason, " ", reload);
  part.replaceWith(notice);
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const wasRedirected = new URL(detail.xhr.responseURL).pathname !== detail.pathInfo.requestPath.split("?")[0];
  if (!wasRedirected) return;
  detail.shouldSwap = false;
  sayFailed(detail.target, "You have been signed out.");
});
for (const type of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.matches(".part")) sayFailed(target, "This part could not be fetched.");
  });
}
