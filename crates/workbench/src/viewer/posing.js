// Turns joints by hand, with their helpers and hinges following, as `skinning::Drive` does.
/* exported Posing */

/**
 * @typedef {object} Drive
 * @property {"joint" | "helper" | "base" | "tip"} role
 * @property {number[]} order
 * @property {number[]} orientation
 * @property {number[]} [shares]
 * @property {{axis: number, from: number, to: number} | null} [grow]
 * @property {number} [axis]
 * @property {number} [low]
 */

class Posing {
  /** The product of quaternions. @param {number[][]} turns @returns {number[]} */
  static times(...turns) {
    return turns.reduce(([x, y, z, w], [a, b, c, d]) => [
      w * a + x * d + y * c - z * b,
      w * b - x * c + y * d + z * a,
      w * c + x * b - y * a + z * d,
      w * d - x * a - y * b - z * c,
    ]);
  }

  /** @param {number[]} turn @returns {number[]} */
  static inverse([x, y, z, w]) {
    return [-x, -y, -z, w];
  }

  /** @param {number} axis @param {number} degrees @returns {number[]} */
  static about(axis, degrees) {
    const half = (degrees * Math.PI) / 360;
    return [...[0, 1, 2].map((each) => (each === axis ? Math.sin(half) : 0)), Math.cos(half)];
  }

  /** @param {SkinNode[]} nodes */
  constructor(nodes) {
    this.nodes = nodes;
    /** The angles of each joint that was turned by hand. @type {Map<number, number[]>} */
    this.turned = new Map();
  }

  /** A joint's rotation is `outer`, then its angles in `order`, then `inner`. One with no drive turns about its own axes. @param {SkinNode} node @returns {{outer: number[], inner: number[], order: number[]}} */
  static axes({ drive, rest }) {
    return drive
      ? { outer: drive.orientation, inner: Posing.inverse(drive.orientation), order: drive.order }
      : { outer: rest, inner: [0, 0, 0, 1], order: [0, 1, 2] };
  }

  /** Of the two triples that give a joint its place, the one that its helpers follow, or else the smaller. @param {number} joint @param {Place[]} places @returns {number[]} */
  angles(joint, places) {
    const byHand = this.turned.get(joint);
    if (byHand) return byHand;
    const { outer, inner, order } = Posing.axes(this.nodes[joint]);
    const turn = Posing.times(Posing.inverse(outer), places[joint].rotation, Posing.inverse(inner));
    const [i, j, k] = order;
    const sign = j === (i + 1) % 3 ? 1 : -1;
    const [a, b, c, w] = [turn[i], turn[j], sign * turn[k], turn[3]];
    // The sum and the difference of the outer angles. At gimbal lock one of them is free.
    const [sum, difference] = [1, -1].map((side) => {
      const [x, y] = [w - side * b, a + side * c];
      const length = Math.hypot(x, y);
      return { length, half: length < 1e-5 ? 0 : Math.atan2(y, x) };
    });
    const [first, second, third] = [
      sum.half + difference.half,
      2 * Math.atan2(difference.length, sum.length) - Math.PI / 2,
      sign * (sum.half - difference.half),
    ].map((angle) => (angle * 180) / Math.PI);
    const [one, other] = [
      [first, second, third],
      [first + 180, 180 - second, third + 180],
    ].map((triple) =>
      [0, 1, 2]
        .map((axis) => triple[order.indexOf(axis)])
        .map((angle) => angle - 360 * Math.round(angle / 360)),
    );
    const helpers = [...this.nodes.keys()].filter(
      (index) => index !== joint && this.nodes[index].joint === joint,
    );
    const [oneCost, otherCost] = [one, other].map((triple) =>
      helpers.reduce(
        (cost, index) => {
          const wanted = Posing.inverse(this.place(index, triple, places).rotation);
          return cost + Math.hypot(...Posing.times(wanted, places[index].rotation).slice(0, 3));
        },
        1e-5 * Math.hypot(...triple),
      ),
    );
    return oneCost <= otherCost ? one : other;
  }

  /** A node's place when its joint has these angles. @param {number} index @param {number[]} angles @param {Place[]} places @returns {Place} */
  place(index, angles, places) {
    const [node, place] = [this.nodes[index], places[index]];
    const { role, shares = [100, 100, 100], grow, axis = 0, low = 0 } = node.drive ?? {};
    if (role === "tip")
      return {
        ...place,
        rotation: Posing.about(axis, Math.max(0, Math.min(180, angles[axis] - low))),
      };
    const { outer, inner, order } = Posing.axes(node);
    const turns = order
      .map((each) => Posing.about(each, (angles[each] * shares[each]) / 100))
      .reverse();
    const growth = grow
      ? Math.max(0, Math.min(1, (angles[grow.axis] - grow.from) / (grow.to - grow.from)))
      : 0;
    return {
      translation: place.translation,
      rotation: Posing.times(outer, ...turns, role === "base" ? Posing.about(axis, low) : inner),
      scale: places[node.joint].scale.map((factor) => factor * (1 + growth)),
    };
  }

  /** The places, with the joints that were turned by hand. @param {Place[]} places @returns {Place[]} */
  apply(places) {
    return this.nodes.map((node, index) => {
      const angles = this.turned.get(node.joint);
      return angles ? this.place(index, angles, places) : places[index];
    });
  }
}
