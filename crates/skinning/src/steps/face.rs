//! Finds the head and the face, where people look, from the rig's joints and its shape.

use glam::Vec3;

use super::humanoid::{Body, RestSkeleton, UPPER};
use crate::{Deformer, JointId};

/// The face lies within this cosine of straight ahead, as seen from the middle of the head.
const FACE_CONE: f32 = 0.55;

/// A part of the figure, in the order of how closely people look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Region {
    Body,
    /// The rest of the head, with its hair and hat.
    Head,
    Face,
}

impl Region {
    /// What most of a triangle's corners are in. `regions` is for each vertex.
    pub fn of_triangle(vertices: [u32; 3], regions: &[Self]) -> Self {
        let mut corners = vertices.map(|vertex| regions[vertex as usize]);
        corners.sort();
        corners[1]
    }
}

/// For each vertex, its region. A figure with no head is all body.
pub(crate) fn regions(deformer: &Deformer) -> Vec<Region> {
    let (skeleton, rest) = (skeleton(deformer), deformer.rest());
    let body = Body::find(&skeleton).ok();
    let Some(head) = head(deformer, &skeleton, body.as_ref()) else {
        return vec![Region::Body; rest.len()];
    };
    let carried = deformer.carried_by(head);
    let forward = forward(&skeleton, head.index(), body.as_ref());
    let middle = skeleton.places[head.index()].with_y(median_height(deformer, &carried));
    let region = |(point, is_carried): (&Vec3, bool)| match is_carried {
        false => Region::Body,
        true if (point - middle).normalize_or_zero().dot(forward) > FACE_CONE => Region::Face,
        true => Region::Head,
    };
    rest.iter().zip(carried).map(region).collect()
}

pub(super) fn skeleton(deformer: &Deformer) -> RestSkeleton {
    let joints = &deformer.rig().joints;
    RestSkeleton::new(
        joints
            .iter()
            .map(|joint| joint.humanoid_bone.as_ref().unwrap_or(&joint.name).clone())
            .collect(),
        joints.iter().map(|joint| joint.parent.map(JointId::index)).collect(),
        joints.iter().map(|joint| joint.origin).collect(),
    )
}

/// The first that carries anything of: the joint of that name, the one that holds the eyes, a
/// humanoid's, and the one on top.
pub(super) fn head(
    deformer: &Deformer,
    skeleton: &RestSkeleton,
    body: Option<&Body>,
) -> Option<JointId> {
    let of_eyes = skeleton.eyes().next().and_then(|eye| skeleton.parents[eye]);
    let of_body = body.and_then(|body| body.neck.last().copied());
    let joints = skeleton.heads().chain(of_eyes).chain(of_body).map(|at| JointId(at as u32));
    joints.chain(deformer.head()).find(|&joint| deformer.carried_by(joint).contains(&true))
}

/// The level direction in which the head looks: toward its eyes, or square to a humanoid's
/// shoulders, or away from the other joints if it sticks out as an animal's does, or else along +Z.
fn forward(skeleton: &RestSkeleton, head: usize, body: Option<&Body>) -> Vec3 {
    let places = &skeleton.places;
    let level = |offset: Vec3| {
        let flat = offset.with_y(0.0);
        (flat.length() > 0.5 * offset.length()).then(|| flat.normalize())
    };
    let eyes = skeleton.eyes().filter(|&eye| skeleton.ancestors(eye).any(|joint| joint == head));
    let to_eyes = eyes.map(|eye| places[eye] - places[head]).sum();
    let ahead = body.map(|body| {
        let [left, right] = body.arms().map(|arm| places[arm[UPPER]]);
        (left - right).cross(Vec3::Y)
    });
    let centroid = places.iter().sum::<Vec3>() / places.len() as f32;
    level(to_eyes)
        .or_else(|| level(ahead?))
        .or_else(|| level(places[head] - centroid))
        .unwrap_or(Vec3::Z)
}

/// Vertices crowd at the eyes, nose and mouth, so their median is there in spite of a tall hat.
fn median_height(deformer: &Deformer, carried: &[bool]) -> f32 {
    let used = deformer.rig().mesh.visible().flat_map(|triangle| triangle.vertices);
    let mut heights: Vec<_> = used
        .filter(|&vertex| carried[vertex as usize])
        .map(|vertex| deformer.rest()[vertex as usize].y)
        .collect();
    heights.sort_by(f32::total_cmp);
    heights.get(heights.len() / 2).copied().unwrap_or_default()
}
