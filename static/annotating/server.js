// Requests to the server. Whatever goes wrong is a `RequestError` of a kind that the page can put into words.
const TIMEOUT_MS = 20_000;
const REACHING_TIMEOUT_MS = 6000; // someone is waiting for a page meanwhile

export class RequestError extends Error {
  /** `kind` is "unreachable", "signed-out", "other-account" or "corrected". `detail` is any reason of the server's. */
  constructor(kind, detail = "", status = 0) {
    super(kind);
    this.kind = kind;
    this.detail = detail;
    this.status = status;
  }
}

/** Says why something, such as "Checking", could not be done. */
export function whyNeedsServer(subject, error) {
  if (error.kind === "unreachable") return `${subject} needs the server, which can't be reached.`;
  return error.kind === "signed-out" ? "Your sign-in has expired." : "Another account has signed in here.";
}

export const changesUrl = document.getElementById("saving").dataset.url;
let csrfToken = JSON.parse(document.body.getAttribute("hx-headers"))["X-CSRFToken"];

/** `format` is "json" or "text". */
export async function get(url, query = {}, format = "json") {
  const response = await request(`${url}${url.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`);
  return bodyOf(response, format);
}

/** Asks the address for which the server keeps threads free, so that a busy server is not taken for a dead one. */
export async function isReachable() {
  try {
    const response = await request(`${changesUrl}?`, { signal: AbortSignal.timeout(REACHING_TIMEOUT_MS) });
    await bodyOf(response, "json");
    return true;
  } catch (error) {
    return error.kind !== "unreachable"; // it may have answered that the sign-in has expired
  }
}

export async function post(url, data, { format = "json", keepalive = false } = {}) {
  const body = JSON.stringify(data);
  const send = () => {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": csrfToken };
    return request(url, { method: "POST", body, keepalive, headers });
  };
  let response = await send();
  if (response.status === 403) {
    csrfToken = (await get(changesUrl)).token; // signing in again replaces the token
    response = await send();
  }
  return bodyOf(response, format);
}

async function request(url, options) {
  try {
    return await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
  } catch {
    throw new RequestError("unreachable");
  }
}

async function bodyOf(response, format) {
  if (response.type === "opaqueredirect") throw new RequestError("signed-out");
  if (response.status === 409) throw new RequestError("other-account");
  if (response.status === 410) throw new RequestError("corrected");
  if (response.status === 503) throw new RequestError("unreachable", await detailOf(response));
  if (response.status === 400) throw new RequestError("unreachable", await detailOf(response), 400);
  if (!response.ok) throw new RequestError("unreachable", "", response.status);
  try {
    return await response[format]();
  } catch {
    throw new RequestError("unreachable"); // cut short, or a hotel's network answering in the server's place
  }
}

async function detailOf(response) {
  try {
    return (await response.json()).detail;
  } catch {
    return ""; // a proxy's own page
  }
}
