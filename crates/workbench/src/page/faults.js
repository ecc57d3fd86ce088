// What is wrong with the figure's files, and their repair.
/* global askFor, attempt, element, note, part, showFindings */
/* exported Faults */

/** @typedef {{repair?: number | null, changes?: string[], diff?: string, findings: Finding[]}} Proposal */

class Faults {
  constructor() {
    this.dialog = /** @type {HTMLDialogElement} */ (document.getElementById("proposal"));
    /** The server's number for the repair that is shown. @type {number | null} */
    this.repair = null;
    part("close").addEventListener("click", () => this.dialog.close());
    part("apply").addEventListener("click", () => attempt(() => this.apply()));
  }

  /** @param {Finding[]} findings @returns {void} */
  show(findings) {
    const faults = findings.filter(({ level }) => level !== "note");
    Object.assign(part("count"), {
      textContent: faults.length ? String(faults.length) : "",
      className: faults[0]?.level ?? "",
    });
    part("healthy").hidden = faults.length > 0;
    showFindings(part("findings"), findings);
    const files = new Map(faults.flatMap(({ file, name }) => (file == null ? [] : [[file, name]])));
    const offer = (/** @type {[number, string]} */ [file, name]) => {
      const button = element("button", `See a repair of ${name}`);
      button.addEventListener("click", () => attempt(() => this.propose(file, name)));
      return button;
    };
    part("repairs").replaceChildren(...[...files].map(offer));
  }

  /** @param {number} file @param {string} name @returns {Promise<void>} */
  async propose(file, name) {
    /** @type {Proposal} */
    const {
      repair = null,
      changes = [],
      diff = "",
      findings,
    } = await askFor(`repair/${file}`, null);
    this.repair = repair;
    part("proposal-title").textContent = repair
      ? `A repair of ${name}`
      : `Nothing in ${name} has a sure cure`;
    part("changes").replaceChildren(...changes.map((change) => element("li", change)));
    const lines = diff.split(/\r\n|\r|\n/).slice(2, -1);
    const tag = (/** @type {string} */ line) => ({ "+": "ins", "-": "del" })[line[0]] ?? "span";
    part("diff").replaceChildren();
    for (const line of lines) part("diff").append(element(tag(line), line));
    part("diff").hidden = part("apply").hidden = !repair;
    showFindings(part("left"), findings);
    note("repaired", "");
    this.dialog.showModal();
  }

  /** @returns {Promise<void>} */
  async apply() {
    part("apply").hidden = true;
    /** @type {{backup?: string, findings?: Finding[]}} */
    const { backup, findings = [] } = await askFor(`apply/${this.repair}`, null);
    if (!backup) {
      part("proposal-title").textContent = "The file is as it was";
      return showFindings(part("left"), findings);
    }
    this.dialog.close();
    note("repaired", `Repaired. The old file is ${backup}`);
  }
}
