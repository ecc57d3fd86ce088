//! Nodes: which are computed from a joint's angles, and which have channels of their own.

use glam::{Quat, Vec3};
use packed_format::{F32, I16, NONE, Node, Packed};
use skinning::{Axis, Drive, Role, Skin, Transform, euler_solutions};

/// A drive is trusted if it gives every frame's place to within this, in radians or shares of one.
const CLOSE: f32 = 1e-3;
/// A node's order is chosen on at most so many frames.
const ORDER_FRAMES: usize = 256;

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
            let (rotation, growth) = drive.evaluate(angles[joint].unwrap_or_default());
            let like = if matches!(drive.role, Role::HingeTip { .. }) {
                Transform::IDENTITY
            } else {
                frame.nodes[joint]
            };
            let own = frame.nodes[index];
            *computed = (rotation.inverse() * own.rotation).xyz().length() < CLOSE / 2.0
                && own.scale.distance(like.scale * growth) <= CLOSE * own.scale.length()
                && own.translation.distance(like.translation) <= CLOSE * like.translation.length();
        }
    }
    computed
}

/// The order whose middle angle stays furthest from a right angle, where angles lock.
fn safest_order(skin: &Skin, node: usize) -> [Axis; 3] {
    let step = skin.timeline().count().div_ceil(ORDER_FRAMES).max(1);
    let back = skin.nodes[node].rest.rotation.inverse();
    let turns: Vec<_> =
        skin.timeline().step_by(step).map(|frame| back * frame.nodes[node].rotation).collect();
    let risk = |order: &[Axis; 3]| {
        turns
            .iter()
            .map(|&turn| {
                libm::sinf(euler_solutions(*order, turn)[0][order[1].index()].to_radians()).powi(4)
            })
            .sum::<f32>()
    };
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
        .map(|order| order.map(|axis| Axis::ALL[axis]));
    orders.into_iter().min_by(|a, b| risk(a).total_cmp(&risk(b))).unwrap_or(Axis::ALL)
}

fn hinge(joint: Node, axis: Axis, low_deg: f32) -> Node {
    Node { axis: axis.index() as u8, range: [low_deg, low_deg + 180.0].map(F32::new), ..joint }
}

fn of_drive(drive: &Drive) -> Node {
    let own = Node {
        order: drive.order.map(|axis| axis.index() as u8),
        before: quaternion(drive.orientation),
        after: quaternion(drive.orientation.inverse()),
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
        Role::HingeBase { shares, axis, low_deg } => {
            let after =
                quaternion(Quat::from_axis_angle(Vec3::AXES[axis.index()], low_deg.to_radians()));
            Node {
                role: Node::HINGE_BASE,
                shares: shares.map(I16::new),
                after,
                ..hinge(own, axis, low_deg)
            }
        }
        Role::HingeTip { axis, low_deg } => {
            let none = quaternion(Quat::IDENTITY);
            Node { role: Node::HINGE_TIP, before: none, after: none, ..hinge(own, axis, low_deg) }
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
    let mut layouts = Vec::new();
    for (index, node) in skin.nodes.iter().enumerate() {
        let (record, layout, angles) = match (&node.drive, rest_angles[index]) {
            (Some(drive), _) if computed[index] => (of_drive(drive), Layout::Computed, Vec3::ZERO),
            (Some(drive), Some(angles)) if leads[index] => {
                (of_drive(drive), Layout::Leader, angles)
            }
            (Some(drive), Some(angles)) => (
                of_drive(drive),
                Layout::Free {
                    before: drive.orientation,
                    after: drive.orientation.inverse(),
                    order: drive.order,
                },
                angles,
            ),
            _ => {
                let (before, order) = (node.rest.rotation, safest_order(skin, index));
                let plain = of_drive(&Drive::new("", before, order, Role::Joint));
                (
                    Node { after: quaternion(Quat::IDENTITY), driven: 0, ..plain },
                    Layout::Free { before, after: Quat::IDENTITY, order },
                    Vec3::ZERO,
                )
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
