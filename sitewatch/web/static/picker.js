// "Watch this": turns a click in the capture, or a typed text, into a proposal in the form.
const form = document.querySelector("#region"), frame = document.querySelector("iframe");
const found = document.querySelector("#found"), wider = document.querySelector("#wider");
const typedInto = new Set(); // a proposal leaves these fields alone
let asked = 0;

async function propose(query) {
  const mine = ++asked;
  const response = await fetch(`${form.dataset.proposals}&${new URLSearchParams(query)}`, {headers: {Accept: "application/json"}});
  const proposal = await response.json();
  if (mine !== asked) return;
  found.textContent = proposal.error ?? proposal.text;
  found.className = proposal.error ? "notice bad" : "notice info";
  if (proposal.error) return;
  form.elements.css.value = proposal.css;
  const keepsNames = "css" in query && form.elements.name.value;
  for (const name of ["name", "kind", "layer"])
    if (!typedInto.has(name) && !keepsNames) form.elements[name].value = proposal[name];
  wider.value = proposal.parent;
  wider.disabled = proposal.parent === null;
  frame.contentWindow.postMessage({marked: proposal.elements}, "*");
  form.dispatchEvent(new Event("input"));
  if (!("css" in query)) found.scrollIntoView({block: "nearest"});
}

addEventListener("message", event => {
  if (event.source === frame.contentWindow && Number.isInteger(event.data.picked))
    propose({element: event.data.picked});
});
wider.addEventListener("click", () => propose({element: wider.value}));
form.addEventListener("input", event => typedInto.add(event.target.name));
form.elements.css.addEventListener("change", event => propose({css: event.target.value}));
document.querySelector("#find").addEventListener("submit", event => {
  event.preventDefault();
  propose({text: event.target.elements.text.value});
});
