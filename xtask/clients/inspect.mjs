// Looks closely at the viewer's pages, and holds them to what they say.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { look } from "./viewer.mjs";

/** @typedef {import("playwright-core").Page} Page */

/** @param {Page} page @param {string} folder @param {string} name @returns {Promise<void>} */
async function visit(page, folder, name) {
  await page.goto(pathToFileURL(join(folder, name)).href);
  await page.evaluate("sinew.then(() => {})");
}

/** @param {Page} page @param {string} id @returns {Promise<string>} */
async function shown(page, id) {
  return (await page.isVisible(id)) ? ((await page.textContent(id)) ?? "") : "";
}

/** Where each vertex is on the page. @param {Page} page @returns {Promise<number[][]>} */
function onScreen(page) {
  return page.evaluate(`sinew.then(({ camera, positions }) => {
    const project = camera.projector();
    return Array.from({ length: positions.length / 3 }, (_, at) =>
      project(...positions.subarray(3 * at, 3 * at + 3)).slice(0, 2).map((part, k) => part + camera.size[k] / 2));
  })`);
}

/** @param {number[]} one @param {number[]} other @returns {number} */
const apart = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

/** @param {Page} page @returns {Promise<{width: number, height: number}>} */
async function picture(page) {
  const box = await page.locator("canvas").boundingBox();
  assert.ok(box);
  return box;
}

/** @param {Page} page @param {boolean} hasTouch @returns {Promise<void>} */
async function looksClosely(page, hasTouch) {
  const [start, { width, height }] = [await onScreen(page), await picture(page)];
  const knee = start.findIndex(([, y]) => Math.abs(y - 0.76 * height) < 5);
  const at = async () => (await onScreen(page))[knee];
  const [x, y] = start[knee].map(Math.round);
  await page.mouse.move(x, y);
  await page.mouse.wheel(0, -420);
  await page.waitForFunction("sinew.then(({ camera }) => camera.zoom > 1.2)");
  await page.waitForTimeout(300);
  assert.ok(apart(await at(), [x, y]) < 3, "zooming lost the knee");
  await page.mouse.dblclick(x, y);
  assert.ok(apart(await at(), [width / 2, height / 2]) < 3, "a double click did not centre it");
  await page.mouse.down({ button: "middle" });
  await page.mouse.move(x + 60, y - 20);
  await page.mouse.up({ button: "middle" });
  assert.ok(apart(await at(), [width / 2 + 60, height / 2 - 20]) < 3, "dragging did not pan");
  await page.click("#reset");
  assert.ok(apart(await at(), start[knee]) < 0.01, "the view was not reset");
  // The focus is now on a button, not on the picture.
  await page.keyboard.press("Shift+ArrowLeft");
  assert.ok(apart(await at(), start[knee]) > 20, "the keys did not pan");
  await page.keyboard.press("0");
  if (!hasTouch) return;
  const touch = await page.context().newCDPSession(page);
  /** @type {(type: "touchStart" | "touchMove", spread: number) => Promise<unknown>} */
  const pinch = (type, spread) =>
    touch.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: [-1, 1].map((side) => ({ x: x + side * spread, y })),
    });
  await pinch("touchStart", 40);
  for (let spread = 44; spread <= 80; spread += 4) await pinch("touchMove", spread);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  const zoom = /** @type {number} */ (
    await page.evaluate("sinew.then(({ camera }) => camera.zoom)")
  );
  assert.ok(Math.abs(zoom - 2) < 0.15 && apart(await at(), [x, y]) < 8, "a pinch lost the knee");
}

