// The annotation page.
import { assemble } from "./assembly.js";
import { byId } from "./dom.js";
import { listenToFinishing } from "./finishing.js";
import { outbox } from "./outbox.js";
import { Repeats } from "./repeats.js";
import { listenToAutomaticSwitch, listenToScanSwitch } from "./switches.js";

listenToScanSwitch();
const { bench, commands } = assemble(outbox, `nosograph:${outbox.account}:history`);
const repeats = new Repeats(bench, outbox);
commands.elsewhere = (item) => repeats.open(item);
listenToAutomaticSwitch(bench);
listenToFinishing(bench, outbox);
byId("files").addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches("input")) byId("file-list").querySelector("a")?.click();
});
bench.work.follow();
