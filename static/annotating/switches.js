// The switches for automatic labels and for the scan. Both are remembered from passage to passage.
import { byId } from "./dom.js";
import { stored } from "./shelf.js";
import { tell } from "./toolbar.js";
import { isOpen } from "./work.js";

const YEAR = 365 * 24 * 3600;
const SCAN = "nosograph:scan";

export function listenToAutomaticSwitch(bench) {
  const box = byId("automatic");
  if (!box) return;
  box.checked = bench.work.automatic;
  box.onchange = async () => {
    // A cookie, so that the server neither sends them with the next passage nor records them as seen.
    document.cookie = `automatic_labels=${box.checked ? "on" : "off"}; path=/; max-age=${YEAR}; samesite=lax`;
    const isDone = await bench.work.showAutomatic(box.checked);
    box.checked = bench.work.automatic;
    const first = bench.work.items().find(isOpen);
    if (!isDone) tell("Automatic labels need the server, which can't be reached.");
    else tell(box.checked && !bench.work.proposals.length ? "There are no automatic labels for this passage." : "");
    if (first) bench.activate(first);
  };
}

export function listenToScanSwitch() {
  const box = byId("show-scan");
  if (!box) return;
  const draw = () => (byId("scan").hidden = !box.checked);
  const wish = stored(() => localStorage.getItem(SCAN));
  box.checked = wish ? wish === "on" : matchMedia("(min-width: 75rem)").matches;
  box.onchange = () => {
    stored(() => localStorage.setItem(SCAN, box.checked ? "on" : "off"));
    draw();
  };
  draw();
}
