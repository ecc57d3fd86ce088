//! Makes one surface of triangles that only look like one: closes hairline cracks, and takes out
//! faces that are there twice.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use glam::{IVec3, Vec2, Vec3};

use super::sheet::Sheet;
use crate::{Mesh, Triangle};

/// A crack is narrower than this share of the figure's size,
const CRACK: f32 = 5e-4;
/// and than this share of the edges along it.
const CRACK_OF_EDGE: f32 = 0.3;
/// In a pose it opens to at most so many times the first. What opens further is a mouth or a joint.
const POSED_CRACK: f32 = 4.0;
/// A vertex is compared with at most so many in each cell.
const MOST_IN_CELL: usize = 16;

/// A cell and the 26 around it.
fn cells_around(cell: IVec3) -> impl Iterator<Item = IVec3> {
    (0..27).map(move |at| cell + IVec3::new(at % 3, at / 3 % 3, at / 9) - 1)
}

/// The edges that have a triangle on one side only.
pub(super) fn rim_edges<'a>(
    triangles: impl Iterator<Item = &'a Triangle> + Clone,
) -> Vec<[u32; 2]> {
    let edges =
        triangles.flat_map(|&Triangle { vertices: [a, b, c], .. }| [[a, b], [b, c], [c, a]]);
    let present: HashSet<_> = edges.clone().collect();
    edges.filter(|&[from, to]| !present.contains(&[to, from])).collect()
}

/// Joins the vertices on rims that stay together in all `shapes`, of which the first is at rest.
/// Those from `linings` on are joined only to each other.
pub(super) fn weld_cracks(mesh: &mut Mesh, shapes: &[Vec<Vec3>], size: f32, linings: usize) {
    let (rest, widest) = (&shapes[0], CRACK * size);
    let mut reaches = vec![None; mesh.vertex_count];
    for ends in rim_edges(mesh.triangles.iter()) {
        let [from, to] = ends.map(|end| end as usize);
        let reach = CRACK_OF_EDGE * rest[from].distance(rest[to]);
        for end in [from, to] {
            reaches[end] = Some(reach.min(reaches[end].unwrap_or(widest)));
        }
    }
    let mut welded: Vec<_> = (0..mesh.vertex_count as u32).collect();
    let mut grid = HashMap::<IVec3, Vec<usize>>::default();
    for (vertex, reach) in reaches.into_iter().enumerate() {
        let Some(reach) = reach else { continue };
        let cell = ((rest[vertex] - rest[0]) / widest).clamp_length_max(1e9).floor().as_ivec3();
        let stays_near = |&other: &usize| {
            let gap = |shape: &Vec<Vec3>| shape[vertex].distance(shape[other]);
            (vertex < linings) == (other < linings)
                && gap(rest) <= reach
                && shapes.iter().all(|shape| gap(shape) <= POSED_CRACK * widest)
        };
        let near = cells_around(cell).filter_map(|cell| grid.get(&cell));
        let found = near.flat_map(|all| all.iter().take(MOST_IN_CELL)).copied().find(stays_near);
        match found {
            Some(other) => welded[vertex] = other as u32,
            None => grid.entry(cell).or_default().push(vertex),
        }
    }
    for triangle in &mut mesh.triangles {
        triangle.vertices = triangle.vertices.map(|vertex| welded[vertex as usize]);
    }
}

/// Its vertices in order, and whether that is the way in which it winds.
fn sorted(triangle: &Triangle) -> ([u32; 3], bool) {
    let mut vertices = triangle.vertices;
    let rises = (0..3).filter(|&at| vertices[at] < vertices[(at + 1) % 3]).count();
    vertices.sort_unstable();
    (vertices, rises == 2)
}

/// Its material, and each corner's texture coordinates and colour in the order of its vertices.
fn appearance(triangle: &Triangle, uvs: &[Vec2]) -> impl Copy + Eq + use<> {
    let mut corners = [0, 1, 2];
    corners.sort_by_key(|&at| triangle.vertices[at]);
    let uv_bits = |at: usize| uvs[triangle.uvs[at] as usize].to_array().map(f32::to_bits);
    (triangle.material, corners.map(|at| (uv_bits(at), triangle.colors[at])))
}

/// Gives vertices of their own to the faces that lie back to back with others of another look, as a
/// lining does. Returns the mesh and each vertex's source, if there are such faces.
pub(super) fn unweld_linings(mesh: &Mesh) -> Option<(Mesh, Vec<u32>)> {
    let mut sources: Vec<_> = (0..mesh.vertex_count as u32).collect();
    let (mut fronts, mut copies) = (HashMap::default(), HashMap::default());
    let mut triangles = mesh.triangles.clone();
    for triangle in &mut triangles {
        let ((vertices, winding), look) = (sorted(triangle), appearance(triangle, &mesh.uvs));
        let (front_winding, front_look) = *fronts.entry(vertices).or_insert((winding, look));
        if front_winding != winding && front_look != look {
            triangle.vertices = triangle.vertices.map(|vertex| {
                *copies.entry(vertex).or_insert_with(|| {
                    sources.push(vertex);
                    sources.len() as u32 - 1
                })
            });
        }
    }
    (!copies.is_empty())
        .then(|| (Mesh { vertex_count: sources.len(), triangles, ..mesh.clone() }, sources))
}

/// Keeps the first of the faces that have the same vertices and material. If another of the same
/// look faced the other way, the material becomes two-sided.
pub(super) fn drop_doubles(mesh: &mut Mesh) {
    let mut firsts = HashMap::default();
    mesh.triangles.retain(|triangle| {
        let ((vertices, winding), look) = (sorted(triangle), appearance(triangle, &mesh.uvs));
        match firsts.entry((vertices, triangle.material)) {
            Entry::Vacant(entry) => {
                entry.insert((winding, look));
                true
            }
            Entry::Occupied(first) if first.get().0 == winding => false,
            Entry::Occupied(first) if first.get().1 == look => {
                mesh.materials[triangle.material as usize].two_sided = true;
                false
            }
            Entry::Occupied(_) => true,
        }
    });
}

impl Sheet {
    /// Keeps the first of the faces that cover each other in different materials. A bake sees all.
    pub fn drop_coats(&mut self) {
        let mut known = HashSet::default();
        self.faces.retain(|face| known.insert((sorted(&face.triangle), face.triangle.piece)));
    }
}
