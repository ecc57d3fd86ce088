// Loads a .glb in three.js, inside the browser, and poses or draws it.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Every request is answered from the disk, so this host is never looked up. */
const ORIGIN = "http://sinew.invalid";
const PAGE = `<base href="/model/"><script type="importmap">{"imports": {"three": "/build/three.module.js", "three/addons/": "/examples/jsm/"}}</script>`;

/**
 * A page that has three.js, and the file's folder under `/model/`. Its hash is the file's address.
 * @param {import("playwright-core").Browser} browser @param {string} path
 * @returns {Promise<import("playwright-core").Page>}
 */
async function open(browser, path) {
  const page = await browser.newPage();
  await page.route(`${ORIGIN}/**`, (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname === "/") return route.fulfill({ contentType: "text/html", body: PAGE });
    const own = pathname.match(/^\/model\/(.*)/);
    return route.fulfill({
      path: own
        ? join(dirname(path), decodeURIComponent(own[1]))
        : join(import.meta.dirname, "node_modules/three", pathname),
    });
  });
  await page.goto(`${ORIGIN}/#/model/${basename(path)}`);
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
    const { scene, animations } = await new GLTFLoader().loadAsync(location.hash.slice(1));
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
    const { scene } = await new GLTFLoader().loadAsync(location.hash.slice(1));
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

/**
 * Takes the first frame of each clip in three ways: whole, with only the joints turned, and with those
 * and the runtime that lies beside the file.
 * @param {import("playwright-core").Browser} browser @param {string} path @returns {Promise<string>} JSON
 */
export async function poseInThree(browser, path) {
  const page = await open(browser, path);
  const found = await page.evaluate(async (runtime) => {
    const three = await import("three");
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const { scene, animations } = await new GLTFLoader().loadAsync(location.hash.slice(1));
    const drive = (await import(runtime)).createDriver(scene);
    const meshes = /** @type {import("three").SkinnedMesh[]} */ (
      scene.getObjectsByProperty("isSkinnedMesh", true)
    );
    const vertices = () => {
      scene.updateMatrixWorld(true);
      return meshes.flatMap((mesh) =>
        Array.from({ length: mesh.geometry.attributes.position.count }, (_, at) =>
          mesh.getVertexPosition(at, new three.Vector3()).toArray(),
        ).flat(),
      );
    };
    let first = 0;
    const triangles = meshes.flatMap(({ geometry }) => {
      const own = [...(geometry.index?.array ?? [])].map((corner) => corner + first);
      first += geometry.attributes.position.count;
      return own;
    });
    /** @type {Record<string, number[][]>} */
    const poses = { clips: [], joints: [], driven: [] };
    const [rest, mixer] = [vertices(), new three.AnimationMixer(scene)];
    for (const clip of animations) {
      const joints = clip.tracks.filter(({ name }) => !/~|morphTargetInfluences/.test(name));
      mixer.stopAllAction().clipAction(clip).play();
      mixer.setTime(0);
      poses.clips.push(vertices());
      mixer.stopAllAction();
      meshes[0].skeleton.pose();
      for (const mesh of meshes) mesh.morphTargetInfluences?.fill(0);
      mixer.clipAction(new three.AnimationClip("", clip.duration, joints)).play();
      mixer.setTime(0);
      poses.joints.push(vertices());
      drive();
      poses.driven.push(vertices());
    }
    return JSON.stringify({ rest, triangles, ...poses });
  }, "/model/sinew-three.js");
  await page.close();
  return found;
}

/**
 * Plays every frame of every clip at 30 a second. Each gives about 50 vertices, and the next other ones.
 * @param {import("playwright-core").Browser} browser @param {string} path @returns {Promise<string>} JSON
 */
export async function sampleInThree(browser, path) {
  const page = await open(browser, path);
  const found = await page.evaluate(async () => {
    const three = await import("three");
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const { scene, animations } = await new GLTFLoader().loadAsync(location.hash.slice(1));
    const meshes = /** @type {import("three").Mesh[]} */ (
      scene.getObjectsByProperty("isMesh", true)
    );
    const all = meshes.flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, at) => ({ mesh, at })),
    );
    const [mixer, step] = [new three.AnimationMixer(scene), Math.ceil(all.length / 50)];
    /** @type {number[][]} */
    const frames = [];
    for (const clip of animations) {
      for (let frame = 0; frame <= Math.ceil(clip.duration * 30 - 0.01); frame++) {
        const action = mixer.stopAllAction().clipAction(clip).setLoop(three.LoopOnce, 1).play();
        action.clampWhenFinished = true;
        mixer.setTime(frame / 30);
        scene.updateMatrixWorld(true);
        const some = all.filter((_, index) => (index + frames.length) % step === 0);
        frames.push(
          some.flatMap(({ mesh, at }) =>
            mesh.localToWorld(mesh.getVertexPosition(at, new three.Vector3())).toArray(),
          ),
        );
      }
    }
    return JSON.stringify(frames);
  });
  await page.close();
  return found;
}

/**
 * Runs the manual's listing on a copy of this humanoid figure.
 * @param {import("playwright-core").Browser} browser @param {string} path
 * @returns {Promise<[string, number][]>} each node that it turns, and by how many radians
 */
export async function runListingInThree(browser, path) {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/gltf.md"), "utf8");
  const listing = manual.split("```").find((block) => block.startsWith("js\n"));
  writeFileSync(join(dirname(path), "listing.js"), `${listing?.slice(3)}export { scene };`);
  copyFileSync(path, join(dirname(path), "figure.glb"));
  const page = await open(browser, path);
  const turned = await page.evaluate(async (address) => {
    const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
    const rest = (await new GLTFLoader().loadAsync("figure.glb")).scene;
    /** @type {import("three").Object3D} */
    const posed = (await import(address)).scene;
    /** @type {[string, number][]} */
    const angles = [];
    posed.traverse(({ name, quaternion }) => {
      angles.push([name, rest.getObjectByName(name)?.quaternion.angleTo(quaternion) ?? NaN]);
    });
    return angles.filter(([, angle]) => !(angle < 0.01));
  }, "/model/listing.js");
  await page.close();
  return turned;
}
