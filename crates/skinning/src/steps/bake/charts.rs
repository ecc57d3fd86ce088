//! Cuts the triangles that need a texture into patches that can each be laid flat.

use std::collections::{HashMap, VecDeque};

use glam::{Vec2, Vec3, Vec3A};

use super::Canvas;
use super::survey::Surveyed;

use crate::geometry::barycentric::barycentric_of;
use crate::steps::face::Region;

/// A triangle joins a chart if it faces within this cosine of the chart's axis.
const FACING: f32 = 0.3;
/// A chart reaches no further from its first triangle than this share of the shell's size.
const REACH: f32 = 0.12;
/// The texels to a pixel, for the cube root of a chart's mean squared detail, and at the most.
const DENSITY: f32 = 3.5;
const MOST_DENSITY: f32 = 1.2;
/// A chart must be worth this for each corner that it adds. It trades the look against the console's time.
const CORNER: f32 = 0.02;
/// A chart is split, unless it fits at this share of its size.
const SHRINK: f32 = 0.8;

/// Triangles seen from one direction.
#[derive(Clone)]
pub(super) struct Chart {
    /// Each with its corners in the chart's plane, from its top left. The unit is a texel that just shows
    /// its detail.
    pub triangles: Vec<(usize, [Vec2; 3])>,
    pub is_face: bool,
    /// What it stands to lose without a texture.
    pub worth: f32,
    /// A bit for each cell of the colour cube that it has colours in.
    pub colors: u128,
}

impl Chart {
    /// Its width and height.
    pub fn size(&self) -> Vec2 {
        self.triangles.iter().flat_map(|(_, corners)| *corners).fold(Vec2::ZERO, Vec2::max)
    }

    /// It has these triangles, wherever they lie.
    fn with(&self, mut triangles: Vec<(usize, [Vec2; 3])>) -> Self {
        let origin = triangles.iter().flat_map(|(_, corners)| *corners).fold(Vec2::MAX, Vec2::min);
        triangles.iter_mut().flat_map(|(_, corners)| corners).for_each(|corner| *corner -= origin);
        Self { triangles, ..*self }
    }

    pub fn scaled(&self, scale: f32) -> Self {
        self.with(
            self.triangles
                .iter()
                .map(|&(index, corners)| (index, corners.map(|it| it * scale)))
                .collect(),
        )
    }

    /// Cuts it across until no part is longer than `side`. One that is only a little longer, or is a single
    /// triangle, is shrunk.
    pub fn split(mut self, side: f32) -> Vec<Self> {
        let size = self.size();
        if size.max_element() * SHRINK <= side || self.triangles.len() == 1 {
            return vec![self.scaled((side / size.max_element()).min(1.0))];
        }
        let along = |(_, corners): &(usize, [Vec2; 3])| {
            corners.iter().sum::<Vec2>()[size.max_position()] / 3.0
        };
        self.triangles.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let middle = self.triangles.partition_point(|it| along(it) < size.max_element() / 2.0);
        let (near, far) = self.triangles.split_at(middle.clamp(1, self.triangles.len() - 1));
        [near, far].into_iter().flat_map(|half| self.with(half.to_vec()).split(side)).collect()
    }
}

/// Its bit, of five by five by five.
fn cell(color: Vec3) -> u128 {
    1 << (color * 4.99).as_uvec3().min(glam::UVec3::splat(4)).dot(glam::uvec3(25, 5, 1))
}

/// `worths` has, for each triangle, what it loses without a texture, or zero if it needs none.
pub(super) fn cut(canvas: &Canvas, surveyed: &[Surveyed], worths: &[f32]) -> Vec<Chart> {
    let (triangles, rest) = (&canvas.mesh.triangles, canvas.rest);
    let [low, high] = canvas.mesh.bounds(rest);
    let edges = |index: usize| {
        [0, 1, 2].map(|at| [triangles[index].vertices[at], triangles[index].vertices[(at + 1) % 3]])
    };
    let mut seeds: Vec<_> = (0..triangles.len()).filter(|&index| worths[index] > 0.0).collect();
    seeds.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
    let own = (0..triangles.len()).filter(|&index| !surveyed[index].is_copy);
    let owners: HashMap<_, _> =
        own.flat_map(|index| edges(index).map(|edge| (edge, index))).collect();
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
        let mut vertices = foldhash::HashSet::default();
        while let Some(index) = pending.pop_front() {
            let covers = |(_, corners): &(usize, [Vec2; 3])| {
                barycentric_of(
                    corners.map(|corner| Vec3A::from(corner.extend(0.0))),
                    flat(middle(index)).extend(0.0).into(),
                )
                .min_element()
                    > 0.0
            };
            // One that needs no texture only fills a notch, which saves corners.
            let is_wanted = worths[index] > 0.0
                || triangles[index].vertices.iter().all(|it| vertices.contains(it));
            let fits = is_wanted
                && normal(index).dot(axis) > FACING
                && (canvas.region(index) == Region::Face) == (canvas.region(seed) == Region::Face)
                && middle(index).distance(middle(seed)) < REACH * low.distance(high);
            if taken[index] || (index != seed && (!fits || members.iter().any(covers))) {
                continue;
            }
            taken[index] = true;
            vertices.extend(triangles[index].vertices);
            members.push((index, triangles[index].corners(rest).map(flat)));
            pending.extend(edges(index).iter().filter_map(|&[from, to]| owners.get(&[to, from])));
        }
        let indices = || members.iter().map(|&(index, _)| index);
        let worth: f32 = indices().map(|index| worths[index]).sum();
        let pixels: f32 = indices().map(|index| canvas.pixels(index)).sum();
        let area: f32 = indices().map(|index| triangles[index].area_vector(rest).length()).sum();
        // An edge's blur costs as its length times a texel's width, so density goes as a cube root.
        let texels_to_a_pixel = (DENSITY * libm::cbrtf(worth / pixels)).min(MOST_DENSITY);
        let colors = indices()
            .flat_map(|index| surveyed[index].corners)
            .map(cell)
            .fold(0, |all, one| all | one);
        let chart = Chart {
            triangles: members,
            is_face: canvas.region(seed) == Region::Face,
            worth,
            colors,
        };
        // Those on its rim are loaded twice.
        let rim = (2 * vertices.len()).saturating_sub(2 + chart.triangles.len());
        if worth > CORNER * rim as f32 {
            charts.push(chart.scaled(texels_to_a_pixel * (pixels / area).sqrt()));
        }
    }
    charts.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    charts
}
