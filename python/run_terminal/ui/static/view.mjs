// Keeps a live page up to date, and asks before an action. Everything else works without it.

const [main, pause, stale] = ["main", "#pause", "#stale"].map((each) =>
  document.querySelector(each),
);
const isLive = () => "live" in main.dataset;
let isPaused = false;

addEventListener("submit", (event) => {
  const { question } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
});

pause.addEventListener("click", () => {
  isPaused = !isPaused;
  pause.textContent = isPaused ? "Resume updates" : "Pause updates";
});

/** Changes only what differs, so that focus, selection and scrolling stay where they are. */
function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType === Node.TEXT_NODE && fresh.nodeValue?.startsWith(node.nodeValue)) {
    node.appendData(fresh.nodeValue.slice(node.length));
  } else if (node.cloneNode().isEqualNode(fresh.cloneNode())) {
    const [olds, news] = [[...node.childNodes], [...fresh.childNodes]];
    for (const [at, child] of news.entries())
      olds[at] ? morph(olds[at], child) : node.append(child);
    for (const child of olds.slice(news.length)) child.remove();
  } else node.replaceWith(fresh);
}

const nameOf = (element) => element.getAttribute("aria-label") ?? element.getAttribute("href");

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main[data-page]");
  if (main.dataset.page === "problem") return response.ok && location.reload();
  if (fresh?.dataset.page !== main.dataset.page) {
    throw new Error(page.querySelector("#cause")?.textContent ?? `status ${response.status}`);
  }
  if (isPaused) return;
  const focused = document.activeElement;
  main.toggleAttribute("data-live", "live" in fresh.dataset);
  morph(main.querySelector("#live"), fresh.querySelector("#live"));
  if (!focused.isConnected) {
    const controls = [...main.querySelectorAll("a, button")];
    controls.find((each) => nameOf(each) === nameOf(focused))?.focus({ preventScroll: true });
  }
}

pause.hidden = !isLive();
for (let took = 0; isLive(); pause.hidden = !isLive()) {
  // The slower the ledger answers, the less often it is asked.
  await new Promise((resolve) => setTimeout(resolve, Math.min(1000 + 4 * took, 30_000)));
  if (isPaused || document.hidden) continue;
  const askedAt = performance.now();
  const problem = await refresh().then(
    () => "",
    (error) => `This page is out of date: ${error.message}`,
  );
  if (stale.textContent !== problem) stale.textContent = problem;
  took = performance.now() - askedAt;
}
