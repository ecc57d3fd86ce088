//! Boils the training poses down to a few sums, from which any set of nodes can be solved.
//!
//! All is seen from the node that owns the vertex, as an offset from following it rigidly. That
//! keeps the numbers small, and makes the sums between nodes the same for a whole body part.

use std::collections::BTreeMap;

use glam::{Affine3A, DMat4, DVec4, Vec3};

use super::Problem;
use super::skeleton::Skeleton;
use crate::geometry::lanes::{Affines, Floats, LANES, Vec3s, total};
use crate::geometry::ranges::rotation_dials;
use crate::{JointId, Role};

/// An owner that more joints than this bend is split by which of them bend each vertex.
const MOST_JOINTS: usize = 8;

/// The vertices of one node that do not follow it rigidly.
pub(super) struct Area {
    pub owner: u32,
    /// Each vertex, with the joints that bend it.
    pub vertices: Vec<(u32, Vec<JointId>)>,
    pub joints: Vec<JointId>,
}

pub(super) fn areas(problem: &Problem, skeleton: &Skeleton) -> Vec<Area> {
    let deformer = problem.deformer;
    let rig = problem.deformer.rig();
    let drivers = rig.dials.drivers(&rotation_dials(deformer));
    let mut joint_of = vec![JointId(0); rig.dials.len()];
    for (joint, index) in rig.joints.iter().zip(0..) {
        for dial in joint.rotate.iter().flatten() {
            joint_of[dial.index()] = JointId(index);
        }
    }
    let sorted = |mut joints: Vec<JointId>| {
        joints.sort_unstable();
        joints.dedup();
        joints
    };
    let mut by_owner: BTreeMap<u32, Vec<(u32, Vec<JointId>)>> = BTreeMap::new();
    let mut used = vec![false; rig.mesh.vertex_count];
    for vertex in rig.mesh.triangles.iter().flat_map(|triangle| triangle.vertices) {
        used[vertex as usize] = true;
    }
    for vertex in (0..rig.mesh.vertex_count as u32).filter(|&vertex| used[vertex as usize]) {
        let morphing = deformer
            .morph_dials(vertex)
            .flat_map(|dial| &drivers[dial.index()])
            .map(|dial| joint_of[dial.index()]);
        let joints = sorted(
            deformer
                .bending_joints(vertex)
                .chain(morphing)
                .filter(|joint| skeleton.has_node(joint.index()))
                .collect(),
        );
        if !joints.is_empty() {
            by_owner
                .entry(skeleton.node_of(deformer.owner(vertex)))
                .or_default()
                .push((vertex, joints));
        }
    }
    let mut areas = Vec::new();
    for (owner, mut vertices) in by_owner {
        let joints = sorted(vertices.iter().flat_map(|(_, joints)| joints).copied().collect());
        if joints.len() <= MOST_JOINTS {
            areas.push(Area { owner, vertices, joints });
            continue;
        }
        // A hoof on an IK target is bent by the whole spine, but follows only its own few joints.
        for (vertex, joints) in vertices.iter_mut() {
            joints.sort_by_key(|&joint| !deformer.is_weighted_to(*vertex, joint));
            joints.truncate(MOST_JOINTS);
            joints.sort_unstable();
        }
        vertices.sort_by(|a, b| a.1.cmp(&b.1));
        areas.extend(vertices.chunk_by(|a, b| a.1 == b.1).map(|like| Area {
            owner,
            vertices: like.to_vec(),
            joints: like[0].1.clone(),
        }));
    }
    areas
}

/// An [`Area`] in the training poses.
pub(super) struct Region {
    /// The owner's place at rest, which is the origin of all that follows.
    centre: Vec3,
    /// Takes a posed point back to where it would be if the owner had not moved.
    unpose: Vec<Affines>,
    /// The nodes that may move its vertices. The owner is first.
    pub columns: Vec<Column>,
}

/// One node in one [`Region`].
pub(super) struct Column {
    pub node: u32,
    /// The joints that make it useful to a vertex.
    pub joints: Vec<JointId>,
    pub index: usize,
    /// Its matrix relative to the owner's, less the identity.
    pub offsets: Vec<Affines>,
    /// The mean of `offsetsᵀ · other.offsets`, for each earlier column and for itself.
    pub products: Vec<DMat4>,
}

/// One vertex in the training poses.
pub(super) struct Trace {
    /// Its rest position from the centre, and a 1.
    pub point: DVec4,
    /// How far it is from following the owner.
    pub misses: Vec<Vec3s>,
    /// Their mean square.
    pub energy: f64,
    /// The mean of `offsetsᵀ · miss`, for each column.
    pub moments: Vec<DVec4>,
}

