//! Cuts the triangles that need a texture into patches that can each be laid flat.

use std::collections::{HashMap, VecDeque};

use glam::{Vec2, Vec3, Vec3A};

use super::Canvas;
use crate::geometry::barycentric::barycentric_of;
use crate::steps::face::Region;

/// A triangle joins a chart if it faces within this cosine of the chart's axis.
const FACING: f32 = 0.45;
/// A chart reaches no further from its first triangle than this share of the shell's size.
const REACH: f32 = 0.12;

/// Triangles seen from one direction.
pub(super) struct Chart {
    /// Each with its corners in the chart's plane, from its top left, in the shell's units.
    pub triangles: Vec<(usize, [Vec2; 3])>,
    pub size: Vec2,
    pub region: Region,
    /// What it stands to lose without a texture, in all and for each unit of its area.
    pub worth: f32,
    pub need: f32,
}

/// `worths` has, for each triangle, what it loses without a texture, or zero if it needs none.
pub(super) fn cut(canvas: &Canvas, worths: &[f32]) -> Vec<Chart> {
    let (triangles, rest) = (&canvas.mesh.triangles, canvas.rest);
    let [low, high] = canvas.mesh.bounds(rest);
    let edges = |index: usize| {
        [0, 1, 2].map(|at| [triangles[index].vertices[at], triangles[index].vertices[(at + 1) % 3]])
    };
    let mut seeds: Vec<_> = (0..triangles.len()).filter(|&index| worths[index] > 0.0).collect();
    seeds.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
    let owners: HashMap<_, _> =
        seeds.iter().flat_map(|&index| edges(index).map(|edge| (edge, index))).collect();
    let normal = |index: usize| triangles[index].area_vector(rest).normalize_or_zero();
    let middle = |index: usize| triangles[index].corners(rest).iter().sum::<Vec3>() / 3.0;
    let mut taken = vec![false; triangles.len()];
    let mut charts = Vec::new();
    for seed in seeds {
        if taken[seed] {
            continue;
        }
        // The corners' normals have seen the neighbours, and so are steadier than the triangle's own.
        let axis = (triangles[seed].normals.unwrap_or_default().iter().sum::<Vec3>()
            + normal(seed))
        .normalize_or(Vec3::Z);
        let axis = if axis.dot(normal(seed)) > FACING { axis } else { normal(seed) };
        let across = Vec3::Y.cross(axis).try_normalize().unwrap_or(Vec3::X);
        let flat = |point: Vec3| Vec2::new(point.dot(across), point.dot(across.cross(axis)));
        let (mut members, mut pending) = (Vec::<(usize, [Vec2; 3])>::new(), VecDeque::from([seed]));
        while let Some(index) = pending.pop_front() {
            let covers = |(_, corners): &(usize, [Vec2; 3])| {
                barycentric_of(
                    corners.map(|corner| Vec3A::from(corner.extend(0.0))),
                    flat(middle(index)).extend(0.0).into(),
                )
                .min_element()
                    > 0.0
            };
            let fits = normal(index).dot(axis) > FACING
                && (canvas.region(index) == Region::Face) == (canvas.region(seed) == Region::Face)
                && middle(index).distance(middle(seed)) < REACH * low.distance(high);
            if taken[index] || (index != seed && (!fits || members.iter().any(covers))) {
                continue;
            }
            taken[index] = true;
            members.push((index, triangles[index].corners(rest).map(flat)));
            pending.extend(edges(index).iter().filter_map(|&[from, to]| owners.get(&[to, from])));
        }
        let corners = || members.iter().flat_map(|(_, corners)| *corners);
        let (origin, end) =
            (corners().fold(Vec2::MAX, Vec2::min), corners().fold(Vec2::MIN, Vec2::max));
        let worth: f32 = members.iter().map(|&(index, _)| worths[index]).sum();
        let area: f32 =
            members.iter().map(|&(index, _)| triangles[index].area_vector(rest).length()).sum();
        let triangles = members
            .iter()
            .map(|&(index, corners)| (index, corners.map(|corner| corner - origin)))
            .collect();
        charts.push(Chart {
            triangles,
            size: end - origin,
            region: canvas.region(seed),
            worth,
            need: worth / area,
        });
    }
    charts.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    charts
}
