// The list of nodes, and the colours with their legend.
/* global part, element, note, ranked */
/* exported listNodes, paint */

/** The colour of a vertex whose error is not known. */
const UNMEASURED = 0.6;

/** Lists the nodes whose name holds the search, under their joints. The chosen one stays if it can. @param {Model} model @returns {void} */
function listNodes(model) {
  const { nodes, parts } = model.about;
  const wanted = part("search").value.trim().toLowerCase();
  const found = ranked([...nodes.keys()], wanted, (at) => [nodes[at].name]);
  const exact = found.find((at) => wanted && nodes[at].name.toLowerCase() === wanted);
  /** @type {Map<number, HTMLOptionElement[]>} */
  const groups = new Map();
  for (const at of found)
    groups.set(nodes[at].joint, [
      ...(groups.get(nodes[at].joint) ?? []),
      new Option(nodes[at].name, String(at)),
    ]);
  const blended = parts.filter(({ kind }) => kind === 1);
  const weighted = new Set((blended.length ? blended : parts).flatMap((each) => each.nodes));
  const before = found.find((at) => String(at) === part("node").value);
  part("node").replaceChildren(
    ...[...groups].map(([joint, options]) => {
      if (options.length === 1 && Number(options[0].value) === joint) return options[0];
      const group = Object.assign(document.createElement("optgroup"), { label: nodes[joint].name });
      group.append(...options);
      return group;
    }),
  );
  part("node").value = String(exact ?? before ?? found.find((at) => weighted.has(at)) ?? found[0]);
  note("no-node", found.length ? "" : "No node has that in its name.");
}

/** @param {number[]} color @returns {string} */
function css(color) {
  return `rgb(${color.map((value) => 255 * value).join()})`;
}

/** @param {string[]} stops @param {string[]} marks @param {string} kind @returns {void} */
function legend(stops, marks, kind) {
  part("bar").style.background = `linear-gradient(to right, ${stops.join()})`;
  part("marks").className = kind;
  part("marks").replaceChildren(...marks.map((mark) => element("span", mark)));
}

/** @param {number[][]} heat @param {ArrayLike<number>} shares @returns {Float32Array} */
function heated(heat, shares) {
  return new Float32Array(3 * shares.length).map((_, place) => {
    const at = Math.max(0, Math.min(shares[Math.floor(place / 3)], 0.9999)) * (heat.length - 1);
    const [from, to] = [0, 1].map((step) => heat[Math.floor(at) + step][place % 3]);
    return from + (to - from) * (at % 1);
  });
}

/**
 * Each vertex's colour, unless the materials show. Sets the legend too.
 * @param {Model} model @param {Float32Array | null} errors @param {number} top the clip's largest error
 * @returns {Float32Array | null}
 */
function paint(model, errors, top) {
  const [mode, { heat, kinds, parts }] = [part("color").value, model.about];
  const hasLegend = mode !== "materials" && (mode !== "error" || errors);
  part("legend").style.visibility = hasLegend ? "" : "hidden";
  if (mode === "parts") {
    legend(
      kinds.map(([, color], at) => `${css(color)} 0 ${((at + 1) * 100) / 3}%`),
      kinds.map(([label]) => label),
      "",
    );
    return new Float32Array(
      parts.flatMap(({ kind, count }) => new Array(count).fill(kinds[kind][1]).flat()),
    );
  } else if (mode === "weights") {
    legend(heat.map(css), ["0%", "50%", "100%"], "scale");
    return heated(heat, model.weights(Number(part("node").value || -1)));
  } else if (mode === "reduction" && model.about.reduction) {
    const all = model.get(model.about.reduction).map((metres) => 1000 * metres);
    return byError(
      heat,
      all,
      all.reduce((most, each) => Math.max(most, each)),
    );
  } else if (mode === "error") {
    return errors
      ? byError(heat, errors, top)
      : new Float32Array(3 * model.vertexCount).fill(UNMEASURED);
  }
  return null;
}

/** By the square root, so that small errors show beside the worst. @param {number[][]} heat @param {Float32Array} errors @param {number} top @returns {Float32Array} */
function byError(heat, errors, top) {
  legend(
    heat.map(css),
    [0, top / 4, top].map((mark) => `${Number(mark.toPrecision(3))} mm`),
    "scale",
  );
  return heated(
    heat,
    errors.map((error) => Math.sqrt(error / top) || 0),
  );
}
