// "Copy as CSV" puts on the clipboard what the link beside it would download.

async function fetched(address) {
  const response = await fetch(address, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  return new Blob([await response.text()], { type: "text/plain" });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const link = button.parentElement.querySelector("a[download]");
  const status = button.parentElement.querySelector("[role=status]");
  button.hidden = !navigator.clipboard?.write; // there is none on plain HTTP
  button.addEventListener("click", async () => {
    status.textContent = "Copying…";
    try {
      // Safari allows the write only during the click, so it is handed the promise.
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": fetched(link.href) })]);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "That could not be copied; download it instead.";
    }
  });
}
