// Asks the server, and shows what it finds.
/* global element, note, showRemedy */
/* exported ask, askFor, attempt, pause, showFindings */

/**
 * @typedef {object} Finding
 * @property {"error" | "warning" | "note"} level
 * @property {string} code
 * @property {string} name its file's
 * @property {number | null} [file] that file, if it can be repaired
 * @property {string} message
 * @property {Cure[]} remedy
 * @property {string[]} listing lines that follow it
 * @property {{line: number, parts: string[]} | null} excerpt
 * @property {number} more
 */
/** @typedef {{file: number, name: string, folder: string}} Entry */

const STOPPED = "sinew is no longer running. Open the figure with it again.";
/** So many findings are listed. */
const MOST_FINDINGS = 200;

/** With a body it is a POST. The page's own address holds the token. @param {string} path @param {unknown} [body] @returns {Promise<Response>} */
async function ask(path, body) {
  const request = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(STOPPED)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @template T @param {string} path @param {unknown} [body] @returns {Promise<T>} */
async function askFor(path, body) {
  return (await ask(path, body)).json();
}

/** Runs what the user asked for, and shows why if it fails. @param {() => Promise<unknown>} work @returns {Promise<void>} */
async function attempt(work) {
  note("problem", "");
  await work().catch((error) => note("problem", error.message));
}

/** @param {number} milliseconds @returns {Promise<void>} */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {HTMLElement} list @param {Finding[]} findings @returns {void} */
function showFindings(list, findings) {
  /** @type {(finding: Finding) => HTMLElement} */
  const show = ({ level, code, name, message, remedy, listing, excerpt, more }) => {
    const box = Object.assign(element("div", ""), { className: `finding ${level}` });
    const place = excerpt ? `${name}, line ${excerpt.line}` : name;
    box.append(element("small", `${place} · ${level} · ${code}`));
    box.append(element("p", more ? `${message} (and ${more} more like it)` : message));
    if (excerpt) {
      const [before, marked, after] = excerpt.parts;
      box.appendChild(element("pre", before.trimStart())).append(element("mark", marked), after);
    }
    box.append(showRemedy(remedy, listing));
    return box;
  };
  list.replaceChildren(...findings.slice(0, MOST_FINDINGS).map(show));
  const rest = findings.length - MOST_FINDINGS;
  if (rest > 0)
    list.append(element("small", `There are ${rest} more. sinew check lists them all.`));
}
