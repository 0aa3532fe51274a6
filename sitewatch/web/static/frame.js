// The only script in a capture's frame, and only while an element is being picked.
// The frame has no origin, so all that it can do is send the element's number to the form.
const NUMBER = "data-sitewatch", POINTED = "data-sitewatch-pointed", MARKED = "data-sitewatch-marked";

function give(attribute, elements) {
  for (const old of document.querySelectorAll(`[${attribute}]`)) old.removeAttribute(attribute);
  for (const element of elements) element?.setAttribute(attribute, "");
}

addEventListener("mouseover", event => give(POINTED, [event.target.closest(`[${NUMBER}]`)]));
addEventListener("mouseout", () => give(POINTED, []));
addEventListener("click", event => {
  event.preventDefault();
  const element = event.target.closest(`[${NUMBER}]`);
  if (element) parent.postMessage({picked: Number(element.getAttribute(NUMBER))}, "*");
}, true);
addEventListener("message", event => {
  if (event.source !== parent || !event.data.marked) return;
  const elements = event.data.marked.map(number => document.querySelector(`[${NUMBER}="${number}"]`));
  give(MARKED, elements);
  // One that was found by its text may be in a closed tab.
  for (let around = elements[0]; around; around = around.parentElement) {
    around.setAttribute("data-sitewatch-shown", "");
    around.removeAttribute("hidden");
    if (around.localName === "details") around.open = true;
  }
  elements[0]?.scrollIntoView({block: "nearest"});
});
