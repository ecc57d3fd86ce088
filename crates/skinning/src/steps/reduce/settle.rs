//! Moves the vertices that are left to fit the original. Collapses keep
//! vertices on the surface, so a limb would otherwise lie wholly inside the original's.

use glam::{Mat3, Vec3, Vec3A};
use rayon::prelude::*;

use super::collapse::{attributes, plumpness};
use super::sheet::{Sheet, Side};

use crate::data::mesh::Grouped;
use crate::geometry::barycentric::{barycentric_grid, barycentric_of, interpolate};
use crate::geometry::distances::Tally;
use crate::geometry::triangle_tree::{Hit, TriangleTree, box_around};
use crate::{Distances, Triangle};

/// About so many points of the original are used.
const SAMPLES: usize = 12_000;
/// The pull along the surface, beside that across it.
const SLIDE: f32 = 0.03;
/// The pull of the original on a vertex itself, beside that on its triangles.
const BACK: f32 = 0.1;
/// A vertex moves at most this share of its mean edge from where it was.
const LEASH: f32 = 0.4;
/// A sample keeps its triangle without a search while it is nearer to that than this share of its
/// way to the nearest edge. With much more, samples cling to the wrong one of two layers.
const CLOSE: f32 = 0.5;

/// A point of the original's seen surface.
pub(super) struct Sample {
    pub point: Vec3,
    pub normal: Vec3,
    pub area: f32,
    pub weight: f32,
    piece: u32,
}

/// The sheet before it is reduced.
pub(super) struct Surface {
    triangles: Vec<[Vec3; 3]>,
    tree: TriangleTree,
    /// Its least and its greatest Y.
    heights: [f32; 2],
}

impl Surface {
    pub fn new(sheet: &Sheet) -> Self {
        let triangles: Vec<_> =
            sheet.faces.iter().map(|face| face.triangle.corners(sheet.rest())).collect();
        let corners = triangles.iter().flatten().copied().map(Vec3A::from);
        let heights = box_around(corners).map(|corner| corner.y);
        Self { tree: TriangleTree::new(triangles.iter().copied().enumerate()), triangles, heights }
    }

    fn nearest_point(&self, point: Vec3) -> Option<Vec3> {
        self.tree
            .nearest(point)
            .map(|found| interpolate(self.triangles[found.triangle], found.barycentric))
    }
}

/// Taken before the sheet is reduced, while its triangles have their normals.
pub(super) fn samples(sheet: &Sheet) -> Vec<Sample> {
    let total: f32 = sheet.faces.iter().map(|face| sheet.area(face) * face.weight).sum();
    let seen: Vec<_> =
        sheet.faces.iter().chain(&sheet.painted).filter(|face| face.weight > 0.0).collect();
    let mut samples = Vec::new();
    for face in seen.iter().step_by(seen.len().div_ceil(4 * SAMPLES).max(1)) {
        let (triangle, area) = (&face.triangle, sheet.area(face));
        let normals = triangle.normals.unwrap_or([triangle.area_vector(sheet.rest()); 3]);
        let cuts =
            ((area * face.weight / total * SAMPLES as f32).sqrt().round() as usize).clamp(1, 100);
        samples.extend(barycentric_grid(cuts).map(|barycentric| Sample {
            point: interpolate(triangle.corners(sheet.rest()), barycentric),
            normal: interpolate(normals, barycentric).normalize_or_zero(),
            area: area / (cuts * cuts) as f32,
            weight: face.weight,
            piece: triangle.piece,
        }));
    }
    samples
}

/// For each sample, the nearest place on its piece of the sheet that faces its way.
pub(super) fn matches(sheet: &Sheet, samples: &[Sample]) -> Vec<Option<Hit>> {
    rematch(sheet, samples, &vec![None; samples.len()])
}

