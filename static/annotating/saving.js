// On every page: whether all is saved, and what the server would not take.
import { changeOf } from "./change.js";
import { byId, copyOf, counted, fill, part, write } from "./dom.js";
import { outbox } from "./outbox.js";

const TROUBLES = {
  unreachable: "The server can't be reached. You can carry on; saving resumes by itself.",
  "signed-out": "Your sign-in has expired. Sign in again, and saving resumes.",
  "other-account": "Another account has signed in here. Saving resumes when you sign in as yourself again.",
};
let drawnProblems = "[]";

function drawStatus() {
  const count = outbox.waiting().length;
  const trouble = count ? outbox.trouble : "";
  const problems = outbox.problems().length;
  let [state, words] = ["saved", "All saved"];
  if (count) [state, words] = trouble ? ["waiting", `${counted(count, "change")} waiting`] : ["saving", "Saving…"];
  else if (problems) [state, words] = ["waiting", `${counted(problems, "change")} not saved`];
  byId("saving").dataset.state = state;
  write(byId("saving"), words);
  const kept = outbox.isSafe ? "Your changes are kept in this browser." : "This browser can't store your changes: keep this tab open.";
  const cause = outbox.troubleDetail ? `The server can't save; please tell the lead. ${outbox.troubleDetail}` : TROUBLES[trouble];
  byId("saving-trouble").hidden = !trouble;
  fill(byId("saving-trouble"), { why: trouble && `${cause} ${kept}`, "sign-in": trouble !== "unreachable" });
}

function summary(state) {
  if ("status" in state) return state.status.replace("_", " ");
  if ("rejected" in state) return `suggestion ${state.rejected ? "rejected" : "restored"}`;
  if (state.removed) return "removed";
  return [
    `“${state.text}” → ${state.label || state.concept || "no suitable concept"}`,
    state.flag === "none" ? "no flag" : state.flag,
    state.broader && "broader",
    state.unsure && "unsure",
    state.typo && `should read “${state.typo}”`,
    state.comment && `comment: ${state.comment}`,
  ].filter(Boolean).join(" · ");
}

function noticeOf([key, { outcome, message, change, state, wanted }]) {
  const isConflict = outcome === "conflict";
  const mine = isConflict ? { ...state, ...wanted } : change.state;
  const again = isConflict ? { ...change, ...changeOf(change.kind, change.passage, state, mine) } : change;
  const notice = fill(copyOf("problem-template"), {
    message: isConflict ? message : `Not saved. ${message}`,
    mine: `Your change: ${summary(mine)}`,
    theirs: isConflict && `Saved now: ${summary(state)}`,
    insist: isConflict ? "Use my change" : "Try again",
    yield: isConflict ? "Keep what is saved" : "Discard my change",
    passage: change.url !== location.pathname,
  });
  part(notice, "passage").href = change.url;
  part(notice, "insist").onclick = () => outbox.settle(key, [again]);
  part(notice, "yield").onclick = (event) => event.detail > 1 || outbox.settle(key);
  return notice;
}

function draw() {
  drawStatus();
  const problems = outbox.problems();
  if (JSON.stringify(problems) === drawnProblems) return;
  drawnProblems = JSON.stringify(problems);
  byId("saving-problems").replaceChildren(...problems.map(noticeOf));
}

outbox.addEventListener("status", draw);
draw();
