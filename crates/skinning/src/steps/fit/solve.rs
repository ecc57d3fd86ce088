//! The least-squares weights and positions of one vertex, for one set of nodes.
//!
//! With rest position x, node i adds `Mᵢ · (wᵢ·x + dᵢ, wᵢ)`. The weights sum to 1 and the shifts d
//! to 0, which keeps the rest shape exact. The shifts are eliminated first, and a small problem
//! over the weights, with their bounds, is left.

use glam::{DMat4, DVec3, DVec4, Vec4Swizzles};

use super::region::{Column, Trace};
use super::{FitOptions, Positions};

const MOST: usize = FitOptions::MAX_INFLUENCES;
/// The cost of shifts beside the squared error. Higher bends less well inside the training poses
/// and more gently outside them.
const RIDGE: f64 = 2e-4;
/// A copy lies `d / w` from the vertex, so a weight may not vanish while its shift remains.
const LEAST_WEIGHT: f64 = 0.03;

#[derive(Clone, Copy)]
pub(super) struct Solver {
    per_node: bool,
    ridge: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Solution {
    /// The mean squared distance, with the cost of the shifts.
    pub error: f64,
    pub weights: [f64; MOST],
    pub shifts: [DVec3; MOST],
}

/// A node of a set, and the vertex's moment for it.
pub(super) type Member<'a> = (&'a Column, DVec4);

#[inline]
fn product(a: &Column, b: &Column) -> DMat4 {
    if a.index >= b.index { a.products[b.index] } else { b.products[a.index].transpose() }
}

impl Solver {
    pub fn new(options: &FitOptions) -> Self {
        Self { per_node: options.positions == Positions::PerNode, ridge: RIDGE }
    }

    /// One that keeps the copies closer together.
    pub fn stiffer(self) -> Self {
        Self { ridge: self.ridge * 8.0, ..self }
    }

    /// This is the fit's hottest code, so each size of set gets its own copy, with arrays of a fixed
    /// size that the compiler unrolls. The three numbers are the free nodes `N`, their shift
    /// coordinates `D` (3 × N, or 0 if copies are shared), and the system's side, N + D + 1. Rust
    /// cannot work the last two out from the first.
    pub fn solve(&self, trace: &Trace, set: &[Member]) -> Solution {
        match (self.per_node, set.len()) {
            (_, 1) => self.solve_as::<0, 0, 1>(trace, set),
            (true, 2) => self.solve_as::<1, 3, 5>(trace, set),
            (true, 3) => self.solve_as::<2, 6, 9>(trace, set),
            (true, 4) => self.solve_as::<3, 9, 13>(trace, set),
            (true, 5) => self.solve_as::<4, 12, 17>(trace, set),
            (true, 6) => self.solve_as::<5, 15, 21>(trace, set),
            (true, 7) => self.solve_as::<6, 18, 25>(trace, set),
            (true, _) => self.solve_as::<7, 21, 29>(trace, set),
            (false, 2) => self.solve_as::<1, 0, 2>(trace, set),
            (false, 3) => self.solve_as::<2, 0, 3>(trace, set),
            (false, 4) => self.solve_as::<3, 0, 4>(trace, set),
            (false, 5) => self.solve_as::<4, 0, 5>(trace, set),
            (false, 6) => self.solve_as::<5, 0, 6>(trace, set),
            (false, 7) => self.solve_as::<6, 0, 7>(trace, set),
            (false, _) => self.solve_as::<7, 0, 8>(trace, set),
        }
    }

    /// The first node takes what the other `N` leave. The unknowns are their `D` shift coordinates,
    /// then their weights. With a last entry of −1, the error is their quadratic form in `system`,
    /// of which the upper triangle is kept.
    fn solve_as<const N: usize, const D: usize, const SIZE: usize>(
        &self,
        trace: &Trace,
        set: &[Member],
    ) -> Solution {
        let x = trace.point;
        let (base, base_moment) = set[0];
        let base_product = product(base, base);
        let to_base: [DMat4; N] = std::array::from_fn(|i| product(set[i + 1].0, base));
        let mut system = [[0.0; SIZE]; SIZE];
        system[SIZE - 1][SIZE - 1] =
            trace.energy - 2.0 * base_moment.dot(x) + x.dot(base_product * x);
        for i in 0..N {
            let from_base = to_base[i] - base_product;
            let moment = set[i + 1].1 - base_moment - from_base * x;
            system[D + i][SIZE - 1] = moment.dot(x);
            for j in i..N {
                let block =
                    product(set[i + 1].0, set[j + 1].0) - from_base - to_base[j].transpose();
                let right = block * x;
                let left = block.transpose() * x;
                system[D + i][D + j] = x.dot(right);
                if D == 0 {
                    continue;
                }
                for a in 0..3 {
                    for b in 0..3 {
                        system[3 * i + a][3 * j + b] = block.col(b)[a];
                    }
                    system[3 * i + a][3 * j + a] +=
                        if i == j { 2.0 * self.ridge } else { self.ridge };
                    system[3 * i + a][D + j] = right[a];
                    system[3 * j + a][D + i] = left[a];
                    system[3 * i + a][SIZE - 1] = moment.xyz()[a];
                }
            }
        }
        for pivot in 0..D {
            eliminate(&mut system, pivot);
        }

        let reduced: [[f64; N]; N] =
            std::array::from_fn(|i| std::array::from_fn(|j| system[D + i.min(j)][D + i.max(j)]));
        let pull: [f64; N] = std::array::from_fn(|i| system[D + i][SIZE - 1]);
        let weights = bounded_weights(&reduced, &pull, if D > 0 { LEAST_WEIGHT } else { 0.0 });
        let gain = |i: usize| {
            weights[i] * (2.0 * pull[i] - (0..N).map(|j| reduced[i][j] * weights[j]).sum::<f64>())
        };
        let error = system[SIZE - 1][SIZE - 1] - (0..N).map(gain).sum::<f64>();

        let mut unknowns = [-1.0; SIZE];
        unknowns[D..D + N].copy_from_slice(&weights);
        for row in (0..D).rev() {
            unknowns[row] =
                -(row + 1..SIZE).map(|column| system[row][column] * unknowns[column]).sum::<f64>()
                    / system[row][row];
        }
        let mut solution = Solution {
            error: if error.is_finite() { error.max(0.0) } else { f64::INFINITY },
            ..Solution::default()
        };
        solution.weights[0] = 1.0 - weights.iter().sum::<f64>();
        solution.weights[1..=N].copy_from_slice(&weights);
        for (i, shift) in unknowns[..D].chunks_exact(3).map(DVec3::from_slice).enumerate() {
            solution.shifts[i + 1] = shift;
            solution.shifts[0] -= shift;
        }
        solution
    }
}

