// Does all that a user does in the page of `sinew open`, through the program's own server.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { look, watch } from "./viewer.mjs";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{page: Page, desk: string, picture: (name: string) => Promise<void>}} Visit */

const [DESKTOP, PHONE] = [
  { width: 1280, height: 760 },
  { width: 360, height: 700 },
];
const MARKUP = "<img src=x onerror=alert(1)>";
const FIGURES = "Runtime/Libraries/Character";

/** @param {Page} page @returns {Promise<number[]>} x, y and z of each vertex */
function shape(page) {
  return page.evaluate("sinew.then(({ stage }) => [...stage.positions])");
}

/** Acts, and waits until the figure has another shape. @param {Page} page @param {() => unknown} act @returns {Promise<number[]>} */
async function reshaped(page, act) {
  const before = String(await shape(page));
  await act();
  for (let tries = 0; tries < 500; tries++) {
    const now = await shape(page);
    if (now.length && String(now) !== before) return now;
    await page.waitForTimeout(50);
  }
  throw new Error("the figure kept its shape");
}

/** @param {string} path @param {string | RegExp} old @param {string} text @returns {void} */
function edit(path, old, text) {
  writeFileSync(path, readFileSync(path, "latin1").replace(old, text), "latin1");
}

/** @param {Visit} visit @returns {Promise<void>} */
async function picks({ page, picture }) {
  const names = await page.locator("#cards span").allTextContents();
  assert.deepEqual(names, [`${MARKUP}.cr2`, "Nell.cr2", "Pip.cr2"]);
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await picture("figures");
  await reshaped(page, () => page.locator("#cards button").first().click());
  assert.ok((await page.locator("#body-part option").allTextContents()).includes(MARKUP));
  assert.equal(await page.locator("img[onerror]").count(), 0, "a name became markup");
  await page.click("#to-figures");
  await page.fill("#find-figure", "pip");
  await page.click("#cards button");
  await page.waitForSelector("#status", { state: "hidden" });
  assert.ok((await look(page)).filled > 0.02, "the figure is not shown");
}

/** @param {Visit} visit @returns {Promise<void>} */
async function poses({ page, desk, picture }) {
  const posed = await reshaped(page, () =>
    page.selectOption("#library-pose", { label: "Crouch.pz2" }),
  );
  await page.selectOption("#body-part", { label: "lShin" });
  assert.ok((await page.locator(".dial span").allTextContents()).includes("xrot"));
  await page.fill("#find-dial", "head grin");
  await reshaped(page, () => page.locator(".dial [type=range]").first().fill("1"));
  await page.selectOption("#body-part", { label: "lShldr" });
  const turned = await reshaped(page, () => page.fill(".dial[title$=zrot] [type=number]", "40"));
  await picture("pose");

  // The command has the geometry's order and Poser's units, so the two are compared by extent.
  const dials = "--apply Runtime/Libraries/Pose/Crouch.pz2 --set head/Grin=1 --set lShldr/zrot=40";
  execSync(`sinew pose ${FIGURES}/Pip.cr2 ${dials} -o posed.obj`, { cwd: desk, stdio: "pipe" });
  const lines = readFileSync(join(desk, "posed.obj"), "utf8").matchAll(/^v (.*)/gm);
  const wanted = [...lines].flatMap(([, numbers]) => numbers.split(" ").map(Number));
  const ratio = (/** @type {number[]} */ points) => {
    const [x, y] = [0, 1].map((axis) => Math.max(...points.filter((_, at) => at % 3 === axis)));
    return x / y;
  };
  assert.ok(Math.abs(ratio(turned) - ratio(wanted)) < 1e-4, "it is not the deformer's shape");
  assert.ok(Math.abs(ratio(posed) - ratio(wanted)) > 1e-2, "the dial moved too little to tell");
}

/** @param {Visit} visit @returns {Promise<void>} */
async function editsAndRepairs({ page, desk, picture }) {
  const pip = join(desk, FIGURES, "Pip.cr2");
  await page.locator("canvas").press("ArrowLeft");
  const kept = () =>
    page.evaluate("sinew.then((it) => JSON.stringify([it.stage.camera, [...it.dials.turned]]))");
  const before = await kept();
  const geometry = join(desk, "Runtime/Geometries/Pip/Pip.obj");
  const good = await reshaped(page, () => edit(geometry, /^v \S+/m, "v 0.001"));
  edit(pip, "name Grin", "name Smirk");
  await page.fill("#find-dial", "Smirk");
  await page.waitForSelector(".dial");
  assert.equal(await kept(), before, "a save lost the camera or the dials");

  const whole = readFileSync(pip);
  edit(pip, "geomHandlerGeom 13 chest\n\t}\n", "geomHandlerGeom 13 chest\n");
  await page.locator("#status:visible", { hasText: "last good figure" }).waitFor();
  assert.deepEqual(await shape(page), good);
  assert.match(await page.locator(".finding.error").first().innerText(), /Pip\.cr2, line 16\b/);
  await picture("broken");

  const broken = readFileSync(pip);
  await page.click("#repairs button");
  await page.waitForSelector("#diff ins");
  assert.deepEqual(await page.locator("#diff :is(ins, del)").allTextContents(), ["+\t}"]);
  assert.deepEqual(readFileSync(pip), broken);
  await picture("repair");
  await page.click("#apply");
  await page.waitForSelector("#status", { state: "hidden" });
  const backup = (await page.innerText("#repaired")).replace(/.* is /, "");
  assert.deepEqual([readFileSync(pip), readFileSync(backup)], [whole, broken]);
  await picture("repaired");
}

