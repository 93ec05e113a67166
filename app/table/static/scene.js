// Drawing one position: the felt, and the panels for the score, the auction, the draw and the last trick.

import { back, face, isCard, label, suitLetter, suitSign } from "./cards.js";
import { $, classes, fill, html } from "./dom.js";
import { single } from "./screen.js";

const SIDES = ["south", "west", "north", "east"];
const NEXT_SUIT = { C: "S", S: "C", D: "H", H: "D" };
const PROMPTS = {
  auction: "Your bid.",
  discard: "Discard one card.",
  defence: "Will you defend alone?",
  naming: "Name trump.",
  burying: "You hold more than six trumps: bury one.",
  play: "Your play.",
};

export const teamName = (players, team) => `${players[team]} & ${players[team + 2]}`;

/** With `play`, the `legal` cards can be clicked to call it. `marks` gives some cards a class. */
export function drawScene(scene, { players, bot_names = [], legal = [], play, marks = {} }) {
  SIDES.forEach((_, seat) => {
    const hand = drawHand(scene, seat, play && seat === scene.turn ? legal : [], play, marks);
    fill($(`seat-${seat}`), hand, drawPlate(scene, seat, players[seat], bot_names[seat]));
  });
  fill($("centre"), drawCentre(scene));
  fill($("contract"), scene.contract && [html("small", {}, players[scene.maker]), label(scene.contract)]);
  fill($("tally"), scene.trump && [html("small", {}, scene.unit), scene.taken.join(" – ")]);
  drawPanels(scene, players);
}

/** A position in which it is your turn, with a button for each call. */
export function drawTurn(position, play, advised = [], ...more) {
  const { scene, legal, words, warning } = position;
  drawScene(scene, { ...position, play, marks: Object.fromEntries(advised.map((move) => [move, "advised"])) });
  const call = (move) => html(
    "button",
    { "data-move": move, "data-focus": `${scene.calls.length} ${move}`, class: classes({ bid: true, advised: advised.includes(move) }), click: single(() => play(move)) },
    label(move, words[move]),
  );
  const forPartner = scene.phase === "discard" && scene.remarks[0] && " Your partner then plays alone.";
  fill($("prompt"), PROMPTS[scene.phase], forPartner, warning && html("small", {}, " ", warning));
  fill($("actions"), legal.filter((move) => !isCard(move)).map(call), more);
}

export function drawRules(rules, ...more) {
  fill($("in-force"), heading("Rules in force"), rules.map((rule) => html("p", { class: "quiet" }, rule)), more);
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
    const drawn = seat === 0 && scene.draw?.trumps.includes(card);
    const look = `${classes({ lit, drawn, dim: choosing && !lit, trump: isTrump(card, scene.trump) })} ${marks[card] ?? ""}`;
    if (!choosing) return face(card, { class: look });
    return face(card, { class: look, disabled: !lit, "data-move": lit && card, "data-focus": card, click: single(() => play(card)) }, "button");
  });
  // Nobody knows how many cards another player holds in Pitch, so one back stands for them all.
  const count = scene.counts[seat] ?? (known.length || seat === 0 || scene.phase === "done" ? 0 : 1);
  const backs = Array.from({ length: Math.max(count - known.length, 0) }, back);
  const idle = scene.remarks[seat] === "sits out" && seat !== scene.turn; // the dealer still discards for a lone partner
  const look = classes({ hand: true, idle, unseen: !known.length, uncounted: scene.counts[seat] === null });
  const hand = html("div", { class: look }, cards, backs);
  hand.style.setProperty("--cards", Math.max(hand.children.length, 2));
  return hand;
}

function drawPlate(scene, seat, name, bot) {
  const call = scene.phase === "auction" && scene.said[scene.calls.findLastIndex((said) => said.seat === seat)];
  return html(
    "div",
    { class: classes({ plate: true, turn: seat === scene.turn }) },
    html("b", {}, name),
    seat === scene.dealer && html("span", { class: "dealer", title: "Dealer", role: "img", "aria-label": "dealer" }, "D"),
    seat === scene.maker && scene.trump && html("span", { class: "maker" }, suitSign(suitLetter(scene.trump))),
    bot && html("small", { class: "wide" }, bot),
    scene.remarks[seat] && html("small", {}, scene.remarks[seat]),
    call && html("span", { class: "said" }, call),
  );
}

function drawCentre(scene) {
  if (scene.up_card && scene.phase === "auction" && !scene.turned_down) {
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
    scene.calls.map(({ seat: caller, call }, place) => caller === seat && html("div", { class: classes({ quiet: call === "pass" }) }, label(call, scene.said[place]))),
  );
  fill(
    $("auction"),
    heading("Auction", scene.up_card && [scene.turned_down ? "turned down " : "up-card ", label(scene.up_card)]),
    html("div", { class: "columns" }, order.map(column)),
    scene.buried?.length > 0 && html("p", {}, "Buried ", chips(scene.buried)),
  );

  const line = (words, cards) => cards.length > 0 && html("p", {}, `${words} `, chips(cards));
  fill($("draw"), scene.draw && [
    heading("Your draw", "only trumps are kept"),
    line("You threw away", scene.draw.thrown),
    line("You drew", scene.draw.trumps) || html("p", {}, "You drew no trump."),
    line("Drawn, but no use:", scene.draw.others),
  ]);

  const played = ({ seat, card }) => html("div", { class: classes({ won: seat === scene.last_winner }) }, label(card), html("small", {}, players[seat]));
  fill($("last-trick"), scene.last_trick.length > 0 && [
    heading("Last trick", `to ${players[scene.last_winner]}`),
    html("div", { class: "columns" }, scene.last_trick.map(played)),
  ]);
}

export const heading = (title, aside) => html("h2", {}, title, aside && html("small", {}, aside));

const chips = (cards) => cards.map((card) => label(card));
