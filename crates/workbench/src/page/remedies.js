// A remedy's cures: as buttons where the form has a control, and else as flags and commands.
/* global element, part */
/* exported showRemedy */

/** @typedef {{advice: string, set?: string, value?: string | null, unset?: string, run?: string}} Cure */

/** The form's control for each setting that has one. @type {Record<string, string | undefined>} */
const CONTROLS = {
  to: "target",
  triangles: "triangles",
  nodes: "nodes",
  clips: "find-clip",
  animate: "find-clip",
  loop: "looped",
  "on-the-spot": "on-the-spot",
};

/** Takes the user to a control, and sets it if the cure says how. @param {HTMLInputElement} control @param {Cure} cure @returns {void} */
function follow(control, { set, value }) {
  part("to-convert").click();
  control.closest("details")?.setAttribute("open", "");
  if (control.type === "checkbox") control.checked = Boolean(set);
  if (control.type === "number" && (value || !set)) control.value = value ?? "";
  control.dispatchEvent(new Event("input", { bubbles: true }));
  control.focus();
}

/** @param {Cure} cure @returns {(string | HTMLElement)[]} */
function showCure(cure) {
  const { advice, set, value, unset, run } = cure;
  const id = CONTROLS[set ?? unset ?? ""];
  if (id && !part(id).closest("[hidden]")) {
    const button = element("button", value ? `${advice} (${value})` : advice);
    button.addEventListener("click", () => follow(part(id), cure));
    return [button];
  }
  if (run) return [`${advice} with `, element("code", `sinew ${run}`)];
  if (!set) return [advice];
  const flag = element("code", value ? `--${set} ${value}` : `--${set}`);
  return [`${advice} with `, flag, " on the command line"];
}

/** @param {Cure[]} cures @param {string[]} listing @returns {HTMLElement} */
function showRemedy(cures, listing) {
  const hint = element("small", "");
  for (const [at, cure] of cures.entries()) hint.append(at ? ", or " : "", ...showCure(cure));
  hint.append(["", ...listing].join("\n"));
  return hint;
}
