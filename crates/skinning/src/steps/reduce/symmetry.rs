//! Symmetry. The components that have a mirror image are cut down to one half, which is reduced
//! alone and then mirrored.

use foldhash::HashMap;
use glam::Vec3;
use rayon::prelude::*;

use super::sheet::{Face, Sheet, Side};
use crate::geometry::triangle_tree::TriangleTree;
use crate::{Mirror, Triangle};

/// A vertex is mirrored if the surface passes within this share of the figure's size of its image.
const NEAR: f32 = 0.002;
/// A component is symmetric if all but this share of its vertices are mirrored, and those within so many
/// times that distance.
const STRAYS: f32 = 0.05;
const FAR: f32 = 4.0;
/// A card has at most so many corners: those of two triangles.
const CARD_CORNERS: usize = 6;
/// A vertex within this share of the size lies on the plane.
const ON_PLANE: f32 = 2e-4;

/// How a figure is mirrored.
pub(super) struct Symmetry {
    pub mirror: Mirror,
    /// For each of the rig's vertices, the one nearest to its image.
    pub twins: Vec<u32>,
}

impl Symmetry {
    /// For a sheet of which nothing is mirrored.
    pub const NONE: Self = Self { mirror: Mirror::CENTRE, twins: Vec::new() };
}

/// For each vertex of the sheet's faces: how far its image is from the surface, and its twin.
fn images(sheet: &Sheet, tree: &TriangleTree, mirror: Mirror, reach: f32) -> Vec<(f32, u32)> {
    let mut pieces = vec![0; sheet.sides.len()];
    for Face { triangle, .. } in &sheet.faces {
        triangle.vertices.iter().for_each(|&vertex| pieces[vertex as usize] = triangle.piece);
    }
    let image = |(vertex, &point): (usize, &Vec3)| {
        // Where shoes touch, the image of one lies on both.
        let side = sheet.limb_side(vertex as u32);
        let is_alike = |face: usize| {
            let Triangle { piece, vertices, .. } = sheet.faces[face].triangle;
            piece == pieces[vertex]
                && (side == 0 || vertices.iter().any(|&it| sheet.limb_side(it) != side))
        };
        let Some(found) = tree.nearest_of(mirror.point(point), reach, is_alike) else {
            return (f32::INFINITY, vertex as u32);
        };
        (
            found.distance,
            sheet.faces[found.triangle].triangle.vertices[found.barycentric.max_position()],
        )
    };
    sheet.rest().par_iter().enumerate().map(image).collect()
}

/// Marks the vertices of symmetric components as [`Side::Half`].
pub(super) fn find(sheet: &mut Sheet, bounds: [Vec3; 2]) -> Symmetry {
    let near = NEAR * bounds[0].distance(bounds[1]);
    let tree = TriangleTree::new(
        sheet.faces.iter().map(|face| face.triangle.corners(sheet.rest())).enumerate(),
    );
    let components = sheet.components(|_| true);
    let corners = |component: &[usize]| {
        component.iter().flat_map(|&face| sheet.faces[face].triangle.vertices).collect::<Vec<_>>()
    };
    let mut owners = vec![0; sheet.sides.len()];
    for (index, component) in components.iter().enumerate() {
        corners(component).into_iter().for_each(|vertex| owners[vertex as usize] = index);
    }
    let judge = |x: f32| {
        let mirror = Mirror::at(x);
        let images = images(sheet, &tree, mirror, FAR * near);
        let mut is_mirrored = vec![false; images.len()];
        for corners in components.iter().map(|component| corners(component)) {
            let misses = || corners.iter().map(|&vertex| images[vertex as usize].0);
            // In a dense heap every image lies on something, but a card's own lies on one card.
            let owner = |vertex: &u32| owners[images[*vertex as usize].1 as usize];
            let is_chance = corners.len() <= CARD_CORNERS
                && corners.iter().any(|vertex| owner(vertex) != owner(&corners[0]));
            let fits = !is_chance
                && misses().all(f32::is_finite)
                && misses().filter(|&miss| miss > near).count() as f32
                    <= STRAYS * corners.len() as f32;
            corners.iter().for_each(|&vertex| is_mirrored[vertex as usize] = fits);
        }
        // The image must lie on a component that is mirrored too.
        let is_paired = |vertex: &u32| {
            is_mirrored[*vertex as usize] && is_mirrored[images[*vertex as usize].1 as usize]
        };
        let paired = components.iter().map(|component| corners(component)).filter(|corners| {
            2 * corners.iter().filter(|vertex| is_paired(vertex)).count() > corners.len()
        });
        let paired: Vec<_> = paired.flatten().collect();
        let twins = images.iter().map(|&(_, twin)| sheet.sources[twin as usize][0]).collect();
        (Symmetry { mirror, twins }, paired)
    };
    // Figures are modelled about X = 0, but one may have been moved.
    let middle = bounds[0].x.midpoint(bounds[1].x);
    let mut best = judge(0.0);
    if middle.abs() > near && best.1.is_empty() {
        best = judge(middle);
    }
    for vertex in best.1 {
        sheet.sides[vertex as usize] = Side::Half;
    }
    best.0
}

