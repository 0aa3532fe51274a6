// Keys, and the few things that are nicer without a reload. Every view also works without this.
const all = selector => [...document.querySelectorAll(selector)];

async function post(form) {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, {method: "POST", body, headers: {Accept: "application/json"}})
    .catch(() => { throw new Error("sitewatch does not answer. See that it runs, and try again."); });
  const answer = await response.json().catch(() => ({error: `${response.status} ${response.statusText}`}));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

async function markRead(form) {
  const wasUnread = form.elements.read.value === "yes";
  const {unread} = await post(form);
  form.elements.read.value = wasUnread ? "no" : "yes";
  form.closest(".entry")?.classList.toggle("unread", !wasUnread);
  form.querySelector("[data-label]").textContent = wasUnread ? "Mark as unread" : "Mark as read";
  const count = document.querySelector("#unread");
  count.firstChild.textContent = unread.toLocaleString("en");
  count.hidden = !unread;
}

// The entry that the keys act on. It stays chosen wherever the focus goes.
let chosen;

function choose(entry) {
  chosen?.classList.remove("chosen");
  (chosen = entry).classList.add("chosen");
}

function goTo(entry) {
  entry?.querySelector("h3 a").focus({preventScroll: true});
  entry?.scrollIntoView({block: "nearest"});
}

function move(step) {
  const entries = all(".entry"), beyond = document.querySelector(`[data-beyond="${step}"]`);
  const entry = entries[chosen ? entries.indexOf(chosen) + step : 0];
  if (!entry && beyond) location.assign(beyond.href + (step > 0 ? "#first" : "#last"));
  else goTo(entry);
}

// A key presses the control that has it as `data-key`: the chosen event's, its alert's, or the view's.
function press(key) {
  const owners = [chosen, chosen?.closest(".alert"), null];
  const controls = all("[data-key]").filter(control => control.dataset.key === key);
  const [control] = owners.flatMap(owner => controls.filter(each => each.closest(".entry, .alert") === owner));
  if (control) control.matches("input, textarea") ? control.focus() : control.click();
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else if (key === "Enter" && chosen && document.activeElement === document.body) chosen.querySelector("h3 a").click();
  else return false;
  return true;
}

function leave(field) {
  const note = field.closest(".entry [data-note]");
  if (note) note.hidden = !note.elements.text.value;
  field.blur();
  goTo(chosen);
}

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") leave(event.target);
  } else if (press(event.key)) event.preventDefault();
});

for (const entry of all(".entry")) {
  entry.addEventListener("focusin", () => choose(entry));
  entry.addEventListener("focus", () => entry.querySelector("h3 a").focus({preventScroll: true}));
}
const named = [location.hash.slice(1), `event-${new URLSearchParams(location.search).get("at")}`];
const ends = {"#first": all(".entry").at(0), "#last": all(".entry").at(-1)};
goTo(ends[location.hash] ?? named.map(id => document.getElementById(id)?.closest(".entry")).find(Boolean));

for (const anchor of all("input[name=anchor]")) anchor.form.addEventListener("submit", () => {
  if (chosen && anchor.closest(".alert")?.contains(chosen)) anchor.value = chosen.id;
});

// A capture runs no script that could pass keys on, so after a click in one the focus is taken back.
// It is lent again for a moment when Ctrl goes down, so that a selection there can be copied.
let clickedFrame, isTabbing = false;
addEventListener("blur", () => setTimeout(() => {
  const frame = document.activeElement;
  if (!frame.matches("iframe") || isTabbing || frame.dataset.lent) return;
  (clickedFrame = frame).blur();
}));
addEventListener("keydown", ({key}) => {
  isTabbing = key === "Tab";
  const frame = clickedFrame;
  if (!frame || !["Control", "Meta"].includes(key) || document.activeElement.matches("input, textarea")) return;
  frame.dataset.lent = "yes";
  frame.focus({preventScroll: true});
  setTimeout(() => { delete frame.dataset.lent; frame.blur(); }, 1000);
});
addEventListener("pointerover", () => isTabbing = false);
addEventListener("pointerdown", () => clickedFrame = null);

