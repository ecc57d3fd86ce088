//! How long the runtime takes for one character, by a fit to times in cen64.

use crate::Packed;

/// The time that one character takes in each frame, when the RSP skins it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// From a clip and a time to the RSP's job, in the clip that has most tracks.
    pub cpu_ms: f32,
    /// From that job to vertices, without the wait for DMA.
    pub rsp_ms: f32,
}

impl Estimate {
    /// For a file. It is within 15% of cen64 on the models that `cargo xtask console` plays.
    pub fn of(file: &Packed) -> Self {
        let tracks = file.clips.iter().map(|clip| clip.tracks.get()).max().unwrap_or(0);
        let hinges = file.parts.iter().filter(|part| part.tables != 0).count();
        let cpu_us =
            55.0 + 25.4 * file.nodes.len() as f32 + 6.6 * f32::from(tracks) + 35.0 * hinges as f32;
        // The kernel takes a part's vertices eight at a time, for each of its nodes.
        let blocks = file
            .parts
            .iter()
            .map(|part| f32::from(part.nodes.get()) * f32::from(part.vertices.get().div_ceil(8)));
        let rsp_us = 3.06 * blocks.sum::<f32>() + 0.107 * file.corners.len() as f32;
        Self { cpu_ms: cpu_us / 1000.0, rsp_ms: rsp_us / 1000.0 }
    }
}
