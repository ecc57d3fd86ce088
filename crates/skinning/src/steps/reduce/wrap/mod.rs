//! Replaces components that overlap and move as one, such as the segments of a hand or strands of
//! hair, with one closed skin around them, on which they are painted. A budget that cannot pay for each
//! would otherwise leave shards.
//!
//! `clusters` finds them, and `voxels` a skin. Both the cluster and its skins are then reduced to their
//! share of the budget, and the one is kept whose `pictures` are most like the original's.

mod clusters;
mod pictures;
mod voxels;

use foldhash::HashMap;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::clean::edge_length;
use super::collapse::Collapser;
use super::mend::rim_edges;
use super::sheet::{Face, Sheet, Side};
use crate::geometry::barycentric::interpolate;
use crate::geometry::triangle_tree::{Hit, TriangleTree, box_around};
use crate::{Material, Triangle};
use pictures::{Facet, Pictures};
use voxels::Voxels;

/// A component that can have so many of the result's triangles needs no wrapping.
const ENOUGH: f32 = 24.0;
/// A cluster that cannot have so many is too small to be worth it.
const TOO_FEW: f32 = 8.0;
/// One that has fewer faces than so many times its share is near enough to what it will be.
const STARVED: f32 = 2.0;
/// A large component is not wrapped with small ones that have less than one in so many of its share.
const DWARFED: f32 = 8.0;
/// A cluster is of cards if it has so many edges on a rim for each face.
const OPEN: f32 = 0.2;
/// A skin must have at most this share of the cluster's own error, since it loses crisp creases.
const WORTH: f32 = 0.9;
/// So many cubes go to one of the result's edges. More keep thinner things apart, and take longer.
const CUBES_TO_AN_EDGE: f32 = 7.0;
/// No grid has more along a side.
const MOST_CUBES: f32 = 64.0;
/// The skin is drawn this share of the way from the cubes to the cluster. All the way, it would fold.
const TIGHTNESS: f32 = 0.9;

/// A skin, and the faces that it stands for.
struct Wrap {
    replaced: Vec<usize>,
    /// For each vertex, where it lies at rest, and the place on one of the sheet's faces that moves it.
    vertices: Vec<(Vec3, Hit)>,
    faces: Vec<Face>,
    /// The side of its cubes.
    cell: f32,
}

/// What is the same for every cluster.
struct Wrapper<'a> {
    sheet: &'a Sheet,
    materials: &'a [Material],
    /// For each face, how many of the result's triangles it may expect.
    shares: Vec<f32>,
}

impl Sheet {
    /// Returns how far under a skin the original may lie. `carriers` has the node that moves each of
    /// the rig's vertices, and `plane` is the X of the mirror.
    pub fn wrap(
        &mut self,
        carriers: &[u32],
        materials: &[Material],
        budget: usize,
        plane: f32,
    ) -> f32 {
        // An error that is weighted by w is evened out by triangles that are √w times as dense.
        let mut shares: Vec<_> =
            self.faces.iter().map(|face| self.area(face) * face.weight.sqrt()).collect();
        let total: f32 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share *= budget as f32 / total);
        let gap = edge_length(self.seen_area(), budget) / 2.0;
        if !gap.is_normal() {
            return 0.0;
        }
        let mut clusters = clusters::find(self, carriers, gap);
        // The far half of what is mirrored is cut off anyway.
        let is_kept = |vertex: u32| {
            self.sides[vertex as usize] == Side::Whole || self.height_over(plane, vertex) > 0.0
        };
        let has_kept = |&face: &usize| self.faces[face].triangle.vertices.into_iter().any(is_kept);
        clusters.retain(|cluster| cluster.iter().flatten().any(has_kept));
        let wrapper = Wrapper { sheet: self, materials, shares };
        let wraps: Vec<_> =
            clusters.par_iter().filter_map(|cluster| wrapper.best(cluster)).collect();
        wraps.iter().for_each(|wrap| self.add_skin(wrap));
        self.remove(wraps.iter().flat_map(|wrap| wrap.replaced.iter().copied()));
        wraps.iter().map(|wrap| 2.0 * wrap.cell).fold(0.0, f32::max)
    }

    fn add_skin(&mut self, wrap: &Wrap) {
        let first = self.sides.len() as u32;
        for &(point, Hit { triangle, barycentric, .. }) in &wrap.vertices {
            let under = self.faces[triangle].triangle;
            let slack = point - interpolate(under.corners(self.rest()), barycentric);
            for shape in &mut self.shapes {
                shape.push(interpolate(under.corners(shape), barycentric) + slack);
            }
            let nearest = under.vertices[barycentric.max_position()] as usize;
            self.sources.push(self.sources[nearest]);
            self.sides.push(self.sides[nearest]);
        }
        for mut face in wrap.faces.iter().copied() {
            face.triangle.vertices = face.triangle.vertices.map(|vertex| first + vertex);
            self.faces.push(face);
        }
    }
}

