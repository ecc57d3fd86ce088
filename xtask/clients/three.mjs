// Loads a .glb in three.js, inside the browser, and poses it.
import { join } from "node:path";

/** Every request is answered from the disk, so this host is never looked up. */
const ORIGIN = "http://sinew.invalid";
const PAGE = `<script type="importmap">{"imports": {"three": "/build/three.module.js", "three/addons/": "/examples/jsm/"}}</script>`;

/**
 * @param {import("playwright-core").Browser} browser @param {string} path @param {import("./check.mjs").Case} moment
 * @returns {Promise<number[]>} x, y and z of each vertex
 */
export async function playInThree(browser, path, moment) {
  const page = await browser.newPage();
  await page.route(`${ORIGIN}/**`, (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/") return route.fulfill({ contentType: "text/html", body: PAGE });
    return route.fulfill({
      path:
        pathname === "/model.glb"
          ? path
          : join(import.meta.dirname, "node_modules/three", pathname),
    });
  });
  await page.goto(ORIGIN);
  const positions = await page.evaluate(async ({ clip, frame }) => {
    const [three, { GLTFLoader }] = [
      await import("three"),
      await import("three/addons/loaders/GLTFLoader.js"),
    ];
    const { scene, animations } = await new GLTFLoader().loadAsync("/model.glb");
    const mixer = new three.AnimationMixer(scene);
    mixer.clipAction(animations[clip]).play();
    mixer.setTime(frame / 30);
    scene.updateMatrixWorld(true);
    /** @type {number[]} */
    const found = [];
    scene.traverse((mesh) => {
      if (!(mesh instanceof three.SkinnedMesh)) return;
      for (let at = 0; at < mesh.geometry.attributes.position.count; at++)
        found.push(...mesh.getVertexPosition(at, new three.Vector3()).toArray());
    });
    return found;
  }, moment);
  await page.close();
  return positions;
}
