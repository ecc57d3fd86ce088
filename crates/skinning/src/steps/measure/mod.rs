//! How far a skin is from the deformer.

mod surface;

pub use surface::surface_distance;

use rayon::prelude::*;

use crate::geometry::distances::{Distances, Tally};
use crate::geometry::lanes::LANES;
use crate::geometry::shading::Shading;
use crate::{Deformer, JointId, Keyframe, Player, Pose, Skin};

/// The result of [`measure`]. Distances are in the rig's units.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Errors {
    /// Between each vertex and where the deformer puts it.
    pub distance: Distances,
    /// Between each normal and that of the deformer's surface, in degrees.
    pub normal_deg: Distances,
    /// The RMS distance in each pose.
    pub poses: Vec<f32>,
    /// The RMS distance in each joint's piece, worst first.
    pub joints: Vec<(JointId, f32)>,
}

/// Plays `skin` and compares it with the deformer, vertex by vertex.
///
/// `sources` gives the rig's vertex for each of the skin's, and `frames` pairs each pose with the
/// skin's state in it. The skin may be in other units than the rig.
///
/// # Panics
/// If `sources` is not such a list.
pub fn measure(
    deformer: &Deformer,
    skin: &Skin,
    sources: &[u32],
    frames: &[(&Pose, &Keyframe)],
) -> Errors {
    let rig = deformer.rig();
    let player = Player::new(skin);
    let scale = skin.metres_per_unit / rig.metres_per_unit;
    let at_sources = |positions: &[glam::Vec3]| {
        sources.iter().map(|&source| positions[source as usize]).collect::<Vec<_>>()
    };
    let areas = skin.mesh.vertex_areas(&at_sources(deformer.rest()));
    let total = areas.iter().map(|&area| f64::from(area)).sum::<f64>();
    // A format may split vertices further, so normals are found on the rig's own numbering.
    let mut welded = skin.mesh.clone();
    welded.vertex_count = rig.mesh.vertex_count;
    let creases: std::collections::BTreeMap<_, _> =
        rig.mesh.triangles.iter().map(|triangle| (triangle.vertices, triangle)).collect();
    for triangle in &mut welded.triangles {
        triangle.vertices = triangle.vertices.map(|vertex| sources[vertex as usize]);
        *triangle = creases.get(&triangle.vertices).map_or(*triangle, |own| **own);
    }
    let shading = Shading::new(&welded, deformer.rest());
    let mut shading_of = vec![0; sources.len()];
    for (vertex, &index) in
        skin.mesh.triangles.iter().flat_map(|triangle| triangle.vertices).zip(&shading.corners)
    {
        shading_of[vertex as usize] = index;
    }

    let mut distance = Tally::new();
    let mut normal = Tally::new();
    let mut poses = Vec::new();
    let mut joints = vec![(0.0, 0.0); rig.joints.len()];
    let owners: Vec<_> = sources.iter().map(|&source| deformer.owner(source).index()).collect();
    for frames in frames.chunks(4 * LANES) {
        let truth =
            deformer.pose_many(&frames.iter().map(|(pose, _)| (*pose).clone()).collect::<Vec<_>>());
        let compare = |((_, frame), truth): (&(&Pose, &Keyframe), &Vec<glam::Vec3>)| {
            let played = player.play(frame);
            let miss = |at: usize| {
                let wanted = shading.normal(shading_of[at], truth);
                let found = played.normals[at];
                (
                    (played.positions[at] * scale).distance(truth[sources[at] as usize]),
                    libm::atan2f(wanted.cross(found).length(), wanted.dot(found)).to_degrees(),
                )
            };
            (0..sources.len()).map(miss).collect::<Vec<_>>()
        };
        for misses in frames.par_iter().zip(&truth).map(compare).collect::<Vec<_>>() {
            let before = distance.squares;
            for (((far, angle), &area), &owner) in misses.into_iter().zip(&areas).zip(&owners) {
                distance.add(far, area);
                normal.add(angle, area);
                joints[owner] = (
                    joints[owner].0 + f64::from(far * far * area),
                    joints[owner].1 + f64::from(area),
                );
            }
            poses.push(((distance.squares - before) / total).sqrt() as f32);
        }
    }
    let joints = (0..).map(JointId).zip(joints).filter(|(_, (_, area))| *area > 0.0);
    let mut joints: Vec<_> =
        joints.map(|(joint, (squares, area))| (joint, (squares / area).sqrt() as f32)).collect();
    joints.sort_by(|a, b| b.1.total_cmp(&a.1));
    Errors { distance: distance.distances(), normal_deg: normal.distances(), poses, joints }
}
