// What every screen shares: its address, its message, its buttons, and where the keyboard's focus goes.

import { $, classes, fill, html } from "./dom.js";

const PANELS = ["opinion", "draw", "mistakes", "sheet", "in-force", "keys", "page"];

/** Open another screen, so that the browser's Back returns to this one. */
export function go(address) {
  history.pushState({ fromHere: true }, "", `#${address}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Open another screen in this one's place, so that Back and Close skip this one. */
export function goInstead(address) {
  history.replaceState({ fromHere: history.state?.fromHere }, "", `#${address}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const goBack = (otherwise) => (history.state?.fromHere ? history.back() : go(otherwise));

/** A message stays until it is dismissed, or until `calm` is called with its `topic`. */
export function warn(message, topic = "") {
  fill($("alert").firstElementChild, message);
  Object.assign($("alert"), { hidden: false, topic });
}

export function calm(topic) {
  if (topic === undefined || $("alert").topic === topic) $("alert").hidden = true;
}

export const complain = (error, topic) => error.name === "AbortError" || warn(error.message, topic);

/** The second click of a double click is not a wish: something else may lie under the pointer by then. */
export const single = (click) => (event) => event.detail > 1 || click(event);

export function command(text, key, click, primary = false) {
  return html("button", { "data-key": key, "data-focus": key ?? text, class: classes({ primary }), click: single(click) }, text);
}

export function setDownload(href, name = "") {
  Object.assign($("download"), { hidden: !href, href: href || "", download: name });
}

/** Draw a screen afresh. Focus stays on the same control or, if that has gone, moves to the next thing to do. */
export function draw(kind, title, paint) {
  const same = document.body.className === kind && document.activeElement?.dataset.focus;
  const scrolled = document.body.className === kind ? $("panels").scrollTop : 0;
  document.body.className = kind;
  $("title").textContent = title;
  PANELS.forEach((id) => fill($(id)));
  paint();
  $("panels").scrollTop = scrolled;
  const now = document.activeElement;
  if (now !== document.body && now !== $("prompt") && now.checkVisibility()) return;
  const stayed = [...document.querySelectorAll("[data-focus]")].find((control) => control.dataset.focus === same);
  const next = kind === "page" ? $("page") : ($("actions").querySelector(".primary") ?? $("prompt"));
  (stayed?.checkVisibility() ? stayed : next).focus({ preventScroll: true });
}

export const showOpinion = () => $("panels").scrollTo(0, 0);

/** While something slow is fetched. The screen's address has changed already, so going back gives it up. */
export function drawWaiting(words, otherwise = "") {
  draw("empty waiting", "", () => {
    fill($("prompt"), words);
    fill($("actions"), command("Cancel", "Escape", () => goBack(otherwise)));
  });
}

export const drawPage = (title, ...content) => draw("page", "", () => fill($("page"), html("h2", {}, title), content));
