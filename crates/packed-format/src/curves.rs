//! The keys of a `.sna` file, in only the bits that they need.

use crate::records::{Curve, DEGREES_PER_STEP};

/// A frame, and a value in steps.
pub type CurveKey = (u16, i32);

/// The bits that a number from 0 to `largest` takes.
fn width(largest: u32) -> usize {
    (u32::BITS - largest.leading_zeros()) as usize
}

impl Curve {
    /// The widest that a value can be.
    pub const MOST_BITS: u8 = 25;
    /// The largest size of an exponent.
    pub const MOST_EXPONENT: i8 = 30;

    /// The curve through `keys`, in a clip of so many `frames`. Its bytes are added to `bytes`.
    ///
    /// # Panics
    /// If there are no keys.
    pub fn pack(
        channel: u16,
        exponent: i8,
        keys: &[CurveKey],
        frames: u16,
        bytes: &mut Vec<u8>,
    ) -> Self {
        let values = || keys.iter().map(|&(_, value)| value);
        let [low, high] = [values().min(), values().max()].map(|end| end.expect("there is a key"));
        let middle = low.midpoint(high).clamp(i16::MIN.into(), i16::MAX.into());
        let largest = (high - middle).max(middle - low - 1).max(0);
        let curve = Self {
            channel: channel.into(),
            keys: (keys.len() as u16).into(),
            middle: (middle as i16).into(),
            bits: 1 + width(largest as u32) as u8,
            exponent,
        };
        let mut at = 8 * bytes.len();
        bytes.resize(bytes.len() + curve.bytes(frames), 0);
        for &(frame, value) in keys {
            let fields =
                [(frame.into(), curve.frame_bits(frames)), (value - middle, curve.bits.into())];
            for (number, bits) in fields {
                for bit in (0..bits).rev() {
                    bytes[at / 8] |= ((number >> bit & 1) as u8) << (7 - at % 8);
                    at += 1;
                }
            }
        }
        curve
    }

    /// What a value of 1 adds to the rest value.
    pub fn step(&self) -> f32 {
        let power_of_two = f32::from_bits(((127 + i32::from(self.exponent)) as u32) << 23);
        DEGREES_PER_STEP * power_of_two
    }

    fn frame_bits(&self, frames: u16) -> usize {
        if self.keys == frames { 0 } else { width(u32::from(frames) - 1) }
    }

    /// The size of its keys, in a clip of so many `frames`.
    pub fn bytes(&self, frames: u16) -> usize {
        (usize::from(self.keys.get()) * (self.frame_bits(frames) + usize::from(self.bits)))
            .div_ceil(8)
    }

    /// Its keys, from the `bytes` that start with them in a valid file.
    pub fn unpack(&self, frames: u16, bytes: &[u8]) -> Vec<CurveKey> {
        let (frame_bits, value_bits) = (self.frame_bits(frames), usize::from(self.bits));
        let from = |bit: usize| {
            u32::from_be_bytes([0, 1, 2, 3].map(|byte| bytes[bit / 8 + byte])) << (bit % 8)
        };
        let key = |key: u16| {
            let first = usize::from(key) * (frame_bits + value_bits);
            let frame =
                if frame_bits == 0 { key } else { (from(first) >> (32 - frame_bits)) as u16 };
            let value = from(first + frame_bits) as i32 >> (32 - value_bits);
            (frame, i32::from(self.middle.get()) + value)
        };
        (0..self.keys.get()).map(key).collect()
    }
}
