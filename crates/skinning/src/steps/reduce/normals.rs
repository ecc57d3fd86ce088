//! Gives the reduced surface the original's normals.

use foldhash::HashMap;
use glam::Vec3;

use super::settle::Sample;
use super::sheet::{Sheet, Side};

use crate::geometry::barycentric::interpolate;
use crate::geometry::triangle_tree::Hit;
use crate::{Mesh, Mirror};

/// A vertex's corners share a normal if the original's agree to this cosine, which is 65°.
const SMOOTH: f32 = 0.42;
const ROUNDS: usize = 4;
/// A normal that is further off than this belongs to a lost detail, and has half its influence.
const STRAY: f32 = 0.25;

/// The normals of a facet agree to this cosine, which is 1°.
const FACET: f32 = 0.99985;
/// A material is shaded flat if more than this share of its area is facets.
const FACETED: f32 = 0.8;

/// For each material, whether it is shaded flat. A facet has one normal, and touches a hard edge.
pub(super) fn flat_materials(mesh: &Mesh, rest: &[Vec3]) -> Vec<bool> {
    let mut first = vec![None; mesh.vertex_count];
    let mut is_split = vec![false; mesh.vertex_count];
    for triangle in &mesh.triangles {
        for (vertex, normal) in
            triangle.vertices.into_iter().zip(triangle.normals.unwrap_or_default())
        {
            is_split[vertex as usize] |=
                normal.dot(*first[vertex as usize].get_or_insert(normal)) < FACET;
        }
    }
    let mut areas = vec![(0.0, 0.0); mesh.materials.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.normals.unwrap_or_default();
        let is_facet = a.dot(b).min(a.dot(c)) > FACET
            && triangle.vertices.iter().any(|&vertex| is_split[vertex as usize]);
        let area = triangle.area_vector(rest).length();
        let (facets, all) = &mut areas[triangle.material as usize];
        *facets += if is_facet { area } else { 0.0 };
        *all += area;
    }
    areas.into_iter().map(|(facets, all)| facets > FACETED * all).collect()
}

/// Gives each corner the normal that the original has near it.
pub(super) fn take(sheet: &mut Sheet, samples: &[Sample], found: &[Option<Hit>]) {
    // A corner with no sample of its own leans on its triangle's normal.
    let mut sums: Vec<_> = sheet
        .faces
        .iter()
        .map(|face| [face.triangle.area_vector(sheet.rest()) * 1e-3; 3])
        .collect();
    for (sample, found) in samples.iter().zip(found) {
        let &Some(Hit { triangle, barycentric, .. }) = found else { continue };

        for (sum, weight) in sums[triangle].iter_mut().zip(barycentric.to_array()) {
            *sum += sample.normal * (weight.powi(2) * sample.area * sample.weight.min(1.0));
        }
    }
    let mut corners = vec![Vec::new(); sheet.sides.len()];
    for (index, face) in sheet.faces.iter().enumerate() {
        (0..3).for_each(|at| corners[face.triangle.vertices[at] as usize].push((index, at)));
    }
    for (mut corners, side) in corners.into_iter().zip(&sheet.sides) {
        let agree = |a: Vec3, b: Vec3| a.normalize_or_zero().dot(b.normalize_or_zero()) > SMOOTH;
        while let Some(&(face, at)) = corners.first() {
            // The mean of all that are left, if they agree with it, and else of those like the first.
            let mean = |like: &dyn Fn(Vec3) -> bool| {
                corners
                    .iter()
                    .map(|&(face, at)| sums[face][at])
                    .filter(|&sum| like(sum))
                    .sum::<Vec3>()
            };
            let is_smooth =
                corners.iter().all(|&(face, at)| agree(sums[face][at], mean(&|_| true)))
                    && !is_hard(&corners, &sums);
            let first = sums[face][at];
            let belongs = |sum: Vec3| is_smooth || sum == first || agree(sum, first);
            let mut normal = mean(&belongs);
            if *side == Side::Middle && agree(normal, Mirror::vector(normal)) | is_smooth {
                normal.x = 0.0;
            }
            for (face, at) in corners.extract_if(.., |&mut (face, at)| belongs(sums[face][at])) {
                sheet.faces[face].triangle.normals.get_or_insert_default()[at] =
                    normal.normalize_or(Vec3::Y);
            }
        }
    }
    sharpen(sheet, samples, found);
    for face in sheet.faces.iter_mut().filter(|face| face.is_flat) {
        let normal = face.triangle.area_vector(&sheet.shapes[0]).normalize_or(Vec3::Y);
        face.triangle.normals = Some([normal; 3]);
    }
}

/// Whether a vertex lies on a hard edge: its corners fall into groups that are each of one normal.
fn is_hard(corners: &[(usize, usize)], sums: &[[Vec3; 3]]) -> bool {
    const SAME: f32 = 0.995;
    let normals: Vec<_> =
        corners.iter().map(|&(face, at)| sums[face][at].normalize_or_zero()).collect();
    let cosines = || normals.iter().flat_map(|a| normals.iter().map(move |b| a.dot(*b)));
    cosines().all(|cosine| !(SMOOTH..SAME).contains(&cosine))
        && cosines().any(|cosine| cosine < SMOOTH)
}

/// Means blur. This turns the normals so that their blend across each triangle is nearest to the
/// original's, by least squares.
fn sharpen(sheet: &mut Sheet, samples: &[Sample], found: &[Option<Hit>]) {
    let (mut normals, mut numbers) = (Vec::new(), HashMap::default());
    let mut number = |vertex: u32, normal: Vec3| {
        *numbers.entry((vertex, normal.to_array().map(f32::to_bits))).or_insert_with(|| {
            normals.push((normal, sheet.sides[vertex as usize] == Side::Middle && normal.x == 0.0));
            normals.len() - 1
        })
    };
    let corners: Vec<_> = sheet
        .faces
        .iter()
        .map(|face| {
            [0, 1, 2].map(|at| {
                number(face.triangle.vertices[at], face.triangle.normals.unwrap_or_default()[at])
            })
        })
        .collect();

    for _ in 0..ROUNDS {
        let mut pulls = vec![(Vec3::ZERO, f32::MIN_POSITIVE); normals.len()];
        for (sample, found) in samples.iter().zip(found) {
            let &Some(Hit { triangle, barycentric, .. }) = found else { continue };
            let miss = sample.normal
                - interpolate(corners[triangle].map(|at| normals[at].0), barycentric)
                    .normalize_or_zero();
            let influence =
                sample.area * sample.weight / (1.0 + miss.length_squared() / (STRAY * STRAY));
            for (at, weight) in corners[triangle].into_iter().zip(barycentric.to_array()) {
                pulls[at] =
                    (pulls[at].0 + miss * weight * influence, pulls[at].1 + weight * influence);
            }
        }
        for ((normal, is_on_plane), (pull, influence)) in normals.iter_mut().zip(pulls) {
            let step = pull / influence;
            *normal = (*normal + if *is_on_plane { step.with_x(0.0) } else { step })
                .normalize_or(*normal);
        }
    }
    for (face, corners) in sheet.faces.iter_mut().zip(corners) {
        face.triangle.normals = Some(corners.map(|at| normals[at].0));
    }
}
