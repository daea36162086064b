// A change is the `state` that something should now have, and the values that its altered fields had `before`.
// The server applies it only if those values still stand, which is why no window can overwrite another.
const ALTERED_TOGETHER = [
  ["start", "end", "text"],
  ["concept", "label"],
  ["status", "skip_reason"],
];

export function pick(object, names) {
  return Object.fromEntries(names.map((name) => [name, object[name]]));
}

/** Null if the fields already have these values. */
export function makeChange(kind, passage, current, fields) {
  const altered = Object.keys(fields).filter((name) => fields[name] !== current[name]);
  if (!altered.length) return null;
  const names = altered.flatMap((name) => ALTERED_TOGETHER.find((group) => group.includes(name)) ?? name);
  // The server works these out for other words unless they are given, and undo must bring back just what was there.
  if (names.includes("text")) names.push("flag", "flag_source", "typo");
  return { kind, passage, state: { ...current, ...fields }, before: pick(current, names) };
}

/** The fields that a change alters, with their new values. */
export function alteredFields(change) {
  return pick(change.state, Object.keys(change.before));
}

export function reversed(change) {
  return { ...change, state: { ...change.state, ...change.before }, before: alteredFields(change) };
}

/** `crypto.randomUUID` is missing on a site that is served without TLS. */
export function uuid() {
  const digit = () => crypto.getRandomValues(new Uint8Array(1))[0] & 15;
  return "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => digit().toString(16));
}