impl Wrapper<'_> {
    fn share(&self, faces: &[usize]) -> f32 {
        faces.iter().map(|&face| self.shares[face]).sum()
    }

    fn facet(&self, face: &Face, positions: &[Vec3]) -> Facet {
        (
            face.triangle.corners(positions),
            self.materials[face.triangle.material as usize].two_sided,
        )
    }

    /// The skin that gains most, of all of a cluster or of its small components, if any does.
    fn best(&self, cluster: &[Vec<usize>]) -> Option<Wrap> {
        let is_small = |component: &&Vec<usize>| self.share(component) < ENOUGH;
        let small: Vec<_> = cluster.iter().filter(is_small).collect();
        let seen = small.iter().filter(|component| self.share(component) > 0.0).count();
        let (all, small) = (cluster.concat(), Vec::from_iter(small.into_iter().flatten().copied()));
        let mut choices = Vec::new();
        if seen >= 2 && small.len() < all.len() {
            choices.push(small.clone());
        }
        // Small things on a large one are left to be painted on.
        if seen >= 1 && cluster.len() >= 2 && self.share(&all) < DWARFED * self.share(&small) {
            choices.push(all);
        }
        let tried: Vec<_> =
            choices.into_par_iter().filter_map(|faces| self.try_wrapping(faces)).collect();
        tried.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, wrap)| wrap)
    }

    /// A skin that looks better than these `faces` would, with the area that it puts right.
    fn try_wrapping(&self, faces: Vec<usize>) -> Option<(f32, Wrap)> {
        let (sheet, share) = (self.sheet, self.share(&faces));
        if share < TOO_FEW || STARVED * share >= faces.len() as f32 {
            return None;
        }
        let own: Vec<_> = faces.iter().map(|&face| sheet.faces[face]).collect();
        let corners: Vec<_> = own.iter().map(|face| face.triangle.corners(sheet.rest())).collect();
        let bounds = box_around(corners.iter().flatten().map(|&it| it.into())).map(Vec3::from);
        let seen_area =
            own.iter().filter(|face| face.weight > 0.0).map(|face| sheet.area(face)).sum();
        let edge = edge_length(seen_area, share as usize);
        let cell =
            (edge / CUBES_TO_AN_EDGE).max((bounds[1] - bounds[0]).max_element() / MOST_CUBES);

        let facets: Vec<_> = own.iter().map(|face| self.facet(face, sheet.rest())).collect();
        let pictures =
            Pictures::new(&facets, &self.surroundings(&faces, bounds), bounds, cell, edge);
        let is_two_sided = facets.iter().all(|&(_, is_two_sided)| is_two_sided);
        let error = |faces: &[Face], positions: &[Vec3]| {
            let mut part = Sheet::of_faces(faces, positions);
            part.drop_loose_components(share as usize);
            let reduced = Collapser::new(&part, true).run(share as usize);
            let facet = |face: &Face| (face.triangle.corners(part.rest()), is_two_sided);
            pictures.error(&Vec::from_iter(reduced.iter().map(facet)))
        };
        let tree = TriangleTree::new(faces.iter().copied().zip(corners.iter().copied()));
        let tight = Voxels::touching(&corners, cell);
        // Only a skin that is grown over their gaps is closed around cards.
        let is_open =
            rim_edges(own.iter().map(|face| &face.triangle)).len() as f32 > OPEN * own.len() as f32;
        let grids = if is_open { vec![tight.grown(), tight] } else { vec![tight] };
        let of_voxels = |voxels: Voxels| {
            let wrap = self.skin(voxels, &tree, faces.clone(), cell)?;
            let positions: Vec<_> = wrap.vertices.iter().map(|&(point, _)| point).collect();
            (!self.is_stretched(&wrap, edge)).then(|| (error(&wrap.faces, &positions), wrap))
        };
        let (as_it_is, skins): (_, Vec<_>) = rayon::join(
            || error(&own, sheet.rest()),
            || grids.into_par_iter().filter_map(of_voxels).collect(),
        );
        let (least, wrap) = skins.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let as_it_is = as_it_is * WORTH;
        (least < as_it_is).then_some(((as_it_is - least) * cell * cell, wrap))
    }

    /// The other faces that reach into the box, and may hide parts of a cluster.
    fn surroundings(&self, own: &[usize], [low, high]: [Vec3; 2]) -> Vec<Facet> {
        let mut is_own = vec![false; self.sheet.faces.len()];
        own.iter().for_each(|&face| is_own[face] = true);
        let piece = self.sheet.faces[own[0]].triangle.piece;
        let others = self.sheet.faces.iter().zip(is_own);
        let others = others.filter(|(face, is_own)| !is_own && face.triangle.piece == piece);
        let is_near = |(corners, _): &Facet| {
            let [least, most] = box_around(corners.iter().map(|&corner| corner.into()));
            least.cmple(Vec3A::from(high)).all() && most.cmpge(Vec3A::from(low)).all()
        };
        others.map(|(face, _)| self.facet(face, self.sheet.rest())).filter(is_near).collect()
    }

    /// Draws the outside of the `voxels` onto the faces in the `tree`, whose looks it takes.
    fn skin(
        &self,
        voxels: Voxels,
        tree: &TriangleTree,
        replaced: Vec<usize>,
        cell: f32,
    ) -> Option<Wrap> {
        let (sheet, (points, triangles)) = (self.sheet, voxels.surface());
        let drawn_in = |point: Vec3| {
            let hit = tree.nearest(point)?;
            let under = sheet.faces[hit.triangle].triangle.corners(sheet.rest());
            Some((point.lerp(interpolate(under, hit.barycentric), TIGHTNESS), hit))
        };
        let vertices: Vec<_> = smoothed(points.clone(), &triangles)
            .into_iter()
            .map(drawn_in)
            .collect::<Option<_>>()?;
        let face = |&corners: &[u32; 3]| {
            let hits = corners.map(|vertex| vertices[vertex as usize].1);
            let under = hits.map(|hit| &sheet.faces[hit.triangle]);
            let like =
                under.into_iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap_or(under[0]);
            let mut triangle = Triangle::new(corners, [0; 3], like.triangle.material, 0);
            // A card is the same from both sides, so its normal may point inward.
            let outward = triangle.area_vector(&points);
            let normal = |at: usize| {
                let normal = interpolate(
                    under[at].triangle.normals.unwrap_or([outward; 3]),
                    hits[at].barycentric,
                );
                let away = points[corners[at] as usize] - vertices[corners[at] as usize].0;
                (normal * normal.dot(away).signum()).normalize_or_zero()
            };
            (triangle.piece, triangle.normals) = (like.triangle.piece, Some([0, 1, 2].map(normal)));
            Face { triangle, is_lid: true, ..*like }
        };
        Some(Wrap { faces: triangles.iter().map(face).collect(), vertices, replaced, cell })
    }

    /// Whether the skin joins what moves apart, so that some pose adds `most` to one of its edges.
    fn is_stretched(&self, wrap: &Wrap, most: f32) -> bool {
        let places = |shape: &Vec<Vec3>| {
            let place = |(_, hit): &(Vec3, Hit)| {
                interpolate(self.sheet.faces[hit.triangle].triangle.corners(shape), hit.barycentric)
            };
            wrap.vertices.iter().map(place).collect::<Vec<_>>()
        };
        let rest = places(&self.sheet.shapes[0]);
        self.sheet.shapes[1..].iter().map(places).any(|posed| {
            wrap.faces.iter().any(|face| {
                let edges = |points| {
                    let [a, b, c] = face.triangle.corners(points);
                    Vec3::new(a.distance(b), b.distance(c), c.distance(a))
                };
                (edges(&posed) - edges(&rest)).max_element() > most
            })
        })
    }
}

/// Takes the steps out of a surface of cubes.
fn smoothed(points: Vec<Vec3>, triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums: Vec<_> = points.iter().map(|point| 6.0 * point.extend(1.0)).collect();
    for &[a, b, c] in triangles {
        for (vertex, neighbour) in [(a, b), (b, c), (c, a)] {
            sums[vertex as usize] += points[neighbour as usize].extend(1.0);
        }
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w).collect()
}

impl Sheet {
    /// Just these `faces`, at rest, with their vertices numbered anew and no borders within.
    fn of_faces(faces: &[Face], positions: &[Vec3]) -> Self {
        let (mut numbers, mut rest, mut faces) = (HashMap::default(), Vec::new(), faces.to_vec());
        for Face { triangle, .. } in &mut faces {
            (triangle.uvs, triangle.material) = ([0; 3], 0);
            triangle.vertices = triangle.vertices.map(|vertex| {
                *numbers.entry(vertex).or_insert_with(|| {
                    rest.push(positions[vertex as usize]);
                    rest.len() as u32 - 1
                })
            });
        }
        let sides = vec![Side::Whole; rest.len()];
        Self { shapes: vec![rest], sides, faces, ..Self::default() }
    }
}
