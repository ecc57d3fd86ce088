//! The skin's nodes as an animator wants them: each helper hung on the joint that it mostly follows,
//! and if asked, each bone pointing at its child.

use glam::{Quat, Vec3};
use skinning::{Keyframe, Role, Skin, Transform};

/// A helper that takes more than this percentage of the bend hangs on its joint.
const MOSTLY: i16 = 50;
/// Of several children, a bone points at one that lies within this cosine of its own direction.
const STRAIGHT_ON: f32 = 0.7;

pub(super) struct Bones<'s> {
    skin: &'s Skin,
    pub parents: Vec<Option<usize>>,
    /// From each bone's axes to its node's.
    turns: Vec<Quat>,
}

impl<'s> Bones<'s> {
    pub fn new(skin: &'s Skin, aimed: bool) -> Self {
        let joints = skin.driving_joints();
        let parent = |(node, joint): (&skinning::Node, Option<usize>)| {
            let follows = node.drive.as_ref().is_some_and(|drive| match drive.role {
                // The twist is first in the order, and hardly shows.
                Role::Helper { shares, .. } => {
                    shares[drive.order[1].index()] + shares[drive.order[2].index()] > 2 * MOSTLY
                }
                Role::HingeTip { .. } => true,
                _ => false,
            });
            if follows && joint.is_some() {
                joint
            } else {
                node.parent.map(|parent| parent as usize)
            }
        };
        let parents = skin.nodes.iter().zip(joints).map(parent).collect();
        let turns = if aimed { aims(skin) } else { vec![Quat::IDENTITY; skin.nodes.len()] };
        Self { skin, parents, turns }
    }

    /// Each bone's place in its parent.
    pub fn places(&self, frame: &Keyframe) -> Vec<Transform> {
        let world = self.skin.world(frame);
        let place = |(index, &parent): (usize, &Option<usize>)| {
            let mut place = frame.nodes[index];
            if let Some(parent) = parent
                && self.skin.nodes[index].parent != Some(parent as u32)
            {
                (place.scale, place.rotation, place.translation) =
                    (world[parent].inverse() * world[index]).to_scale_rotation_translation();
            }
            let back = parent.map_or(Quat::IDENTITY, |parent| self.turns[parent].inverse());
            Transform {
                translation: back * place.translation,
                rotation: (back * place.rotation * self.turns[index]).normalize(),
                ..place
            }
        };
        self.parents.iter().enumerate().map(place).collect()
    }

    /// Each bone's matrix in the world at rest.
    pub fn rest_world(&self) -> Vec<glam::Affine3A> {
        let world = self.skin.world(&self.skin.rest());
        world
            .iter()
            .zip(&self.turns)
            .map(|(matrix, &turn)| *matrix * glam::Affine3A::from_quat(turn))
            .collect()
    }
}

/// Whether a node's scale is the same along its three axes, at rest and in every frame.
pub(super) fn scales_evenly(skin: &Skin, node: usize) -> bool {
    let is_even = |place: &Transform| place.scale.max_element() - place.scale.min_element() < 1e-4;
    is_even(&skin.nodes[node].rest) && skin.timeline().all(|frame| is_even(&frame.nodes[node]))
}

/// For each node, the turn that takes +Y toward its child. A tip carries straight on.
fn aims(skin: &Skin) -> Vec<Quat> {
    let world = skin.world(&skin.rest());
    let at = |node: usize| Vec3::from(world[node].translation);
    let mut children = vec![Vec::new(); skin.nodes.len()];
    for (index, node) in skin.nodes.iter().enumerate() {
        if let (Some(parent), Role::Joint) = (node.parent, node.role().1) {
            children[parent as usize].extend((at(index) - at(parent as usize)).try_normalize());
        }
    }
    let joints = skin.driving_joints();
    let mut directions: Vec<Vec3> = Vec::new();
    for (index, node) in skin.nodes.iter().enumerate() {
        let onward = node.parent.map_or(Vec3::Y, |parent| directions[parent as usize]);
        let straightest =
            children[index].iter().copied().max_by(|a, b| a.dot(onward).total_cmp(&b.dot(onward)));
        directions.push(match (joints[index], straightest) {
            (Some(joint), _) if joint < index => directions[joint],
            (_, Some(child)) if children[index].len() == 1 || child.dot(onward) > STRAIGHT_ON => {
                child
            }
            _ => onward,
        });
    }
    let aim = |(index, direction): (usize, Vec3)| {
        // An uneven scale belongs to the node's own axes, which must then stay.
        let local = world[index].inverse().transform_vector3(direction).normalize_or(Vec3::Y);
        let free = scales_evenly(skin, index);
        if free { Quat::from_rotation_arc(Vec3::Y, local) } else { Quat::IDENTITY }
    };
    directions.into_iter().enumerate().map(aim).collect()
}
