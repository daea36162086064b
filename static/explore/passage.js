// A hit's passage: the hit is brought into view, and a button goes back to the very place among the lines.
const [arrival] = performance.getEntriesByType("navigation");
const hit = document.querySelector("#hit-passage mark");
if (hit && arrival?.type === "navigate" && !location.hash && hit.getBoundingClientRect().bottom > innerHeight) {
  hit.scrollIntoView({ block: "center" });
}

const back = document.querySelector("#back");
back.hidden = history.length < 2 || !document.referrer.startsWith(`${location.origin}${back.dataset.from}?`);
back.addEventListener("click", () => history.back());
