//! Finds the triangle nearest to a point, and those that a ray meets.

use glam::{Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use super::barycentric::{BLEED, nearest_on};
use super::lanes::{Floats, LANES, Vec3s, chosen};
use crate::Mesh;

/// A node has a turned box if that has less than this share of the upright one's surface.
const TIGHTER: f32 = 0.3;
/// A turned box is grown by this share of its distance from the origin, to cover rounding.
const ROUNDING: f32 = 1e-6;
/// The children of a node with more triangles than this are built side by side.
const WORTH_THREADS: usize = 4096;

/// Boxes around triangles. Eight boxes, or eight triangles, are tried at a time.
pub(crate) struct TriangleTree(Option<Node>);

enum Node {
    Leaf(Box<Leaf>),
    Branch(Box<Branch>),
}

struct Leaf {
    corners: [Vec3s; 3],
    /// The caller's number for each triangle.
    numbers: [u32; LANES],
    count: usize,
}

struct Branch {
    /// The box around each child.
    low: Vec3s,
    high: Vec3s,
    children: Vec<(Node, Option<Box<TurnedBox>>)>,
}

/// A rotation, and a box in its axes. Long, slanting triangles fill little of an upright one.
struct TurnedBox(Mat3A, [Vec3A; 2]);

/// A triangle's corners, and the caller's number for it.
type Entry = ([Vec3A; 3], u32);

/// A place on a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub triangle: usize,
    /// The place's barycentric coordinates.
    pub barycentric: Vec3,
    /// From the point, or along the ray.
    pub distance: f32,
}

impl TriangleTree {
    pub fn new(triangles: impl Iterator<Item = (usize, [Vec3; 3])>) -> Self {
        let mut triangles: Vec<_> =
            triangles.map(|(index, corners)| (corners.map(Vec3A::from), index as u32)).collect();
        Self((!triangles.is_empty()).then(|| Node::new(&mut triangles)))
    }

    /// Of the triangles whose material can be seen, numbered as the mesh has them.
    pub fn of_visible(mesh: &Mesh, positions: &[Vec3]) -> Self {
        let visible = mesh
            .triangles
            .iter()
            .enumerate()
            .filter(|(_, triangle)| mesh.materials[triangle.material as usize].is_visible());
        Self::new(visible.map(|(index, triangle)| (index, triangle.corners(positions))))
    }

    pub fn nearest(&self, point: Vec3) -> Option<Hit> {
        self.nearest_of(point, f32::INFINITY, |_| true)
    }

    /// The nearest place within `reach`, on a triangle that is `wanted`.
    pub fn nearest_of(
        &self,
        point: Vec3,
        reach: f32,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Hit> {
        let mut best = Best { square: reach * reach, place: None };
        self.0.as_ref()?.search(point, &wanted, &mut best);
        let (leaf, lane) = best.place?;
        let corners = leaf.corners.each_ref().map(|corner| corner.lane(lane).into());
        let (barycentric, square) = nearest_on(corners, point.into());
        Some(Hit { triangle: leaf.numbers[lane] as usize, barycentric, distance: square.sqrt() })
    }

    /// Where the line through `point` meets a triangle, within `reach` each way, from the lowest
    /// distance to the highest.
    pub fn along(&self, point: Vec3, direction: Vec3, reach: f32) -> Vec<Hit> {
        let mut hits = Vec::new();
        if let Some(root) = &self.0 {
            let inverse = reciprocal(direction.into()).into();
            root.meet(&Line { point, direction, inverse, reach }, &mut hits);
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.triangle.cmp(&b.triangle)));
        hits
    }
}

/// The nearest triangle so far, and the square of its distance.
struct Best<'t> {
    square: f32,
    place: Option<(&'t Leaf, usize)>,
}

struct Line {
    point: Vec3,
    direction: Vec3,
    /// The direction's reciprocal.
    inverse: Vec3,
    reach: f32,
}

