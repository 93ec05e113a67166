// The page's state, and its talk with the server. The server holds the game; the page remembers only its key.

import { isCard, label } from "./cards.js";
import { $, classes, fill, html } from "./dom.js";
import { drawReview, stepsOf } from "./review.js";
import { drawOptions, drawScene, handResult, heading, teamName } from "./scene.js";
import { prepareSetup } from "./setup.js";

const MAX_FILE = 5_000_000;
const PROMPTS = {
  auction: "Your bid.",
  discard: "Discard one card.",
  defence: "Will you defend alone?",
  naming: "Name trump.",
  burying: "Bury a card.",
  play: "Your play.",
};

let seat = recall(localStorage, "seat"); // { key, pace }
let reading = recall(sessionStorage, "reading"); // { review, at }
let state = null;
let hint = null;
let busy = false;
let timer;

function recall(storage, name) {
  try {
    return JSON.parse(storage.getItem(`offjack.1.${name}`));
  } catch {
    return null;
  }
}

function remember(storage, name, value) {
  try {
    storage.setItem(`offjack.1.${name}`, JSON.stringify(value));
  } catch {
    storage.removeItem(`offjack.1.${name}`); // too big to keep: better none than a stale one
  }
  return value;
}

async function ask(path, body) {
  const content = body instanceof File ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, body && { method: "POST", ...content }).catch(() => {
    throw new Error("The table does not answer: check that offjack table is still running, then reload.");
  });
  const answer = await response.json().catch(() => ({ detail: "the table ran into a fault: see its terminal" }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

function warn(message) {
  $("alert").textContent = message;
  $("alert").hidden = !message;
}

/** Do one thing at a time, then draw. After a failure the bots wait, so that it is not repeated without end. */
async function attempt(work, waiting) {
  while (busy) await new Promise((resolve) => setTimeout(resolve, 20));
  clearTimeout(timer);
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  if (waiting) $("prompt").textContent = waiting;
  let failure = null;
  try {
    await work();
  } catch (error) {
    failure = error;
  }
  if (failure?.status === 404) seat = state = remember(localStorage, "seat", null);
  if (failure || waiting) warn(failure?.message ?? "");
  busy = false;
  document.body.removeAttribute("aria-busy");
  draw();
  if (!failure || waiting) awaitBots();
}

function awaitBots() {
  if (reading || !state || state.legal.length || state.scene.phase === "done") return;
  const trickEnded = !state.scene.trick.length && state.scene.last_trick.length;
  timer = setTimeout(() => change("advance"), seat.pace * (trickEnded ? 1.8 : 1));
}

/** If another tab has moved the game on, catch up with it. */
function change(kind, move) {
  if (busy) return;
  attempt(async () => {
    state = await ask(`games/${seat.key}/${kind}`, { clock: state.clock, move }).catch((error) => {
      if (error.status !== 409) throw error;
      return ask(`games/${seat.key}`);
    });
    hint = null;
    warn("");
  });
}

function read(review, at = 0) {
  reading = remember(sessionStorage, "reading", review && { review, at });
}

const start = (wish, pace) => attempt(async () => {
  state = await ask("games", wish);
  seat = remember(localStorage, "seat", { key: state.key, pace });
  hint = null;
  read(null);
}, "Shuffling…");

const askForHint = () => attempt(async () => {
  hint = await ask(`games/${seat.key}/hint`);
}, "Thinking…");

const reviewHand = () => attempt(async () => {
  const review = await ask(`games/${seat.key}/review`);
  read(review, Math.max(stepsOf(review).findIndex(({ decision }) => decision?.seat === 0), 0));
}, "Reviewing the hand…");

const openRecord = (file) => attempt(async () => {
  if (file.size > MAX_FILE) throw new Error(`${file.name} is over the limit of 5 MB: check that it is the right file.`);
  const review = await ask("review", file).catch((error) => {
    throw new Error(`${file.name}: ${error.message}`);
  });
  if (!review.deals.length) throw new Error(`${file.name} holds no deals.`);
  read(review);
}, "Reviewing the record…");

function draw() {
  const title = reading ? reading.review.title || reading.review.game : (state?.scene.game ?? "");
  $("title").textContent = title;
  $("download").hidden = !state?.hands_played;
  if (seat) $("download").href = `api/games/${seat.key}/record`;
  fill($("mistakes"));
  document.body.className = reading ? "reviewing" : state ? "playing" : "empty";
  if (reading) {
    const go = (at) => busy || (read(reading.review, at), draw());
    drawReview(reading.review, reading.at, { go, close: () => attempt(() => read(null)) });
  } else if (state) {
    drawGame();
  } else {
    fill($("prompt"), "Play Euchre or Pitch with the bots, or step through a recorded game.");
    fill($("actions"), command("New game", "n", () => $("setup").showModal(), true), command("Open record", "o", () => $("file").click()));
  }
}

const command = (text, key, click, primary) => html("button", { "data-key": key, class: classes({ primary }), click }, text);

function drawGame() {
  const { scene, players, legal } = state;
  const focused = document.activeElement?.dataset.move;
  const advised = hint?.options[0].moves ?? [];
  const play = (move) => change("move", move);
  drawScene(scene, { ...state, play, marks: Object.fromEntries(advised.map((move) => [move, "advised"])) });

  if (scene.phase === "done") {
    const end = state.winner === null ? " The game is cut short here." : ` ${teamName(players, state.winner)} win the game.`;
    fill($("prompt"), handResult(scene, players), state.over && html("b", {}, end));
    const next = state.over ? ["New game", "n", () => $("setup").showModal()] : ["Next hand", "n", () => change("advance")];
    fill($("actions"), command(...next, true), command("Review hand", "r", reviewHand));
  } else {
    const call = (move) =>
      html("button", { "data-move": move, class: classes({ bid: true, advised: advised.includes(move) }), click: () => play(move) }, label(move));
    fill($("prompt"), legal.length ? PROMPTS[scene.phase] : `${players[scene.turn]} is thinking…`);
    fill($("actions"), legal.filter((move) => !isCard(move)).map(call), legal.length > 1 && command("Hint", "h", askForHint));
  }

  const guide = ([name, move]) => html("p", { class: "quiet" }, name === "card" ? "Our card: " : `The published rule (${name}): `, label(move));
  fill($("opinion"), hint && [heading("Hint", "points to your team"), drawOptions(hint.options), Object.entries(hint.rules).map(guide)]);
  $("keys").textContent = "← → choose · Enter play · H hint · N next";
  if (focused) document.querySelector(`[data-move="${focused}"]`)?.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if ($("setup").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const shortcut = [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
  const moves = [...document.querySelectorAll("[data-move]")];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (shortcut) {
    if (!busy) shortcut.click();
  } else if (step && moves.length) {
    const at = moves.indexOf(document.activeElement);
    moves.at((at < 0 ? Math.min(step, 0) : at + step) % moves.length).focus();
  } else {
    return;
  }
  event.preventDefault();
});

$("open").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await openRecord(target.files[0]);
  target.value = "";
});

await attempt(async () => {
  prepareSetup(await ask("options"), start);
  if (seat) state = await ask(`games/${seat.key}`);
});
