//! Nodes: which are computed from a joint's angles, and which have channels of their own.

use glam::{Quat, Vec3};
use packed_format::{F32, I16, NONE, Node, Packed};
use skinning::{Axis, Drive, Role, Skin};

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
    let is_helper =
        |(index, joint): (usize, &Option<usize>)| joint.is_some_and(|joint| joint != index);
    let mut computed: Vec<_> = joints.iter().enumerate().map(is_helper).collect();
    for frame in skin.timeline().chain([&skin.rest()]) {
        let angles = skin.angles(frame);
        for (index, computed) in computed.iter_mut().enumerate().filter(|(_, computed)| **computed)
        {
            let (Some(drive), Some(joint)) = (&skin.nodes[index].drive, joints[index]) else {
                continue;
            };
            let (own, leader) = (frame.nodes[index], frame.nodes[joint]);
            let driven =
                drive.place(angles[joint].unwrap_or_default(), leader.translation, leader.scale);
            *computed = (driven.rotation.inverse() * own.rotation).xyz().length() < CLOSE / 2.0
                && own.scale.distance(driven.scale) <= CLOSE * own.scale.length()
                && own.translation.distance(driven.translation)
                    <= CLOSE * driven.translation.length();
        }
    }
    computed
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

pub(super) fn add(file: &mut Packed, skin: &Skin, scale: f32) -> Vec<Layout> {
    let joints = skin.driving_joints();
    let computed = computed(skin, &joints);
    let mut leads = vec![false; joints.len()];
    for joint in joints
        .iter()
        .zip(&computed)
        .filter(|(_, computed)| **computed)
        .filter_map(|(joint, _)| *joint)
    {
        leads[joint] = true;
    }
    let rest_angles = skin.angles(&skin.rest());
    let axes = skin.joint_axes();
    let mut layouts = Vec::new();
    for (index, node) in skin.nodes.iter().enumerate() {
        let (record, layout, angles) = match (&node.drive, rest_angles[index]) {
            (Some(drive), _) if computed[index] => (of_drive(drive), Layout::Computed, Vec3::ZERO),
            (Some(drive), Some(angles)) if leads[index] => {
                (of_drive(drive), Layout::Leader, angles)
            }
            (Some(drive), Some(angles)) => {
                let [before, after] = drive.fixed_rotations();
                (of_drive(drive), Layout::Free { before, after, order: drive.order }, angles)
            }
            _ => {
                // The axes that a fit would give it, so that its angles mean the same either way.
                let (frame, order) = axes[index];
                let (before, after) = (node.rest.rotation * frame, frame.inverse());
                let plain = of_drive(&Drive::new("", before, order, Role::Joint));
                let record = Node { after: quaternion(after), driven: 0, ..plain };
                (record, Layout::Free { before, after, order }, Vec3::ZERO)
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
        layouts.push(layout);
    }
    layouts
}
