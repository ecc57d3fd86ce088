// Loads a .glb in three.js, inside the browser, and poses or draws it.
import { join } from "node:path";

/** Every request is answered from the disk, so this host is never looked up. */
const ORIGIN = "http://sinew.invalid";
const PAGE = `<script type="importmap">{"imports": {"three": "/build/three.module.js", "three/addons/": "/examples/jsm/"}}</script>`;

/**
 * A page that has three.js, and the file as `/model.glb`.
 * @param {import("playwright-core").Browser} browser @param {string} path
 * @returns {Promise<import("playwright-core").Page>}
 */
async function open(browser, path) {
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
  return page;
}

/**
 * @param {import("playwright-core").Browser} browser @param {string} path @param {import("./check.mjs").Case} moment
 * @returns {Promise<{positions: number[], facing: number}>} x, y and z of each vertex, and at rest the
 *   mean cosine, by area, between the file's normals and those of three.js's own triangles
 */
export async function playInThree(browser, path, moment) {
  const page = await open(browser, path);
  const found = await page.evaluate(async ({ clip, frame }) => {
    const three = await import("three");
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const { scene, animations } = await new GLTFLoader().loadAsync("/model.glb");
    const mixer = new three.AnimationMixer(scene);
    mixer.clipAction(animations[clip]).play();
    mixer.setTime(frame / 30);
    scene.updateMatrixWorld(true);
    /** @type {number[]} */
    const positions = [];
    let [cosines, area] = [0, 0];
    scene.traverse((mesh) => {
      if (!(mesh instanceof three.SkinnedMesh)) return;
      for (let at = 0; at < mesh.geometry.attributes.position.count; at++)
        positions.push(...mesh.getVertexPosition(at, new three.Vector3()).toArray());
      const { position, normal } = mesh.geometry.toNonIndexed().attributes;
      for (let at = 0; at < position.count; at += 3) {
        const face = new three.Triangle().setFromAttributeAndIndices(position, at, at + 1, at + 2);
        const stored = new three.Vector3().fromBufferAttribute(normal, at);
        cosines += face.getArea() * stored.dot(face.getNormal(new three.Vector3()));
        area += face.getArea();
      }
    });
    return { positions, facing: cosines / area };
  }, moment);
  await page.close();
  return found;
}

/**
 * Draws the file from the front under a light from there, filling the picture.
 * @param {import("playwright-core").Browser} browser @param {string} path
 * @returns {Promise<number[][]>} RGBA in the middle of the upper half, and of the lower
 */
export async function drawInThree(browser, path) {
  const page = await open(browser, path);
  const pixels = await page.evaluate(async () => {
    const three = await import("three");
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const { scene } = await new GLTFLoader().loadAsync("/model.glb");
    const { min, max } = new three.Box3().setFromObject(scene);
    const light = new three.DirectionalLight(0xffffff, Math.PI);
    light.position.set(0, 0, 1);
    const renderer = new three.WebGLRenderer();
    renderer.setSize(32, 32);
    renderer.render(
      scene.add(light),
      new three.OrthographicCamera(min.x, max.x, max.y, min.y, -10, 10),
    );
    const gl = renderer.getContext();
    return [24, 8].map((y) => {
      const pixel = new Uint8Array(4);
      gl.readPixels(16, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel];
    });
  });
  await page.close();
  return pixels;
}
