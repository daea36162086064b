// The annotation page: the editor, with the switches, the file search and the footer that the practice lacks.
import { byId, fill, showMessage } from "./dom.js";
import { Finishing } from "./finishing.js";
import { openLinkedAnnotation } from "./linked-annotation.js";
import { startEditor } from "./main.js";
import { outbox } from "./outbox.js";
import { isOpenProposal } from "./reading.js";
import { Repeats } from "./repeats.js";
import { tryStorage } from "./storage.js";

const SECONDS_IN_A_YEAR = 365 * 24 * 3600;
const SHOW_SCAN_KEY = "nosograph:scan";
const STATUS_LABELS = {
  finished: "Finished",
  unreadable: "Skipped as unreadable",
  not_medical: "Skipped as not medical",
};

function listenToScanSwitch() {
  const checkbox = byId("show-scan");
  if (!checkbox) return;
  const preference = tryStorage(() => localStorage.getItem(SHOW_SCAN_KEY));
  checkbox.checked = preference ? preference === "on" : matchMedia("(min-width: 75rem)").matches;
  byId("scan").hidden = !checkbox.checked;
  checkbox.onchange = () => {
    tryStorage(() => localStorage.setItem(SHOW_SCAN_KEY, checkbox.checked ? "on" : "off"));
    byId("scan").hidden = !checkbox.checked;
  };
}

function listenToAutomaticLabelsSwitch(editor) {
  const { reading } = editor;
  const checkbox = byId("automatic");
  if (!checkbox) return;
  checkbox.checked = reading.showsProposals;
  checkbox.onchange = async () => {
    // A cookie, so that the server neither sends them with the next passage nor records them as seen.
    const preference = checkbox.checked ? "on" : "off";
    document.cookie = `automatic_labels=${preference}; path=/; max-age=${SECONDS_IN_A_YEAR}; samesite=lax`;
    const succeeded = await reading.showProposals(checkbox.checked);
    checkbox.checked = reading.showsProposals;
    const hasNone = checkbox.checked && !reading.proposals.length;
    if (!succeeded) showMessage("Automatic labels need the server, which can't be reached.");
    else if (hasNone) showMessage("There are no automatic labels for this passage.");
    else showMessage("");
    const first = reading.items().find(isOpenProposal);
    if (first) editor.activate(first);
  };
}

function listenToFileSearch() {
  byId("files").addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches("input")) byId("file-list").querySelector("a")?.click();
  });
  const explain = () => (byId("file-list").textContent = "The list of files needs the server, which can't be reached.");
  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    byId("files").addEventListener(name, explain);
  }
}

/** On a phone, the menus and the first suggestion's card would fill the window between them. */
function showTextBesideCards() {
  if (getComputedStyle(byId("sidebar")).position === "sticky") byId("passage").scrollIntoView();
}

function drawFooter({ setup, reading }) {
  const { status, skip_reason } = reading.progress;
  const label = STATUS_LABELS[skip_reason || status];
  const finishedCount = setup.finished_elsewhere + (status === "finished" ? 1 : 0);
  fill(byId("footer"), { status: label, reopen: Boolean(label), finished: finishedCount.toLocaleString("en-GB") });
}

listenToScanSwitch();
const editor = startEditor(outbox, `nosograph:${outbox.account}:history`);
new Repeats(editor, outbox).listen();
listenToAutomaticLabelsSwitch(editor);
listenToFileSearch();
new Finishing(editor, outbox).listen();
drawFooter(editor);
editor.reading.addEventListener("changed", () => drawFooter(editor));
editor.reading.addEventListener("corrected", () => (byId("corrected").hidden = false));
editor.reading.keepUpToDate();
showTextBesideCards();
openLinkedAnnotation(editor);
