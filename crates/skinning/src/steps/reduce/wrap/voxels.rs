//! One closed surface around some triangles, made of the sides of small cubes.

use foldhash::HashMap;
use glam::{IVec3, Vec3, Vec3A};

use crate::geometry::triangle_tree::box_around;

/// Cubes of a grid, each solid or air. Those at its border are air.
#[derive(Clone)]
pub(super) struct Voxels {
    origin: Vec3,
    cell: f32,
    size: IVec3,
    solid: Vec<bool>,
}

/// Calls `visit` with points of the triangle that lie at most `step` apart.
pub(super) fn sample(corners: [Vec3; 3], step: f32, mut visit: impl FnMut(Vec3)) {
    // Rows run along the shortest edge, so that a sliver has few points.
    let across = |at: usize| corners[(at + 1) % 3].distance(corners[(at + 2) % 3]);
    let first = (0..3).min_by(|&a, &b| across(a).total_cmp(&across(b))).unwrap_or(0);
    let [tip, left, right] = [0, 1, 2].map(|at| corners[(first + at) % 3]);
    let shares = |length: f32| {
        let count = (length / step) as u32 + 1;
        (0..=count).map(move |at| at as f32 / count as f32)
    };
    for down in shares(tip.distance(left).max(tip.distance(right))) {
        let (from, to) = (tip.lerp(left, down), tip.lerp(right, down));
        shares(from.distance(to)).for_each(|along| visit(from.lerp(to, along)));
    }
}

impl Voxels {
    /// The cubes that the `triangles` touch. There is room to [grow](Self::grown) once.
    pub fn touching(triangles: &[[Vec3; 3]], cell: f32) -> Self {
        const MARGIN: f32 = 3.0;
        let [low, high] = box_around(triangles.iter().flatten().map(|&it| Vec3A::from(it)));
        let origin = Vec3::from(low) - MARGIN * cell;
        let size = ((Vec3::from(high) - origin) / cell + MARGIN + 1.0).as_ivec3();
        let mut grid =
            Self { origin, cell, size, solid: vec![false; size.element_product() as usize] };
        for &corners in triangles {
            sample(corners, cell / 2.0, |point| {
                let at = grid.index(((point - origin) / cell).as_ivec3());
                grid.solid[at] = true;
            });
        }
        grid
    }

    fn index(&self, cube: IVec3) -> usize {
        ((cube.z * self.size.y + cube.y) * self.size.x + cube.x) as usize
    }

    /// What is added to an index for a step along each axis.
    fn strides(&self) -> [usize; 3] {
        IVec3::AXES.map(|axis| self.index(axis))
    }

    /// With a cube more on every side, which closes the gaps between cards and strands.
    pub fn grown(&self) -> Self {
        let mut solid = self.solid.clone();
        for stride in self.strides() {
            let before = solid.clone();
            for at in (0..before.len()).filter(|&at| before[at]) {
                (solid[at - stride], solid[at + stride]) = (true, true);
            }
        }
        Self { solid, ..*self }
    }

    /// Makes solid what the air outside does not reach.
    fn fill(&mut self) {
        let (mut filled, mut pending) = (vec![true; self.solid.len()], vec![0usize]);
        let strides = self.strides();
        filled[0] = false;
        // A step off one side of the grid comes in at the other, where it is outside too.
        while let Some(at) = pending.pop() {
            for next in
                strides.into_iter().flat_map(|stride| [at.wrapping_sub(stride), at + stride])
            {
                if next < filled.len() && filled[next] && !self.solid[next] {
                    filled[next] = false;
                    pending.push(next);
                }
            }
        }
        self.solid = filled;
    }

    /// Adds cubes where two meet in just an edge, since four faces on one edge cannot collapse.
    fn join_edges(&mut self) {
        let [x, y, z] = self.strides();
        let mut is_done = false;
        while !is_done {
            is_done = true;
            for (one, other) in [(x, y), (y, z), (z, x)] {
                for at in 0..self.solid.len() - one - other {
                    let [a, b, c, d] =
                        [0, one, other, one + other].map(|step| self.solid[at + step]);
                    if a == d && b == c && a != b {
                        self.solid[if a { at + one } else { at }] = true;
                        is_done = false;
                    }
                }
            }
        }
    }

    /// The corners and the triangles of the sides that face the air outside.
    pub fn surface(mut self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        self.fill();
        self.join_edges();
        self.fill();
        let (mut numbers, mut points, mut triangles) = (HashMap::default(), Vec::new(), Vec::new());
        let [_, row, layer] = self.strides();
        for at in (0..self.solid.len()).filter(|&at| self.solid[at]) {
            let cube =
                IVec3::new((at % row) as i32, (at % layer / row) as i32, (at / layer) as i32);
            for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
                let [out, across, up] = [0, 1, 2].map(|step| IVec3::AXES[(axis + step) % 3]);
                if self.solid[self.index(cube + out * sign)] {
                    continue;
                }
                let (across, up) = if sign > 0 { (across, up) } else { (up, across) };
                let first = cube.max(cube + out * sign);
                let [a, b, c, d] =
                    [first, first + across, first + across + up, first + up].map(|corner| {
                        *numbers.entry(corner).or_insert_with(|| {
                            points.push(self.origin + corner.as_vec3() * self.cell);
                            points.len() as u32 - 1
                        })
                    });
                triangles.extend([[a, b, c], [a, c, d]]);
            }
        }
        (points, triangles)
    }
}
