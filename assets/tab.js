// Streamlit adds to the browser's history whenever the address changes, which is twice for a click
// in the menu and once more on opening a link. Back should undo one action, so only the first
// change after an action adds an entry, and the others amend it.
if (!window.graphInsightHistory) {
  const state = (window.graphInsightHistory = { acted: false });
  const push = history.pushState.bind(history);
  for (const action of ["pointerdown", "keydown", "drop"]) addEventListener(action, () => (state.acted = true), true);
  addEventListener("popstate", () => (state.acted = false), true);
  history.pushState = (...entry) => {
    if (state.acted) push(...entry);
    else history.replaceState(...entry);
    state.acted = false;
  };
}

// In another site's frame only a partitioned cookie is kept, and that needs HTTPS or localhost.
window.graphInsightKeep = (cookie) => {
  const isKept = ["samesite=lax", "samesite=none; secure; partitioned"].some((terms) => {
    document.cookie = `${cookie}; max-age=${365 * 86400}; path=/; ${terms}`;
    return document.cookie.includes(cookie);
  });
  document.body.classList.toggle("gi-cookie-refused", !isKept);
};
