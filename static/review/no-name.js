// What the deciding page says in the place of a name, and of the progress.
import { byId, fill, part, pluralize } from "../annotating/dom.js";
import { GO_ON, formatCount } from "./name-wording.js";

const NO_PARTS = { why: "", skipped: "", "sign-in": false, unfiltered: false, list: false };
const KEPT = "Decisions that are waiting are kept in this browser.";

/** `target` is what is being fetched, if that is known. */
export function loading(target) {
  if (target?.add) return { heading: `Searching the texts for “${target.add}”…` };
  return { heading: target ? `Finding the lines of “${target.text}”…` : "Finding the next name…" };
}

export function beingPrepared({ percent, problem }) {
  const done = percent === null ? "" : ` ${percent}% is done.`;
  const stopped = problem ? ` The last attempt stopped, and another follows: ${problem}` : "";
  return { heading: "Names are being prepared", why: `The next one will appear here by itself.${done}${stopped}` };
}

export function drawNoName(parts) {
  const section = byId("no-name");
  fill(section, { ...NO_PARTS, ...parts });
  part(section, "sign-in").search = new URLSearchParams({ next: location.pathname + location.search });
  section.hidden = false;
  byId("name").hidden = true;
}

export const isForbidden = (error) => [403, 404].includes(error.status);

export function failure(error, willRetry) {
  if (isForbidden(error)) {
    const why = "A lead can let you review again on the Team page. The decisions that were saved still stand.";
    return { heading: "You no longer review this corpus’s names", why };
  }
  if (error.kind === "signed-out") return { heading: "Your sign-in has expired", why: KEPT, "sign-in": true };
  if (error.kind === "other-account") return { heading: "Another account has signed in", why: KEPT, "sign-in": true };
  if (error.status === 400) return { heading: "These words can’t be looked for", why: `${error.detail} ${GO_ON}` };
  if (error.detail) return { heading: "The name can’t be shown yet", why: error.detail };
  if (error.status === 500) return { heading: "The server failed on this name", why: "Skip it, and tell the lead." };
  if (!willRetry) return { heading: "The search got no answer", why: "Try it again, or search for a longer name." };
  return { heading: "The server can’t be reached", why: `The name will appear by itself when it is back. ${KEPT}` };
}

export function endOfList({ has_run, progress }, skippedCount, isFiltered) {
  if (!has_run && !progress.names) {
    const why = "Names come from the linker’s suggestions, so a lead must run it first. You can still add a name.";
    return { heading: "There are no names to review yet", why, list: true };
  }
  const filtered = isFiltered ? " that this filter lets through" : "";
  const onlySkipped = `Of the names${filtered}, only those that you skipped are left.`;
  return {
    heading: "You have reached the end of the list",
    why: skippedCount ? onlySkipped : `No name${filtered} is left to decide.`,
    skipped: skippedCount > 0 && `Go through the ${pluralize(skippedCount, "skipped name")}`,
    unfiltered: isFiltered,
    list: true,
  };
}

export function drawProgress({ progress, preparation }) {
  const { suggestions, checked, names, decided_names } = progress;
  const share = suggestions ? checked / suggestions : 0;
  const percent = suggestions ? Math.floor((100 * checked) / suggestions) : 0;
  const ofNames = `${formatCount(decided_names)} of ${formatCount(names)} names decided`;
  const coming = preparation.is_complete ? "" : " · more are coming";
  byId("progress-bar").value = share;
  byId("progress").textContent = `${percent}% of suggestions checked · ${ofNames}${coming}`;
}
