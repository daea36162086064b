// Sending one reply loads the page again. What was typed in the other boxes is kept for as long as the tab is open.

for (const box of document.querySelectorAll("textarea[data-draft]")) {
  const key = `reply-draft:${document.body.dataset.user}:${box.dataset.draft}`;
  try {
    box.value = sessionStorage.getItem(key) ?? box.value;
    box.addEventListener("input", () => sessionStorage.setItem(key, box.value));
  } catch {
    // The browser allows no storage. Replies can be sent all the same.
  }
}
