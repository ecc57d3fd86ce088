// The body parts, and their dials.
/* global element, part, ranked */
/* exported Dials */

/** @typedef {{name: string, label: string, part: number, kind: "turn" | "move" | "scale" | "shape", value: number, limits: number[] | null}} Dial */
/** @typedef {{parts: {name: string, label: string}[], dials: Dial[], owners: number[], height: number}} Anatomy */

/** So many dials are shown at once. */
const MOST_DIALS = 150;

class Dials {
  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    /** @type {Anatomy} */
    this.body = { parts: [], dials: [], owners: [], height: 1 };
    /** By name, so that they outlast an edit of the file. @type {Map<string, number>} */
    this.turned = new Map();
    part("body-part").addEventListener("input", () => this.choose(Number(part("body-part").value)));
    part("find-dial").addEventListener("input", () => this.show());
    part("reset-dials").addEventListener("click", () => {
      this.turned.clear();
      this.show();
      this.changed();
    });
  }

  /** The part that was chosen stays so. @param {Anatomy} body @returns {void} */
  load(body) {
    const chosen = this.body.parts[Number(part("body-part").value)]?.name;
    this.body = body;
    const used = new Set(body.dials.map((dial) => dial.part));
    part("body-part").replaceChildren(
      ...body.parts.flatMap(({ label }, at) => (used.has(at) ? new Option(label, String(at)) : [])),
    );
    const again = body.parts.findIndex(({ name }, at) => name === chosen && used.has(at));
    if (again >= 0) part("body-part").value = String(again);
    this.show();
  }

  /** @param {number} at a body part @returns {void} */
  choose(at) {
    part("body-part").value = String(at);
    part("find-dial").value = "";
    this.show();
  }

  /** The shape dials that were turned. @returns {Record<string, number>} */
  shapes() {
    const names = new Set(this.body.dials.filter((it) => it.kind === "shape").map((it) => it.name));
    return Object.fromEntries([...this.turned].filter(([name]) => names.has(name)));
  }

  /** @returns {void} */
  show() {
    const search = part("find-dial").value.trim();
    const names = (/** @type {Dial} */ { label, name, part: at }) => {
      const owner = this.body.parts[at].label;
      return [
        label,
        name,
        `${owner} ${label}`,
        `${owner.replace(/(?<=[a-z])(?=[A-Z])/g, " ")} ${label}`,
      ];
    };
    const found = search
      ? ranked(this.body.dials, search, names)
      : this.body.dials.filter((dial) => String(dial.part) === part("body-part").value);
    // Most people want a turn or a shape.
    const isChief = (/** @type {Dial} */ { kind }) => Number(kind === "turn" || kind === "shape");
    if (!search) found.sort((one, other) => isChief(other) - isChief(one));
    part("dials").replaceChildren(
      ...found.slice(0, MOST_DIALS).map((dial) => this.row(dial, Boolean(search))),
    );
    const more =
      found.length > MOST_DIALS
        ? `These are ${MOST_DIALS} of ${found.length}. Search for others.`
        : "";
    part("dials-note").textContent = found.length ? more : "There is no such dial.";
    part("reset-dials").disabled = this.turned.size === 0;
  }

  /** The ends of its slider, and a step. Many files give limits so wide that they mean none. @param {Dial} dial @returns {number[]} */
  range({ kind, limits, value }) {
    const reach = this.body.height / 2;
    const usual = { turn: [-180, 180], move: [-reach, reach], scale: [0, 2], shape: [-1, 2] }[kind];
    const [low, high] = limits && limits[0] < limits[1] ? limits : usual;
    const ends = [
      Math.min(value, Math.max(low, usual[0])),
      Math.max(value, Math.min(high, usual[1])),
    ];
    const step = 10 ** Math.floor(Math.log10((usual[1] - usual[0]) / 150));
    return [Math.floor(ends[0] / step) * step, Math.ceil(ends[1] / step) * step, step];
  }

  /** @param {Dial} dial @param {boolean} namesPart @returns {HTMLElement} */
  row(dial, namesPart) {
    const label = namesPart ? `${dial.label} · ${this.body.parts[dial.part].label}` : dial.label;
    const row = Object.assign(element("label", ""), { className: "dial", title: dial.name });
    const [min, max, step] = this.range(dial).map((number) =>
      String(Number(number.toPrecision(6))),
    );
    const value = String(Number((this.turned.get(dial.name) ?? dial.value).toPrecision(4)));
    const inputs = [
      { type: "range", min, max, step },
      { type: "number", step: "any" },
    ].map((kind) =>
      Object.assign(document.createElement("input"), kind, { value, ariaLabel: label }),
    );
    row.append(element("span", label), ...inputs);
    row.classList.toggle("turned", this.turned.has(dial.name));
    inputs.forEach((input, at) =>
      input.addEventListener("input", () => {
        if (!(Math.abs(input.valueAsNumber) <= 1e6)) return;
        inputs[1 - at].value = input.value;
        this.turned.set(dial.name, input.valueAsNumber);
        row.classList.add("turned");
        part("reset-dials").disabled = false;
        this.changed();
      }),
    );
    return row;
  }
}
