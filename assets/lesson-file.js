// In the lesson's one file, the menu shows one step at a time. The address's # names it.

const [back, menu, next] = document.querySelector(".gi-menu").children;
const title = document.querySelector("h1");

function show() {
  menu.value = location.hash.slice(1);
  menu.selectedIndex = Math.max(0, menu.selectedIndex);
  const [chosen] = menu.selectedOptions;
  const step = chosen.value.replace("tour-", "");
  document.body.classList.toggle("gi-touring", step !== chosen.value);
  for (const host of document.querySelectorAll("[data-step]")) host.parentNode.hidden = host.dataset.step !== step;
  for (const [button, to] of [[back, chosen.previousElementSibling], [next, chosen.nextElementSibling]]) {
    button.disabled = !to;
    button.onclick = () => (location.hash = to.value);
  }
  title.textContent = chosen.textContent;
}

menu.onchange = () => (location.hash = menu.value);
addEventListener("hashchange", show);
show();
