//! A baked skin's vertices in eight poses at once, so that it is fitted as quickly as any rig.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::data::rig::blend::{Blend, Hinge, Mover};
use crate::data::rig::{Frame, about};
use crate::geometry::lanes::{Affines, Floats, LANES, Vec3s};
use crate::geometry::play::{hinge_turn, table_at};
use crate::{Drive, Role};

/// A [`Blend`]'s nodes in eight poses.
#[derive(Default)]
pub(crate) struct BlendLanes {
    nodes: Vec<Affines>,
    /// For each hinge and lane, the table and the fraction toward the next.
    lookups: Vec<[(usize, f32); LANES]>,
}

/// How each node moves the rest shape, given each joint's frame.
pub(crate) fn motions(movers: &[Mover], frames: &[Frame]) -> Vec<Affine3A> {
    let motion = |mover: &Mover| {
        let frame = &frames[mover.joint().index()];
        let turn = |angles: Vec3| match mover {
            Mover::Joint(_) => (Quat::IDENTITY, 1.0),
            Mover::Beside(_, drive) => drive.evaluate(angles),
            Mover::Tip(_, drive, base) => match &movers[*base] {
                Mover::Beside(_, base @ Drive { role: Role::HingeBase { .. }, .. }) => {
                    (base.evaluate(angles).0 * drive.evaluate(angles).0, 1.0)
                }
                _ => drive.evaluate(angles),
            },
        };
        if matches!(mover, Mover::Joint(_)) {
            return frame.matrix;
        }
        let ((now, growth), (rest, _)) = (turn(frame.angles_deg), turn(Vec3::ZERO));
        let linear = Mat3A::from_quat(now * rest.inverse())
            * Mat3A::from_diagonal(frame.propagating * growth);
        frame.outer * about(frame.pivot, frame.pivot, Quat::IDENTITY, linear)
    };
    movers.iter().map(motion).collect()
}

impl Blend {
    /// `frames` has each joint's, in one to eight poses.
    pub fn lanes(&self, frames: &[Vec<Frame>]) -> BlendLanes {
        let poses: Vec<_> = frames.iter().map(|frames| motions(&self.movers, frames)).collect();
        let lookups = |hinge: &Hinge| {
            std::array::from_fn(|lane| {
                let pose = &poses[lane.min(poses.len() - 1)];
                let world = [0, 1].map(|at| pose[hinge.nodes[at]] * hinge.rest[at]);
                table_at(hinge_turn(world), hinge.tables.len())
            })
        };
        BlendLanes {
            nodes: (0..self.movers.len())
                .map(|node| Affines::gather(poses.len(), |lane| poses[lane][node]))
                .collect(),
            lookups: self.hinges.iter().map(lookups).collect(),
        }
    }

    /// Poses a vertex, which its morphs have put at `point`.
    pub fn point(&self, vertex: u32, mut point: Vec3s, lanes: &BlendLanes) -> Vec3s {
        if let Some((hinge, at)) = self.tabled[vertex as usize] {
            let tables = &self.hinges[hinge as usize].tables;
            let look_up = |lane: usize| {
                let (table, fraction) = lanes.lookups[hinge as usize][lane];
                tables[table][at as usize].lerp(tables[table + 1][at as usize], fraction)
            };
            point = point + Vec3s::gather(LANES, look_up);
        }
        self.copies.of(vertex).iter().fold(Vec3s::ZERO, |sum, copy| {
            sum + lanes.nodes[copy.node as usize].point(point + Vec3s::splat(copy.offset))
                * Floats::splat(copy.weight)
        })
    }
}
