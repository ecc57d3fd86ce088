// Small helpers for a page's elements. Text is only ever set as text.
/* exported part, element, note, ranked */

/** @param {string} id @returns {HTMLInputElement} */
function part(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} text @returns {HTMLElement} */
function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** Shows a text, or with none hides its place. @param {string} id @param {string} text @returns {void} */
function note(id, text) {
  Object.assign(part(id), { textContent: text, hidden: !text });
}

/** The things whose name holds the search: an exact name first, then those that start with it. @template T @param {T[]} things @param {string} search @param {(thing: T) => string[]} names @returns {T[]} */
function ranked(things, search, names) {
  const wanted = search.trim().toLowerCase();
  /** @type {(name: string) => number} */
  const rank = (name) =>
    [name === wanted, name.startsWith(wanted), name.includes(wanted), true].indexOf(true);
  const best = (/** @type {T} */ thing) =>
    Math.min(...names(thing).map((name) => rank(name.toLowerCase())));
  return wanted ? [0, 1, 2].flatMap((at) => things.filter((it) => best(it) === at)) : things;
}
