// What can be done to a card, by its buttons and fields or by key.
import { isOpen } from "./work.js";

const NOT_TEXT = /[\0\p{Cs}]/gu;

/** Commands by name. Each takes the annotation or proposal that it is about, and does nothing where it makes no sense. */
export function cardCommands(bench, picker) {
  const { actions } = bench;
  const accept = (item, options) => isOpen(item) && bench.moveOnFrom(bench.linked(actions.accept(item, options)));
  const set = (item, fields, label) => (item.id ? actions.update(item, fields, label) : accept(item, { extra: fields }));
  const mark = (name) => (item) => set(item, { [name]: !(item.id && item[name]) }, `change “${name}” on “${item.text}”`);
  const flag = (item, value) => set(item, { flag: value, flag_source: "expert" }, `flag “${item.text}” as ${value}`);
  const toggleFlag = (value) => (item) => flag(item, item.id && item.flag === value ? "none" : value);
  const writeIn = (name) => (item) => {
    if (item.rejected) return;
    bench.activate(item.id ? item : bench.linked(actions.accept(item)));
    bench.cards.element.querySelector(`[name="${name}"]`).focus();
  };
  return {
    accept: (item) => accept(item),
    "runner-up": (item, index) => item.runners_up?.[index] && accept(item, { choice: item.runners_up[index] }),
    change: (item) => picker.open(item, item),
    restore(item) {
      actions.reject(item, false);
      bench.activate(item);
    },
    remove(item) {
      if (item.id) actions.remove(item);
      else actions.reject(item);
      if (item.id) bench.activate(bench.work.items().find(({ start }) => start >= item.start) ?? bench.work.items().at(-1));
      else bench.moveOnFrom(item);
    },
    flag,
    historical: toggleFlag("historical"),
    obsolete: toggleFlag("obsolete"),
    broader: mark("broader"),
    unsure: mark("unsure"),
    typo: writeIn("typo"),
    comment: writeIn("comment"),
    nudge(item, how) {
      const [edge, direction] = how.split(" ");
      const span = bench.text.nudged(item, edge, Number(direction));
      if (span && item.id) actions.update(item, span, `move the span to “${span.text}”`);
      else if (span) picker.open(span, item);
    },
    reselect(item) {
      bench.reselecting = item.id && bench.reselecting !== item.id ? item.id : null;
      bench.draw();
    },
  };
}

export function listenToCards(bench, commands) {
  const list = bench.cards.element;
  const itemAt = (event) => bench.find(event.target.closest("[data-key]")?.dataset.key);
  let isPressed = false;
  // A card opens on the click, not on the press: opening moves the button that is being pressed.
  list.addEventListener("mousedown", () => (isPressed = true));
  addEventListener("mouseup", () => (isPressed = false));
  list.addEventListener("focusin", (event) => {
    const item = itemAt(event);
    if (item && !isPressed && item !== bench.active) bench.activate(item, { focus: false });
  });
  list.addEventListener("click", (event) => {
    const [item, button] = [itemAt(event), event.target.closest("[data-command]")];
    if (item && button) commands[button.dataset.command](item, button.value);
    else if (item && item !== bench.active) bench.activate(item);
  });
  list.addEventListener("input", (event) => {
    const [item, { name, value }] = [itemAt(event), event.target];
    if (name === "flag") commands.flag(item, value);
    else if (name === "broader" || name === "unsure") commands[name](item);
    else bench.actions.update(item, { [name]: value.replace(NOT_TEXT, "") }, `write the ${name} on “${item.text}”`, `${item.id} ${name}`);
  });
  list.addEventListener("submit", (event) => {
    event.preventDefault();
    bench.activate(itemAt(event));
  });
}
