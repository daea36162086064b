// Finishing or skipping a passage. The next is asked for only once the server has all of this one.
import { byId, fill } from "./dom.js";
import { tell } from "./toolbar.js";

const STATUSES = { finished: "Finished", unreadable: "Skipped as unreadable", not_medical: "Skipped as not medical" };

export function listenToFinishing({ setup, work, actions }, outbox) {
  let isLeaving = false;

  function leaveIfSaved() {
    if (!isLeaving) return;
    if (outbox.waiting().length) return tell(outbox.trouble ? "The next passage opens once this one is saved." : "");
    stay();
    if (outbox.problems().some(([, { change }]) => change.passage === setup.passage.id)) {
      tell("First decide about the change that was not saved.");
    } else {
      location.assign(setup.urls.next);
    }
  }

  function stay() {
    isLeaving = false;
    tell("");
  }

  for (const button of document.querySelectorAll("[data-status]")) {
    button.onclick = () => {
      button.closest("details")?.removeAttribute("open");
      actions.setStatus(button.dataset.status, button.value);
      isLeaving = button.dataset.status !== "in_progress";
      leaveIfSaved();
    };
  }
  outbox.addEventListener("added", stay);
  outbox.addEventListener("status", leaveIfSaved);

  const draw = () => {
    const status = STATUSES[work.reading.skip_reason || work.reading.status];
    const count = setup.finished_elsewhere + (work.reading.status === "finished");
    fill(byId("footer"), { status, reopen: Boolean(status), finished: count.toLocaleString("en-GB") });
  };
  work.addEventListener("changed", draw);
  draw();
}