/** @param {Page} page @returns {Promise<void>} */
async function tellsTheTruth(page) {
  const labels = await page.locator("#clip option").allTextContents();
  assert.deepEqual(labels, ["a/Pose", "b/Pose", "Run", "Worst random pose", "Rest shape"]);
  await page.click("#reset");
  const { width, height } = await picture(page);
  for (const [clip, frame] of [
    ["1", "35"],
    ["2", "79"],
  ]) {
    await page.selectOption("#clip", clip);
    await page.fill("#frame", frame);
    const points = await onScreen(page);
    assert.ok(
      points.every(([x, y]) => x > 0 && x < width && y > 0 && y < height),
      "it left the picture",
    );
    assert.ok((await look(page)).filled > 0.01, "it is too small to see");
  }
  await page.click("#worst");
  const rows = (await shown(page, "#facts")).matchAll(/worst [\d.]+% \(([\d.]+) mm/g);
  const [inRandom, inClips] = [...rows].map((row) => Number(row[1]));
  const worst = Math.max(inRandom, inClips);
  const here = (await shown(page, "#error")).match(/worst ([\d.]+) mm/)?.[1];
  const top = parseFloat((await page.locator("#marks span").allTextContents())[2]);
  assert.ok(
    [here, top].every((found) => Math.abs(Number(found) - Number(worst)) < 0.2),
    `${here} ${top} ${worst}`,
  );
  assert.match(await shown(page, "#facts"), /in 3160 frames, among the fit's examples/);
  const spot = await page.evaluate(
    "sinew.then((it) => it.marksWorst && it.originals.worstOfAll.vertex)",
  );
  assert.ok(apart((await onScreen(page))[spot], [width / 2, height / 2]) < 3, "it is not in view");

  await page.selectOption("#clip", "0");
  await page.fill("#frame", "1234");
  const spike = Number((await shown(page, "#error")).match(/^This frame.*worst ([\d.]+) mm/)?.[1]);
  assert.ok(Math.abs(spike - inClips) < 0.2, `the clips' worst frame has ${spike}, not ${inClips}`);
  await page.check("#original");
  for (const frame of [1700, 1701, 1702]) {
    await page.fill("#frame", String(frame));
    assert.equal(await shown(page, "#time"), `${frame} / 2999`);
  }
  await page.uncheck("#original");
  const place = () => page.locator("#search").boundingBox();
  const before = await place();
  await page.fill("#angle-x", "40");
  assert.match(await shown(page, "#error"), /Not measured/);
  assert.match(await shown(page, "#by-hand"), /Turned by hand/);
  await page.selectOption("#clip", "4");
  assert.deepEqual(await place(), before, "the panel jumped");
  assert.equal(await page.evaluate("sinew.then(({ camera }) => camera.zoom)"), 3);
  assert.equal(await shown(page, "#time"), "Still pose");

  await page.selectOption("#color", "weights");
  const weighs = () =>
    page.evaluate(
      `sinew.then(({ model }) => model.weights(Number(document.getElementById("node").value)).some(Boolean))`,
    );
  assert.ok(await weighs(), "it opened on a node with no weights");
  await page.fill("#search", "shin");
  const found = await page.locator("#node option").allTextContents();
  assert.ok(found.includes("lShin") && found.every((name) => name.includes("Shin")));
  assert.ok(await page.locator("#node optgroup[label=lShin] option").count());
  await page.fill("#search", "rshin");
  assert.equal(await page.locator("#node :checked").textContent(), "rShin");
  await page.fill("#search", "~tip");
  assert.ok(
    (await page.locator("#node option").count()) && (await weighs()),
    "a hinge's tip has no weight",
  );
}

/** @param {Page} page @returns {Promise<void>} */
async function scrollsOnAPhone(page) {
  await page.setViewportSize({ width: 360, height: 640 });
  const touch = await page.context().newCDPSession(page);
  /** Drags a finger from a joint's slider, and says whether that turned the joint. @type {(right: number, down: number) => Promise<boolean>} */
  const turns = async (right, down) => {
    await page.locator("#angle-y").evaluate((slider) => slider.scrollIntoView(false));
    const { x = 0, y = 0 } = (await page.locator("#angle-y").boundingBox()) ?? {};
    for (let step = 0; step <= 8; step++) {
      const touchPoints = [{ x: x + 30 + step * right, y: y + 20 + step * down }];
      const type = step ? "touchMove" : "touchStart";
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    return page.isVisible("#by-hand");
  };
  assert.deepEqual([await turns(1, -10), await turns(10, 0)], [false, true]);
}

/** @param {Page} page @returns {Promise<void>} */
async function recovers(page) {
  const before = await look(page);
  await page.evaluate(
    `sinew.then(({ painter }) => void (window.loser = painter.gl.getExtension("WEBGL_lose_context")).loseContext())`,
  );
  await page.waitForSelector("#problem", { state: "visible" });
  await page.evaluate("loser.restoreContext()");
  await page.waitForSelector("#problem", { state: "hidden" });
  assert.equal((await look(page)).digest, before.digest);
}

/** @param {import("playwright-core").Browser} browser @param {string} folder @param {boolean} hasTouch @returns {Promise<void>} */
export async function inspect(browser, folder, hasTouch) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
  await visit(page, folder, "clips.html");
  await looksClosely(page, hasTouch);
  await tellsTheTruth(page);
  await recovers(page);

  await visit(page, folder, "reduced.html");
  assert.match(await shown(page, "#facts"), /poses that the fit has not seen.*reduction/);
  await page.selectOption("#color", "reduction");
  assert.ok(parseFloat((await page.locator("#marks span").allTextContents())[2]) > 0.5);
  await page.check("#original");
  await page.check("#wireframe");
  const corners = /** @type {number[]} */ (
    await page.evaluate(
      `sinew.then(({ model: { about } }) => [about.whole, about.look].map(({ materials }) => materials.reduce((sum, each) => sum + each.vertices[1], 0)))`,
    )
  );
  assert.ok(corners[0] > 5 * corners[1], "the original is reduced too");
  await page.screenshot({ path: join(folder, "reduced.png") });

  await visit(page, folder, "prop.html");
  await page.check("#skeleton");
  assert.match(await shown(page, "#boneless"), /no bones/);
  assert.equal(await page.locator("#node option").count(), 1);
  assert.ok(await page.isHidden("#worst"), "it offers an error where there is none");

  await visit(page, folder, "baked.html");
  assert.match(await shown(page, "#unfitted"), /no original/);
  await page.setViewportSize({ width: 640, height: 360 });
  const slider = await page.locator("#frame").boundingBox();
  assert.ok(
    slider && slider.height >= 44 && (await picture(page)).height > 340,
    "it does not fit a phone on its side",
  );

  if (hasTouch) await scrollsOnAPhone(page);

  const whole = readFileSync(join(folder, "baked.html"));
  for (const length of [whole.length - 3000, whole.indexOf("class Painter")]) {
    writeFileSync(join(folder, "cut.html"), whole.subarray(0, length));
    await page.goto(pathToFileURL(join(folder, "cut.html")).href);
    await page.locator("#problem:visible", { hasText: "cut short" }).waitFor();
  }
  await page.close();
}

/** @param {import("playwright-core").Browser} browser @param {string} folder @returns {Promise<number[]>} x, y and z of each vertex */
export async function poseByHand(browser, folder) {
  const page = await browser.newPage();
  await visit(page, folder, "baked.html");
  await page.selectOption("#clip", { label: "Rest shape" });
  for (const [label, angles] of Object.entries({ lShin: [100, 10, 0], lThigh: [-70, 20, 30] })) {
    await page.selectOption("#node", { label });
    for (const [axis, angle] of angles.entries())
      await page.fill(`#angle-${"xyz"[axis]}`, String(angle));
  }
  const positions = /** @type {number[]} */ (
    await page.evaluate("sinew.then((viewer) => [...viewer.positions])")
  );
  await page.close();
  return positions;
}
