//! A baked skin's vertices in eight poses at once, so that it is fitted as quickly as any rig.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use crate::geometry::lanes::{Affines, Floats, LANES, Vec3s};
use crate::data::mesh::Grouped;
use crate::data::rig::{Frame, about};
use crate::geometry::play::{hinge_turn, table_at};
use crate::{Drive, JointId, Role};

/// How one of the skin's nodes moves.
#[derive(Clone, Debug)]
pub(crate) enum Mover {
    Joint(JointId),
    /// A helper, or a hinge's base.
    Beside(JointId, Drive),
    /// A hinge's tip, with its base's node.
    Tip(JointId, Drive, usize),
}

/// One node's copy of a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Share {
    pub node: u32,
    pub weight: f32,
    /// From the vertex at rest to this copy at rest.
    pub offset: Vec3,
}

/// A part with tables.
#[derive(Clone, Debug)]
pub(crate) struct Hinge {
    pub nodes: [usize; 2],
    /// Those nodes' matrices at rest.
    pub rest: [Affine3A; 2],
    /// For each table and vertex of the part, its offset from the rest shape.
    pub tables: Vec<Vec<Vec3>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    /// For each of the skin's nodes.
    pub movers: Vec<Mover>,
    /// For each vertex. One in tables has only its hinge's base.
    pub shares: Grouped<Share>,
    pub hinges: Vec<Hinge>,
    /// For each vertex in tables, its hinge and its place in that part.
    pub tabled: Vec<Option<(u32, u32)>>,
    /// For each vertex, the joints that bend it.
    pub bending: Grouped<JointId>,
}

/// A [`Blend`]'s nodes in eight poses.
#[derive(Default)]
pub(crate) struct BlendLanes {
    nodes: Vec<Affines>,
    /// For each hinge and lane, the table and the way to the next.
    lookups: Vec<[(usize, f32); LANES]>,
}

impl Mover {
    pub fn joint(&self) -> JointId {
        match *self {
            Self::Joint(joint) | Self::Beside(joint, _) | Self::Tip(joint, ..) => joint,
        }
    }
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
                let (table, way) = lanes.lookups[hinge as usize][lane];
                tables[table][at as usize].lerp(tables[table + 1][at as usize], way)
            };
            point = point + Vec3s::gather(LANES, look_up);
        }
        self.shares.of(vertex).iter().fold(Vec3s::ZERO, |sum, share| {
            sum + lanes.nodes[share.node as usize].point(point + Vec3s::splat(share.offset))
                * Floats::splat(share.weight)
        })
    }
}
