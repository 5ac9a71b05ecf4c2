// Comforts only: every page works without this script.

const REFRESH_MS = 3000;

document.addEventListener("keydown", (event) => {
  if (!event.key || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "Escape" && document.querySelector(":popover-open")) return;
  const step = { j: 1, k: -1 }[event.key];
  const rows = [...document.querySelectorAll("a.row")];
  const target = step
    ? rows[Math.max(0, rows.indexOf(document.activeElement) + step)]
    : [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (step || target.matches("input")) target.focus();
  else target.click();
});

// An address to share should hold only the filters that are set.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("mouseover", ({ target }) => {
  if (target.matches("time")) target.title = `${new Date(target.dateTime).toLocaleString()} where you are`;
});

const isInUse = (main) =>
  !getSelection().isCollapsed ||
  main.querySelector("input:focus, pre:focus, pre:hover, svg:hover, a:active") ||
  [...main.querySelectorAll("pre")].some((text) => text.scrollTop > 0);

function replace(main, fresh) {
  const links = (root) => [...root.querySelectorAll("a")];
  const focused = main.contains(document.activeElement) && document.activeElement.getAttribute("href");
  main.replaceWith(fresh);
  links(fresh)
    .find((link) => link.getAttribute("href") === focused)
    ?.focus({ preventScroll: true });
}

// Unlike fetch, this gives a parsed document, so no text is ever turned into markup here.
function refresh() {
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  if (document.hidden) return void setTimeout(refresh, REFRESH_MS);
  const began = performance.now();
  const request = new XMLHttpRequest();
  request.open("GET", location.href);
  request.responseType = "document";
  request.timeout = 10 * REFRESH_MS;
  request.onloadend = () => {
    if (request.response?.querySelector("main.gate")) return location.reload();
    const fresh = request.status === 200 && request.response?.querySelector("main");
    document.querySelector("#offline").hidden = Boolean(fresh);
    if (fresh && !isInUse(main)) replace(main, fresh);
    // Counting a large backlog is slow, and an open page must not keep the store busy.
    setTimeout(refresh, Math.max(REFRESH_MS, fresh ? 10 * (performance.now() - began) : 0));
  };
  request.send();
}
setTimeout(refresh, REFRESH_MS / 3);
