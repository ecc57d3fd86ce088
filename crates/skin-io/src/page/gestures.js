// The mouse, fingers and keys.
/* exported listenToPointers, listenToKeys */

/** Two taps within so many milliseconds and pixels are a double tap. */
const DOUBLE_TAP = [350, 24];

/** @param {Viewer} viewer @returns {void} */
function listenToPointers(viewer) {
  const { canvas, camera } = viewer;
  /** From the middle of the picture that a place is in. @type {(x: number, y: number) => number[]} */
  const within = (x, y) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [((x - left) % camera.size[0]) - camera.size[0] / 2, y - top - camera.size[1] / 2];
  };
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const [at, pixels] = [within(event.x, event.y), event.deltaY * (event.deltaMode ? 30 : 1)];
    camera.shift(0, 0, viewer.depthAt(at) ?? 0);
    camera.zoomAt(Math.exp(-pixels / 600), at);
    viewer.draw();
  });

  /** @type {Map<number, PointerEvent>} */
  const fingers = new Map();
  /** @type {PointerEvent | null} */
  let tap = null;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, event);
    const isDouble =
      tap &&
      event.timeStamp - tap.timeStamp < DOUBLE_TAP[0] &&
      Math.hypot(event.x - tap.x, event.y - tap.y) < DOUBLE_TAP[1];
    tap = isDouble || fingers.size > 1 ? null : event;
    if (isDouble && fingers.size === 1) {
      const at = within(event.x, event.y);
      camera.shift(at[0], at[1], viewer.depthAt(at) ?? 0);
      viewer.draw();
    }
  });
  canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const last = fingers.get(event.pointerId);
    if (!last) return;
    fingers.set(event.pointerId, event);
    const other = [...fingers.values()].find((finger) => finger !== event);
    const [right, down] = [event.x - last.x, event.y - last.y];
    if (Math.hypot(right, down) > 2) tap = null;
    if (other) {
      const [now, before] = [event, last].map(({ x, y }) => Math.hypot(x - other.x, y - other.y));
      camera.shift(-right / 2, -down / 2, 0);
      camera.zoomAt(now / before || 1, within((event.x + other.x) / 2, (event.y + other.y) / 2));
    } else if (event.shiftKey || event.buttons & 6) camera.shift(-right, -down, 0);
    else camera.orbit(-right / 2, down / 2);
    viewer.draw();
  });
}

/** They work anywhere on the page, unless the control that has the focus needs them. @param {Viewer} viewer @returns {void} */
function listenToKeys(viewer) {
  const { camera } = viewer;
  /** @type {Record<string, number[]>} */
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  /** @type {Record<string, number>} */
  const zooms = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };
  document.addEventListener("keydown", (event) => {
    const isIn = (/** @type {string} */ controls) =>
      event.target instanceof Element && event.target.matches(controls);
    if (event.ctrlKey || event.metaKey || event.altKey || isIn("[type=search]")) return;
    if (event.key in arrows && !isIn("select, [type=range]")) {
      const [right, down] = arrows[event.key];
      if (event.shiftKey) camera.shift(30 * right, 30 * down, 0);
      else camera.orbit(-10 * right, 10 * down);
    } else if (event.key in zooms) camera.zoomAt(zooms[event.key], [0, 0]);
    else if (event.key === "0") viewer.resetView();
    else if (event.key === " " && !isIn("select, button, [type=checkbox]"))
      viewer.play(viewer.started === null);
    else return;
    event.preventDefault();
    viewer.draw();
  });
}
