"use strict";
// Every page works as plain forms and links. This gives them keys, and swaps pages in without a reload.
// Steps run one after another, so a key that is pressed early acts on the page that it was meant for.
const trouble = document.getElementById("trouble");
let steps = Promise.resolve();
let stoppedAt = -1; // keys pressed before a refusal are dropped, so that it is seen
let waiting = 0;
let typedAhead = null;
let shown = location.href; // after Back, the address is already another page's

function queue(step) {
  const time = performance.now();
  waiting++;
  steps = steps.then(() => time > stoppedAt && step()).catch(fail).finally(() => waiting--);
}

function fail(error) {
  stoppedAt = performance.now();
  const cause = error instanceof TypeError ? "The server does not answer. Is `autograder mark` running?" : error.message;
  trouble.textContent = `That was not saved or shown. ${cause}`;
  trouble.hidden = false;
}

// What is the same stays, so the model answer keeps its place and its maths is not laid out again.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const isFrame = old.matches?.(":is(main, div, section, aside, form, button, span):not(.writing)");
  const isAlike = isFrame && old.cloneNode().isEqualNode(fresh.cloneNode());
  if (!isAlike || old.childNodes.length !== fresh.childNodes.length) return old.replaceWith(fresh);
  const children = [...fresh.childNodes];
  [...old.childNodes].forEach((child, index) => update(child, children[index]));
}

async function show(address, options, isBack) {
  const response = await fetch(address, options);
  const text = await response.text();
  if (!response.headers.get("Content-Type").startsWith("text/html")) throw new Error(text);
  const main = new DOMParser().parseFromString(text, "text/html").querySelector("main");
  if (!main) throw new Error(response.statusText);
  for (const { id, open } of document.querySelectorAll("details[id]")) {
    main.querySelector(`#${id}`)?.toggleAttribute("open", open);
  }
  document.activeElement?.blur();
  update(document.querySelector("main"), main);
  for (const form of document.forms) form.reset();
  trouble.hidden = true;
  const target = response.url.replace(/\?$/, "");
  const isNew = target !== location.href.replace(/\?$/, "");
  if (isNew && (response.redirected || !options)) history[isBack ? "replaceState" : "pushState"](null, "", target);
  if (response.redirected || !options) shown = target;
  if (isNew || !response.ok) scrollTo(0, 0);
  if (!response.ok) stoppedAt = performance.now();
  return response.ok;
}

function send(form, button) {
  const fields = new URLSearchParams(new FormData(form));
  if (button?.name) fields.set(button.name, button.value);
  if (form.method !== "post") return show(`${location.pathname}?${fields}`);
  return show(form.getAttribute("action") ?? shown, { method: "POST", body: fields });
}

function edited(selector, except) {
  const isEdited = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  const forms = [...document.querySelectorAll(selector)].filter((form) => form !== except);
  return forms.find((form) => [...form.querySelectorAll("input, textarea")].some(isEdited));
}

// What was typed is saved, or asked about, before anything else replaces the page.
async function mayLeave(except) {
  if (edited("[data-keeps]", except) && !confirm("What you typed is not saved. Go on without it?")) return false;
  const unsaved = edited("[data-saves]", except);
  return !unsaved || send(unsaved);
}

async function use(element) {
  if (element.matches("input, textarea")) return element.focus();
  if (element.matches("summary")) return element.click();
  if (element.disabled || !(await mayLeave(element.form))) return;
  if ("back" in element.dataset) return history.back();
  return element.href ? show(element.href) : send(element.form, element);
}

addEventListener("click", (event) => {
  const element = event.target.closest("a[href]:not([download]), [data-back]");
  if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  queue(() => use(element));
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  document.activeElement?.blur(); // keys that follow are commands, even before the answer has come
  // A second click may come before the first has been answered, and then belongs to the button's successor.
  const page = shown;
  const isSame = (button) => button.name && button.name === submitter.name && button.value === submitter.value;
  const successor = () => [...document.querySelectorAll("form button")].find(isSame);
  queue(() => {
    if (!submitter) return send(form);
    const button = page === shown && (submitter.isConnected ? submitter : successor());
    return button && use(button);
  });
});

// The digits' row needs Shift on some keyboards, so it goes by the key's place.
const nameOf = ({ code, key }) => /^Digit(\d)$/.exec(code)?.[1] ?? (key.length > 1 ? key : key.toLowerCase());

addEventListener("keydown", (event) => {
  const field = event.target.closest("input, textarea");
  if (field && event.key === "Escape") return field.blur();
  if (typedAhead !== null) {
    typedAhead += event.key.length === 1 ? event.key : "";
    return event.preventDefault();
  }
  const isChord = event.ctrlKey || event.metaKey;
  if (event.altKey || event.repeat || (isChord ? event.key !== "Enter" || !field : field)) return;
  if (event.key === "Enter" && !isChord && event.target.matches(":is(a, button, summary):focus-visible")) return;
  const key = isChord ? "Control+Enter" : nameOf(event);
  const find = () => (field?.form?.isConnected ? field.form : document).querySelector(`[data-key~="${CSS.escape(key)}"]`);
  const element = find();
  if (!element && !waiting) return;
  event.preventDefault();
  field?.blur();
  if (!element?.matches("input, textarea")) return queue(() => find() && use(find()));
  // Until the field has the focus, keys are its text and no commands.
  typedAhead = "";
  steps = steps.then(() => {
    const target = find();
    target?.focus();
    target?.setRangeText(typedAhead, target.value.length, target.value.length, "end");
    typedAhead = null;
  });
});

addEventListener("popstate", () => {
  const address = location.href;
  queue(async () => (await mayLeave()) && show(address, undefined, true));
});
addEventListener("beforeunload", (event) => (waiting || edited("[data-saves], [data-keeps]")) && event.preventDefault());
if (location.search.includes("token=")) history.replaceState(null, "", location.pathname);

setInterval(async () => {
  const status = await fetch("/status").then((response) => response.text(), () => "The server does not answer.");
  document.getElementById("status")?.replaceChildren(status);
}, 2000);
