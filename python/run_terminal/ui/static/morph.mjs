// Brings a part of the page up to date, without moving what someone may be about to click.

const AIMING_MS = 10_000;
let aimsUntil = 0;
addEventListener("pointermove", () => {
  aimsUntil = Date.now() + AIMING_MS;
});

/** Changes only what differs, so that focus, selection and scrolling stay where they are. */
export function morph(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType === Node.TEXT_NODE && fresh.nodeValue?.startsWith(node.nodeValue)) {
    node.appendData(fresh.nodeValue.slice(node.length));
  } else if (node.nodeName === "DETAILS" && fresh.nodeName === "DETAILS") {
    morphChildren(node, fresh); // It stays open or closed.
  } else if (!node.cloneNode().isEqualNode(fresh.cloneNode())) node.replaceWith(fresh);
  else if (mustHoldStill(node)) morphInPlace(node, fresh);
  else morphChildren(node, fresh);
}

function morphChildren(node, fresh) {
  const [olds, news] = [[...node.childNodes], [...fresh.childNodes]];
  for (const [at, child] of news.entries()) olds[at] ? morph(olds[at], child) : node.append(child);
  for (const child of olds.slice(news.length)) child.remove();
}

/** Rows with buttons always do, since a finger gives no warning. Others do while aimed at. */
function mustHoldStill(node) {
  if (node.nodeName !== "TBODY" || !node.querySelector("[data-run]")) return false;
  const isPointedAt = node.matches(":hover") && Date.now() < aimsUntil;
  return isPointedAt || node.querySelector("button") !== null;
}

/** A row that has left the list keeps its place, and a new one goes to the end. */
function morphInPlace(body, fresh) {
  const news = new Map([...fresh.rows].map((row) => [row.dataset.run, row]));
  for (const row of [...body.rows]) {
    const update = news.get(row.dataset.run);
    news.delete(row.dataset.run);
    if (update) morph(row, update);
    else {
      row.classList.add("gone");
      row.querySelector("fieldset")?.setAttribute("disabled", "");
    }
  }
  body.append(...news.values());
}
