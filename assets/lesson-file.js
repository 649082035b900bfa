// In the lesson's one file, the menu shows one step at a time. The address's # names it.

const [back, menu, next] = document.querySelector(".gi-menu").children;
const title = document.querySelector("h1");

function show() {
  menu.value = location.hash.slice(1);
  menu.selectedIndex = Math.max(0, menu.selectedIndex);
  for (const host of document.querySelectorAll("[data-step]")) host.parentNode.hidden = host.dataset.step !== menu.value;
  [back.disabled, next.disabled] = [menu.selectedIndex === 0, menu.selectedIndex === menu.length - 1];
  title.textContent = menu.selectedOptions[0].textContent;
}

menu.onchange = () => (location.hash = menu.value);
back.onclick = () => (location.hash = menu.options[menu.selectedIndex - 1].value);
next.onclick = () => (location.hash = menu.options[menu.selectedIndex + 1].value);
addEventListener("hashchange", show);
show();
