// Opens a viewer page from its file, and uses it as a person would.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

/** The share of the canvas that is not background, and a digest of it. @param {import("playwright-core").Page} page @returns {Promise<{filled: number, digest: number}>} */
export function look(page) {
  return page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(canvas.width, canvas.height).getContext("2d")
    );
    copy.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(
      copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer,
    );
    return {
      filled: pixels.filter((pixel) => pixel !== pixels[0]).length / pixels.length,
      digest: pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0, 0),
    };
  });
}

/** A list that gains whatever a page should not do. @param {import("playwright-core").Page} page @param {string} home all that it may ask for starts so @returns {string[]} */
export function watch(page, home) {
  /** @type {string[]} */
  const complaints = [];
  page.on(
    "request",
    (request) => request.url().startsWith(home) || complaints.push(`asked for ${request.url()}`),
  );
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", () => complaints.push("opened a dialog"));
  return complaints;
}

/**
 * @param {import("playwright-core").Browser} browser @param {string} path @param {import("./check.mjs").Case} moment
 * @returns {Promise<number[]>} x, y and z of each vertex
 */
export async function playInViewer(browser, path, { clip, frame, markup }) {
  const [page, url] = [await browser.newPage(), pathToFileURL(path).href];
  const complaints = watch(page, url);
  await page.goto(url);
  await page.evaluate("sinew.then(() => {})");

  /** @type {(what: string, act: () => Promise<unknown>) => Promise<void>} */
  const changes = async (what, act) => {
    const before = await look(page);
    await act();
    const after = await look(page);
    assert.ok(
      after.filled > 0.02 && after.digest !== before.digest,
      `${what} changed nothing, or left nothing`,
    );
  };
  await changes("scrubbing", async () => {
    await page.selectOption("#clip", String(clip));
    for (let step = 0; step < frame; step++) await page.locator("#frame").press("ArrowRight");
  });
  const positions = /** @type {number[]} */ (
    await page.evaluate("sinew.then((viewer) => [...viewer.positions])")
  );
  for (const key of ["ArrowLeft", "-"]) await changes(key, () => page.locator("canvas").press(key));
  for (const box of ["#original", "#skeleton", "#wireframe"])
    await changes(box, () => page.locator(box).press("Space"));
  for (const color of ["parts", "weights", "error"])
    await changes(color, () => page.selectOption("#color", color));
  await page.screenshot({ path: path.replace(/html$/, "png") });
  if (frame > 0) {
    await page.click("#play");
    // The page's policy forbids eval, which a condition given as text would need at its second try.
    await page.waitForFunction(
      (held) => /** @type {HTMLInputElement} */ (document.getElementById("frame")).value !== held,
      String(frame),
    );
    await page.click("#play");
  }

  await page.setViewportSize({ width: 360, height: 640 });
  await page.selectOption("#color", "materials");
  assert.ok(
    (await look(page)).filled > 0.02 &&
      (await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)),
    "it does not fit a phone",
  );
  await page.screenshot({ path: path.replace(/\.html$/, "-phone.png") });
  if (markup)
    assert.ok(
      (await page.locator("#node option").allTextContents()).includes(markup) &&
        (await page.locator("img, b").count()) === 0,
      "a name became markup",
    );
  assert.deepEqual(complaints, []);
  await page.close();
  return positions;
}
