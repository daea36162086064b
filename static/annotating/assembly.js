// The parts that the annotation page and the practice share, joined up.
import { Actions } from "./actions.js";
import { Bench } from "./bench.js";
import { byId } from "./dom.js";
import { cardCommands, listenToCards } from "./editing.js";
import { History } from "./history.js";
import { listenToKeys } from "./keys.js";
import { Picker } from "./picker.js";
import { ignoreSecondClicks, listenToSelection } from "./selecting.js";
import { listenToToolbar } from "./toolbar.js";
import { Work, isOpen } from "./work.js";

export function assemble(outbox, historyKey) {
  const setup = JSON.parse(byId("setup").textContent);
  const work = new Work(setup, outbox);
  const history = new History(outbox, historyKey);
  const bench = new Bench(setup, work, new Actions(setup, work, history));
  ignoreSecondClicks();
  const picker = new Picker(bench);
  const commands = cardCommands(bench, picker);
  listenToSelection(bench, picker);
  listenToCards(bench, commands);
  listenToKeys(bench, picker, commands);
  listenToToolbar(bench, history);
  bench.activate(work.items().find(isOpen), { reveal: false });
  return { bench, commands };
}
