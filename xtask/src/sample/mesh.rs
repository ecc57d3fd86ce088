//! Pip's skin: a cage of boxes pulled out of one another, then smoothed twice.

use std::collections::BTreeMap;
use std::fmt::Write;

use glam::{Vec2, Vec3, vec3};

#[derive(Clone)]
pub struct Quad {
    pub corners: [usize; 4],
    pub actor: String,
    pub material: &'static str,
}

#[derive(Default)]
pub struct Mesh {
    pub points: Vec<Vec3>,
    pub quads: Vec<Quad>,
}

pub fn pip() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.torso();
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        let arm = mesh.nearest(vec3(6.4 * x, 35.5, 0.0));
        let sleeve = [
            ("Shldr", "shirt", 9.5, 2.7, 2.7),
            ("Shldr", "shirt", 14.5, 2.4, 2.4),
            ("ForeArm", "shirt", 17.0, 2.3, 2.3),
            ("ForeArm", "shirt", 21.5, 2.1, 2.1),
        ];
        let rings = sleeve
            .into_iter()
            .chain([("Hand", "skin", 23.5, 1.6, 2.6), ("Hand", "skin", 28.0, 1.6, 3.0)]);
        for (actor, material, out, high, deep) in rings {
            mesh.pull(
                arm,
                vec3(out * x, 35.5, 0.0),
                vec3(0.0, high, deep),
                &format!("{side}{actor}"),
                material,
            );
        }
        let leg = mesh.nearest(vec3(4.0 * x, 23.0, 0.0));
        let trousers = [
            ("Thigh", "trousers", 19.0, 3.2),
            ("Thigh", "trousers", 14.0, 2.9),
            ("Shin", "trousers", 11.0, 2.8),
            ("Shin", "trousers", 6.5, 2.5),
        ];
        for (actor, material, height, half) in
            trousers.into_iter().chain([("Shin", "boots", 3.6, 2.7), ("Foot", "boots", -0.5, 3.1)])
        {
            mesh.pull(
                leg,
                vec3(4.1 * x, height, 0.0),
                vec3(half, 0.0, half),
                &format!("{side}{actor}"),
                material,
            );
        }
        mesh.pull(
            mesh.nearest(vec3(4.1 * x, 1.5, 2.9)),
            vec3(4.3 * x, 1.6, 9.0),
            vec3(3.3, 2.3, 0.0),
            &format!("{side}Foot"),
            "boots",
        );
    }
    let head = mesh.nearest(vec3(0.0, 38.5, 0.0));
    let face = [
        ("face", 40.5, 0.0, 2.6, 2.6),
        ("face", 40.6, 0.6, 7.4, 6.6),
        ("face", 47.0, 0.4, 9.2, 8.0),
        ("face", 52.5, 0.0, 8.4, 7.6),
    ];
    for (material, height, forward, wide, deep) in face.into_iter().chain([
        ("hat", 54.0, -0.4, 9.6, 8.8),
        ("hat", 59.0, -2.0, 4.6, 4.4),
        ("hat", 62.5, -4.6, 1.0, 1.0),
        ("wool", 62.2, -4.6, 2.9, 2.9),
        ("wool", 67.0, -5.4, 2.9, 2.9),
    ]) {
        mesh.pull(head, vec3(0.0, height, forward), vec3(wide, 0.0, deep), "head", material);
    }
    mesh.smoothed().smoothed()
}

impl Mesh {
    /// Three boxes wide and three high.
    fn torso(&mut self) {
        let mut known = BTreeMap::new();
        let mut vertex = |[column, row, back]: [usize; 3], points: &mut Vec<Vec3>| {
            let (y, outer, inner, deep) = [
                (23.0, 7.3, 0.8, 4.4),
                (28.0, 7.4, 2.4, 5.6),
                (32.5, 6.6, 2.4, 5.2),
                (38.5, 6.2, 2.6, 3.8),
            ][row];
            *known.entry([column, row, back]).or_insert_with(|| {
                points.push(vec3([-outer, -inner, inner, outer][column], y, [-deep, deep][back]));
                points.len() - 1
            })
        };
        for (column, row, axis, far) in (0..3).flat_map(|column| {
            (0..3).flat_map(move |row| (0..6).map(move |side| (column, row, side / 2, side % 2)))
        }) {
            let cell = [column, row, 0];
            if cell[axis] + far != [3, 3, 1][axis] * far {
                continue;
            }
            let mut corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(|[u, v]| {
                let mut at = cell;
                at[axis] = cell[axis] + far;
                at[(axis + 1) % 3] = cell[(axis + 1) % 3] + u;
                at[(axis + 2) % 3] = cell[(axis + 2) % 3] + v;
                vertex(at, &mut self.points)
            });
            if far == 0 {
                corners.reverse();
            }
            let (actor, material) = if row == 0 { ("hip", "trousers") } else { ("chest", "shirt") };
            self.quads.push(Quad { corners, actor: actor.into(), material });
        }
    }

