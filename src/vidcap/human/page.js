const find = (selector) => document.querySelector(selector);
const video = find("video");
const ranking = about.task === "relevance";
const writing = about.task === "captions";
let name, answers, at;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function storageKey() {
  return JSON.stringify(["vidcap", about.study, about.page, name.toLowerCase()]);
}

// A browser may refuse storage. The page then works, but forgets on closing.
function recall() {
  try {
    return JSON.parse(localStorage.getItem(storageKey()));
  } catch {
    return null;
  }
}

function remember() {
  try {
    localStorage.setItem(storageKey(), JSON.stringify(answers));
  } catch {
    window.onbeforeunload = () => true;
  }
}

function isAnswered(answer) {
  return writing ? answer.trim() !== "" : !answer.includes(null);
}

function refresh() {
  for (const radio of document.querySelectorAll("[type=radio]")) {
    radio.checked = answers[at][radio.name] === Number(radio.value);
  }
  find("#next").disabled = !isAnswered(answers[at]) || !find("#fault").hidden;
}

function answer(value) {
  answers[at] = value;
  remember();
  refresh();
}

function choose(row, number) {
  answer(answers[at].map((old, other) => (other === row ? number : ranking && old === number ? null : old)));
}

function drawChoices() {
  const top = ranking ? sentences[at].length : 5;
  const numbers = Array.from({ length: top }, (_, index) => index + 1);
  const [worst, best] = ranking ? ["Least\nrelevant", "Most\nrelevant"] : ["Worst", "Best"];
  const table = find("table");
  table.replaceChildren();
  const head = add(add(table, "thead"), "tr");
  add(head, "th");
  for (const number of numbers) {
    add(head, "th", { textContent: `${number === top ? best : number === 1 ? worst : ""}\n${number}` });
  }
  const body = add(table, "tbody");
  sentences[at].forEach((sentence, row) => {
    const line = add(body, "tr");
    add(line, "th", { scope: "row", textContent: sentence });
    for (const number of numbers) {
      const radio = { type: "radio", name: row, value: number, ariaLabel: `${number}: ${sentence}` };
      add(add(add(line, "td"), "label"), "input", radio).onchange = () => choose(row, number);
    }
  });
}

function show(place) {
  at = place;
  const finished = at === answers.length;
  find("#welcome").hidden = true;
  find("#work").hidden = finished;
  find("#done").hidden = !finished;
  if (finished) return video?.pause();
  find("#place").textContent = `Item ${at + 1} of ${answers.length}`;
  find("progress").value = at;
  find("#back").disabled = at === 0;
  find("#fault").hidden = true;
  if (video) {
    URL.revokeObjectURL(video.src);
    const bytes = Uint8Array.from(atob(clips[at]), (character) => character.charCodeAt(0));
    video.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  }
  if (writing) {
    find("#caption").value = answers[at];
    find("#caption").focus();
  } else {
    drawChoices();
  }
  refresh();
}

find("#welcome").onsubmit = (event) => {
  event.preventDefault();
  name = find("#name").value.trim();
  answers = recall() ?? sentences.map((each) => (writing ? "" : each.map(() => null)));
  find("#examples")?.removeAttribute("open");
  const unanswered = answers.findIndex((each) => !isAnswered(each));
  show(unanswered < 0 ? answers.length : unanswered);
};

find("#work").onsubmit = (event) => {
  event.preventDefault();
  show(at + 1);
};

find("#back").onclick = find("#review").onclick = () => show(at - 1);

find("#caption")?.addEventListener("input", (event) => answer(event.target.value));

video?.addEventListener("error", () => {
  find("#fault").hidden = false;
  refresh();
});

find("#save").onclick = () => {
  const file = new Blob([JSON.stringify({ ...about, name, answers })], { type: "application/json" });
  const download = `${about.task}-${about.page}-${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
};
