// Building the page from its templates. Whatever people wrote goes in as text, never as markup.
export const byId = (id) => document.getElementById(id);
export const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const part = (root, name) => root.querySelector(`[data-part="${name}"]`);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Writes each value into the part of that name, and hides the parts that get none. `true` only shows a part. */
export function fill(root, values) {
  for (const [name, value] of Object.entries(values)) {
    const element = part(root, name);
    element.hidden = !value;
    if (value && value !== true) write(element, value);
  }
  return root;
}

export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Tells a screen reader what has just happened. */
export const announce = (message) => write(byId("announcer"), message);
