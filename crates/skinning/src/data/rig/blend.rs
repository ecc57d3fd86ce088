//! What moves the vertices of a rig that was made from a skin: nodes, weights and tables.

use glam::{Affine3A, Vec3};

use crate::data::mesh::Grouped;
use crate::{Drive, JointId};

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
pub(crate) struct VertexCopy {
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
    pub copies: Grouped<VertexCopy>,
    pub hinges: Vec<Hinge>,
    /// For each vertex in tables, its hinge and its place in that part.
    pub tabled: Vec<Option<(u32, u32)>>,
    /// For each vertex, the joints that bend it.
    pub bending: Grouped<JointId>,
}

impl Mover {
    pub fn joint(&self) -> JointId {
        match *self {
            Self::Joint(joint) | Self::Beside(joint, _) | Self::Tip(joint, ..) => joint,
        }
    }
}
