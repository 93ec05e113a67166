// Drawing one position: the felt, and the panels for the score, the auction and the last trick.

import { back, face, label, suitLetter, suitSign } from "./cards.js";
import { $, classes, fill, html } from "./dom.js";

const SIDES = ["south", "west", "north", "east"];
const NEXT_SUIT = { C: "S", S: "C", D: "H", H: "D" };

export const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
export const teamName = (players, team) => `${players[team]} & ${players[team + 2]}`;

/** `legal` cards can be clicked, to call `play`. `marks` gives some cards a class. */
export function drawScene(scene, { players, bots = [], legal = [], play, marks = {} }) {
  SIDES.forEach((_, seat) => {
    const hand = drawHand(scene, seat, seat === scene.turn ? legal : [], play, marks);
    fill($(`seat-${seat}`), hand, drawPlate(scene, seat, players[seat], bots[seat]));
  });
  fill($("centre"), drawCentre(scene));
  fill($("contract"), scene.contract && [html("small", {}, players[scene.maker]), label(scene.contract)]);
  fill($("tally"), scene.trump && [html("small", {}, scene.unit), scene.taken.join(" – ")]);
  drawPanels(scene, players);
}

function isTrump(card, trump) {
  const suit = suitLetter(trump);
  return suit && (card[1] === suit || card[1] === "J" || card === `J${NEXT_SUIT[suit]}`);
}

function drawHand(scene, seat, legal, play, marks) {
  const known = scene.hands[seat];
  const choosing = known.some((card) => legal.includes(card));
  const cards = known.map((card) => {
    const lit = legal.includes(card);
    const look = `${classes({ lit, dim: choosing && !lit, trump: isTrump(card, scene.trump) })} ${marks[card] ?? ""}`;
    if (!choosing) return face(card, { class: look });
    return face(card, { class: look, disabled: !lit, "data-move": lit && card, click: () => play(card) }, "button");
  });
  // Nobody knows how many cards another player holds in Pitch, so one back stands for them all.
  const count = scene.counts[seat] ?? (known.length || seat === 0 || scene.phase === "done" ? 0 : 1);
  const backs = Array.from({ length: Math.max(count - known.length, 0) }, back);
  const look = classes({ hand: true, idle: scene.remarks[seat] === "sits out", uncounted: scene.counts[seat] === null });
  const hand = html("div", { class: look }, cards, backs);
  hand.style.setProperty("--cards", Math.max(hand.children.length, 2));
  return hand;
}

function drawPlate(scene, seat, name, bot) {
  const call = scene.phase === "auction" && scene.calls.findLast((said) => said.seat === seat)?.call;
  const detail = [bot, scene.remarks[seat]].filter(Boolean).join(" · ");
  return html(
    "div",
    { class: classes({ plate: true, turn: seat === scene.turn }) },
    html("b", {}, name),
    seat === scene.dealer && html("span", { class: "dealer", title: "Dealer", role: "img", "aria-label": "dealer" }, "D"),
    seat === scene.maker && scene.trump && html("span", { class: "maker" }, suitSign(suitLetter(scene.trump))),
    detail && html("small", {}, detail),
    call && html("span", { class: "said" }, call),
  );
}

function drawCentre(scene) {
  if (scene.up_card && ["auction", "discard"].includes(scene.phase) && !scene.turned_down) {
    return html("div", { class: "kitty" }, back(), face(scene.up_card));
  }
  if (scene.phase !== "play" && !scene.last_trick.length) return html("div", { class: "kitty" }, back(), back());
  const over = !scene.trick.length; // a finished trick lies there until the next lead
  return (over ? scene.last_trick : scene.trick).map(({ seat, card }) => {
    const won = over && seat === scene.last_winner;
    return face(card, { class: `${SIDES[seat]} ${classes({ won, dim: over && !won })}` });
  });
}

function drawPanels(scene, players) {
  const team = (side) => html("div", {}, html("b", {}, scene.score[side]), html("span", {}, teamName(players, side)));
  fill($("score"), heading("Score", scene.target > 0 && `game to ${scene.target}`), html("div", { class: "teams" }, team(0), team(1)));

  const order = [1, 2, 3, 4].map((places) => (scene.dealer + places) % 4);
  const column = (seat) => html(
    "div",
    {},
    html("small", {}, players[seat]),
    scene.calls.filter((said) => said.seat === seat).map(({ call }) => html("div", { class: classes({ quiet: call === "pass" }) }, label(call))),
  );
  fill(
    $("auction"),
    heading("Auction", scene.up_card && [scene.turned_down ? "turned down " : "up-card ", label(scene.up_card)]),
    html("div", { class: "columns" }, order.map(column)),
    scene.buried?.length > 0 && html("p", {}, "Buried ", scene.buried.map(label)),
  );

  const played = ({ seat, card }) =>
    html("div", {}, face(card, { class: classes({ won: seat === scene.last_winner }) }), html("small", {}, players[seat]));
  fill($("last-trick"), scene.last_trick.length > 0 && [
    heading("Last trick", `to ${players[scene.last_winner]}`),
    html("div", { class: "columns" }, scene.last_trick.map(played)),
  ]);
}

export const heading = (title, aside) => html("h2", {}, title, aside && html("small", {}, aside));

/** The bot's options, the best first, with a bar for each value. `chosen` is the move that was made, if any. */
export function drawOptions(options, chosen) {
  const high = options[0].value;
  const scale = Math.min(Math.max(1.2 * (high - options.at(-1).value), 1), 6); // one hopeless bid must not flatten the rest
  const row = (option, place) => {
    const bar = html("span", { class: "bar" });
    bar.style.setProperty("--share", Math.max(1 - (high - option.value) / scale, 0.04));
    return html(
      "tr",
      { class: classes({ best: place === 0, chosen: option.moves.includes(chosen) }) },
      html("td", {}, option.moves.map((move, i) => [i > 0 && " = ", label(move)])),
      html("td", {}, bar),
      html("td", {}, signed(option.value), html("small", {}, ` ± ${option.margin.toFixed(2)}`)),
    );
  };
  return html("table", { class: "options" }, options.map(row));
}

export function handResult(scene, players) {
  if (scene.maker === null) return "All passed, so the hand is thrown in.";
  const made = scene.points[scene.maker % 2] > 0;
  const points = [0, 1].filter((team) => scene.points[team]).map((team) => {
    return `${teamName(players, team)} ${scene.points[team] < 0 ? "lose" : "score"} ${Math.abs(scene.points[team])}`;
  });
  return `${made ? "Made" : scene.game === "euchre" ? "Euchred" : "Set"}: ${points.join(", ")}.`;
}