/// One step of Gaussian elimination on a symmetric matrix's upper triangle.
#[inline]
fn eliminate<const SIZE: usize>(system: &mut [[f64; SIZE]; SIZE], pivot: usize) {
    let row = system[pivot];
    let inverse = 1.0 / row[pivot];
    for below in pivot + 1..SIZE {
        let factor = row[below] * inverse;
        for column in below..SIZE {
            system[below][column] -= factor * row[column];
        }
    }
}

/// Minimises `wᵀ·matrix·w − 2·pull·w` with each weight, and the rest of 1, at `least` or more.
///
/// Weight passes between the two nodes that gain most by it, until none do. Every step stays within
/// bounds, and for so few weights it starts from the unbounded answer and is soon done.
#[inline]
fn bounded_weights<const N: usize>(
    matrix: &[[f64; N]; N],
    pull: &[f64; N],
    least: f64,
) -> [f64; N] {
    let mut weights = *pull;
    let mut copy = *matrix;
    solve_symmetric(copy.as_flattened_mut(), &mut weights);
    let rest = 1.0 - weights.iter().sum::<f64>();
    if rest >= least && weights.iter().all(|&weight| weight >= least) {
        return weights;
    }
    let excess = weights.map(|weight| (weight - least).max(0.0));
    let scale =
        (1.0 - least * (N + 1) as f64) / (excess.iter().sum::<f64>() + (rest - least).max(0.0));
    weights = excess.map(|excess| least + (excess * scale).max(0.0));
    // Index N is the first node, whose row and column are zero.
    let entry = |i: usize, j: usize| if i < N && j < N { matrix[i][j] } else { 0.0 };
    for _ in 0..4 * N {
        let rest = 1.0 - weights.iter().sum::<f64>();
        let slopes: [f64; N] = std::array::from_fn(|i| {
            (0..N).map(|j| matrix[i][j] * weights[j]).sum::<f64>() - pull[i]
        });
        let slope = |i: usize| *slopes.get(i).unwrap_or(&0.0);
        let spare = |i: usize| weights.get(i).unwrap_or(&rest) - least;
        let (mut from, mut to) = (None::<usize>, N);
        for i in 0..=N {
            to = if slope(i) < slope(to) { i } else { to };
            from = if spare(i) > 1e-9 && from.is_none_or(|from| slope(i) > slope(from)) {
                Some(i)
            } else {
                from
            };
        }
        let Some(from) = from.filter(|&from| slope(from) > slope(to)) else { break };
        let curvature = entry(from, from) + entry(to, to) - 2.0 * entry(from, to);
        let step = ((slope(from) - slope(to)) / curvature.max(1e-300)).min(spare(from));
        for (i, change) in [(from, -step), (to, step)].into_iter().filter(|&(i, _)| i < N) {
            weights[i] += change;
        }
        if step < 1e-3 {
            break;
        }
    }
    weights
}

/// Solves `matrix · x = vector` in place, for a symmetric matrix that is not negative. An unknown
/// that the matrix says nothing about is 0.
#[inline]
pub(super) fn solve_symmetric(matrix: &mut [f64], vector: &mut [f64]) {
    let size = vector.len();
    let tiny = 1e-12 * (0..size).map(|i| matrix[i * size + i]).fold(1e-200, f64::max);
    for pivot in 0..size {
        let diagonal = matrix[pivot * size + pivot];
        let inverse = if diagonal > tiny { 1.0 / diagonal } else { 0.0 };
        matrix[pivot * size + pivot] = inverse;
        for below in pivot + 1..size {
            let factor = matrix[pivot * size + below] * inverse;
            for column in below..size {
                matrix[below * size + column] -= factor * matrix[pivot * size + column];
            }
            vector[below] -= factor * vector[pivot];
        }
    }
    for row in (0..size).rev() {
        let known: f64 =
            (row + 1..size).map(|column| matrix[row * size + column] * vector[column]).sum();
        vector[row] = (vector[row] - known) * matrix[row * size + row];
    }
}
