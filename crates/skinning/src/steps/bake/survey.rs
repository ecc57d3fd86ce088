//! Which of the shell's triangles need a texture, and which can do with a colour at each corner.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Canvas;
use crate::geometry::triangle_tree::even_shares;

/// The whole shell is looked at in about so many places.
const SAMPLES: f32 = 30_000.0;
/// Mirrored triangles share texels if their colours differ by less than these shares of white: as an
/// RMS, and at the worst.
const ALIKE: [f32; 2] = [0.03, 0.3];

pub(super) struct Surveyed {
    /// The colours at its corners that come closest.
    pub corners: [Vec3; 3],
    /// How far the look is from those: as an RMS, and at the worst.
    pub detail: f32,
    pub worst: f32,
    /// Whether it is the image of a triangle that looks the same.
    pub is_copy: bool,
}

pub(super) fn survey(canvas: &Canvas) -> Vec<Surveyed> {
    let count = canvas.mesh.triangles.len();
    let total: f32 = (0..count).map(|index| canvas.importance(index)).sum();
    let look = |index: usize| {
        // An image has its last two corners the other way round.
        let first = canvas.images[index].unwrap_or(index);
        let cuts =
            ((canvas.importance(first) / total * SAMPLES).sqrt().round() as usize).clamp(2, 40);
        let shares = even_shares(cuts).map(|shares| {
            if first == index { shares } else { Vec3::new(shares.x, shares.z, shares.y) }
        });
        shares.map(|shares| (shares, canvas.look(index, shares))).collect::<Vec<_>>()
    };
    let seen: Vec<_> = (0..count).into_par_iter().map(look).collect();
    let judge = |(own, image_of): (&Vec<(Vec3, Vec4)>, &Option<usize>)| {
        let corners = [0, 1, 2].map(|at| {
            let near = own
                .iter()
                .map(|&(shares, color)| color.truncate().extend(1.0) * shares[at].powi(3))
                .sum::<Vec4>();
            near.truncate() / near.w
        });
        let misses = own.iter().map(|&(shares, color)| {
            (color - crate::geometry::triangle_tree::mix(corners, shares).extend(1.0)).abs().max_element()
        });
        let rms = |misses: &mut dyn Iterator<Item = f32>| {
            (misses.map(|miss| miss * miss).sum::<f32>() / own.len() as f32).sqrt()
        };
        let is_like = |first: usize| {
            let misses = own.iter().zip(&seen[first]).map(|(a, b)| (a.1 - b.1).abs().max_element());
            rms(&mut misses.clone()) < ALIKE[0] && misses.fold(0.0, f32::max) < ALIKE[1]
        };
        Surveyed {
            corners,
            detail: rms(&mut misses.clone()),
            worst: misses.fold(0.0, f32::max),
            is_copy: image_of.is_some_and(is_like),
        }
    };
    seen.iter().zip(canvas.images).map(judge).collect()
}
