//! Animation keys.

use super::{Block, Reader, Row};

#[derive(Clone, Default)]
pub(crate) struct Keys {
    /// In rising order of frame.
    keys: Vec<Key>,
    is_static: bool,
    pub static_value: Option<f32>,
}

#[derive(Clone, Copy)]
struct Key {
    frame: f32,
    value: f32,
    /// How the value goes on to the next key.
    step: Step,
    /// Whether the splines on its two sides ignore each other.
    broken: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Spline,
    Linear,
    Constant,
}

impl Keys {
    /// The first and the last frame with a key.
    pub fn frames(&self) -> Option<[f32; 2]> {
        Some([self.keys.first()?.frame, self.keys.last()?.frame])
    }

    /// Whether its value changes from frame to frame.
    pub fn is_animated(&self) -> bool {
        self.keys.windows(2).any(|pair| pair[0].value != pair[1].value)
    }

    /// Every value that it names.
    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.keys.iter().map(|key| key.value).chain(self.static_value.filter(|_| self.is_static))
    }

    pub fn at(&self, frame: f32) -> Option<f32> {
        if self.static_value.is_some() && (self.is_static || self.keys.is_empty()) {
            return self.static_value;
        }
        let next = self.keys.partition_point(|key| key.frame <= frame);
        let from = self.keys.get(next.saturating_sub(1))?;
        let Some(to) = self.keys.get(next).filter(|_| next > 0 && from.step != Step::Constant)
        else {
            return Some(from.value);
        };
        // A spline takes its slopes from the keys beyond, as far as the spline goes on unbroken.
        let smooth = |key: &Key| from.step == Step::Spline && !key.broken;
        let before = next
            .checked_sub(2)
            .map(|at| &self.keys[at])
            .filter(|before| smooth(from) && before.step == Step::Spline);
        let after = self.keys.get(next + 1).filter(|_| smooth(to) && to.step == Step::Spline);
        let points: Vec<_> = [before, Some(from), Some(to), after]
            .into_iter()
            .flatten()
            .map(|key| [key.frame, key.value])
            .collect();
        Some(skinning::spline(&points, frame))
    }
}

impl Reader<'_> {
    pub(super) fn keys(&mut self, row: &Row, keys: &mut Keys) {
        self.block(row, |reader, row| match (row.keyword, keys.keys.last_mut()) {
            ("static", _) => keys.is_static = reader.flag(row).unwrap_or(false),
            ("k", _) => keys.keys.extend(reader.numbers(row).map(|[frame, value]| Key {
                frame,
                value,
                step: Step::Spline,
                broken: false,
            })),
            ("spl", Some(key)) => key.step = Step::Spline,
            ("lin", Some(key)) => key.step = Step::Linear,
            ("con", Some(key)) => key.step = Step::Constant,
            ("sm" | "br", Some(key)) => key.broken = row.keyword == "br",
            _ => reader.pass_over(Block::Keys, row),
        });
        keys.keys.sort_by(|a, b| a.frame.total_cmp(&b.frame));
        keys.keys.dedup_by_key(|key| key.frame);
    }
}
