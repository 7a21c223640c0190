// The page keeps nothing but the chat's id. All that it shows comes from the ledger.

sessionStorage.chat ??= crypto.randomUUID();
const chat = `/chats/${sessionStorage.chat}`;
const $ = (selector) => document.querySelector(selector);
// These endings need no error, and so may come without a sentence.
const ENDINGS = {
  hard_timeout: "The reply took too long.",
  aborted: "The server shut down before the reply was complete.",
};
const shown = new Set();
const tools = new Map(); // By call id: a resumed run gives the result of an earlier run's call.
const unconfirmed = new Map(); // The id of each message that may or may not have arrived.
let reading = Promise.resolve();

// `append` makes a text node of a string, so nobody's text is ever read as HTML.
function add(parent, tag, className, text = "") {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(text);
  return parent.appendChild(element);
}

async function post(path, body = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(
    () => {},
  );
  $("#problem").textContent = response?.ok ? "" : "That did not get through. Please try again.";
  return response?.ok;
}

// Perhaps only the answer was lost, so a second try has the same id, which starts no second run.
async function submit(input, resumes) {
  const message = JSON.stringify([input, resumes]);
  const id = unconfirmed.get(message) ?? crypto.randomUUID();
  const isTaken = await post(`${chat}/runs`, { id, input, resumes });
  if (isTaken) unconfirmed.delete(message);
  else unconfirmed.set(message, id);
  $("main").scrollTop = 0; // To the end, since the column is reversed.
  await refresh();
  return isTaken;
}

async function showRuns() {
  for (const run of await (await fetch(`${chat}/runs`)).json()) {
    if (shown.has(run.id)) continue;
    shown.add(run.id);
    const isGranted = run.resumes && Object.values(run.input)[0];
    const said = run.resumes ? (isGranted ? "Approve" : "Deny") : run.input;
    add($("#log"), "p", "user", said);
    const reply = add($("#log"), "article", "reply");
    $(".approval")?.remove(); // Only a chat's latest run can be resumed.
    reading = reading.then(() => read(run.id, reply));
  }
}

// If the connection breaks, an EventSource makes another, and asks for what it has not had.
function read(runId, reply) {
  const { promise, resolve } = Promise.withResolvers();
  const source = new EventSource(`/runs/${runId}/events`);
  const paragraphs = new Map();
  const status = add(reply, "p", "status");
  const setBusy = (isBusy) => {
    reply.ariaBusy = isBusy;
    $("#stop").disabled = !isBusy;
  };
  setBusy(true);
  source.onopen = () => status.replaceChildren();
  source.onerror = () => status.replaceChildren("Reconnecting…");
  source.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    const addPart = (className, text) => {
      const part = add(reply, "p", className, text);
      part.dataset.message = event.message;
      return part;
    };
    if (event.type === "data" && event.name === "worker") {
      const verb = reply.querySelector(".author") ? " carries on" : "";
      add(reply, "small", "author", `${event.value} worker${verb}`);
    } else if (event.type === "text") {
      if (!paragraphs.has(event.message)) paragraphs.set(event.message, addPart("text"));
      paragraphs.get(event.message).append(event.text);
    } else if (event.type === "retract") {
      for (const part of reply.querySelectorAll(`[data-message="${event.message}"]`)) part.remove();
    } else if (event.type === "tool_call") {
      tools.set(event.id, addPart("tool", `${event.name} ${JSON.stringify(event.input)}`));
    } else if (event.type === "tool_result") {
      const tool = tools.get(event.id);
      tool?.querySelector(".result")?.remove();
      add(tool ?? reply, "b", "result", ` → ${event.error ?? event.output}`);
    } else if (event.type === "end") {
      source.close();
      status.remove();
      showEnding(runId, reply, event.outcome);
      setBusy(false);
      resolve();
    }
  };
  return promise;
}

function showEnding(runId, reply, { reason, code, error, requests = [] }) {
  // The worker has put a plain sentence in the place of the error's own text.
  // It advises another try only if that is safe.
  if (reason === "cancelled") add(reply, "p", "ending stopped", "Stopped.");
  else if (reason !== "completed")
    add(reply, "p", "ending", error ?? ENDINGS[reason] ?? "The reply broke off.");
  else if (code === "input_lapsed")
    add(reply, "p", "ending stopped", "That request has lapsed, so nothing was refunded.");
  if (reply.nextElementSibling) return; // The chat has moved on.
  for (const request of requests) {
    const approval = add(reply, "p", "approval");
    add(approval, "b", "question", request.message);
    const answer = (isGranted) => () => {
      $("input").focus();
      submit({ [request.id]: isGranted }, runId);
    };
    add(approval, "button", "primary", "Approve").onclick = answer(true);
    add(approval, "button", "", "Deny").onclick = answer(false);
  }
}

async function showWorkers() {
  for (const { name, pid, serves } of await (await fetch("/workers")).json()) {
    const state = pid ? `${serves ? "serving you" : "standing by"}, pid ${pid}` : "restarting…";
    $(`#${name}`).className = pid ? "up" : "down";
    $(`#${name} small`).textContent = state;
  }
}

const refresh = () => Promise.allSettled([showWorkers(), showRuns()]);

$("form").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("input").value;
  $("input").value = "";
  if (!(await submit(text))) $("input").value ||= text;
};
$("#stop").onclick = () => {
  $("input").focus();
  post(`${chat}/stop`);
};
for (const button of $("#suggestions").children) button.onclick = () => submit(button.textContent);
for (const { id } of $("header ul").children) {
  $(`#${id} button`).onclick = () => post(`/workers/${id}/kill`).then(refresh);
}

// The page also catches up by itself, as after a time when both workers were down.
setInterval(refresh, 1000);
refresh();
