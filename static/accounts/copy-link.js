const link = document.getElementById("new-link");
const button = document.getElementById("copy-link");

link.addEventListener("focus", () => link.select());
button.addEventListener("click", async () => {
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    button.textContent = "Copied";
  } catch {
    // Browsers give the clipboard only to sites on HTTPS or localhost.
    button.textContent = "Selected: press Ctrl+C";
  }
});
