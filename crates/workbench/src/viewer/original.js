// The original beside the envelope, and the errors between the two.
/* global Model */
/* exported Originals */

/** @typedef {{clip: number, frame: number, vertex: number, error: number}} Worst */
/** @typedef {{offsets: Float32Array, whole: Float32Array | null, isStored: boolean}} Sample */

class Originals {
  /** The length of each offset, in millimetres. @param {Float32Array} offsets @returns {Float32Array} */
  static errors(offsets) {
    return new Float32Array(offsets.length / 3).map(
      (_, at) => 1000 * Math.hypot(offsets[3 * at], offsets[3 * at + 1], offsets[3 * at + 2]),
    );
  }

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.source = model.about.source && new Model(model.about.source, model.numbers);
    /** For each clip. */
    this.worst = model.about.clips.map(({ originals = [] }, clip) => {
      /** @type {Worst} */
      let worst = { clip, frame: 0, vertex: 0, error: 0 };
      for (const { frame, offsets } of originals) {
        for (const [vertex, error] of Originals.errors(model.get(offsets)).entries())
          if (error > worst.error) worst = { clip, frame, vertex, error };
      }
      return worst;
    });
    this.worstOfAll = this.worst.reduce((worst, own) => (own.error > worst.error ? own : worst));
  }

  /** A frame that is not stored lies between its neighbours. @param {Clip} clip @param {number} frame @returns {Sample | null} */
  sample({ originals = [] }, frame) {
    const later = originals.find((each) => each.frame >= frame);
    const before = originals.filter((each) => each.frame <= frame).pop() ?? later;
    if (!before) return null;
    const after = later ?? before;
    const share = (frame - before.frame) / (after.frame - before.frame || Infinity);
    /** @type {(one: Span, other: Span) => Float32Array} */
    const between = (one, other) => {
      const end = this.model.get(other);
      return this.model.get(one).map((value, at) => value + share * (end[at] - value));
    };
    return {
      offsets: between(before.offsets, after.offsets),
      whole: before.whole && after.whole && between(before.whole, after.whole),
      isStored: before.frame === frame,
    };
  }

  /** @param {number} clip @param {number} frame @param {Sample | null} sample @param {Posed} envelope @returns {[Look, Posed] | null} */
  surface(clip, frame, sample, envelope) {
    const { model, source } = this;
    if (source) return [source.about.look, source.pose(source.about.clips[clip], frame)];
    if (!sample) return null;
    const look = model.about.whole ?? model.about.look;
    const positions = sample.whole ?? envelope.positions.map((at, k) => at + sample.offsets[k]);
    return [look, model.surface(look, positions)];
  }
}
