//! The hot loop of playback: weighted vertices, eight at a time.
//!
//! It is written over plain arrays and compiled twice, so that processors with AVX2 use it without
//! a special build. No operations are fused, so both versions give the same bits.

use std::array::from_fn;

use glam::{Affine3A, Vec3};

use crate::Shape;
use crate::geometry::lanes::LANES;

type Lanes = [f32; LANES];

/// One node's copy of eight vertices. Positions and normals are already multiplied by the weight.
#[repr(align(32))]
pub(super) struct Block {
    weight: Lanes,
    position: [Lanes; 3],
    normal: [Lanes; 3],
}

impl Block {
    /// Past the shape's end, its last vertex is repeated.
    pub fn new(shape: &Shape, weights: Option<&[f32]>, first: usize) -> Self {
        let vertex = |lane: usize| (first + lane).min(shape.positions.len() - 1);
        let weight: Lanes = from_fn(|lane| weights.map_or(1.0, |weights| weights[vertex(lane)]));
        let weighted = |vectors: &[Vec3]| {
            from_fn(|axis| from_fn(|lane| vectors[vertex(lane)][axis] * weight[lane]))
        };
        Self { weight, position: weighted(&shape.positions), normal: weighted(&shape.normals) }
    }
}

/// `blocks` has one block for each matrix, for each eight vertices. Whole blocks are written.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn blend(
    matrices: &[Affine3A],
    blocks: &[Block],
    positions: &mut [Vec3],
    normals: &mut [Vec3],
) {
    let outputs =
        positions.as_chunks_mut::<LANES>().0.iter_mut().zip(normals.as_chunks_mut::<LANES>().0);
    for (blocks, (positions, normals)) in blocks.chunks_exact(matrices.len().max(1)).zip(outputs) {
        let [position, normal] = sum(matrices, blocks);
        let [x, y, z] = &normal;
        let mut scale = [0.0; LANES];
        for lane in 0..LANES {
            let square = x[lane] * x[lane] + y[lane] * y[lane] + z[lane] * z[lane];
            scale[lane] = 1.0 / (square + f32::MIN_POSITIVE).sqrt();
        }
        for lane in 0..LANES {
            positions[lane] = Vec3::new(position[0][lane], position[1][lane], position[2][lane]);
            normals[lane] = Vec3::new(x[lane], y[lane], z[lane]) * scale[lane];
        }
    }
}

/// Kept apart from the interleaved output, which would stop the compiler from using whole vectors.
#[multiversion::multiversion(targets("x86_64+avx2"))]
#[inline(never)]
fn sum(matrices: &[Affine3A], blocks: &[Block]) -> [[Lanes; 3]; 2] {
    let [mut position, mut normal] = [[[0.0; LANES]; 3]; 2];
    for (matrix, Block { weight, position: p, normal: n }) in matrices.iter().zip(blocks) {
        for axis in 0..3 {
            let [x, y, z, t] = [
                matrix.x_axis[axis],
                matrix.y_axis[axis],
                matrix.z_axis[axis],
                matrix.w_axis[axis],
            ];
            for lane in 0..LANES {
                position[axis][lane] +=
                    x * p[0][lane] + y * p[1][lane] + (z * p[2][lane] + t * weight[lane]);
                normal[axis][lane] += x * n[0][lane] + y * n[1][lane] + z * n[2][lane];
            }
        }
    }
    [position, normal]
}
