// Plays the lines that `xtask/c/mixes.c` takes with three.js's mixer, on the .glb file that is named,
// and prints the same.
import { readFileSync } from "node:fs";

import * as three from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const loader = new GLTFLoader().register(() => ({
  name: "no pictures",
  loadTexture: () => Promise.resolve(new three.Texture()),
}));
const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { scene, animations } = await loader.parseAsync(bytes.buffer, "");

/** @param {string} name @returns {three.AnimationClip} */
function clipCalled(name) {
  const clip = animations.find((each) => each.name === name);
  if (!clip) throw new Error(`there is no clip ${name}`);
  return clip.clone();
}

/** @param {three.AnimationMixer} mixer @param {three.AnimationClip} clip @returns {three.AnimationAction} */
function hold(mixer, clip) {
  const action = mixer.clipAction(clip).setLoop(three.LoopOnce, 1).play();
  action.clampWhenFinished = true;
  return action;
}

/**
 * three.js has no masks, so a clip is cut down to the tracks inside one, or to those outside.
 * @param {string} name @param {string} node @param {boolean} isInside @returns {three.AnimationClip}
 */
function partOf(name, node, isInside) {
  const clip = clipCalled(name);
  const top = scene.getObjectsByProperty("isBone", true).find((it) => it.userData.name === node);
  clip.tracks = clip.tracks.filter(
    (track) => Boolean(top?.getObjectByName(track.name.split(".")[0])) === isInside,
  );
  return clip;
}

/** @param {three.AnimationMixer} mixer @param {string[]} words @returns {void} */
function play(mixer, [kind, first, alone, second, both, share, node]) {
  const below = hold(mixer, kind === "mask" ? partOf(first, node, true) : clipCalled(first));
  if (kind === "mask") hold(mixer, partOf(first, node, false));
  mixer.update(Number(alone));
  if (kind === "fade") {
    below.crossFadeTo(hold(mixer, clipCalled(second)), Number(both) / Number(share), false);
  } else if (kind === "mask") {
    below.weight = 1 - Number(share);
    hold(mixer, partOf(second, node, true)).weight = Number(share);
  } else {
    hold(mixer, three.AnimationUtils.makeClipAdditive(clipCalled(second))).weight = Number(share);
  }
  mixer.update(Number(both));
}

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const mixer = new three.AnimationMixer(scene);
  play(mixer, line.split(" "));
  scene.updateMatrixWorld(true);
  scene.traverse((object) => {
    const numbers = object.matrixWorld.elements.filter((_, at) => at % 4 < 3);
    if (object instanceof three.Bone) console.log(`${object.userData.name}\t ${numbers.join(" ")}`);
    if (!(object instanceof three.Mesh)) return;
    for (const [name, at] of Object.entries(object.morphTargetDictionary ?? {})) {
      console.log(`${name}\t ${object.morphTargetInfluences?.[at]}`);
    }
  });
  console.log();
  mixer.stopAllAction();
}
