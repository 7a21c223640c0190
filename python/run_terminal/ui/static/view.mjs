// Keeps a live page up to date, and sends actions from it. Everything else works without it.

import { morph } from "./morph.mjs";

const [main, pause, stale, answer] = ["main", "#pause", "#stale", "#answer"].map((each) =>
  document.querySelector(each),
);
const isLive = () => "live" in main.dataset;
let isPaused = false;
const actions = { begun: 0, ended: 0 };

/** One of the view's own pages. Anything else came from what stands in front of the view. */
async function load(url, method = "GET") {
  const options = { method, redirect: "manual", signal: AbortSignal.timeout(30_000) };
  const response = await fetch(url, options).catch(() => {
    throw new Error("The view cannot be reached.");
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const found = page.querySelector("main[data-page]");
  if (found) return found;
  if (response.status >= 500) throw new Error("The view is not answering.");
  throw new Error("Your login or your link has expired.");
}

const causeIn = (page) => page.querySelector("#cause")?.textContent;

function tell(notice, text) {
  const words = notice.querySelector("span");
  if (words.textContent !== text) words.textContent = text;
}

// The page stays where it is, so that a second click finds the same row, with its buttons off.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.dataset.question && !confirm(form.dataset.question)) return;
  const controls = form.closest("fieldset");
  controls.disabled = true;
  actions.begun++;
  try {
    const page = await load(form.action, "POST");
    tell(answer, causeIn(page));
    controls.disabled = page.dataset.page === "done";
  } catch (error) {
    tell(answer, `${form.querySelector("button").ariaLabel} was not confirmed. ${error.message}`);
    controls.disabled = false;
  }
  actions.ended++;
});

pause.addEventListener("click", () => {
  isPaused = !isPaused;
  pause.textContent = isPaused ? "Resume updates" : "Pause updates";
});

const nameOf = (element) => element.getAttribute("aria-label") ?? element.getAttribute("href");

async function refresh() {
  const { ended } = actions;
  const fresh = await load(main.dataset.live || location.href);
  if (fresh.dataset.page !== main.dataset.page) {
    if (main.dataset.page === "problem") return location.reload();
    throw new Error(causeIn(fresh));
  }
  // What was read before an action had ended would turn its buttons on again.
  if (isPaused || actions.begun > ended) return;
  const focused = document.activeElement;
  main.toggleAttribute("data-live", "live" in fresh.dataset);
  morph(main.querySelector("#live"), fresh.querySelector("#live"));
  if (focused !== document.activeElement && nameOf(focused)) {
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
    (error) => `This page is out of date. ${error.message}`,
  );
  tell(stale, problem);
  took = performance.now() - askedAt;
}
