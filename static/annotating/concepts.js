// What the server says of a concept, fetched once a page.
import { get } from "./server.js";

const fetched = new Map();

/** Its description as an element, or null if that can't be had now. */
export async function descriptionOf(url, concept) {
  if (!fetched.has(concept)) fetched.set(concept, get(url, { q: concept }, "text"));
  try {
    return new DOMParser().parseFromString(await fetched.get(concept), "text/html").body.firstElementChild;
  } catch {
    fetched.delete(concept);
    return null;
  }
}

export async function definitionOf(url, concept) {
  return (await descriptionOf(url, concept))?.querySelector(".definition")?.textContent;
}