/// [`matches()`] after a small change. A sample that is still close over its `earlier` triangle keeps it.
fn rematch(sheet: &Sheet, samples: &[Sample], earlier: &[Option<Hit>]) -> Vec<Option<Hit>> {
    let tree = TriangleTree::new(
        sheet.faces.iter().map(|face| face.triangle.corners(sheet.rest())).enumerate(),
    );
    let normals: Vec<_> = sheet
        .faces
        .iter()
        .map(|face| face.triangle.area_vector(sheet.rest()).normalize_or_zero())
        .collect();
    let find = |(sample, earlier): (&Sample, &Option<Hit>)| {
        let is_own = |face: usize| sheet.faces[face].triangle.piece == sample.piece;
        let faces_it = |face: usize| is_own(face) && normals[face].dot(sample.normal) > -0.2;
        if let Some(Hit { triangle, .. }) = earlier.filter(|hit| faces_it(hit.triangle)) {
            let face = &sheet.faces[triangle];
            let corners = face.triangle.corners(sheet.rest());
            let barycentric = barycentric_of(corners.map(Vec3A::from), sample.point.into());
            let distance = sample.point.distance(interpolate(corners, barycentric));
            let [a, b, c] = corners;
            let edges = Vec3::new(b.distance(c), c.distance(a), a.distance(b));
            let clearance = (barycentric / edges).min_element() * (2.0 * sheet.area(face));
            if distance < CLOSE * clearance {
                return Some(Hit { triangle, barycentric, distance });
            }
        }
        let nearest = tree.nearest_of(sample.point, f32::INFINITY, is_own)?;
        if faces_it(nearest.triangle) {
            Some(nearest)
        } else {
            tree.nearest_of(sample.point, 3.0 * nearest.distance, faces_it).or(Some(nearest))
        }
    };
    samples.par_iter().zip(earlier).map(find).collect()
}

/// For each vertex, the step that brings the triangles around it nearest to their samples.
fn steps(
    sheet: &Sheet,
    samples: &[Sample],
    found: &[Option<Hit>],
    original: &Surface,
) -> Vec<Vec3> {
    let mut systems = vec![(Mat3::ZERO, Vec3::ZERO); sheet.sides.len()];
    for (sample, found) in samples.iter().zip(found) {
        let &Some(Hit { triangle, barycentric, .. }) = found else { continue };
        let triangle = &sheet.faces[triangle].triangle;
        let normal = triangle.area_vector(sheet.rest()).normalize_or_zero();
        let pull = Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z)
            + Mat3::IDENTITY * SLIDE;
        let miss = pull * (sample.point - interpolate(triangle.corners(sheet.rest()), barycentric));
        for (vertex, weight) in triangle.vertices.into_iter().zip(barycentric.to_array()) {
            let (matrix, vector) = &mut systems[vertex as usize];
            *matrix += pull * (weight * sample.area * sample.weight);
            *vector += miss * (weight * sample.area * sample.weight);
        }
    }
    let step = |(((matrix, vector), side), &point): (((Mat3, Vec3), &Side), &Vec3)| {
        let size = matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        let (mut matrix, mut vector) = (matrix / size, vector / size);
        // Nothing else keeps a corner from standing out as a spike.
        if let Some(to_surface) =
            (size > 0.0).then(|| original.nearest_point(point)).flatten().map(|near| near - point)
        {
            let direction = to_surface.normalize_or_zero();
            matrix += Mat3::from_cols(
                direction * direction.x,
                direction * direction.y,
                direction * direction.z,
            ) * BACK;
            vector += to_surface * BACK;
        }
        if *side == Side::Middle {
            // The other half pulls just as hard the other way.
            (matrix.x_axis, matrix.y_axis.x, matrix.z_axis.x) = (Vec3::X, 0.0, 0.0);
        }
        let step = matrix.inverse() * vector;
        if !step.is_finite() {
            Vec3::ZERO
        } else if *side == Side::Middle {
            step.with_x(0.0)
        } else {
            step
        }
    };
    systems.into_par_iter().zip(&sheet.sides).zip(sheet.rest()).map(step).collect()
}

