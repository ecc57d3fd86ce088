//! The texels while they are fitted. They start free, and end in their palettes' colours.

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::descent::Descent;
use crate::steps::bake::{Palette, SIDE};

pub(super) struct Texels<'a> {
    pinned: &'a [usize],
    descent: Descent,
    /// As they are drawn. Their alpha does not change.
    pub shown: Vec<Vec4>,
    /// For each, whether it has its final colour.
    is_set: Vec<bool>,
    /// For each texture, once they are chosen.
    palettes: Vec<Palette>,
}

impl<'a> Texels<'a> {
    pub fn new(baked: &[Vec4], pinned: &'a [usize]) -> Self {
        let is_set = |at: usize| baked[at].w == 0.0 || pinned.contains(&at);
        Self {
            pinned,
            descent: Descent::new(baked.iter().copied().map(Vec3A::from_vec4).collect()),
            shown: baked.to_vec(),
            is_set: (0..baked.len()).map(is_set).collect(),
            palettes: Vec::new(),
        }
    }

    pub fn step(&mut self, slopes: &[Vec3A], rate: f32) {
        self.descent.step(slopes, |at| if self.is_set[at] { 0.0 } else { rate });
        for (color, shown) in self.descent.values.iter_mut().zip(&mut self.shown) {
            *color = color.max(Vec3A::ZERO).min(Vec3A::ONE);
            *shown = color.extend(shown.w);
        }
    }

    /// Gives about this `share` of them their palettes' colours. The others can then make up for that.
    pub fn set(&mut self, share: f32) {
        if self.palettes.is_empty() {
            let mut weights = Vec::from_iter(self.descent.weights());
            let all = weights.iter().sum();
            self.pinned.iter().for_each(|&at| weights[at] = all);
            let textures = self.shown.par_chunks(SIDE * SIDE).zip(weights.par_chunks(SIDE * SIDE));
            self.palettes =
                textures.map(|(texels, weights)| Palette::new(texels, weights)).collect();
        }
        for (at, (color, shown)) in self.descent.values.iter_mut().zip(&mut self.shown).enumerate()
        {
            // One of each two by two at a time.
            let turn = [[0.0, 2.0], [3.0, 1.0]][at / SIDE % 2][at % 2];
            if !self.is_set[at] && turn <= 3.0 * share {
                *color = self.palettes[at / (SIDE * SIDE)].nearest(*color);
                (*shown, self.is_set[at]) = (color.extend(shown.w), true);
            }
        }
    }
}
