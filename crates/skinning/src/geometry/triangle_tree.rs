//! Finds the triangle nearest to a point, and those that a ray meets.

use glam::{Mat3A, Vec3, Vec3A};

use crate::Mesh;

const LEAF: usize = 4;
/// A node has a turned box if that has less than this share of the upright one's surface.
const TIGHTER: f32 = 0.3;
/// A turned box is grown by this share of its distance from the origin, to cover rounding.
const ROUNDING: f32 = 1e-6;

/// Boxes around triangles, halved where those lie furthest apart. Node n's halves are 2n and 2n + 1.
pub(crate) struct TriangleTree {
    triangles: Vec<Entry>,
    boxes: Vec<Bounds>,
}

/// What a node's triangles lie within.
#[derive(Clone, Default)]
struct Bounds {
    upright: [Vec3A; 2],
    /// A rotation, and a box in its axes. Long, slanting triangles fill little of an upright one.
    turned: Option<Box<(Mat3A, [Vec3A; 2])>>,
}

fn box_around(points: impl Iterator<Item = Vec3A>) -> [Vec3A; 2] {
    points.fold([Vec3A::MAX, Vec3A::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

impl Bounds {
    fn new(triangles: &[Entry]) -> Self {
        let corners = || triangles.iter().flat_map(|&(corners, _)| corners);
        let upright = box_around(corners());
        let surface = |[low, high]: [Vec3A; 2]| {
            let size = high - low;
            size.x * size.y + size.y * size.z + size.z * size.x
        };
        let turned = triangles.first().and_then(|&([a, b, c], _)| {
            let longer =
                |one: Vec3A, other: Vec3A| if one.length() > other.length() { one } else { other };
            let edge = longer(longer(b - a, c - b), a - c);
            if 2.0 * edge.length() < upright[0].distance(upright[1]) {
                return None;
            }
            let along = edge.try_normalize()?;
            let across = (b - a).cross(c - a).cross(along).try_normalize()?;
            let rotation = Mat3A::from_cols(along, across, along.cross(across)).transpose();
            let [low, high] = box_around(corners().map(|corner| rotation * corner));
            let margin = ROUNDING * (low.length() + high.length());
            (surface([low, high]) < TIGHTER * surface(upright))
                .then(|| Box::new((rotation, [low - margin, high + margin])))
        });
        Self { upright, turned }
    }

    /// No triangle is nearer than the root of this.
    #[inline]
    fn gap_squared(&self, point: Vec3A) -> f32 {
        let gap = |point: Vec3A, [low, high]: [Vec3A; 2]| {
            point.distance_squared(point.max(low).min(high))
        };
        match self.turned.as_deref() {
            Some(&(rotation, turned)) => {
                gap(point, self.upright).max(gap(rotation * point, turned))
            }
            None => gap(point, self.upright),
        }
    }

    /// Whether a line passes by, as far as `reach` each way. `inverse` is its direction's.
    #[inline]
    fn is_missed(&self, point: Vec3A, direction: Vec3A, inverse: Vec3A, reach: f32) -> bool {
        let misses = |point: Vec3A, inverse: Vec3A, [low, high]: [Vec3A; 2]| {
            let (one, other) = ((low - point) * inverse, (high - point) * inverse);
            one.min(other).max_element().max(-reach) > one.max(other).min_element().min(reach)
        };
        misses(point, inverse, self.upright)
            || self.turned.as_deref().is_some_and(|&(rotation, turned)| {
                misses(rotation * point, reciprocal(rotation * direction), turned)
            })
    }
}

fn reciprocal(direction: Vec3A) -> Vec3A {
    direction.map(|part| 1.0 / if part == 0.0 { f32::MIN_POSITIVE } else { part })
}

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

/// What the values at a triangle's corners come to at some barycentric coordinates.
#[inline]
pub(crate) fn interpolate([a, b, c]: [Vec3; 3], barycentric: Vec3) -> Vec3 {
    a * barycentric.x + b * barycentric.y + c * barycentric.z
}

fn build(node: usize, triangles: &mut [Entry], boxes: &mut [Bounds]) {
    boxes[node] = Bounds::new(triangles);
    if triangles.len() > LEAF {
        let [low, high] = box_around(triangles.iter().map(|&([a, b, c], _)| a + b + c));
        let axis = (high - low).max_position();
        let half = triangles.len() / 2;
        let middle = |([a, b, c], _): &Entry| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)));
        build(2 * node, &mut triangles[..half], boxes);
        build(2 * node + 1, &mut triangles[half..], boxes);
    }
}

impl TriangleTree {
    pub fn new(triangles: impl Iterator<Item = (usize, [Vec3; 3])>) -> Self {
        let mut triangles: Vec<_> =
            triangles.map(|(index, corners)| (corners.map(Vec3A::from), index as u32)).collect();
        let mut boxes = vec![Bounds::default(); 2 * triangles.len().next_power_of_two()];
        build(1, &mut triangles, &mut boxes);
        Self { triangles, boxes }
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
        let mut best =
            Hit { triangle: usize::MAX, barycentric: Vec3::ZERO, distance: reach * reach };
        self.search(1, &self.triangles, point.into(), &wanted, &mut best);
        (best.triangle != usize::MAX).then(|| Hit { distance: best.distance.sqrt(), ..best })
    }

