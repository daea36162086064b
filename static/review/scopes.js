// A scope is a name (`term`, `source`, `suggested`) or, with the keys of neighbours `before` or `after` it, a part of
// one. `annotator/checking/records.py` has the same rules.
import { pick } from "../annotating/change.js";

const NAME_FIELDS = ["term", "source", "suggested"];

export const scopeOf = (thing) => pick(thing, [...NAME_FIELDS, "before", "after"]);
export const wholeNameOf = (thing) => ({ ...scopeOf(thing), before: "", after: "" });
export const keyOfScope = (thing) => JSON.stringify(scopeOf(thing));
export const keyOfLine = (line) => `${line.passage}:${line.start}:${line.end}`;
export const sameName = (a, b) => NAME_FIELDS.every((field) => a[field] === b[field]);
export const sameScope = (a, b) => keyOfScope(a) === keyOfScope(b);
export const wordsOf = (key) => key.split(" ").filter(Boolean);
export const neighbourCount = (scope) => wordsOf(scope.before).length + wordsOf(scope.after).length;

/** Whether a line, or a narrower scope, has the neighbours that `scope` asks for. */
export function hasNeighbours(scope, { before, after }) {
  const follows = !scope.before || ` ${before}`.endsWith(` ${scope.before}`);
  const precedes = !scope.after || `${after} `.startsWith(`${scope.after} `);
  return follows && precedes;
}

/** The part of `scope` that shares so many words with a line on one `side`; null if the line has fewer. */
export function partAround(scope, line, side, count) {
  const words = wordsOf(line[side]);
  if (count > words.length) return null;
  const shared = side === "before" ? words.slice(-count) : words.slice(0, count);
  return { ...scopeOf(scope), [side]: shared.join(" ") };
}

/** A line's words, with so many more on each side, or fewer. They keep their size where there are not so many. */
export function spanOf(line, wordsBefore = 0, wordsAfter = 0) {
  const [first, last] = [line.starts[wordsBefore], line.ends[wordsAfter]];
  if (!(first <= last)) return spanOf(line);
  return { first, last, text: line.pieces.slice(first, last + 1).join("") };
}

/** A scope's neighbours as one of its lines prints them. */
export function printedNeighbours(scope, line) {
  const own = spanOf(line);
  const wide = spanOf(line, wordsOf(scope.before).length, wordsOf(scope.after).length);
  const words = (first, end) => line.pieces.slice(first, end).join("");
  return {
    before: words(wide.first, own.first).replace(/[\s\p{Pd}]+$/u, "") || scope.before,
    after: words(own.last + 1, wide.last + 1).replace(/^(['’]s)?[\s\p{Pd}]+/iu, "") || scope.after,
  };
}