/// The lowest and the highest corner.
pub(crate) fn box_around(points: impl Iterator<Item = Vec3A>) -> [Vec3A; 2] {
    points.fold([Vec3A::MAX, Vec3A::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

fn reciprocal(direction: Vec3A) -> Vec3A {
    direction.map(|part| 1.0 / if part == 0.0 { f32::MIN_POSITIVE } else { part })
}

/// Puts the triangles in runs of `run` that lie together, by parting them where they lie furthest apart.
fn sort_into_runs(triangles: &mut [Entry], run: usize) {
    if triangles.len() > run {
        let [low, high] = box_around(triangles.iter().map(|&([a, b, c], _)| a + b + c));
        let axis = (high - low).max_position();
        let half = triangles.len().div_ceil(run) / 2 * run;
        let middle = |([a, b, c], _): &Entry| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
        sort_into_runs(&mut triangles[..half], run);
        sort_into_runs(&mut triangles[half..], run);
    }
}

impl Node {
    fn new(triangles: &mut [Entry]) -> Self {
        let count = triangles.len();
        if count <= LANES {
            let corner = |at: usize| Vec3s::gather(count, |lane| triangles[lane].0[at].into());
            let numbers = std::array::from_fn(|lane| triangles[lane.min(count - 1)].1);
            return Self::Leaf(Box::new(Leaf { corners: [0, 1, 2].map(corner), numbers, count }));
        }
        let run = LANES.pow((count - 1).ilog(LANES));
        sort_into_runs(triangles, run);
        let child = |run: &mut [Entry]| {
            let upright = box_around(run.iter().flat_map(|&(corners, _)| corners));
            (upright, (Self::new(run), TurnedBox::new(run, upright).map(Box::new)))
        };
        let (boxes, children): (Vec<_>, Vec<_>) = if count > WORTH_THREADS {
            triangles.par_chunks_mut(run).map(child).unzip()
        } else {
            triangles.chunks_mut(run).map(child).unzip()
        };
        let [low, high] = [0, 1].map(|end| Vec3s::gather(boxes.len(), |at| boxes[at][end].into()));
        Self::Branch(Box::new(Branch { low, high, children }))
    }

    fn search<'t>(&'t self, point: Vec3, wanted: &impl Fn(usize) -> bool, best: &mut Best<'t>) {
        let points = Vec3s::splat(point);
        let below = |squares: Floats, limit: f32, count: usize| {
            chosen(squares.simd_lt(Floats::splat(limit)), count)
        };
        match self {
            Self::Leaf(leaf) => {
                let squares = leaf.squared_distances(points);
                for lane in below(squares, best.square, leaf.count) {
                    let square = squares.as_array()[lane];
                    if square < best.square && wanted(leaf.numbers[lane] as usize) {
                        *best = Best { square, place: Some((leaf, lane)) };
                    }
                }
            }
            Self::Branch(branch) => {
                let gap = points - points.max(branch.low).min(branch.high);
                let mut gaps = gap.dot(gap).to_array();
                while let Some(lane) = below(gaps.into(), best.square, branch.children.len())
                    .reduce(|least, lane| if gaps[lane] < gaps[least] { lane } else { least })
                {
                    gaps[lane] = f32::INFINITY;
                    let (child, turned) = &branch.children[lane];
                    if turned.as_ref().is_none_or(|it| it.gap_squared(point) < best.square) {
                        child.search(point, wanted, best);
                    }
                }
            }
        }
    }

    fn meet(&self, line: &Line, hits: &mut Vec<Hit>) {
        let branch = match self {
            Self::Leaf(leaf) => return leaf.meet(line, hits),
            Self::Branch(branch) => branch,
        };
        let (point, inverse) = (Vec3s::splat(line.point), Vec3s::splat(line.inverse));
        let one = (branch.low - point).times(inverse);
        let other = (branch.high - point).times(inverse);
        let reach = Floats::splat(line.reach);
        let enters = one.min(other).0.into_iter().fold(-reach, Floats::fast_max);
        let leaves = one.max(other).0.into_iter().fold(reach, Floats::fast_min);
        for lane in chosen(enters.simd_le(leaves), branch.children.len()) {
            let (child, turned) = &branch.children[lane];
            if turned.as_ref().is_none_or(|it| it.is_met(line)) {
                child.meet(line, hits);
            }
        }
    }
}

impl Leaf {
    #[inline]
    fn squared_distances(&self, point: Vec3s) -> Floats {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        let (mut to_edges, mut inside) = (Floats::splat(f32::MAX), Floats::splat(f32::MAX));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (edge, offset) = (to - from, point - from);
            let fraction = offset.dot(edge) / (edge.dot(edge) + f32::MIN_POSITIVE);
            let miss = offset - edge * fraction.fast_max(Floats::ZERO).fast_min(Floats::ONE);
            to_edges = to_edges.fast_min(miss.dot(miss));
            inside = inside.fast_min(edge.cross(offset).dot(normal));
        }
        let height = (point - a).dot(normal);
        inside.simd_gt(Floats::ZERO).select(height / normal.dot(normal) * height, to_edges)
    }

    #[inline]
    fn meet(&self, line: &Line, hits: &mut Vec<Hit>) {
        let (point, direction) = (Vec3s::splat(line.point), Vec3s::splat(line.direction));
        let [a, b, c] = [self.corners[0] - point, self.corners[1] - point, self.corners[2] - point];
        // Each corner's weight is the volume that the ray makes with the far edge.
        let [u, v, w] =
            [b.cross(c).dot(direction), c.cross(a).dot(direction), a.cross(b).dot(direction)];
        let weights = Vec3s([u, v, w]) * (Floats::ONE / (u + v + w));
        let [u, v, w] = weights.0;
        let distances = (a * u + b * v + c * w).dot(direction);
        let is_met = u.fast_min(v).fast_min(w).simd_ge(Floats::splat(-BLEED))
            & distances.abs().simd_le(Floats::splat(line.reach));
        hits.extend(chosen(is_met, self.count).map(|lane| Hit {
            triangle: self.numbers[lane] as usize,
            barycentric: weights.lane(lane),
            distance: distances.as_array()[lane],
        }));
    }
}

impl TurnedBox {
    /// None if it would be little tighter than the `upright` one.
    fn new(triangles: &[Entry], upright: [Vec3A; 2]) -> Option<Self> {
        let surface = |[low, high]: [Vec3A; 2]| {
            let size = high - low;
            size.x * size.y + size.y * size.z + size.z * size.x
        };
        let &([a, b, c], _) = triangles.first()?;
        let longer =
            |one: Vec3A, other: Vec3A| if one.length() > other.length() { one } else { other };
        let edge = longer(longer(b - a, c - b), a - c);
        if 2.0 * edge.length() < upright[0].distance(upright[1]) {
            return None;
        }
        let along = edge.try_normalize()?;
        let across = (b - a).cross(c - a).cross(along).try_normalize()?;
        let rotation = Mat3A::from_cols(along, across, along.cross(across)).transpose();
        let corners = triangles.iter().flat_map(|&(corners, _)| corners);
        let [low, high] = box_around(corners.map(|corner| rotation * corner));
        let margin = ROUNDING * (low.length() + high.length());
        (surface([low, high]) < TIGHTER * surface(upright))
            .then(|| Self(rotation, [low - margin, high + margin]))
    }

    fn gap_squared(&self, point: Vec3) -> f32 {
        let &Self(rotation, [low, high]) = self;
        let point = rotation * Vec3A::from(point);
        point.distance_squared(point.max(low).min(high))
    }

    fn is_met(&self, line: &Line) -> bool {
        let &Self(rotation, [low, high]) = self;
        let point = rotation * Vec3A::from(line.point);
        let inverse = reciprocal(rotation * Vec3A::from(line.direction));
        let (one, other) = ((low - point) * inverse, (high - point) * inverse);
        one.min(other).max_element().max(-line.reach)
            <= one.max(other).min_element().min(line.reach)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::barycentric::interpolate;

    #[test]
    fn it_finds_what_a_loop_over_every_triangle_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || Vec3::from_array([(); 3].map(|()| random.f32()));
        for (count, length) in [(1, 0.0), (9, 0.0), (64, 0.0), (700, 0.0), (700, 2.0)] {
            let triangle = |_| {
                let corner = point();
                [corner, corner + 0.1 * point(), corner + 0.1 * point() + length]
            };
            let all: Vec<_> = (0..count).map(triangle).collect();
            let tree = TriangleTree::new(all.iter().copied().enumerate());
            for wanted in (0..count).take(50) {
                let from = point();
                let square =
                    |corners: &[Vec3; 3]| nearest_on(corners.map(Vec3A::from), from.into()).1;
                let least = all.iter().step_by(2).map(square).fold(f32::MAX, f32::min).sqrt();
                let found = tree.nearest_of(from, f32::INFINITY, |at| at % 2 == 0).unwrap();
                assert!((found.distance - least).abs() < 1e-5 && found.triangle.is_multiple_of(2));
                assert!(tree.nearest_of(from, 0.99 * least, |at| at % 2 == 0).is_none());

                let weights = Vec3::new(0.2, 0.3, 0.5);
                let (direction, far) =
                    (interpolate(all[wanted], weights) - from).normalize_and_length();
                let meets = |reach| {
                    tree.along(from, direction, reach).into_iter().find(|it| it.triangle == wanted)
                };
                assert!(meets(1.01 * far).unwrap().barycentric.abs_diff_eq(weights, 0.01));
                assert!(meets(0.99 * far).is_none());

                let behind = tree.along(from, -direction, 1.01 * far);
                assert!(behind.iter().any(|hit| hit.triangle == wanted && hit.distance < 0.0));
                assert!(behind.is_sorted_by_key(|hit| hit.distance));
                for hit in behind {
                    let place = interpolate(all[hit.triangle], hit.barycentric);
                    assert!(place.distance(from - direction * hit.distance) < 0.01);
                    assert!(hit.barycentric.min_element() > -1e-3);
                }
            }
        }
    }

    #[test]
    fn nothing_is_found_in_no_triangles_and_a_point_is_found_but_not_met() {
        assert!(TriangleTree::new([].into_iter()).nearest(Vec3::ZERO).is_none());
        let point = TriangleTree::new([(7, [Vec3::X; 3])].into_iter());
        assert_eq!(point.nearest(Vec3::ZERO).map(|hit| hit.triangle), Some(7));
        assert!(point.along(Vec3::ZERO, Vec3::Y, 9.0).is_empty());
    }
}
