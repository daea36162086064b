// Asking the server. Whatever goes wrong is a `Trouble` of a kind that the page can put into words.
const PATIENCE = 20_000;

export class Trouble extends Error {
  /** `kind` is "unreachable", "signed-out" or "other-account". `detail` is the server's own word on why it can't work. */
  constructor(kind, detail = "") {
    super(kind);
    this.kind = kind;
    this.detail = detail;
  }
}

let token = JSON.parse(document.body.getAttribute("hx-headers"))["X-CSRFToken"];
export const changesUrl = document.getElementById("saving").dataset.url;

async function request(url, options) {
  try {
    return await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(PATIENCE), ...options });
  } catch {
    throw new Trouble("unreachable");
  }
}

async function detailIn(response) {
  try {
    return (await response.json()).detail;
  } catch {
    return ""; // a proxy's own page
  }
}

async function read(response, form) {
  if (response.type === "opaqueredirect") throw new Trouble("signed-out");
  if (response.status === 409) throw new Trouble("other-account");
  if (response.status === 503) throw new Trouble("unreachable", await detailIn(response));
  if (!response.ok) throw new Trouble("unreachable");
  try {
    return await response[form]();
  } catch {
    throw new Trouble("unreachable"); // cut short, or a hotel's network answering in the server's place
  }
}

export async function get(url, query = {}, form = "json") {
  return read(await request(`${url}?${new URLSearchParams(query)}`), form);
}

export async function post(url, data, { form = "json", keepalive = false } = {}) {
  const body = JSON.stringify(data);
  const send = () =>
    request(url, { method: "POST", body, keepalive, headers: { "Content-Type": "application/json", "X-CSRFToken": token } });
  let response = await send();
  if (response.status === 403) {
    ({ token } = await get(changesUrl)); // signing in again replaces the token
    response = await send();
  }
  return read(response, form);
}
