// Unpacks the skin and plays it, just as `skinning::Player` does.
"use strict";
/* exported Model */

/** @typedef {[number, number]} Span A start and a length among the numbers. */
/** @typedef {{positions: Span, normals: Span}} Shape */
/** @typedef {{kind: number, count: number, nodes: number[], shapes: Shape[], weights: Span[]}} Part */
/** @typedef {{name: string, rate: number, count: number, frames: Span, originals?: {frame: number, offsets: Span}[]}} Clip */
/** @typedef {{color: number[], opacity: number, texture: number | null, vertices: Span, uvs: Span}} Material */
/**
 * @typedef {object} Description
 * @property {string} title
 * @property {[string, string][]} facts
 * @property {{name: string, parent: number | null}[]} nodes
 * @property {Part[]} parts
 * @property {Clip[]} clips
 * @property {Material[]} materials
 * @property {string[]} textures
 * @property {number[][]} heat
 * @property {[string, number[]][]} kinds
 */
/** @typedef {{positions: Float32Array, normals: Float32Array}} Posed */

class Model {
  /** @param {string} text @returns {Uint8Array<ArrayBuffer>} */
  static bytes(text) {
    return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  }

  /** @param {string} text @returns {Promise<Model>} */
  static async unpack(text) {
    const stream = new Blob([Model.bytes(text)])
      .stream()
      .pipeThrough(new DecompressionStream("gzip"));
    const data = new Uint8Array(await new Response(stream).arrayBuffer());
    const end = 4 + new DataView(data.buffer).getUint32(0, true);
    // All first bytes are stored together, then all second bytes, and so on.
    const count = (data.length - end) / 4;
    const joined = new Uint8Array(4 * count).map(
      (_, at) => data[end + (at % 4) * count + (at >> 2)],
    );
    return new Model(
      JSON.parse(new TextDecoder().decode(data.subarray(4, end))),
      new Float32Array(joined.buffer),
    );
  }

  /** @param {Description} about @param {Float32Array} numbers */
  constructor(about, numbers) {
    this.about = about;
    this.numbers = numbers;
    this.vertexCount = about.parts.reduce((sum, part) => sum + part.count, 0);
  }

  /** @param {Span} span @returns {Float32Array} */
  get([start, length]) {
    return this.numbers.subarray(start, start + length);
  }

  /** Each node's matrix. @param {Clip} clip @param {number} frame @returns {DOMMatrix[]} */
  world(clip, frame) {
    /** @type {DOMMatrix[]} */
    const world = [];
    this.about.nodes.forEach(({ parent }, index) => {
      const at = 10 * (frame * this.about.nodes.length + index);
      const [tx, ty, tz, x, y, z, w, sx, sy, sz] = this.get(clip.frames).subarray(at, at + 10);
      const local = new DOMMatrix([
        1 - 2 * (y * y + z * z),
        2 * (x * y + z * w),
        2 * (x * z - y * w),
        0,
        2 * (x * y - z * w),
        1 - 2 * (x * x + z * z),
        2 * (y * z + x * w),
        0,
        2 * (x * z + y * w),
        2 * (y * z - x * w),
        1 - 2 * (x * x + y * y),
        0,
        tx,
        ty,
        tz,
        1,
      ]).scale(sx, sy, sz);
      world.push(parent === null ? local : world[parent].multiply(local));
    });
    return world;
  }

  /** The unsigned angle from one node to the other, as a share of 180°. @param {DOMMatrix} first @param {DOMMatrix} second @returns {number} */
  static turn(first, second) {
    const m = first.inverse().multiply(second).toFloat64Array();
    const [x, y, z] = [0, 4, 8]
      .map((at) => m.subarray(at, at + 3))
      .map((axis) => axis.map((part) => part / Math.hypot(...axis)));
    return (
      Math.atan2(Math.hypot(y[2] - z[1], z[0] - x[2], x[1] - y[0]), x[0] + y[1] + z[2] - 1) /
        Math.PI || 0
    );
  }

  /** @param {DOMMatrix[]} world @returns {Posed} */
  play(world) {
    const posed = {
      positions: new Float32Array(3 * this.vertexCount),
      normals: new Float32Array(3 * this.vertexCount),
    };
    let first = 0;
    for (const part of this.about.parts) {
      if (part.kind === 2) {
        const at =
          Model.turn(world[part.nodes[0]], world[part.nodes[1]]) * (part.shapes.length - 1);
        const table = Math.min(Math.floor(at), part.shapes.length - 2);
        this.add(posed, first, world[part.nodes[0]], part.shapes[table], () => 1 - (at - table));
        this.add(posed, first, world[part.nodes[0]], part.shapes[table + 1], () => at - table);
      } else {
        part.nodes.forEach((node, copy) => {
          const weights = part.kind === 1 ? this.get(part.weights[copy]) : null;
          this.add(posed, first, world[node], part.shapes[copy], (vertex) =>
            weights ? weights[vertex] : 1,
          );
        });
      }
      first += part.count;
    }
    return posed;
  }

  /** Adds one copy of a part's vertices. @param {Posed} posed @param {number} first @param {DOMMatrix} matrix @param {Shape} shape @param {(vertex: number) => number} weigh @returns {void} */
  add(posed, first, matrix, shape, weigh) {
    const [m, p, n] = [matrix.toFloat32Array(), this.get(shape.positions), this.get(shape.normals)];
    for (let at = 0; at < p.length; at += 3) {
      const weight = weigh(at / 3);
      for (let k = 0; k < 3; k++) {
        posed.positions[3 * first + at + k] +=
          weight * (m[k] * p[at] + m[4 + k] * p[at + 1] + m[8 + k] * p[at + 2] + m[12 + k]);
        posed.normals[3 * first + at + k] +=
          weight * (m[k] * n[at] + m[4 + k] * n[at + 1] + m[8 + k] * n[at + 2]);
      }
    }
  }

  /** From each vertex to the original's. @param {Clip} clip @param {number} frame @returns {Float32Array} */
  offsets(clip, frame) {
    const stored = clip.originals ?? [];
    const next = stored.findIndex((sample) => sample.frame >= frame);
    if (next < 0) return new Float32Array(3 * this.vertexCount);
    const [before, after] = [stored[Math.max(next - 1, 0)], stored[next]];
    const [from, t] = [
      this.get(before.offsets),
      next === 0 ? 1 : (frame - before.frame) / (after.frame - before.frame),
    ];
    return this.get(after.offsets).map((to, at) => from[at] + (to - from[at]) * t);
  }

  /** A surface with normals of its own. @param {Float32Array} positions @returns {Posed} */
  surface(positions) {
    const normals = new Float32Array(positions.length);
    for (const corners of this.about.materials.map((material) => this.get(material.vertices))) {
      for (let at = 0; at < corners.length; at += 3) {
        const [a, b, c] = [3 * corners[at], 3 * corners[at + 1], 3 * corners[at + 2]];
        for (let k = 0; k < 3; k++) {
          const [u, v] = [(k + 1) % 3, (k + 2) % 3];
          const area =
            (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]) -
            (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u]);
          for (const corner of [a, b, c]) normals[corner + k] += area;
        }
      }
    }
    return { positions, normals };
  }

  /** One node's weight on each vertex. @param {number} node @returns {number[]} */
  weights(node) {
    return this.about.parts.flatMap((part) => {
      const copy = part.nodes.indexOf(node);
      return copy >= 0 && part.kind === 1
        ? [...this.get(part.weights[copy])]
        : new Array(part.count).fill(copy === 0 ? 1 : 0);
    });
  }
}
