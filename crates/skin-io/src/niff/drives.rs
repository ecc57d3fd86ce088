//! The `DRIV` note of an Obj: how it follows a joint's angles. `docs/niff.md` gives its words.

use std::collections::HashMap;

use envelope_format::{AnimGroup, NONE};
use glam::Quat;
use skinning::{Axis, Drive, Node, Ramp, Role};

use super::names::{Namer, Spellings};
use super::notes;
use crate::Error;

const JOINT: u32 = 0;
const HELPER: u32 = 1;
const HINGE_BASE: u32 = 2;
const HINGE_TIP: u32 = 3;

/// The note of each node, which is empty if the node follows no joint.
pub(crate) fn write(nodes: &[Node], namer: &mut Namer) -> Result<Vec<Vec<u8>>, Error> {
    let joints = (0..nodes.len() as u32).zip(nodes).rev();
    let joints: HashMap<_, _> = joints
        .filter_map(|(index, node)| {
            (node.role().1 == Role::Joint).then_some((node.role().0, index))
        })
        .collect();
    let note = |node: &Node| {
        if node.drive.is_none() && node.bare_role.is_none() {
            return Ok(Vec::new());
        }
        let (joint, role) = node.role();
        let (kind, shares, axis, ends) = match role {
            Role::Joint => (JOINT, [100; 3], None, [0.0; 2]),
            Role::Helper { shares, grow } => {
                let ends = grow.map_or([0; 2], |ramp| [ramp.from_deg, ramp.to_deg]);
                (HELPER, shares, grow.map(|ramp| ramp.axis), ends.map(f32::from))
            }
            Role::HingeBase { shares, axis, low_deg } => {
                (HINGE_BASE, shares, Some(axis), [low_deg, low_deg + 180.0])
            }
            Role::HingeTip { axis, low_deg } => {
                (HINGE_TIP, [0; 3], Some(axis), [low_deg, low_deg + 180.0])
            }
            _ => {
                return Err(Error::Unsupported(format!(
                    "NIFF has no note for the role of `{}`",
                    node.name
                )));
            }
        };
        let drive = node.drive.as_ref();
        let order = drive.map_or(NONE, |drive| AnimGroup::order_word(drive.order.map(Axis::index)));
        let orientation = drive.map_or(Quat::IDENTITY, |drive| drive.orientation);
        let mut words =
            vec![kind, joints.get(joint).copied().unwrap_or(NONE), namer.one(joint), order];
        words.extend(orientation.to_array().map(f32::to_bits));
        words.extend(shares.map(|share| f32::from(share).to_bits()));
        words.push(axis.map_or(NONE, |axis| axis.index() as u32));
        words.extend(ends.map(f32::to_bits));
        Ok(notes::sized(notes::DRIVE, &words))
    };
    nodes.iter().map(note).collect()
}

/// Gives `node` the drive in an Obj's user extension block. None if there is no sound one.
pub(super) fn read(block: &[u8], names: &Spellings, node: &mut Node) -> Option<()> {
    let words = notes::words(notes::DRIVE, block)?;
    let [kind, _, name, order, x, y, z, w, a, b, c, axis, from, to] = *words.first_chunk()?;
    let shares = [a, b, c].map(|share| f32::from_bits(share) as i16);
    let axis = Axis::ALL.get(axis as usize).copied();
    let [from, to] = [from, to].map(f32::from_bits);
    let role = match kind {
        JOINT => Role::Joint,
        HELPER => {
            let ramp = |axis| Ramp { axis, from_deg: from as i16, to_deg: to as i16 };
            Role::Helper { shares, grow: axis.map(ramp) }
        }
        HINGE_BASE if from.is_finite() => Role::HingeBase { shares, axis: axis?, low_deg: from },
        HINGE_TIP if from.is_finite() => Role::HingeTip { axis: axis?, low_deg: from },
        _ => return None,
    };
    let joint = names.own(name)?;
    let order = AnimGroup { anim_rot_mtx_order: order, ..AnimGroup::default() }.axis_order();
    let orientation = Quat::from_array([x, y, z, w].map(f32::from_bits));
    match order {
        Some(order) if orientation.is_normalized() => {
            node.drive = Some(Drive::new(joint, orientation, order.map(|at| Axis::ALL[at]), role));
        }
        _ => node.bare_role = Some((joint, role)),
    }
    Some(())
}