impl Region {
    /// `tracks` has each node's [`Skeleton::track`].
    pub fn new(
        problem: &Problem,
        area: &Area,
        skeleton: &Skeleton,
        tracks: &[Vec<Affines>],
    ) -> Self {
        let centre =
            Vec3::from(skeleton.rest_world(skeleton.nodes[area.owner as usize]).translation);
        let shift = Affines::splat(Affine3A::from_translation(-centre));
        let unpose = tracks[area.owner as usize]
            .iter()
            .map(|matrix| shift.after(&matrix.inverse()))
            .collect();
        let mut region = Self { centre, unpose, columns: Vec::new() };
        let mut nodes = BTreeMap::from([(area.owner, area.joints.clone())]);
        for &joint in &area.joints {
            let helpers = (0..)
                .zip(&skeleton.nodes)
                .filter(|(_, node)| node.0 == joint && node.1 != Role::Joint);
            let ends = [Some(joint), problem.deformer.rig().joints[joint.index()].parent]
                .into_iter()
                .flatten()
                .map(|end| skeleton.node_of(end));
            for node in ends.chain(helpers.map(|(node, _)| node)) {
                nodes.entry(node).or_default().push(joint);
            }
        }
        let borrowed = problem.options.borrowed();
        let offered = |node: u32| {
            let (joint, role) = skeleton.nodes[node as usize];
            let name = problem.deformer.rig().joints[joint.index()].name.as_str();
            !skeleton.withdrawn.contains(&(joint, role))
                && borrowed.as_ref().is_none_or(|nodes| nodes.contains(&(name, role)))
        };
        let owner_first = nodes
            .remove_entry(&area.owner)
            .into_iter()
            .chain(nodes.into_iter().filter(|&(node, _)| offered(node)));
        for (node, joints) in owner_first {
            let column = region.column(node, joints, &tracks[node as usize], |_| true);
            region.columns.push(column);
        }
        region
    }

    /// A column that could be pushed next. It can be in a set only with the columns that are
    /// `wanted`.
    pub fn column(
        &self,
        node: u32,
        joints: Vec<JointId>,
        track: &[Affines],
        wanted: impl Fn(usize) -> bool,
    ) -> Column {
        let shift = Vec3s::splat(self.centre);
        let identity = Affines::splat(Affine3A::IDENTITY);
        let offset = |(unpose, matrix): (&Affines, &Affines)| {
            let mut relative = unpose.after(matrix);
            relative.0[3] = relative.point(shift);
            Affines(std::array::from_fn(|column| relative.0[column] - identity.0[column]))
        };
        let offsets: Vec<_> = self.unpose.iter().zip(track).map(offset).collect();
        // The owner's offsets are zero.
        let with = |other: &Column| match other.index > 0 && wanted(other.index) {
            true => product(&offsets, &other.offsets),
            false => DMat4::ZERO,
        };
        let products = self.columns.iter().map(with).chain([product(&offsets, &offsets)]).collect();
        Column { node, joints, index: self.columns.len(), offsets, products }
    }

    /// `posed` is the vertex in each batch of poses.
    pub fn trace(&self, rest: Vec3, posed: &[Vec3s]) -> Trace {
        let point = rest - self.centre;
        let misses: Vec<_> = self
            .unpose
            .iter()
            .zip(posed)
            .map(|(unpose, &posed)| unpose.point(posed) - Vec3s::splat(point))
            .collect();
        let moments = self.columns.iter().map(|column| column.moment(&misses)).collect();
        Trace {
            point: point.extend(1.0).as_dvec4(),
            energy: mean_square(misses.iter().copied()),
            misses,
            moments,
        }
    }
}

impl Column {
    pub fn moment(&self, misses: &[Vec3s]) -> DVec4 {
        if self.index == 0 { DVec4::ZERO } else { moment(&self.offsets, misses.iter()) }
    }
}

/// The vertex in the first `batches` batches of training poses.
pub(super) fn follow(problem: &Problem, vertex: u32, batches: usize) -> Vec<Vec3s> {
    problem.training.batches[..batches]
        .iter()
        .map(|batch| problem.deformer.vertex(vertex, batch))
        .collect()
}

pub(super) fn mean_square(vectors: impl ExactSizeIterator<Item = Vec3s>) -> f64 {
    let count = vectors.len() * LANES;
    total(vectors.fold(Floats::ZERO, |sum, vector| sum + vector.dot(vector))) / count as f64
}

/// The mean of `matrixᵀ · vector`.
#[inline]
fn moment<'v>(matrices: &[Affines], vectors: impl Iterator<Item = &'v Vec3s>) -> DVec4 {
    let [mut x, mut y, mut z, mut w] = [Floats::ZERO; 4];
    for (Affines(columns), &vector) in matrices.iter().zip(vectors) {
        x += columns[0].dot(vector);
        y += columns[1].dot(vector);
        z += columns[2].dot(vector);
        w += columns[3].dot(vector);
    }
    DVec4::new(total(x), total(y), total(z), total(w)) / (matrices.len() * LANES) as f64
}

fn product(left: &[Affines], right: &[Affines]) -> DMat4 {
    let [x, y, z, w] =
        [0, 1, 2, 3].map(|column| moment(left, right.iter().map(|matrix| &matrix.0[column])));
    DMat4::from_cols(x, y, z, w)
}
