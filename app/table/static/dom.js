// Building the page. Strings always go in as text, never as markup.

export const $ = (id) => document.getElementById(id);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's content. Children may be nested lists, and false or null ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The names whose values hold, as a class attribute. */
export const classes = (names) => Object.keys(names).filter((name) => names[name]).join(" ");

export const tableRow = (tag, ...cells) => html("tr", {}, cells.filter((cell) => cell !== false).map((cell) => html(tag, {}, cell)));

export const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);

/** Points lost. Noise in the sampling can take an estimate below nothing, which nobody can lose. */
export const lost = (points, margin) => Math.max(points, 0).toFixed(2) + (margin == null ? "" : ` ± ${margin.toFixed(2)}`);

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** What the server offers for each game, by its name: filled in once, as the page loads. */
export const GAMES = {};

export const titleOf = (game) => GAMES[game]?.title ?? game;

/** "a, b or c" */
export const anyOf = (words) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);
