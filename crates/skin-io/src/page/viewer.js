// Ties the page's controls to the model and the painter.
/* global Model, Posing, Camera, Painter, listenToPointers, listenToKeys */
/* global part, element, note, listNodes, paint */

const ANGLES = ["angle-x", "angle-y", "angle-z"];
const CUT_SHORT =
  "This file is cut short or damaged. Copy it again, or write it again with sinew view.";

/** @typedef {{original: Original, vertex: number, error: number}} Worst */

class Viewer {
  /** @param {Model} model @param {WebGL2RenderingContext} gl @param {Map<string, ImageBitmap>} images */
  constructor(model, gl, images) {
    this.model = model;
    this.canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
    this.painter = new Painter(gl, model, images);
    this.camera = new Camera();
    this.posing = new Posing(model.about.nodes);
    /** When frame 0 was, while it plays. @type {number | null} */
    this.started = null;
    /** The frame as last drawn, and the envelope's vertices in it. */
    this.frame = 0;
    /** @type {Float32Array} */
    this.positions = new Float32Array();
    this.worst = model.about.clips.map((clip) => this.worstOf(clip));
    this.canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      note(
        "problem",
        "The browser took the picture away. If it does not come back, reload the page.",
      );
    });
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.painter = new Painter(gl, model, images);
      note("problem", "");
      this.draw();
    });
  }

  /** @returns {Clip} */
  get clip() {
    return this.model.about.clips[Number(part("clip").value)];
  }

  /** The joint of the chosen node. @returns {number | undefined} */
  get joint() {
    return this.model.about.nodes[Number(part("node").value || -1)]?.joint;
  }

  /** @param {Clip} clip @returns {Worst | null} */
  worstOf(clip) {
    /** @type {Worst | null} */
    let worst = null;
    for (const original of clip.originals ?? []) {
      for (const [vertex, error] of this.model.errors(original).entries())
        if (!worst || error > worst.error) worst = { original, vertex, error };
    }
    return worst;
  }

  /** @returns {void} */
  fill() {
    const { title, facts, clips } = this.model.about;
    document.title = part("title").textContent = title;
    part("facts").append(
      ...facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)]),
    );
    clips.forEach(({ name }, index) => part("clip").append(new Option(name, String(index))));
    listNodes(this.model);
    const isFitted = Boolean(clips[0].originals);
    part("fitted").hidden = !isFitted;
    part("unfitted").hidden = isFitted;
    if (!isFitted) part("color").lastElementChild?.remove();
  }

  /** @returns {void} */
  listen() {
    /** @type {(id: string, kind: string, act: () => void) => void} */
    const on = (id, kind, act) => part(id).addEventListener(kind, act);
    on("clip", "input", () => this.openClip());
    on("frame", "input", () => this.play(false));
    on("search", "input", () => listNodes(this.model));
    for (const id of ANGLES) on(id, "input", () => this.turnJoint(id));
    on("play", "click", () => this.play(this.started === null));
    on("reset", "click", () => this.resetView());
    on("worst", "click", () => this.showWorst());
    on("unturn", "click", () => this.posing.turned.clear());
    document.addEventListener("input", () => this.draw());
    for (const id of ["reset", "worst", "unturn"]) on(id, "click", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    listenToPointers(this);
    listenToKeys(this);
  }

  /** @param {string} id the slider that moved @returns {void} */
  turnJoint(id) {
    if (this.joint === undefined) return;
    const angles = [...this.posing.angles(this.joint, this.model.places(this.clip, this.frame))];
    angles[ANGLES.indexOf(id)] = Number(part(id).value);
    this.posing.turned.set(this.joint, angles);
  }

  /** @returns {void} */
  resetView() {
    Object.assign(this.camera, { yaw: 30, pitch: 10 }).frame(this.clip.bounds);
  }

  /** @returns {void} */
  openClip() {
    this.camera.frame(this.clip.bounds);
    Object.assign(part("frame"), { max: String(this.clip.count - 1), value: "0" });
    part("frame").disabled = part("play").disabled = this.clip.count === 1;
    this.frame = 0;
    this.play(false);
  }

  /** Goes to the clip, frame and vertex of the largest error. @returns {void} */
  showWorst() {
    const errors = this.worst.map((worst) => worst?.error ?? -1);
    const clip = errors.reduce((best, error, at) => (error > errors[best] ? at : best), 0);
    const { original, vertex } = /** @type {Worst} */ (this.worst[clip]);
    part("clip").value = String(clip);
    this.openClip();
    this.posing.turned.clear();
    part("frame").value = String(original.frame);
    part("color").value = "error";
    const { positions, normals } = this.draw();
    const [point, normal] = [positions, normals].map((all) => [
      ...all.subarray(3 * vertex, 3 * vertex + 3),
    ]);
    this.camera.face(point, normal);
    this.camera.zoom = 3;
  }

  /** @param {boolean} playing @returns {void} */
  play(playing) {
    const started =
      playing && this.clip.count > 1
        ? performance.now() - (1000 * this.frame) / this.clip.rate
        : null;
    this.started = started;
    part("play").textContent = started === null ? "Play" : "Pause";
    const step = () => {
      if (started === null || this.started !== started) return;
      part("frame").value = String(
        Math.floor(((performance.now() - started) * this.clip.rate) / 1000) % this.clip.count,
      );
      this.draw();
      requestAnimationFrame(step);
    };
    step();
  }

  /** How much nearer than the camera's middle the surface is, at a point of the picture. @param {number[]} at @returns {number | null} */
  depthAt([x, y]) {
    const [project, all] = [this.camera.projector(), this.positions];
    const points = Array.from({ length: all.length / 3 }, (_, at) =>
      project(all[3 * at], all[3 * at + 1], all[3 * at + 2]),
    );
    /** @type {number | null} */
    let nearest = null;
    this.model.eachTriangle(this.model.about.look, all, (corners) => {
      const own = corners.map((corner) => points[corner]);
      const areas = own.map((_, k) => {
        const [one, other] = [own[(k + 1) % 3], own[(k + 2) % 3]];
        return (one[0] - x) * (other[1] - y) - (one[1] - y) * (other[0] - x);
      });
      const shares = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
      const depth = shares.reduce((sum, share, k) => sum + share * own[k][2], 0);
      if (shares.every((share) => share >= 0)) nearest = Math.max(nearest ?? depth, depth);
    });
    return nearest;
  }

  /** Takes the slider's frame, but while the original is needed only one that it is stored for. @returns {Original | undefined} */
  settleFrame() {
    const [stored, wanted] = [this.clip.originals ?? [], Number(part("frame").value)];
    const isNeeded = part("original").checked || part("color").value === "error";
    const before = stored.filter(({ frame }) => frame <= wanted).pop();
    const after = stored.find(({ frame }) => frame >= wanted);
    const goesOn = wanted > this.frame && this.started === null;
    const near = goesOn ? (after ?? before) : (before ?? after);
    this.frame = isNeeded && near ? near.frame : wanted;
    part("frame").value = String(this.frame);
    part("time").textContent =
      this.clip.count > 1 ? `${this.frame} / ${this.clip.count - 1}` : "Still pose";
    const isSampled = isNeeded && near && stored.length < this.clip.count;
    note(
      "sampled",
      isSampled
        ? `This shows only the ${stored.length} of ${this.clip.count} frames that the original is stored for, the worst among them.`
        : "",
    );
    return this.posing.turned.size ? undefined : stored.find(({ frame }) => frame === this.frame);
  }

  /** @param {Place[]} places @param {Float32Array | null} errors @returns {void} */
  report(places, errors) {
    const angles = this.joint === undefined ? [0, 0, 0] : this.posing.angles(this.joint, places);
    ANGLES.forEach((id, axis) => {
      Object.assign(part(id), {
        value: String(Math.round(angles[axis])),
        disabled: this.joint === undefined,
      });
      part(`${id}-value`).textContent = `${Math.round(angles[axis])}°`;
    });
    part("unturn").disabled = this.posing.turned.size === 0;
    if (!errors)
      return note(
        "error",
        this.posing.turned.size
          ? "Not measured: a joint is turned by hand."
          : "Not measured in this frame.",
      );
    const rms = Math.sqrt(
      errors.reduce((sum, error, at) => sum + error * error * this.model.areas[at], 0),
    );
    const worst = errors.reduce((most, error) => Math.max(most, error), 0);
    note("error", `This frame: ${rms.toFixed(1)} mm RMS, worst ${worst.toFixed(1)} mm`);
  }

  /** A cross at each node, and a line to its parent. @param {DOMMatrix[]} world @returns {number[]} */
  bones(world) {
    const places = world.map(({ m41, m42, m43 }) => [m41, m42, m43]);
    const arm = 5 / this.camera.scale;
    return this.model.about.nodes.flatMap(({ parent }, node) => {
      const ends = [0, 1, 2].flatMap((axis) =>
        [-arm, arm].flatMap((step) =>
          places[node].map((value, k) => value + (k === axis ? step : 0)),
        ),
      );
      return parent === null ? ends : [...ends, ...places[parent], ...places[node]];
    });
  }

  /** @returns {Posed} the envelope */
  draw() {
    const { model, painter, clip, canvas, camera } = this;
    const { look, unreduced, nodes } = model.about;
    const original = this.settleFrame();
    const [beside, wired, boned] = ["original", "wireframe", "skeleton"].map(
      (id) => part(id).checked,
    );
    const places = model.places(clip, this.frame);
    const world = model.world(this.posing.apply(places));
    const posed = model.play(world, model.values(clip, this.frame).slice(10 * nodes.length));
    const errors = original ? model.errors(original) : null;
    this.positions = posed.positions;
    this.report(places, errors);
    part("captions").hidden = !beside;
    part("caption").textContent = original ? "Original" : "No original for this pose";
    note(
      "boneless",
      boned && nodes.length === 1 ? "It has no bones, only the one node at the cross." : "",
    );

    const size = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    camera.size = [canvas.clientWidth / (beside ? 2 : 1), canvas.clientHeight];
    camera.travel = [0, 1, 2].map((axis) => model.get(clip.path)[3 * this.frame + axis] ?? 0);
    painter.clear();
    if (beside && original) {
      const [own, offsets] = [unreduced?.look ?? look, model.get(original.offsets)];
      const positions = original.whole
        ? model.get(original.whole)
        : posed.positions.map((value, at) => value + offsets[at]);
      painter.aim(0, 2, camera);
      painter.surface(own, model.surface(own, positions), null, wired);
    }
    painter.aim(beside ? 1 : 0, beside ? 2 : 1, camera);
    painter.surface(
      look,
      posed,
      paint(model, errors, this.worst[Number(part("clip").value)]?.error ?? 0),
      wired,
    );
    if (boned) painter.lines(this.bones(world));
    return posed;
  }
}

/** @returns {Promise<Viewer>} */
async function start() {
  note("problem", "");
  await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  const model = await Model.unpack(part("data")?.textContent ?? "").catch(() =>
    Promise.reject(new Error(CUT_SHORT)),
  );
  const gl = /** @type {HTMLCanvasElement} */ (document.getElementById("view")).getContext(
    "webgl2",
    { alpha: false, preserveDrawingBuffer: true },
  );
  if (!gl) throw new Error("This browser has no WebGL 2.");
  const images = new Map();
  for (const png of [...model.about.look.textures, ...(model.about.unreduced?.look.textures ?? [])])
    images.set(
      png,
      await createImageBitmap(new Blob([Model.bytes(png)]), { premultiplyAlpha: "none" }),
    );
  const viewer = new Viewer(model, gl, images);
  viewer.fill();
  viewer.openClip();
  viewer.listen();
  viewer.draw();
  return viewer;
}

// `sinew` resolves to the viewer, for scripts and the console.
Object.assign(window, { sinew: start().catch((error) => note("problem", error.message)) });
