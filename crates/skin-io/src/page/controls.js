// Ties the page's controls to the model and the painter.
/* global Model, Painter */

/** The top of the error scale. */
const ERROR_MM = 20;

/** @param {string} id @returns {HTMLInputElement} */
const part = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} text @returns {HTMLElement} */
const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

class Viewer {
  /** @param {Model} model @param {Painter} painter */
  constructor(model, painter) {
    this.model = model;
    this.painter = painter;
    this.canvas = /** @type {HTMLCanvasElement} */ (painter.gl.canvas);
    this.camera = { yaw: 30, pitch: 10, zoom: 1, middle: [0, 0, 0], half: [1, 1, 1] };
    /** When frame 0 was, while it plays. @type {number | null} */
    this.started = null;
    /** The envelope's vertices as last drawn. @type {Float32Array} */
    this.positions = new Float32Array();
  }

  /** @returns {Clip} */
  get clip() {
    return this.model.about.clips[Number(part("clip").value)];
  }

  /** @returns {void} */
  fill() {
    const { title, facts, clips, nodes } = this.model.about;
    document.title = part("title").textContent = title;
    part("facts").append(
      ...facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)]),
    );
    clips.forEach(({ name }, index) => part("clip").append(new Option(name, String(index))));
    nodes.forEach(({ name }, index) => part("node").append(new Option(name, String(index))));
    if (!clips[0].originals) {
      part("original-row").hidden = true;
      part("color").lastElementChild?.remove();
    }
  }

  /** @returns {void} */
  listen() {
    document.addEventListener("input", (event) =>
      event.target === part("clip") ? this.openClip() : this.draw(),
    );
    part("frame").addEventListener("input", () => this.play(false));
    part("play").addEventListener("click", () => this.play(this.started === null));
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.move(0, 0, Math.exp(-event.deltaY / 600));
    });
    this.canvas.addEventListener("keydown", (event) => {
      /** @type {Record<string, [number, number, number]>} */
      const moves = {
        ArrowLeft: [10, 0, 1],
        ArrowRight: [-10, 0, 1],
        ArrowUp: [0, -10, 1],
        ArrowDown: [0, 10, 1],
        "+": [0, 0, 1.2],
        "=": [0, 0, 1.2],
        "-": [0, 0, 1 / 1.2],
      };
      if (event.ctrlKey || event.metaKey || !(event.key in moves || event.key === " ")) return;
      event.preventDefault();
      if (event.key === " ") this.play(this.started === null);
      else this.move(...moves[event.key]);
    });
    /** @type {Map<number, PointerEvent>} */
    const fingers = new Map();
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      fingers.set(event.pointerId, event);
    });
    this.canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
    this.canvas.addEventListener("pointermove", (event) => {
      const [last, other] = [
        fingers.get(event.pointerId),
        [...fingers.values()].find((finger) => finger.pointerId !== event.pointerId),
      ];
      if (!last) return;
      fingers.set(event.pointerId, event);
      if (other)
        this.move(
          0,
          0,
          Math.hypot(event.x - other.x, event.y - other.y) /
            Math.hypot(last.x - other.x, last.y - other.y) || 1,
        );
      else this.move((last.x - event.x) / 2, (event.y - last.y) / 2, 1);
    });
  }

  /** @param {number} yaw @param {number} pitch @param {number} zoom @returns {void} */
  move(yaw, pitch, zoom) {
    this.camera.yaw += yaw;
    this.camera.pitch = Math.max(-90, Math.min(90, this.camera.pitch + pitch));
    this.camera.zoom = Math.max(0.2, Math.min(30, this.camera.zoom * zoom));
    this.draw();
  }

  /** Frames the whole of the chosen clip. @returns {void} */
  openClip() {
    const [low, high] = [
      [Infinity, Infinity, Infinity],
      [-Infinity, -Infinity, -Infinity],
    ];
    for (let frame = 0; frame < this.clip.count; frame += Math.ceil(this.clip.count / 8)) {
      this.model.play(this.model.world(this.clip, frame)).positions.forEach((value, at) => {
        low[at % 3] = Math.min(low[at % 3], value);
        high[at % 3] = Math.max(high[at % 3], value);
      });
    }
    this.camera.middle = low.map((value, axis) => (value + high[axis]) / 2);
    this.camera.half = low.map((value, axis) => (high[axis] - value) / 2 || 1e-6);
    Object.assign(part("frame"), { max: String(this.clip.count - 1), value: "0" });
    part("frame").disabled = part("play").disabled = this.clip.count === 1;
    this.play(false);
    this.draw();
  }

  /** @param {boolean} playing @returns {void} */
  play(playing) {
    const started =
      playing && this.clip.count > 1
        ? performance.now() - (1000 * Number(part("frame").value)) / this.clip.rate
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

  /** Each vertex's colour, unless the materials show. Sets the legend too. @param {Float32Array} offsets @returns {Float32Array | null} */
  colors(offsets) {
    const [mode, { heat, kinds, parts }] = [part("color").value, this.model.about];
    part("node-row").hidden = mode !== "weights";
    part("legend").hidden = mode === "materials";
    if (mode === "materials") return null;
    /** @type {(color: number[]) => string} */
    const css = (color) => `rgb(${color.map((value) => 255 * value).join()})`;
    const stops =
      mode === "parts"
        ? kinds.map(([, color], at) => `${css(color)} 0 ${((at + 1) * 100) / 3}%`)
        : heat.map(css);
    const marks =
      mode === "parts"
        ? kinds.map(([label]) => label)
        : [0, 0.5, 1].map((share) =>
            mode === "error" ? `${share * ERROR_MM} mm` : `${share * 100}%`,
          );
    part("bar").style.background = `linear-gradient(to right, ${stops.join()})`;
    part("marks").className = mode === "parts" ? "" : "scale";
    part("marks").replaceChildren(...marks.map((mark) => element("span", mark)));
    if (mode === "parts")
      return new Float32Array(
        parts.flatMap(({ kind, count }) => new Array(count).fill(kinds[kind][1]).flat()),
      );
    const errors = () =>
      Array.from(
        { length: this.model.vertexCount },
        (_, at) => (1000 * Math.hypot(...offsets.subarray(3 * at, 3 * at + 3))) / ERROR_MM,
      );
    return new Float32Array(
      (mode === "error" ? errors() : this.model.weights(Number(part("node").value))).flatMap(
        (share) => {
          const at = Math.min(share, 0.9999) * (heat.length - 1);
          return heat[Math.floor(at)].map(
            (from, k) => from + (heat[Math.floor(at) + 1][k] - from) * (at % 1),
          );
        },
      ),
    );
  }

  /** @returns {void} */
  draw() {
    const { model, painter, clip, canvas } = this;
    const [frame, beside, wired] = [
      Number(part("frame").value),
      part("original").checked,
      part("wireframe").checked,
    ];
    const world = model.world(clip, frame);
    const [posed, offsets] = [model.play(world), model.offsets(clip, frame)];
    this.positions = posed.positions;
    part("time").textContent = `${frame} / ${clip.count - 1}`;
    part("captions").hidden = !beside;
    part("blended").hidden =
      !(beside || part("color").value === "error") ||
      clip.count === 1 ||
      Boolean(clip.originals?.some((sample) => sample.frame === frame));
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    painter.clear();
    if (beside) {
      painter.aim(0, 2, this.camera);
      painter.surface(
        model.surface(posed.positions.map((value, at) => value + offsets[at])),
        null,
        wired,
      );
    }
    painter.aim(beside ? 1 : 0, beside ? 2 : 1, this.camera);
    painter.surface(posed, this.colors(offsets), wired);
    if (part("skeleton").checked) {
      painter.lines(
        model.about.nodes.flatMap(({ parent }, node) =>
          parent === null
            ? []
            : [world[parent], world[node]].flatMap((at) => [at.m41, at.m42, at.m43]),
        ),
      );
    }
  }
}

/** @returns {Promise<Viewer>} */
async function start() {
  const model = await Model.unpack(part("data").textContent ?? "");
  const gl = /** @type {HTMLCanvasElement} */ (document.getElementById("view")).getContext(
    "webgl2",
    { alpha: false, preserveDrawingBuffer: true },
  );
  if (!gl) throw new Error("This browser has no WebGL 2.");
  const images = await Promise.all(
    model.about.textures.map((png) =>
      createImageBitmap(new Blob([Model.bytes(png)]), { premultiplyAlpha: "none" }),
    ),
  );
  const viewer = new Viewer(model, new Painter(gl, model, images));
  viewer.fill();
  viewer.openClip();
  viewer.listen();
  return viewer;
}

// `sinew` resolves to the viewer, for scripts and the console.
Object.assign(window, {
  sinew: start().catch((error) => (part("title").textContent = String(error))),
});