/// Cuts the symmetric components at the plane, and keeps the +X half. `attributes_between`
/// interpolates those of two corners.
pub(super) fn halve(
    sheet: &mut Sheet,
    mirror: Mirror,
    size: f32,
    mut attributes_between: impl FnMut(u32, u32, f32) -> u32,
) {
    // A belly is one surface across the plane, even where one leg moves its middle most.
    let mut is_bridge = vec![false; sheet.sides.len()];
    for Face { triangle, .. } in &sheet.faces {
        let heights = triangle.vertices.map(|vertex| sheet.height_over(mirror.x, vertex));
        if heights.iter().any(|&it| it > 0.0) && heights.iter().any(|&it| it < 0.0) {
            triangle.vertices.iter().for_each(|&vertex| is_bridge[vertex as usize] = true);
        }
    }
    for (vertex, is_bridge) in is_bridge.into_iter().enumerate() {
        let is_on_plane = (sheet.rest()[vertex].x - mirror.x).abs() < ON_PLANE * size;
        let is_shared = is_bridge || sheet.limb_side(vertex as u32) == 0;
        if sheet.sides[vertex] == Side::Half && is_on_plane && is_shared {
            (sheet.shapes[0][vertex].x, sheet.sides[vertex]) = (mirror.x, Side::Middle);
        }
    }
    let height = |sheet: &Sheet, vertex: u32| sheet.height_over(mirror.x, vertex);
    let is_kept = |face: &&Face| {
        sheet.copies(&face.triangle) == 1
            || face.triangle.vertices.iter().all(|&it| height(sheet, it) >= 0.0)
    };
    sheet.painted = sheet.painted.iter().filter(is_kept).copied().collect();
    let mut cuts = HashMap::default();
    for face in std::mem::take(&mut sheet.faces) {
        let Triangle { vertices, uvs, .. } = face.triangle;
        if sheet.copies(&face.triangle) == 1 {
            sheet.faces.push(face);
            continue;
        }
        let heights = vertices.map(|vertex| height(sheet, vertex));
        let mut kept = Vec::new();
        for (at, next) in [(0, 1), (1, 2), (2, 0)] {
            if heights[at] >= 0.0 {
                kept.push((vertices[at], uvs[at]));
            }
            if heights[at] * heights[next] < 0.0 {
                let (inner, outer) = if heights[at] > 0.0 { (at, next) } else { (next, at) };
                let (ends, fraction) = (
                    [vertices[inner], vertices[outer]],
                    heights[inner] / (heights[inner] - heights[outer]),
                );
                let cut =
                    *cuts.entry(ends).or_insert_with(|| add_cut(sheet, ends, fraction, mirror.x));
                kept.push((cut, attributes_between(uvs[inner], uvs[outer], fraction)));
            }
        }
        if heights.iter().any(|&height| height > 0.0) {
            for fan in (2..kept.len()).map(|at| [kept[0], kept[at - 1], kept[at]]) {
                let triangle = Triangle {
                    vertices: fan.map(|corner| corner.0),
                    uvs: fan.map(|corner| corner.1),
                    ..face.triangle
                };
                sheet.faces.push(Face { triangle, ..face });
            }
        }
    }
}

/// A new vertex on the plane, a fraction along an edge.
fn add_cut(sheet: &mut Sheet, [from, to]: [u32; 2], fraction: f32, x: f32) -> u32 {
    for shape in &mut sheet.shapes {
        shape.push(shape[from as usize].lerp(shape[to as usize], fraction));
    }
    let cut = sheet.sides.len();
    sheet.shapes[0][cut].x = x;
    sheet.sources.push([from, to].map(|end| sheet.sources[end as usize][0]));
    sheet.sides.push(Side::Middle);
    cut as u32
}
