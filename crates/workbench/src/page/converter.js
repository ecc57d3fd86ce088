// The choices of a conversion, its progress and its result.
/* global askFor, attempt, element, part, pause, ranked, showFindings */
/* exported Converter */

/** @typedef {{state: "running" | "done" | "failed" | "cancelled", step?: string, facts?: string[][], findings?: Finding[], files?: string[]}} Status */
/** @typedef {{label: string, own?: string, file?: number}} Offer one of a model's own clips, or a file */

const STEPS = ["Reading", "Reducing", "Matching", "Fitting", "Writing", "Measuring"];
const ENDINGS = { done: "", failed: "It failed.", cancelled: "Cancelled." };
/** So many clips are offered at once. */
const MOST_OFFERS = 200;

class Converter {
  /** @param {() => {file: number, shapes: Record<string, number>}} subject */
  constructor(subject) {
    this.subject = subject;
    /** @type {Offer[]} */
    this.offers = [];
    /** What the user chose, by label. A model's own clips start as chosen. @type {Map<string, boolean>} */
    this.chosen = new Map();
    /** The server's number for the conversion that is shown. */
    this.conversion = 0;
    part("choices").addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(() => this.run());
    });
    part("choices").addEventListener("input", () => this.outdate("The choices have"));
    part("cancel").addEventListener("click", () => attempt(() => this.cancel()));
    part("find-clip").addEventListener("input", () => this.showOffers());
    part("no-clips").addEventListener("click", () => {
      for (const { label } of this.offers) this.chosen.set(label, false);
      this.showOffers();
    });
  }

  /** @param {string[]} clips @param {Entry[]} motions @returns {void} */
  offer(clips, motions) {
    this.offers = [
      ...clips.map((own) => ({ label: own || "(no name)", own })),
      ...motions.map(({ name, folder, file }) => ({
        label: folder ? `${name} · ${folder}` : name,
        file,
      })),
    ];
    this.showOffers();
  }

  /** @returns {Offer[]} */
  get taken() {
    return this.offers.filter(({ label, own }) => this.chosen.get(label) ?? own !== undefined);
  }

  /** @returns {void} */
  showOffers() {
    const count = () =>
      (part("clip-count").textContent = `Clips: ${this.taken.length} of ${this.offers.length}`);
    const found = ranked(this.offers, part("find-clip").value, ({ label }) => [label]);
    const taken = new Set(this.taken);
    const row = (/** @type {Offer} */ offer) => {
      const label = element("label", offer.label);
      const box = Object.assign(document.createElement("input"), {
        type: "checkbox",
        checked: taken.has(offer),
      });
      box.addEventListener("input", () => {
        this.chosen.set(offer.label, box.checked);
        count();
      });
      label.prepend(box);
      return label;
    };
    part("clips").replaceChildren(...found.slice(0, MOST_OFFERS).map(row));
    if (found.length > MOST_OFFERS)
      part("clips").append(element("small", "Search for the others."));
    part("clip-choice").hidden = this.offers.length === 0;
    count();
  }

  /** @returns {object} */
  choices() {
    const { file, shapes } = this.subject();
    const own = (/** @type {Offer[]} */ offers) => offers.flatMap((it) => it.own ?? []);
    const clips = own(this.taken);
    return {
      file,
      target: part("target").value,
      triangles: part("triangles").valueAsNumber || null,
      nodes: part("nodes").valueAsNumber || null,
      clips: clips.length < own(this.offers).length ? clips : null,
      motions: this.taken.flatMap((offer) => offer.file ?? []),
      set: part("keep-shape").checked ? shapes : {},
      looped: part("looped").checked,
      onTheSpot: part("on-the-spot").checked,
    };
  }

  /** @returns {Promise<void>} */
  async run() {
    this.show({ state: "running", step: STEPS[0] });
    try {
      /** @type {{conversion: number, command: string}} */
      const { conversion, command } = await askFor("convert", this.choices());
      this.conversion = conversion;
      part("command").textContent = command;
      for (;;) {
        /** @type {Status} */
        const status = await askFor(`conversion/${conversion}`);
        if (conversion !== this.conversion) return;
        this.show(status);
        if (status.state !== "running") return;
        await pause(100);
      }
    } catch (error) {
      this.show({ state: "failed" });
      throw error;
    }
  }

  /** @returns {Promise<void>} */
  async cancel() {
    if (this.conversion) await askFor(`cancel/${this.conversion}`, null);
  }

  /** Forgets the choices and the result of another figure. @returns {void} */
  clear() {
    this.cancel().catch(() => {});
    this.conversion = 0;
    this.chosen.clear();
    this.show({ state: "cancelled" });
    part("step").textContent = "";
  }

  /** Says that a result is older than what it was made from. @param {string} what @returns {void} */
  outdate(what) {
    if (part("downloads").firstChild) part("step").textContent = `${what} changed since.`;
  }

  /** @param {Status} status @returns {void} */
  show({ state, step = "", facts = [], findings = [], files = [] }) {
    const [isRunning, isDone] = [state === "running", state === "done"];
    part("start").disabled = isRunning;
    part("cancel").hidden = part("progress").hidden = !isRunning;
    part("progress").value = String(STEPS.findIndex((name) => step.startsWith(name)) + 0.5);
    part("step").textContent = state === "running" ? `${step}…` : ENDINGS[state];
    part("facts").replaceChildren(
      ...facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)]),
    );
    showFindings(part("warnings"), findings);
    const link = (/** @type {string} */ name, /** @type {number} */ at) =>
      Object.assign(element("a", `Download ${name}`), {
        className: "chief",
        href: `download/${this.conversion}/${at}`,
        download: name,
      });
    part("downloads").replaceChildren(...files.map(link));
    // A remedy may need a flag, so a failure shows the command too.
    part("same").hidden = !isDone && findings.length === 0;
    part("result").hidden = !isDone;
    if (isDone) part("result").src = `viewer/${this.conversion}#beside`;
    if (isDone || state === "failed")
      part(isDone ? "downloads" : "warnings").scrollIntoView({ block: "nearest" });
  }
}
