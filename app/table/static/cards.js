// Cards, drawn as SVG on a 100 by 140 face, so that they look the same with any fonts.

import { html, svg } from "./dom.js";

const SUITS = { C: "clubs", S: "spades", D: "diamonds", H: "hearts" };
const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const JOKERS = { BJ: "big joker", LJ: "little joker" };
const SHAPES = {
  H: "M0 10C-4 5-10 1-10-4.5A5.2 5.2 0 0 1 0-6A5.2 5.2 0 0 1 10-4.5C10 1 4 5 0 10Z",
  D: "M0-11Q4-5 8.5 0Q4 5 0 11Q-4 5-8.5 0Q-4-5 0-11Z",
  S: "M0-11C4-6 10-2 10 3A4.8 4.8 0 0 1 1.2 5Q1.5 9 4 11H-4Q-1.5 9-1.2 5A4.8 4.8 0 0 1-10 3C-10-2-4-6 0-11Z",
  C: "M-3-2A5 5 0 1 1 3-2A5 5 0 1 1 1.2 4Q1.5 9 4 11H-4Q-1.5 9-1.2 4A5 5 0 1 1-3-2Z",
  J: "M0-11 3-4 10.5-3.4 4.8 1.6 6.5 9 0 5-6.5 9-4.8 1.6-10.5-3.4-3-4Z",
};
// For each number: the heights of its pips in the side columns, and in the middle one.
const PIPS = {
  2: [[], [30, 110]],
  3: [[], [30, 70, 110]],
  4: [[30, 110], []],
  5: [[30, 110], [70]],
  6: [[30, 70, 110], []],
  7: [[30, 70, 110], [50]],
  8: [[30, 70, 110], [50, 90]],
  9: [[30, 57, 83, 110], [70]],
  T: [[30, 57, 83, 110], [43, 97]],
};
const HATS = {
  K: ["gold", "M40 36 37 22l7 6 6-8 6 8 7-6-3 14Z"],
  Q: ["gold", "M40 36 39 28q4 4 6-2 2 2 5-4 3 6 5 4 2 6 6 2l-1 8Z"],
  J: ["ink", "M38 37q-3-11 12-12 12 0 15 9l-5 3Z"],
  joker: ["ink", "M40 37q-1-7-9-6 6-9 15 0-1-7 4-11 5 4 4 11 9-9 15 0-8-1-9 6Z"],
};

/** What the game on the screen calls each joker. One that it lacks has no name. */
export const nameJokers = ([little, big]) => Object.assign(JOKERS, { LJ: little, BJ: big });

export const isCard = (name) => /^([2-9TJQKA][CSDH]|[BL]J)$/.test(name);
export const suitLetter = (word) => Object.keys(SUITS).find((letter) => word?.includes(SUITS[letter]));
export const cardWords = (card) => JOKERS[card] ?? `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]]}`;
const colour = (card) => ("DH".includes(card.at(-1)) || card === "BJ" ? "red" : "black");
const path = (paint, d) => svg("path", { class: paint, d });
const twice = (draw) => [draw(), svg("g", { transform: "rotate(180 50 70)" }, draw())];

function pip(suit, x, y, size = 1) {
  return svg("path", { d: SHAPES[suit], transform: `translate(${x} ${y}) scale(${size} ${y > 70 ? -size : size})` });
}

function corner(card) {
  if (card in JOKERS && !(JOKERS.LJ && JOKERS.BJ)) return pip("J", 14, 19, 1.05); // the only one needs no letter
  const index = card in JOKERS ? card[0] : card[0].replace("T", "10");
  const squeeze = index === "10" ? { textLength: 21, lengthAdjust: "spacingAndGlyphs" } : {};
  return [svg("text", { x: 14, y: 24, ...squeeze }, index), pip(card[1], 14, 37, 0.72)];
}

function bust(rank, suit) {
  const [paint, hat] = HATS[rank];
  return [
    path("hair", rank === "Q" ? "M40 35q-7 14-4 22h28q3-8-4-22Z" : "M40 35q-5 9-2 15h24q3-6-2-15Z"),
    path("ink", "M28 70q0-15 15-17h14q15 2 15 17Z"),
    path("blue", "M41 54h18l-4 16H45Z"),
    path("gold", "M38 55l5-3 7 7 7-7 5 3-12 10Z"),
    path("skin", "M42 35h16v9a8 9 0 0 1-16 0Z"),
    rank === "K" && path("hair", "M42 45q8 5 16 0 0 10-8 13-8-3-8-13Z"),
    path("line", "M45 41.5h2.5M52.5 41.5h2.5M48 48q2 1.2 4 0"),
    path(paint, hat),
    rank === "J" && path("gold", "M56 29q3-9 12-8-2 8-12 8Z"),
    svg("g", { class: "light" }, pip(suit, 35.5, 64.5, 0.36), pip(suit, 64.5, 64.5, 0.36)),
  ];
}

function artwork(card) {
  const [rank, suit] = card in JOKERS ? ["joker", "J"] : card;
  if (rank === "A") return pip(suit, 50, 70, 2.1);
  if (rank in HATS) {
    return [svg("rect", { class: "frame", x: 26, y: 16, width: 48, height: 108, rx: 3 }), twice(() => bust(rank, suit))];
  }
  const [sides, middle] = PIPS[rank];
  return [sides.map((y) => [pip(suit, 35, y, 0.85), pip(suit, 65, y, 0.85)]), middle.map((y) => pip(suit, 50, y, 0.85))];
}

export function face(card, attributes = {}, tag = "div") {
  const named = { "aria-label": cardWords(card), "data-card": card, role: tag === "div" && "img" };
  const picture = svg("svg", { viewBox: "0 0 100 140" }, twice(() => corner(card)), artwork(card));
  return html(tag, { ...named, ...attributes, class: `card ${colour(card)} ${attributes.class ?? ""}` }, picture);
}

export const back = () => html("div", { class: "card back" });

export function suitSign(suit) {
  return svg("svg", { class: `sign ${colour(suit)}`, viewBox: "-11 -12 22 24", "aria-hidden": "true" }, pip(suit, 0, 0));
}

/** A move within a line of text: a small card, or a call with its suit's sign. */
export function label(move, words = move) {
  if (move == null) return html("i", {}, "unknown");
  if (!isCard(move)) return html("span", { class: "call" }, suitLetter(move) && suitSign(suitLetter(move)), words);
  const rank = move in JOKERS ? JOKERS[move].split(" ")[0] : move[0].replace("T", "10");
  return html("span", { class: `chip ${colour(move)}`, role: "img", "aria-label": cardWords(move) }, rank, suitSign(move[1]));
}