// Not after a reload, a form or another layout of the same event, which would undo "mark as unread".
const isOpened = performance.getEntriesByType("navigation")[0].type === "navigate"
  && document.referrer.split("?")[0].replace(/\/notes$/, "") !== location.origin + location.pathname;

for (const form of all("form[data-read]")) {
  // Opening an event marks it, but from here: a GET changes nothing, and never waits for a run.
  let marking = form.dataset.read === "now" && isOpened ? markRead(form).catch(() => {}) : Promise.resolve();
  form.addEventListener("submit", event => {
    event.preventDefault();
    marking = marking.then(() => markRead(form)).catch(() => form.submit());
  });
}

for (const form of all("form[data-note]")) form.addEventListener("submit", async event => {
  event.preventDefault();
  const field = form.elements.text, problem = form.querySelector("[role=alert]");
  if (field.readOnly) return;
  field.readOnly = true;
  try {
    const {id, html} = await post(form);
    if (!document.getElementById(`saved-note-${id}`)) form.insertAdjacentHTML("beforebegin", html);
    field.value = "";
    problem.hidden = true;
    leave(field);
  } catch ({message}) {
    problem.textContent = `Not saved. ${message}`;
    problem.hidden = false;
  }
  field.readOnly = false;
});

for (const button of all("[data-shows]")) button.addEventListener("click", event => {
  event.preventDefault();
  const target = document.getElementById(button.dataset.shows);
  if (target.showModal) return target.showModal();
  target.hidden = false;
  target.querySelector("input:not([type=hidden])").focus();
});

// Not for a choice made with the arrow keys, which would reload at the first step.
let byKey = false;
addEventListener("keydown", () => byKey = true);
addEventListener("pointerdown", () => byKey = false);
for (const select of all(".filters select"))
  select.addEventListener("change", () => byKey || select.form.requestSubmit());

for (const form of all(".filters")) form.addEventListener("focusin", () => form.classList.add("in-use"));

// A preview speaks of the rule as it was sent, so it goes when the rule is edited.
for (const form of all("form[data-previewed]"))
  form.addEventListener("input", () => all(".preview").forEach(part => part.hidden = true));

// A long preview is replayed in turns, one for each request. Editing the rule ends it.
async function finish(preview) {
  for (let turn; !preview.hidden && (turn = preview.querySelector("[data-next-turn]"));) {
    const text = await fetch(turn.dataset.nextTurn).then(response => response.text(), () => "");
    const next = new DOMParser().parseFromString(text, "text/html").querySelector("#preview");
    // Then the view, or the browser, says what went wrong.
    if (!next) return preview.hidden || location.replace(turn.dataset.nextTurn);
    preview.replaceChildren(...next.children);
    preview.ariaBusy = next.ariaBusy;
  }
}
all("#preview").forEach(finish);

// Typing in a field chooses the option that it stands under.
for (const field of all(".choice + input"))
  field.addEventListener("input", () => field.previousElementSibling.control.checked = true);

const progress = document.querySelector("[data-progress]");
if (progress) setInterval(async () => {
  const state = await (await fetch(progress.dataset.progress)).json();
  if (state.done) return location.reload();
  progress.querySelector("p").textContent = state.text;
  if (state.share !== null) progress.querySelector("progress").value = state.share;
}, 500);

// The slider lays the earlier screenshot over the later one. It can also be dragged on them.
for (const slider of all("[data-slider]")) {
  const range = slider.querySelector("[type=range]"), stage = slider.querySelector(".stage");
  const show = () => {
    stage.querySelector(".earlier").setAttribute("width", `${range.value}%`);
    for (const end of ["x1", "x2"]) stage.querySelector("line").setAttribute(end, `${range.value}%`);
  };
  range.addEventListener("input", show);
  for (const type of ["pointerdown", "pointermove"])
    stage.firstElementChild.addEventListener(type, ({buttons, clientX, currentTarget}) => {
      const {left, width} = currentTarget.getBoundingClientRect();
      if (buttons) range.value = 100 * (clientX - left) / width;
      show();
    });
  slider.hidden = false;
  const first = stage.querySelector(".area")?.getBoundingClientRect();
  if (first) stage.scrollTop = first.top - stage.getBoundingClientRect().top - stage.clientHeight / 3;
}
