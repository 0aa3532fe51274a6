// "Mute this": a click in the capture, or on a tick, asks for the form anew with that choice.
const form = document.querySelector("#mute"), frame = document.querySelector("iframe");

addEventListener("message", event => {
  if (event.source !== frame?.contentWindow || !Number.isInteger(event.data.picked)) return;
  const query = new URLSearchParams(new FormData(form));
  query.set("pick", event.data.picked);
  location.assign(`${form.action}?${query}`);
});
form.addEventListener("change", event => {
  if (["checkbox", "radio"].includes(event.target.type)) form.requestSubmit();
});
