//! Replaces a mass of cards, such as hair, feathers or leaves, with one skin around them, on which
//! they are painted. A budget that cannot pay for each card would otherwise leave a few shards.

use foldhash::{HashMap, HashSet};
use glam::{IVec3, Vec3, Vec3A};

use super::clean::edge_length;
use super::mend::{cells_around, rim_edges};
use super::sheet::{Face, Sheet, Side};
use crate::geometry::barycentric::{barycentric_grid, interpolate};
use crate::geometry::triangle_tree::{TriangleTree, box_around};
use crate::{Material, Triangle};

/// A component is a card if more than this share of its corners lie on its rim.
const ON_RIM: f32 = 0.4;
/// Cards are wrapped if there are at least so many,
const LEAST_CARDS: usize = 32;
/// more than one for so many triangles of the budget, and too many for half of it to pay for.
const TRIANGLES_PER_CARD: usize = 16;
/// The grid has at most so many cells along a side,
const CELLS: f32 = 40.0;
/// and a cell is at least this share of one of the result's edges.
const LEAST_CELL: f32 = 0.3;
/// The skin is drawn this share of the way from the grid to the cards. All the way, it would fold.
const TIGHTNESS: f32 = 0.85;
/// A face of the skin counts in full if it shows in this share of views.
const EXPOSED: f32 = 0.5;

/// Cubes, numbered from a corner.
struct Grid {
    origin: Vec3,
    cell: f32,
}

impl Grid {
    /// The cells that the triangles touch, and their neighbours, which close the gaps between them.
    fn solid(&self, triangles: &[[Vec3; 3]]) -> HashSet<IVec3> {
        let mut touched = HashSet::default();
        for &[a, b, c] in triangles {
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
            let inside = barycentric_grid((longest / self.cell).ceil() as usize);
            let points = inside.map(|at| interpolate([a, b, c], at)).chain([a, b, c]);
            touched.extend(points.map(|point| ((point - self.origin) / self.cell).as_ivec3()));
        }
        touched.into_iter().flat_map(cells_around).collect()
    }
}

/// The squares between solid cells and the air that reaches them from outside, facing that air.
fn outer_squares(solid: &HashSet<IVec3>) -> Vec<[IVec3; 4]> {
    let low = solid.iter().copied().fold(IVec3::ZERO, IVec3::min) - 1;
    let high = solid.iter().copied().fold(IVec3::ZERO, IVec3::max) + 1;
    let (mut air, mut pending, mut squares) = (HashSet::from_iter([low]), vec![low], Vec::new());
    while let Some(cell) = pending.pop() {
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let [out, across, up] = [0, 1, 2].map(|step| IVec3::AXES[(axis + step) % 3]);
            let next = cell + out * sign;
            if solid.contains(&next) {
                let (across, up) = if sign < 0 { (across, up) } else { (up, across) };
                let corner = cell.max(next);
                squares.push([corner, corner + across, corner + across + up, corner + up]);
            } else if next == next.clamp(low, high) && air.insert(next) {
                pending.push(next);
            }
        }
    }
    squares
}

impl Sheet {
    /// The components that are more outline than surface.
    pub fn cards(&self) -> Vec<Vec<usize>> {
        let rim = rim_edges(self.faces.iter().map(|face| &face.triangle));
        let rim: HashSet<_> = rim.into_iter().flatten().collect();
        let mut components = self.components(|_| true);
        components.retain(|component| {
            let corners = component.iter().flat_map(|&face| self.faces[face].triangle.vertices);
            let on_rim = corners.filter(|vertex| rim.contains(vertex)).count();
            on_rim as f32 > ON_RIM * (3 * component.len()) as f32
        });
        components
    }

    /// Returns how far under the skin a card may lie, which is 0 if the cards are few, and stay.
    pub fn wrap_cards(&mut self, group: u32, budget: usize, materials: &[Material]) -> f32 {
        let mut cards = self.cards();
        cards.retain(|card| self.faces[card[0]].triangle.piece == group);
        let is_seen = |card: &&Vec<usize>| card.iter().any(|&face| self.faces[face].weight > 0.0);
        let seen: Vec<_> = cards.iter().filter(is_seen).map(Vec::len).collect();
        let are_many = seen.len() >= LEAST_CARDS.max(budget / TRIANGLES_PER_CARD);
        if !are_many || 2 * seen.iter().sum::<usize>() <= budget {
            return 0.0;
        }
        let faces: Vec<_> = cards.iter().flatten().map(|&face| self.faces[face]).collect();
        let triangles: Vec<_> =
            faces.iter().map(|face| face.triangle.corners(self.rest())).collect();
        let corners = triangles.iter().flatten().copied().map(Vec3A::from);
        let [origin, high] = box_around(corners).map(Vec3::from);
        let extent = high - origin;
        let least = LEAST_CELL * edge_length(self.seen_area(), budget);
        let grid = Grid { origin, cell: least.max(extent.max_element() / CELLS) };

        self.remove(cards.concat());
        let first = self.faces.len();
        self.add_skin(&grid, &faces, &triangles);
        let exposure = self.exposure(materials, 0, &Vec::from_iter(first..self.faces.len()));
        let seen = || faces.iter().map(|face| face.weight).filter(|&weight| weight > 0.0);
        let weight = seen().sum::<f32>() / seen().count() as f32;
        for (face, exposure) in self.faces.iter_mut().zip(exposure).skip(first) {
            (face.exposure, face.weight) = (exposure, weight * (exposure / EXPOSED).min(1.0));
        }
        2.0 * grid.cell
    }

    /// Each new vertex moves as the nearest place on the `cards`, whose corners are `triangles`.
    fn add_skin(&mut self, grid: &Grid, cards: &[Face], triangles: &[[Vec3; 3]]) {
        let tree = TriangleTree::new(triangles.iter().copied().enumerate());
        let mut numbers = HashMap::default();
        for square in outer_squares(&grid.solid(triangles)) {
            let [a, b, c, d] = square.map(|corner| {
                *numbers.entry(corner).or_insert_with(|| {
                    let point = grid.origin + corner.as_vec3() * grid.cell;
                    let (card, at) = tree
                        .nearest(point)
                        .map_or((0, Vec3::X), |hit| (hit.triangle, hit.barycentric));
                    self.add_vertex_over(&cards[card].triangle, at, point)
                })
            });
            for vertices in [[a, b, c], [a, c, d]] {
                let Triangle { material, piece, .. } = cards[0].triangle;
                let triangle = Triangle { piece, ..Triangle::new(vertices, [0; 3], material, 0) };
                self.faces.push(Face { triangle, is_lid: true, is_flat: false, ..cards[0] });
            }
        }
    }

    fn add_vertex_over(&mut self, card: &Triangle, barycentric: Vec3, point: Vec3) -> u32 {
        let place = |shape: &[Vec3]| interpolate(card.corners(shape), barycentric);
        let slack = (1.0 - TIGHTNESS) * (point - place(self.rest()));
        for shape in &mut self.shapes {
            shape.push(place(shape) + slack);
        }
        self.sources.push(self.sources[card.vertices[barycentric.max_position()] as usize]);
        self.sides.push(Side::Whole);
        self.sides.len() as u32 - 1
    }
}
