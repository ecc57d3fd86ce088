// Runs every client on the cases that `cargo xtask clients` wrote into the folder given.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { validateBytes } from "gltf-validator";
import { chromium } from "playwright-core";
import { drawInThree, playInThree } from "./three.mjs";
import { playInViewer } from "./viewer.mjs";

/** @typedef {{name: string, clip: number, frame: number, markup: string | null}} Case */

const folder = process.argv[2];

/** @param {string} name @returns {Promise<void>} */
async function validate(name) {
  const { issues } = await validateBytes(new Uint8Array(readFileSync(join(folder, name))), {
    maxIssues: 0,
  });
  assert.deepEqual(issues.messages.filter(({ severity }) => severity < 2).slice(0, 5), [], name);
  console.log(`${name}: no errors or warnings from gltf-validator`);
}

/** @param {string} client @param {number[]} found @param {string} name @param {number} metres @returns {void} */
function compare(client, found, name, metres) {
  const lines = readFileSync(join(folder, name), "utf8").split("\n");
  const wanted = lines
    .filter((line) => line.startsWith("v "))
    .flatMap((line) => line.split(" ").slice(1).map(Number));
  assert.ok(
    wanted.length > 0 && found.length === wanted.length,
    `${name}: ${found.length} numbers, not ${wanted.length}`,
  );
  const worst = wanted.reduce((most, value, at) => Math.max(most, Math.abs(value - found[at])), 0);
  assert.ok(worst < metres, `${name}: ${client} is ${worst} m off`);
  console.log(`${name}: ${client} is within ${(worst * 1000).toFixed(4)} mm`);
}

const places = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((path) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(path, name)),
  );
const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
assert.ok(executablePath, "install Chromium, or name it in CHROMIUM");
const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--enable-unsafe-swiftshader",
  ],
});
try {
  // The flag is red above and blue below, and faces the light.
  const [upper, lower] = await drawInThree(browser, join(folder, "flag.glb"));
  assert.ok(
    upper[0] > 200 && upper[2] < 80 && lower[2] > 200 && lower[0] < 80,
    `${upper} ${lower}`,
  );
  console.log("flag.glb: three.js shows its texture upright and lit");
  for (const each of /** @type {Case[]} */ (
    JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"))
  )) {
    for (const ending of ["", "-tiny3d", "-from-nif"]) await validate(`${each.name}${ending}.glb`);
    const { positions, facing } = await playInThree(
      browser,
      join(folder, `${each.name}.glb`),
      each,
    );
    compare("three.js", positions, `${each.name}-glb.obj`, 1e-5);
    assert.ok(facing > 0.9, `${each.name}: normals and faces agree only by ${facing}`);
    // The page rounds positions to about a tenth of a millimetre.
    compare(
      "the viewer",
      await playInViewer(browser, join(folder, `${each.name}.html`), each),
      `${each.name}.obj`,
      3e-4,
    );
  }
} finally {
  await browser.close();
}
