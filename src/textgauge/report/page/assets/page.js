// The switches between metrics and between ratings, and the buttons that copy.

document.documentElement.classList.add("live");

for (const select of document.querySelectorAll("[data-switch]")) {
  const name = select.dataset.switch;
  const show = () => {
    for (const panel of document.querySelectorAll(`[data-${name}]`)) {
      panel.classList.toggle("aside", Number(panel.dataset[name]) !== select.selectedIndex);
    }
  };
  select.addEventListener("change", show);
  show();
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => (button.textContent = label), 2000);
  });
}