/** @param {Visit} visit @returns {Promise<void>} */
async function converts({ page, desk, picture }) {
  await page.click("#to-convert");
  await picture("choices");
  await page.fill("#nodes", "20");
  await page.click("#clip-count");
  await page.getByRole("checkbox", { name: "Walk.pz2" }).check();
  await page.click("#clip-count");
  await page.click("#start");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#downloads a")]);
  const command = await page.innerText("#command");
  assert.match(command, /--nodes 20 .*Walk\.pz2.* --set head\/Grin=1 -o Pip\.z64$/);
  execSync(command, { cwd: desk, stdio: "pipe" });
  const same = readFileSync(await download.path()).equals(readFileSync(join(desk, "Pip.z64")));
  assert.ok(same, "the command gives other bytes");
  await page.frameLocator("#result").locator("#captions").waitFor();
  assert.match(await page.innerText("#facts"), /error[^]*RMS[^]*cost/);
  await picture("converted");

  await page.fill("#nodes", "1");
  assert.match(await page.innerText("#step"), /changed since/);
  await page.click("#start");
  await page.waitForSelector("#warnings .error");
  await picture("failed");
  await page.click("#warnings .error button");
  assert.ok(Number(await page.inputValue("#nodes:focus")) > 1, "the remedy set no budget");

  await page.fill("#nodes", "");
  await page.click("#to-figures");
  await page.fill("#find-figure", "nell");
  await page.click("#cards button");
  await page.click("#to-convert");
  // The page is told of no end until it has cancelled, however fast the work is.
  const running = { state: "running", step: "Fitting" };
  await page.route("**/conversion/*", (route) => route.fulfill({ json: running }));
  await page.click("#start");
  await page.locator("#step", { hasText: "Fitting" }).waitFor();
  await picture("working");
  await Promise.all([page.waitForResponse("**/cancel/*"), page.click("#cancel")]);
  await page.unrouteAll();
  await page.locator("#step", { hasText: "Cancelled" }).waitFor();
  assert.equal(await page.locator("#downloads a").count(), 0);
}

/** @param {import("playwright-core").Browser} browser @param {string} desk @param {string[]} opened @param {(visit: Visit) => Promise<void>} use @returns {Promise<void>} */
async function serve(browser, desk, opened, use) {
  const server = spawn("sinew", ["open", "--no-browser", ...opened], { cwd: desk });
  const page = await browser.newPage({ viewport: DESKTOP });
  /** Leaves a picture of each size, for a person to look at. @type {(name: string) => Promise<void>} */
  const picture = async (name) => {
    for (const [ending, size] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
      await page.setViewportSize(size);
      await page.screenshot({ path: join(desk, `${name}-${ending}.png`) });
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        name,
      );
    }
  };
  try {
    const [address] = await once(createInterface(server.stdout), "line");
    const complaints = watch(page, address);
    await page.goto(address);
    await page.evaluate("sinew.then(() => {})");
    await use({ page, desk, picture });
    assert.deepEqual(complaints, []);
  } finally {
    await page.close();
    server.kill();
  }
}

/** @param {import("playwright-core").Browser} browser @param {string} folder @param {string} program sinew's path @returns {Promise<void>} */
export async function useWorkbench(browser, folder, program) {
  process.env.PATH = dirname(program) + delimiter + process.env.PATH;
  const desk = join(folder, "work bench");
  rmSync(desk, { recursive: true, force: true });
  mkdirSync(join(desk, "empty"), { recursive: true });
  cpSync(new URL("../../testdata/Runtime", import.meta.url), join(desk, "Runtime"), {
    recursive: true,
  });
  const markup = join(desk, FIGURES, `${MARKUP}.cr2`);
  cpSync(join(desk, FIGURES, "Pip.cr2"), markup);
  edit(markup, /head:1/g, `${MARKUP}:1`);

  await serve(browser, desk, [], async ({ page, picture }) => {
    assert.match(await page.innerText("#welcome:visible"), /Where to start/);
    await picture("welcome");
  });
  await serve(browser, desk, ["empty"], async ({ page, picture }) => {
    assert.match(await page.innerText("#shelf-note"), /^No figures/);
    await picture("empty");
  });
  await serve(browser, desk, ["Runtime"], async (visit) => {
    for (const step of [picks, poses, editsAndRepairs, converts]) await step(visit);
  });
}
