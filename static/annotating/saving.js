// On every page: whether all is saved, and what the server would not take.
import { makeChange } from "./change.js";
import { byId, cloneTemplate, fill, part, pluralize, setText } from "./dom.js";
import { outbox } from "./outbox.js";
import { reloadIfOutdated } from "./outdated-page.js";
import { withConcept } from "./problems.js";
import "./sign-out.js";
import { termProblem } from "./term-changes.js";

const CARRY_ON = byId("passage") ? "You can carry on with this passage; saving" : "Saving";
const ERROR_MESSAGES = {
  unreachable: `The server can't be reached. ${CARRY_ON} resumes by itself.`,
  "signed-out": "Your sign-in has expired. Sign in again, and saving resumes.",
  "other-account": "Another account has signed in here. Saving resumes when you sign in as yourself again.",
};
let drawnProblems = "[]";

function draw() {
  if (reloadIfOutdated()) return; // "All saved" must not stand beside the old counts
  const waitingCount = outbox.waiting().length;
  const error = waitingCount ? outbox.error : null;
  const problems = outbox.problems();
  if (error) drawStatus("waiting", `${pluralize(waitingCount, "change")} waiting`);
  else if (waitingCount) drawStatus("saving", "Saving…");
  else if (problems.length) drawStatus("waiting", `${pluralize(problems.length, "change")} not saved`);
  else drawStatus("saved", "All saved");
  drawError(error);
  drawProblems(problems);
}

function drawStatus(state, text) {
  byId("saving").dataset.state = state;
  setText(byId("saving"), text);
}

function drawError(error) {
  const banner = byId("saving-error");
  banner.hidden = !error;
  if (!error) return;
  const cause = error.detail
    ? `The server can't save; please tell the lead. ${error.detail}`
    : ERROR_MESSAGES[error.kind];
  const advice = outbox.isPersistent
    ? "Your changes are kept in this browser."
    : "This browser can't store your changes: keep this tab open.";
  fill(banner, { why: `${cause} ${advice}`, "sign-in": error.kind !== "unreachable" });
  // The page may have changed its address since it was drawn.
  part(banner, "sign-in").search = new URLSearchParams({ next: location.pathname + location.search });
}

function drawProblems(problems) {
  const signature = JSON.stringify(problems);
  if (signature === drawnProblems) return;
  drawnProblems = signature;
  byId("saving-problems").replaceChildren(...problems.map(([key, problem]) => problemNotice(key, problem)));
}

/** The expert's change and what is saved, in words, and the change with which to `retry`. */
function passageProblem({ outcome, passage, change, state: saved, wanted }) {
  if (outcome !== "conflict") return { mine: describe(change.state), retry: change };
  const mine = { ...saved, ...wanted };
  // The answer names a passage if that has been corrected since, and its offsets are then those of the new text.
  const retry = { ...change, ...makeChange(change.kind, passage ?? change.passage, saved, mine) };
  return { mine: describe(mine), saved: describe(saved), retry };
}

function problemNotice(key, problem) {
  const { outcome, message, field, change } = problem;
  const isConflict = outcome === "conflict";
  const isTerm = change.kind === "term";
  const { mine, saved, retry } = isTerm ? termProblem(problem) : passageProblem(problem);
  const notice = fill(cloneTemplate("problem-template"), {
    message: isConflict ? message : `Not saved. ${message}`,
    mine: `Your change: ${mine}`,
    saved: isConflict && `Saved now: ${saved}`,
    retry: isConflict ? "Use my change" : field !== "concept" && "Try again",
    concept: field === "concept",
    discard: isConflict ? "Keep what is saved" : "Discard my change",
    passage: isTerm ? "Open the name" : change.url !== location.pathname,
  });
  part(notice, "passage").href = change.url;
  part(notice, "retry").onclick = () => outbox.resolveProblem(key, [retry]);
  part(notice, "discard").onclick = (event) => {
    const isSecondClick = event.detail > 1;
    if (!isSecondClick) outbox.resolveProblem(key);
  };
  if (field === "concept") offerAnotherConcept(notice, key, change);
  return notice;
}

/** By its id on any page, and by the search on the page of its passage, where `main.js` answers the event. */
function offerAnotherConcept(notice, key, change) {
  const form = part(notice, "concept");
  const save = (choice) => outbox.resolveProblem(key, [withConcept(change, choice)]);
  form.elements.conceptId.value = change.state.concept;
  form.onsubmit = (event) => {
    event.preventDefault();
    const id = form.elements.conceptId.value.trim().toUpperCase();
    save({ concept: id, label: id });
  };
  fill(form, { search: change.kind !== "term" && change.url === location.pathname });
  part(form, "search").onclick = () => {
    dispatchEvent(new CustomEvent("concept-wanted", { detail: { span: change.state, onChoose: save } }));
  };
}

/** The state of a reading, a rejection or an annotation, in words. */
function describe(state) {
  if ("status" in state) return state.status.replace("_", " ");
  if ("rejected" in state) return `suggestion ${state.rejected ? "rejected" : "restored"}`;
  if (state.removed) return "removed";
  // Apart from `removed`, an annotation's yes-or-no fields are its marks.
  const marks = Object.keys(state).filter((name) => state[name] === true);
  const phrases = [
    `“${state.text}” → ${state.label || state.concept || "no suitable concept"}`,
    state.flag === "none" ? "no flag" : state.flag,
    ...marks,
    state.typo && `should read “${state.typo}”`,
    state.comment && `comment: ${state.comment}`,
  ];
  return phrases.filter(Boolean).join(" · ");
}

outbox.addEventListener("status", draw);
draw();
