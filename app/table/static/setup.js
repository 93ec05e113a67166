// The dialog for a new game.

import { $, fill, html } from "./dom.js";

const words = (name) => ({ true: "yes", false: "no" })[name] ?? String(name).replaceAll("_", " ");

/** `options` lists each game's bots and house rules. `start(wish, pace)` is called with the choices. */
export function prepareSetup(options, start) {
  const form = $("setup").querySelector("form");
  const { game, partner, opponents, pace } = form.elements;
  const describe = (bot) => ($("about").textContent = `${bot}: ${options[game.value].bots[bot]}`);

  function showGame() {
    const { bots, rules, target } = options[game.value];
    for (const select of [partner, opponents]) fill(select, Object.keys(bots).map((bot) => html("option", {}, bot)));
    const choice = (value) => html("option", { value: String(value) }, words(value));
    fill(
      $("rules"),
      Object.entries(rules).map(([name, values]) => html("label", {}, words(name), html("select", { name }, values.map(choice)))),
      html("label", {}, "game to", html("input", { name: "target", type: "number", min: 1, max: 200, value: target, required: true })),
    );
    describe(partner.value);
  }

  form.addEventListener("change", ({ target }) => {
    if (target.name === "game") showGame();
    if (target === partner || target === opponents) describe(target.value);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    $("setup").close();
    document.activeElement.blur(); // or Enter, meant for a card, would open the dialog again
    const rules = Object.fromEntries([...$("rules").querySelectorAll("[name]")].map((field) => [field.name, field.value]));
    start({ game: game.value, partner: partner.value, opponents: opponents.value, rules }, Number(pace.value));
  });
  $("cancel").addEventListener("click", () => $("setup").close());
  $("new").addEventListener("click", () => $("setup").showModal());
  showGame();
}