    /// `best` has the square of its distance.
    fn search(
        &self,
        node: usize,
        triangles: &[Entry],
        point: Vec3A,
        wanted: &impl Fn(usize) -> bool,
        best: &mut Hit,
    ) {
        if triangles.len() <= LEAF {
            for &(corners, index) in triangles.iter().filter(|(_, index)| wanted(*index as usize)) {
                let (barycentric, distance) = nearest_on(corners, point);
                if distance < best.distance {
                    *best = Hit { triangle: index as usize, barycentric, distance };
                }
            }
            return;
        }
        let gap = |node: usize| self.boxes[node].gap_squared(point);
        let (first, second) = triangles.split_at(triangles.len() / 2);
        let mut halves =
            [(gap(2 * node), 2 * node, first), (gap(2 * node + 1), 2 * node + 1, second)];
        if halves[1].0 < halves[0].0 {
            halves.reverse();
        }
        for (gap, node, triangles) in halves {
            if gap < best.distance {
                self.search(node, triangles, point, wanted, best);
            }
        }
    }

    /// Where the line through `point` meets a triangle, within `reach` each way, from the lowest
    /// distance to the highest.
    pub fn along(&self, point: Vec3, direction: Vec3, reach: f32) -> Vec<Hit> {
        let (point, direction) = (Vec3A::from(point), Vec3A::from(direction));
        let inverse = reciprocal(direction);
        let (mut hits, mut pending) = (Vec::new(), Vec::with_capacity(32));
        pending.push((1, &self.triangles[..]));
        while let Some((node, triangles)) = pending.pop() {
            if self.boxes[node].is_missed(point, direction, inverse, reach) {
                continue;
            } else if triangles.len() > LEAF {
                let (first, second) = triangles.split_at(triangles.len() / 2);
                pending.extend([(2 * node, first), (2 * node + 1, second)]);
                continue;
            }
            for &([a, b, c], index) in triangles {
                // Each corner's weight is the volume that the ray makes with the far edge.
                let [a, b, c] = [a - point, b - point, c - point];
                let volumes = Vec3::new(
                    b.cross(c).dot(direction),
                    c.cross(a).dot(direction),
                    a.cross(b).dot(direction),
                );
                let barycentric = volumes / volumes.element_sum();
                let distance =
                    (a * barycentric.x + b * barycentric.y + c * barycentric.z).dot(direction);
                if barycentric.min_element() >= -1e-5 && distance.abs() <= reach {
                    hits.push(Hit { triangle: index as usize, barycentric, distance });
                }
            }
        }
        hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        hits
    }
}

/// The barycentric coordinates of the point's foot on the triangle's plane. Outside it, some are
/// negative.
#[inline]
pub(crate) fn barycentric_of([a, b, c]: [Vec3A; 3], point: Vec3A) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let side = |from: Vec3A, to: Vec3A| (to - from).cross(point - from).dot(normal);
    Vec3::new(side(b, c), side(c, a), side(a, b)) / normal.length_squared()
}

/// The barycentric coordinates of the nearest place, and the square of its distance.
pub(crate) fn nearest_on(corners: [Vec3A; 3], point: Vec3A) -> (Vec3, f32) {
    let barycentric = barycentric_of(corners, point);
    if barycentric.cmpgt(Vec3::ZERO).all() {
        let foot =
            corners[0] * barycentric.x + corners[1] * barycentric.y + corners[2] * barycentric.z;
        return (barycentric, point.distance_squared(foot));
    }
    let on_edge = |from: usize, to: usize| {
        let edge = corners[to] - corners[from];
        let fraction =
            1f32.min(((point - corners[from]).dot(edge) / edge.length_squared()).max(0.0));
        (
            Vec3::AXES[from].lerp(Vec3::AXES[to], fraction),
            point.distance_squared(corners[from] + edge * fraction),
        )
    };
    let nearer = |best: (Vec3, f32), next: (Vec3, f32)| if next.1 < best.1 { next } else { best };
    nearer(nearer(on_edge(0, 1), on_edge(1, 2)), on_edge(2, 0))
}

/// The middles of the triangles that one falls into when each edge has so many `cuts`.
pub(crate) fn barycentric_grid(cuts: usize) -> impl Iterator<Item = Vec3> {
    let middle = move |(i, j): (usize, usize)| {
        let [u, v] = [i, j].map(|at| (at as f32 + 1.0 / 3.0) / cuts as f32);
        let (u, v) = if i + j < cuts { (u, v) } else { (1.0 - u, 1.0 - v) };
        Vec3::new(u, v, 1.0 - u - v)
    };
    (0..cuts).flat_map(move |i| (0..cuts).map(move |j| (i, j))).map(middle)
}
