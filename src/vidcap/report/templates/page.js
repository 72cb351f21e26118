"use strict";
const PAGE = 15;
const byId = (id) => document.getElementById(id);
const datasets = JSON.parse(byId("data").textContent);
let models, segments, found, first;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children); // Strings stay text.
  return made;
}

function aside(text) {
  return Object.assign(element("span", text), { className: "about" });
}

function shownModels() {
  return [...byId("models").querySelectorAll("input")].flatMap((box, at) => (box.checked ? [at] : []));
}

function chooseDataset() {
  const dataset = datasets[byId("dataset").selectedIndex];
  models = dataset.models;
  segments = dataset.segments.map(([id, fold, start, end, speech, references, captions]) => {
    const text = [id, speech, ...references].join("\n").toLowerCase();
    return { id, fold, start, end, speech, references, captions, text };
  });
  byId("models").replaceChildren(
    ...models.map((name) => {
      // A sweep's many rows would bury the others.
      const box = Object.assign(element("input"), { type: "checkbox", checked: !name.includes("@") });
      return element("label", box, ` ${name}`);
    }),
  );
  const scored = [...models.keys()].filter((at) => segments.some((each) => each.captions[at]?.[1] != null));
  byId("order").replaceChildren(
    new Option("As in the data set", ""),
    ...scored.flatMap((at) => [
      new Option(`${models[at]}, best first`, `${at} -1`),
      new Option(`${models[at]}, worst first`, `${at} 1`),
    ]),
  );
  search();
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const shown = shownModels();
  const has = (segment, word) =>
    segment.text.includes(word) || shown.some((at) => segment.captions[at]?.[0].toLowerCase().includes(word));
  found = segments.filter((segment) => words.every((word) => has(segment, word)));
  if (byId("order").value) {
    const [at, sign] = byId("order").value.split(" ").map(Number);
    const rank = (segment) => (segment.captions[at]?.[1] == null ? 1000 : sign * segment.captions[at][1]);
    found.sort((one, other) => rank(one) - rank(other));
  }
  show(0);
}

function card(segment) {
  const times = segment.start == null || segment.end == null ? "" : `${segment.start} to ${segment.end} s, `;
  const rows = segment.speech ? [["Speech", element("i", segment.speech)]] : [];
  rows.push([segment.references.length > 1 ? "References" : "Reference", element("b", segment.references.join("\n"))]);
  for (const at of shownModels().filter((at) => segment.captions[at])) {
    const [caption, rouge] = segment.captions[at];
    rows.push([models[at], caption || aside("empty"), " ", aside(`${rouge ?? ""}`)]);
  }
  const list = element("dl", ...rows.flatMap(([name, ...content]) => [element("dt", name), element("dd", ...content)]));
  const title = element("h3", segment.id, " ", aside(`${times}fold ${segment.fold}`));
  return Object.assign(element("article", title, list), { className: "segment" });
}

function show(start) {
  first = start;
  const page = found.slice(first, first + PAGE);
  const [from, to, total] = [first + 1, first + page.length, found.length].map((each) => each.toLocaleString("en"));
  byId("segments").replaceChildren(...page.map(card));
  byId("count").textContent = found.length ? `${from} to ${to} of ${total}` : "No segment matches.";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE >= found.length;
}

byId("dataset").append(...datasets.map((dataset) => new Option(dataset.title)));
byId("dataset").onchange = chooseDataset;
byId("search").oninput = byId("order").onchange = byId("models").onchange = search;
byId("previous").onclick = () => show(first - PAGE);
byId("next").onclick = () => show(first + PAGE);
chooseDataset();