/// `plane` is the X of the mirror.
pub(super) fn settle(
    sheet: &mut Sheet,
    samples: &[Sample],
    original: &Surface,
    plane: f32,
    rounds: usize,
) {
    let collapsed = sheet.rest().to_vec();
    let mut found = vec![None; samples.len()];
    for round in 0..rounds {
        found = rematch(sheet, samples, &found);
        if round % 2 == 1 {
            super::flip::flip_edges(sheet, &collapsed, samples, &found);
            found = rematch(sheet, samples, &found);
        }
        let start = &collapsed;
        let uses = sheet.faces.iter().zip(0u32..);
        let uses = uses.flat_map(|(face, index)| face.triangle.vertices.map(|it| (it, index)));
        let around = Grouped::new(start.len(), uses);

        for (vertex, step) in steps(sheet, samples, &found, original)
            .into_iter()
            .enumerate()
            .filter(|(_, step)| *step != Vec3::ZERO)
        {
            let fan = around.of(vertex as u32).iter();
            let fan: Vec<_> = fan.map(|&face| &sheet.faces[face as usize].triangle).collect();
            let rest = &mut sheet.shapes[0];
            let edges: f32 = fan
                .iter()
                .flat_map(|triangle| triangle.corners(start))
                .map(|corner| corner.distance(start[vertex]))
                .sum();
            let before = rest[vertex];
            // No texture hides where two pieces meet, or two flat colours, so that line must not slide.
            let side = |triangle: &Triangle| attributes(triangle, vertex as u32);
            let is_seam = fan.iter().any(|triangle| side(triangle) != side(fan[0]));
            let outward: Vec3 = fan.iter().map(|triangle| triangle.area_vector(start)).sum();
            let outward =
                if sheet.sides[vertex] == Side::Middle { outward.with_x(0.0) } else { outward };
            let outward = outward.normalize_or_zero();
            let step = if is_seam { outward * step.dot(outward) } else { step };
            rest[vertex] = start[vertex]
                + (before + step - start[vertex])
                    .clamp_length_max(LEASH * edges / (2 * fan.len()) as f32);
            // Soles do not sink into the floor, and the surface grows no taller.
            rest[vertex].y = rest[vertex].y.max(original.heights[0]).min(original.heights[1]);
            let is_sound = |triangle: &&Triangle| {
                let (was, is) = (triangle.area_vector(start), triangle.area_vector(rest));
                was.dot(is) > 0.6 * was.length() * is.length()
                    && plumpness(triangle, rest) > 0.6 * plumpness(triangle, start)
            };
            if !fan.iter().all(is_sound)
                || (sheet.sides[vertex] == Side::Half
                    && start[vertex].x > plane
                    && rest[vertex].x - plane < 0.3 * (start[vertex].x - plane))
            {
                rest[vertex] = before;
            }
        }
    }
}

/// How far the original's seen surface is from the sheet: in all, and as an RMS around each vertex.
pub(super) fn errors(
    sheet: &Sheet,
    samples: &[Sample],
    found: &[Option<Hit>],
) -> (Distances, Vec<f32>) {
    let (mut tally, mut sums) = (Tally::new(), vec![(0.0, f32::MIN_POSITIVE); sheet.sides.len()]);
    for (sample, found) in samples.iter().zip(found) {
        let &Some(Hit { triangle, barycentric, distance }) = found else { continue };
        let triangle = &sheet.faces[triangle].triangle;
        tally.add(distance, sample.area * sheet.copies(triangle) as f32);
        for (vertex, weight) in triangle.vertices.into_iter().zip(barycentric.to_array()) {
            let (squares, area) = &mut sums[vertex as usize];
            (*squares, *area) = (
                *squares + distance * distance * weight * sample.area,
                *area + weight * sample.area,
            );
        }
    }
    (
        tally.distances(),
        sums.into_iter().map(|(squares, area)| (squares / area).max(0.0).sqrt()).collect(),
    )
}
