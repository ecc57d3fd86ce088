//! Which side of the figure a vertex is on, by what moves it. Shoes may touch or cross at rest.

use crate::{Deformer, Ranges};

/// The test turns each joint of one side by this much.
const TURN_DEG: f32 = 10.0;
/// A vertex belongs to a side that moves it so many times as far as the other does,
const OUTWEIGHS: f32 = 5.0;
/// and by this share of the height.
const LEAST_SHIFT: f32 = 0.004;

/// For each vertex: 1 if only the limbs on +X move it, -1 if only the others do, and else 0.
pub(super) fn of_vertices(deformer: &Deformer, ranges: &Ranges) -> Vec<i8> {
    let (joints, sides) = (&deformer.rig().joints, of_joints(deformer, ranges));
    let turned = |side: i8, axis: usize| {
        let mut values = deformer.rest_values().to_vec();
        let own = joints.iter().zip(&sides).filter(|(_, own)| **own == side);
        own.filter_map(|(joint, _)| joint.rotate[axis])
            .for_each(|dial| values[dial.index()] += TURN_DEG);
        values
    };
    let shapes = deformer.pose_values(&[turned(1, 0), turned(1, 2), turned(-1, 0), turned(-1, 2)]);
    let side = |(vertex, &rest)| {
        let shift = |shapes: &[Vec<glam::Vec3>]| {
            shapes.iter().map(|shape| shape.as_slice()[vertex as usize].distance(rest)).sum::<f32>()
        };
        let (plus, minus) = (shift(&shapes[..2]), shift(&shapes[2..]));
        let least = (OUTWEIGHS * plus.min(minus)).max(LEAST_SHIFT * deformer.height());
        i8::from(plus > least) - i8::from(minus > least)
    };
    (0u32..).zip(deformer.rest()).map(side).collect()
}

/// A limb is on the side on which it starts or ends further out than its counterpart.
fn of_joints(deformer: &Deformer, ranges: &Ranges) -> Vec<i8> {
    let joints = &deformer.rig().joints;
    let out = |index: usize| joints[index].origin.x + joints[index].end.x;
    let mut sides = Vec::<i8>::with_capacity(joints.len());
    for (index, joint) in joints.iter().enumerate() {
        let inherited = joint.parent.map_or(0, |parent| sides[parent.index()]);
        let twin = ranges.joints[index].counterpart.unwrap_or(index);
        let own = i8::from(out(index) > out(twin)) - i8::from(out(index) < out(twin));
        sides.push(if inherited == 0 { own } else { inherited });
    }
    sides
}
