// The address says which screen is shown, so each tab keeps its own game, and Back and reload work.

import { ask } from "./api.js";
import { $, anyOf, fill, GAMES, titleOf } from "./dom.js";
import { showGame } from "./game.js";
import { showGames } from "./games.js";
import { prepareOpener } from "./opener.js";
import { showMistakes, showPractice, showQuiz } from "./practice.js";
import { showProgress, showReport } from "./progress.js";
import { showRecord, showReview } from "./review.js";
import { calm, command, complain, draw, go, setDownload } from "./screen.js";
import { prepareSetup } from "./setup.js";

const SCREENS = new Map(Object.entries({
  game: showGame,
  games: showGames,
  review: showReview,
  record: showRecord,
  report: showReport,
  progress: showProgress,
  practice: showPractice,
  quiz: showQuiz,
  mistakes: showMistakes,
}));

let leaving = new AbortController();

function drawHome(unfinished) {
  draw("empty", "", () => {
    fill($("prompt"), `Play ${anyOf(Object.keys(GAMES).map(titleOf))} with the bots, or step through a recorded game.`);
    fill(
      $("actions"),
      unfinished && command("Carry on your last game", "c", () => go(`game/${unfinished.key}`), true),
      command("New game", "n", () => $("new").click(), !unfinished),
      command("Open record", "o", () => $("open").click()),
    );
  });
}

async function showHome(signal) {
  const [last] = (await ask("games?limit=1", { signal })).games;
  drawHome(last && !last.over && last);
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, ...words] = location.hash.slice(1).split("/").map((word) => word.replace(/\W/g, ""));
  document.body.setAttribute("aria-busy", "true");
  setDownload(null);
  document.querySelector("dialog[open]")?.close();
  try {
    await (SCREENS.get(name) ?? showHome)(signal, ...words);
  } catch (error) {
    complain(error);
    if (!signal.aborted) drawHome();
  }
  if (!signal.aborted) document.body.removeAttribute("aria-busy");
}

function onKey(event) {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const showing = (selector) => [...document.querySelectorAll(selector)].filter((control) => control.checkVisibility());
  const shortcut = showing("[data-key]").find((button) => button.dataset.key === key);
  const moves = showing("[data-move]");
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (key === "Escape" && !$("alert").hidden) {
    $("dismiss").click();
  } else if (event.repeat && !step) {
    if (!shortcut && key !== "Enter") return; // a key that is held down makes one move
  } else if (shortcut) {
    shortcut.click();
  } else if (step && moves.length) {
    const at = moves.indexOf(document.activeElement);
    moves.at((at < 0 ? Math.min(step, 0) : at + step) % moves.length).focus();
  } else {
    return;
  }
  event.preventDefault();
}

document.addEventListener("keydown", onKey);
addEventListener("popstate", route);
$("dismiss").addEventListener("click", () => {
  if (document.activeElement === $("dismiss")) $(document.body.className === "page" ? "page" : "prompt").focus();
  calm();
});
prepareOpener(() => leaving.signal);

await ask("options").then((options) => prepareSetup(Object.assign(GAMES, options)), complain);
await route();