    pub fn middle(&self, quad: &Quad) -> Vec3 {
        quad.corners.iter().map(|&corner| self.points[corner]).sum::<Vec3>() / 4.0
    }

    fn nearest(&self, point: Vec3) -> usize {
        let distance = |quad: usize| self.middle(&self.quads[quad]).distance(point);
        (0..self.quads.len())
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
            .unwrap_or_default()
    }

    /// Moves a quad to `middle`, with those half sizes, and walls in the gap.
    fn pull(&mut self, quad: usize, middle: Vec3, half: Vec3, actor: &str, material: &'static str) {
        let old = self.quads[quad].corners;
        let from = self.middle(&self.quads[quad]);
        let new = old.map(|corner| {
            self.points.push(middle + (self.points[corner] - from).signum() * half);
            self.points.len() - 1
        });
        let made = |corners| Quad { corners, actor: actor.into(), material };
        self.quads[quad] = made(new);
        self.quads.extend(
            (0..4).map(|at| made([old[at], old[(at + 1) % 4], new[(at + 1) % 4], new[at]])),
        );
    }

    /// One step of Catmull–Clark subdivision.
    fn smoothed(&self) -> Self {
        let edge = |quad: &Quad, at: usize| {
            let [a, b] = [quad.corners[at % 4], quad.corners[(at + 1) % 4]];
            (a.min(b), a.max(b))
        };
        let mut edges = BTreeMap::new();
        let mut around = vec![(Vec3::ZERO, 0.0); self.points.len()];
        for (quad, at) in self.quads.iter().flat_map(|quad| (0..4).map(move |at| (quad, at))) {
            *edges.entry(edge(quad, at)).or_insert(Vec3::ZERO) +=
                (self.middle(quad) + self.points[quad.corners[at]]) / 4.0;
            let (sum, count) = &mut around[quad.corners[at]];
            *sum = *sum + self.middle(quad) + self.points[quad.corners[(at + 1) % 4]];
            *count += 1.0;
        }
        let mut points: Vec<_> = self
            .points
            .iter()
            .zip(around)
            .map(|(&point, (sum, count))| (sum / count + point * (count - 2.0)) / count)
            .collect();
        let on_edge: BTreeMap<_, _> = edges.keys().copied().zip(points.len()..).collect();
        points.extend(edges.values());
        let mut quads = Vec::new();
        for quad in &self.quads {
            points.push(self.middle(quad));
            quads.extend((0..4).map(|at| Quad {
                corners: [
                    quad.corners[at],
                    on_edge[&edge(quad, at)],
                    points.len() - 1,
                    on_edge[&edge(quad, at + 3)],
                ],
                ..quad.clone()
            }));
        }
        Self { points, quads }
    }

    /// An actor's points, as its morphs number them.
    pub fn points_of(&self, actor: &str) -> Vec<Vec3> {
        let used: std::collections::BTreeSet<_> = self
            .quads
            .iter()
            .filter(|quad| quad.actor == actor)
            .flat_map(|quad| quad.corners)
            .collect();
        used.into_iter().map(|corner| self.points[corner]).collect()
    }

    /// The face is projected from the front. The back of the head is plain skin.
    pub fn to_obj(&self) -> String {
        let mut text: String =
            self.points.iter().map(|&point| format!("v {}\n", super::point(point))).collect();
        let material = |quad: &Quad| {
            if quad.material == "face" && (self.middle(quad).z < 2.0 || self.middle(quad).y < 41.0)
            {
                "skin"
            } else {
                quad.material
            }
        };
        let mut quads: Vec<_> = self.quads.iter().collect();
        quads.sort_by_key(|quad| (&quad.actor, material(quad)));
        let mut uvs = BTreeMap::new();
        for corner in
            quads.iter().filter(|quad| material(quad) == "face").flat_map(|quad| quad.corners)
        {
            let count = uvs.len();
            let uv = (self.points[corner].truncate() - Vec2::new(0.0, 46.5)) / 18.0 + 0.5;
            uvs.entry(corner).or_insert_with(|| {
                let _ = writeln!(text, "vt {:.4} {:.4}", uv.x, uv.y);
                count + 1
            });
        }
        for run in quads.chunk_by(|a, b| (&a.actor, material(a)) == (&b.actor, material(b))) {
            let _ = writeln!(text, "g {}\nusemtl {}", run[0].actor, material(run[0]));
            let corner = |corner: usize| {
                if material(run[0]) == "face" {
                    format!("{}/{}", corner + 1, uvs[&corner])
                } else {
                    (corner + 1).to_string()
                }
            };
            text.extend(
                run.iter().map(|quad| format!("f {}\n", quad.corners.map(corner).join(" "))),
            );
        }
        text
    }
}
