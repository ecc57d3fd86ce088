//! Nodes: which are computed from a joint's angles, and which have channels of their own.

use std::collections::BTreeSet;

use glam::{Mat3, Quat, Vec3};
use packed_format::{F32, I16, NONE, Node, Packed, Socket};
use rayon::prelude::*;
use skinning::{Axis, Drive, Keyframe, Role, Skin};

use super::read;

/// A drive is trusted if it gives every frame's place to within this, in radians or shares of one.
const CLOSE: f32 = 1e-3;

/// Where a node's channels come from.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// It has none, and follows its joint.
    Computed,
    /// Its angles are those that [`Skin::angles`] finds, which its helpers depend on.
    Leader,
    /// Any angles will do for which `before · E(angles) · after` is its rotation.
    Free { before: Quat, after: Quat, order: [Axis; 3] },
}

pub(super) fn quaternion(rotation: Quat) -> [I16; 4] {
    rotation
        .normalize()
        .to_array()
        .map(|part| I16::new((part * f32::from(i16::MAX)).round() as i16))
}

/// Whether each node is a helper that its drive and its joint account for in every frame.
fn computed(skin: &Skin, joints: &[Option<usize>]) -> Vec<bool> {
    let rest = skin.rest();
    let frames: Vec<_> = skin.timeline().chain([&rest]).collect();
    let is_helper = |node: usize| joints[node].is_some_and(|joint| joint != node);
    let strays = |frame: &Keyframe| {
        let angles = skin.angles(frame);
        let follows = |node: usize| {
            let (Some(drive), Some(joint)) = (&skin.nodes[node].drive, joints[node]) else {
                return true;
            };
            let (own, leader) = (frame.nodes[node], frame.nodes[joint]);
            let driven =
                drive.place(angles[joint].unwrap_or_default(), leader.translation, leader.scale);
            (driven.rotation.inverse() * own.rotation).xyz().length() < CLOSE / 2.0
                && own.scale.distance(driven.scale) <= CLOSE * own.scale.length()
                && own.translation.distance(driven.translation)
                    <= CLOSE * driven.translation.length()
        };
        Vec::from_iter((0..joints.len()).filter(|&node| is_helper(node) && !follows(node)))
    };
    let strays: BTreeSet<_> = frames.into_par_iter().flat_map_iter(strays).collect();
    (0..joints.len()).map(|node| is_helper(node) && !strays.contains(&node)).collect()
}

fn hinge(joint: Node, axis: Axis, low_deg: f32) -> Node {
    Node { axis: axis.index() as u8, range: [low_deg, low_deg + 180.0].map(F32::new), ..joint }
}

fn of_drive(drive: &Drive) -> Node {
    let [before, after] = drive.fixed_rotations().map(quaternion);
    let own = Node {
        order: drive.order.map(|axis| axis.index() as u8),
        before,
        after,
        shares: [100.into(); 3],
        axis: 3,
        driven: 1,
        ..Node::default()
    };

    match drive.role {
        Role::Helper { shares, grow } => {
            let axis = grow.map_or(own.axis, |ramp| ramp.axis.index() as u8);
            let range = grow
                .map_or([0; 2], |ramp| [ramp.from_deg, ramp.to_deg])
                .map(|end| F32::new(end.into()));
            Node { role: Node::HELPER, shares: shares.map(I16::new), axis, range, ..own }
        }
        Role::HingeBase { shares, axis, low_deg } => Node {
            role: Node::HINGE_BASE,
            shares: shares.map(I16::new),
            ..hinge(own, axis, low_deg)
        },
        Role::HingeTip { axis, low_deg } => {
            Node { role: Node::HINGE_TIP, ..hinge(own, axis, low_deg) }
        }
        _ => own,
    }
}

/// Where the channels of each node of a file's skeleton come from.
pub(super) fn layouts(file: &Packed) -> Vec<Layout> {
    let (nodes, _) = file.split_nodes();
    let mut leads = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let joint = usize::from(node.joint.get());
        leads[joint] |= joint != index;
    }
    let layout = |(index, node): (usize, &Node)| {
        if usize::from(node.joint.get()) != index {
            Layout::Computed
        } else if leads[index] {
            Layout::Leader
        } else {
            let [before, after] = [node.before, node.after].map(read::quaternion);
            Layout::Free { before, after, order: read::order(node) }
        }
    };
    nodes.iter().enumerate().map(layout).collect()
}

/// The records of a file's skeleton, with their names added to `names`.
pub(super) fn copied(file: &Packed, names: &mut Vec<u8>) -> Vec<Node> {
    let copy =
        |node: &Node| Node { name: super::append_name(names, &file.name(node.name)), ..*node };
    file.split_nodes().0.iter().map(copy).collect()
}

pub(super) fn add_sockets(file: &mut Packed, skin: &Skin) {
    let turned = skin.nodes.iter().zip(0u32..);
    for (node, index) in turned.filter(|(node, _)| !node.socket.abs_diff_eq(Mat3::IDENTITY, 1e-4)) {
        let axes = node.socket.to_cols_array_2d().map(|axis| axis.map(F32::new));
        file.sockets.to_mut().push(Socket { node: index.into(), axes });
    }
}

pub(super) fn add(file: &mut Packed, skin: &Skin, scale: f32) {
    let joints = skin.driving_joints();
    let computed = computed(skin, &joints);
    let rest_angles = skin.angles(&skin.rest());
    let axes = skin.joint_axes();
    for (index, node) in skin.nodes.iter().enumerate() {
        let (record, angles) = match (&node.drive, rest_angles[index]) {
            (Some(drive), _) if computed[index] => (of_drive(drive), Vec3::ZERO),
            (Some(drive), Some(angles)) => (of_drive(drive), angles),
            _ => {
                // The axes that a fit would give it, so that its angles mean the same either way.
                let (frame, order) = axes[index];
                let plain =
                    of_drive(&Drive::new("", node.rest.rotation * frame, order, Role::Joint));
                (Node { after: quaternion(frame.inverse()), driven: 0, ..plain }, Vec3::ZERO)
            }
        };
        let rest =
            [angles, node.rest.translation * scale, node.rest.scale].map(|each| each.to_array());
        let record = Node {
            name: super::add_name(file, &node.name),
            parent: node.parent.map_or(NONE, |parent| parent as u16).into(),
            joint: (if computed[index] { joints[index].unwrap_or(index) } else { index } as u16)
                .into(),
            rest: std::array::from_fn(|channel| rest[channel / 3][channel % 3].into()),
            ..record
        };
        file.nodes.to_mut().push(record);
    }
}
