// Stepping through a review, one decision at a time.

import { label } from "./cards.js";
import { $, classes, fill, html } from "./dom.js";
import { drawOptions, drawScene, handResult, heading } from "./scene.js";

const VERDICTS = {
  best: "The best move.",
  close: "Too close to call a mistake.",
  forced: "There was no real choice.",
  skipped: "Only your own moves are graded here.",
};

/** Every scene of the review in order, each with its decision. A deal's last scene has none. */
export const stepsOf = (review) =>
  review.deals.flatMap((deal) => deal.scenes.map((scene, turn) => ({ deal, scene, decision: deal.decisions[turn] })));

/** `go(step)` moves to another step, and `close()` leaves the review. */
export function drawReview(review, at, { go, close }) {
  const { players } = review;
  const steps = stepsOf(review);
  const { deal, scene, decision } = steps[at];
  const better = Object.fromEntries((decision?.better ?? []).map((move) => [move, "advised"]));
  drawScene(scene, { players, marks: { ...better, [decision?.move]: decision?.verdict === "mistake" ? "erred" : "chosen" } });

  const ending = deal.finished ? handResult(scene, players) : "The record of this deal stops here.";
  fill($("prompt"), decision ? [`${players[decision.seat]}: `, label(decision.move)] : ending);
  const nextMistake = steps.findIndex((step, place) => place > at && step.decision?.verdict === "mistake");
  const button = (text, key, to) => html("button", { "data-key": key, disabled: !steps[to], click: () => go(to) }, text);
  fill(
    $("actions"),
    button("‹ Back", "ArrowLeft", at - 1),
    button("Forward ›", "ArrowRight", at + 1),
    button("Next mistake", "m", nextMistake),
    html("button", { "data-key": "Escape", class: "primary", click: close }, "Close review"),
  );

  const where = [review.deals.length > 1 && `deal ${deal.number}`, decision?.place].filter(Boolean).join(", ");
  fill($("opinion"), heading("Review", where), decision ? drawVerdict(decision) : html("p", {}, ending));
  fill($("mistakes"), drawSummary(review, steps, at, go));
  $("keys").textContent = "← → step · M next mistake · Esc close";
}

function drawVerdict({ verdict, loss, margin, why, options, move, notes }) {
  const mistake = `A mistake: it loses ${loss.toFixed(2)} ± ${margin.toFixed(2)} points.`;
  const words = VERDICTS[verdict] ?? (verdict === "mistake" ? mistake : `No verdict: ${why}.`);
  return [
    html("p", { class: `verdict ${verdict}` }, words),
    options.length > 0 && drawOptions(options, move),
    notes.map((note) => html("blockquote", {}, note)),
  ];
}

function drawSummary(review, steps, at, go) {
  const cells = (tag, ...texts) => html("tr", {}, texts.map((text) => html(tag, {}, text)));
  const graded = review.points_lost.filter((total) => total.judged + total.unknown > 0);
  const entry = (mistake) => {
    const step = steps.findIndex(({ decision }) => decision?.deal === mistake.deal && decision.turn === mistake.turn);
    return html(
      "button",
      { class: classes({ entry: true, current: step === at }), click: () => go(step) },
      html("span", {}, html("small", {}, `${review.players[mistake.seat]}, ${review.deals.length > 1 ? `deal ${mistake.deal}, ` : ""}${mistake.place}`), label(mistake.move), " → ", label(mistake.better[0])),
      html("b", {}, `−${mistake.loss.toFixed(2)}`),
    );
  };
  return [
    heading("Points lost", "costliest first"),
    html(
      "table",
      { class: "totals" },
      cells("th", "", "bidding", "play"),
      graded.map((total) => cells("td", total.player, total.bidding.toFixed(2), total.play.toFixed(2))),
    ),
    review.mistakes.length ? review.mistakes.map(entry) : html("p", {}, "No mistake stands out from the noise."),
    review.remarks.map((remark) => html("p", { class: "quiet" }, remark)),
  ];
}
