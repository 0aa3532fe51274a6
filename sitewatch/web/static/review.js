// Keys, and the few things that are nicer without a reload. Every view also works without this.
const all = selector => [...document.querySelectorAll(selector)];

async function post(form) {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, {method: "POST", body, headers: {Accept: "application/json"}});
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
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

function move(step) {
  const entries = all(".entry");
  const at = entries.indexOf(document.activeElement.closest(".entry"));
  const entry = entries[at < 0 ? 0 : at + step];
  entry?.querySelector("h3 a").focus({preventScroll: true});
  entry?.scrollIntoView({block: "nearest"});
}

// A key presses the control that has it as `data-key`: the chosen event's, else the view's.
function press(key) {
  const entry = document.activeElement.closest(".entry");
  const controls = all("[data-key]").filter(control => control.dataset.key === key);
  const control = controls.find(each => entry?.contains(each)) ?? controls.find(each => !each.closest(".entry"));
  if (control) control.matches("input, textarea") ? control.focus() : control.click();
  else if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
  else return false;
  return true;
}

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (press(event.key)) event.preventDefault();
});

for (const form of all("form[data-read]")) {
  form.addEventListener("submit", event => {
    event.preventDefault();
    markRead(form).catch(() => form.submit());
  });
  // Opening an event marks it, but from here: a GET changes nothing, and never waits for a run.
  if (form.dataset.read === "now") markRead(form).catch(() => {});
}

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

// An entry that is clicked, or that the address names, becomes the chosen one.
for (const entry of all(".entry")) {
  const choose = () => entry.querySelector("h3 a").focus({preventScroll: true});
  entry.addEventListener("focus", choose);
  if (entry === document.activeElement) choose();
}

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
