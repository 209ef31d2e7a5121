"use strict";
// Lists show one page at a time, and a student's details are unpacked when opened, so any class stays quick.
const byId = (id) => document.getElementById(id);
const data = (id) => JSON.parse(byId(id)?.textContent ?? "{}");
const assignment = data("assignment");
const grades = data("grades").map((grade, position) => ({ ...grade, position }));
const points = (value) => (typeof value === "number" ? String(Math.round(value * 100) / 100) : (value ?? ""));
const words = new Intl.Collator(undefined, { numeric: true });
const urgency = { error: 0, needs_review: 1, ok: 2, excused: 3, missing: 4 };

// Strings become text nodes, so nothing that a student wrote is read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const cell = (className, ...children) => make("td", { className }, ...children);
const pill = (grade) => make("span", { className: `pill ${grade.status}` }, grade.status.replace("_", " "));
const opener = (grade, text) => make("a", { href: `#student=${encodeURIComponent(grade.student)}` }, text);
const fullName = (grade) => (grade.name ? `${grade.name} (${grade.student})` : grade.student);
const dialog = document.querySelector("dialog");

// The HTML was sanitised when it was written.
const answerOf = (grade, id) => data(`answers-${grade.position}`)[id];
const answer = (html) => make("div", html ? { innerHTML: html } : { className: "soft", textContent: "No answer." });

async function show(grade) {
  const total = grade.score == null ? "" : ` ${points(grade.score)} / ${points(grade.max_score)} `;
  const details = make("div", {});
  const packed = byId(`details-${grade.position}`)?.textContent;
  if (packed) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    details.innerHTML = await new Response(stream).text(); // escaped when it was written
  }
  for (const source of details.querySelectorAll(".source")) {
    const lines = source.textContent.split("\n").map((line) => make("span", {}, line));
    lines.forEach((line, index) => (line.dataset.line = index + 1));
    source.replaceChildren(...lines);
  }
  const answers = Object.keys(assignment.written).map((id) =>
    make("section", { className: "card" }, make("h2", {}, id), answer(answerOf(grade, id))),
  );
  details.querySelector("#answers")?.append(...answers);
  const notes = grade.review.map((text) => make("p", { className: "note text" }, text));
  byId("who").replaceChildren(fullName(grade), make("span", { className: "soft" }, total), pill(grade));
  byId("details").replaceChildren(...notes, details);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

// The open student is in the address, so that Back closes them and a link opens them.
let cameFromList = false;
function follow(event) {
  const id = location.hash.startsWith("#student=") && decodeURIComponent(location.hash.slice("#student=".length));
  const grade = grades.find((grade) => grade.student === id);
  cameFromList = Boolean(grade && event);
  if (grade) show(grade);
  else dialog.close();
}

// Adds a table with a pager to `parent`, and returns the function that fills it.
function pagedTable(parent, size, cells, ...head) {
  let items = [];
  const body = make("tbody", {});
  const label = make("span", {});
  const previous = make("button", { className: "plain" }, "Previous");
  const next = make("button", { className: "plain" }, "Next");
  const pager = make("div", { className: "pager" }, label, previous, next);
  function turnTo(start) {
    const end = Math.min(start + size, items.length);
    body.replaceChildren(...items.slice(start, end).map((item) => make("tr", {}, ...cells(item))));
    if (!items.length) body.append(make("tr", {}, make("td", { className: "soft", colSpan: 3 }, "Nobody.")));
    label.textContent = `${(start + 1).toLocaleString()}–${end.toLocaleString()} of ${items.length.toLocaleString()}`;
    Object.assign(previous, { disabled: !start, onclick: () => turnTo(start - size) });
    Object.assign(next, { disabled: end === items.length, onclick: () => turnTo(end) });
    pager.hidden = items.length <= size;
  }
  parent.append(make("div", { className: "scroll" }, make("table", {}, ...head, body)), pager);
  return (shown) => {
    items = shown;
    turnTo(0);
  };
}

function numberColumn(title, value, tone = () => "") {
  return { title, value, className: "number", cell: (grade) => cell(`number ${tone(grade)}`, points(value(grade))) };
}

function questionColumn([id, most]) {
  const value = (grade) => grade.questions[id];
  return numberColumn(id, value, (grade) => (value(grade) >= most ? "" : value(grade) ? "short" : "zero"));
}

function listStudents(urgentFirst) {
  const columns = [
    { title: "student", value: (g) => g.student, cell: (g) => cell("", opener(g, g.student)) },
    { title: "name", value: (g) => g.name || null, cell: (g) => cell("name", g.name) },
    { title: "status", value: (g) => urgency[g.status], cell: (g) => cell("", pill(g)) },
    numberColumn("score", (g) => g.score, () => "strong"),
    ...Object.entries(assignment.questions).map(questionColumn),
    ...Object.keys(assignment.written).map((id) => numberColumn(id, (g) => g.written[id])),
    ...["manual", "penalty", "override"].map((name) => numberColumn(name, (g) => g[name])),
  ].filter((column) => grades.some((grade) => column.value(grade) != null));
  const headings = columns.map((column, index) => {
    const title = column.title.split(/(?<=_)/).flatMap((part) => [part, make("wbr", {})]);
    const button = make("button", { className: "link", onclick: () => sortBy(index) }, ...title);
    return make("th", { className: column.className ?? "" }, button);
  });
  const head = make("thead", {}, make("tr", {}, ...headings));
  const fill = pagedTable(byId("students"), 25, (grade) => columns.map((column) => column.cell(grade)), head);
  const order = [...urgentFirst];

  function sortBy(index) {
    const sign = headings[index].ariaSort === "ascending" ? -1 : 1;
    const value = columns[index].value;
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    order.sort((one, other) => {
      const [a, b] = [value(one), value(other)];
      if (a == null || b == null) return (a == null) - (b == null);
      return sign * (typeof a === "string" ? words.compare(a, b) : a - b);
    });
    search();
  }

  function search() {
    const wanted = byId("search").value.toLowerCase().split(/[\s_]+/);
    const text = (grade) => `${grade.student} ${grade.name} ${grade.status}`.toLowerCase();
    fill(order.filter((grade) => wanted.every((word) => text(grade).includes(word))));
  }

  byId("search").oninput = search;
  search();
}

function listAnswers(section) {
  const id = section.dataset.question;
  const answers = grades.filter((g) => g.autograded != null).map((g) => [g, answerOf(g, id)]);
  const cells = ([grade, text]) => [
    cell("", opener(grade, fullName(grade))),
    cell("", answer(text)),
    cell("number", id in grade.written ? `${points(grade.written[id])} / ${points(assignment.written[id])}` : ""),
  ];
  pagedTable(section, 25, cells)(answers.sort((one, other) => !one[1] - !other[1]));
}

const urgentFirst = [...grades].sort((a, b) => urgency[a.status] - urgency[b.status] || words.compare(a.student, b.student));
listStudents(urgentFirst);
if (byId("review")) {
  const cells = (g) => [cell("", opener(g, fullName(g))), cell("", pill(g)), cell("text", g.review.join("\n"))];
  pagedTable(byId("review"), 10, cells)(urgentFirst.filter((grade) => urgency[grade.status] < urgency.ok));
}
for (const section of document.querySelectorAll("[data-question]")) {
  section.addEventListener("toggle", () => listAnswers(section), { once: true });
}
dialog.addEventListener("close", () => {
  if (!location.hash.startsWith("#student=")) return;
  if (cameFromList) history.back();
  else history.replaceState(null, "", "#");
});
addEventListener("hashchange", follow);
follow();
