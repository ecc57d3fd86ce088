//! What NIFF has no field for, kept in user extension blocks, which other readers pass over.

use glam::{Quat, Vec3};
use skinning::Transform;

const REST: &[u8; 4] = b"REST";
const CLIPS: &[u8; 4] = b"CLIP";

/// A stretch of the file's one timeline.
pub(super) struct ClipNote {
    pub name_index: u32,
    pub frames: u32,
    pub rate: f32,
}

fn block(tag: &[u8; 4], words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    tag.iter().copied().chain(words.into_iter().flat_map(u32::to_be_bytes)).collect()
}

fn words(tag: &[u8; 4], block: &[u8]) -> Option<Vec<u32>> {
    Some(
        block
            .strip_prefix(tag)?
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_be_bytes(word))
            .collect(),
    )
}

/// For an Obj whose animation does not start at rest.
pub(super) fn write_rest(rest: Transform) -> Vec<u8> {
    block(
        REST,
        [&rest.translation.to_array()[..], &rest.rotation.to_array(), &rest.scale.to_array()]
            .concat()
            .into_iter()
            .map(f32::to_bits),
    )
}

pub(super) fn read_rest(block: &[u8]) -> Option<Transform> {
    let numbers: Vec<_> = words(REST, block)?.into_iter().map(f32::from_bits).collect();
    let numbers =
        numbers.get(..10).filter(|numbers| numbers.iter().all(|number| number.is_finite()))?;
    let rotation =
        Some(Quat::from_slice(&numbers[3..])).filter(|rotation| rotation.is_normalized())?;
    Some(Transform {
        translation: Vec3::from_slice(numbers),
        rotation,
        scale: Vec3::from_slice(&numbers[7..]),
    })
}

/// For the Scene.
pub(super) fn write_clips(units_per_metre: f32, clips: &[ClipNote]) -> Vec<u8> {
    let each = clips.iter().flat_map(|clip| [clip.name_index, clip.frames, clip.rate.to_bits()]);
    block(CLIPS, [units_per_metre.to_bits(), clips.len() as u32].into_iter().chain(each))
}

pub(super) fn read_clips(block: &[u8]) -> Option<(f32, Vec<ClipNote>)> {
    let words = words(CLIPS, block)?;
    let ([units, count], rest) = words.split_first_chunk()?;
    let clips =
        rest.as_chunks().0.get(..*count as usize)?.iter().map(|&[name_index, frames, rate]| {
            ClipNote { name_index, frames, rate: f32::from_bits(rate) }
        });
    let units = f32::from_bits(*units);
    let clips = clips.collect::<Vec<_>>();
    ((1e-6..1e9).contains(&units)
        && clips.iter().all(|clip| clip.frames > 0 && (1e-3..1e6).contains(&clip.rate)))
    .then_some((units, clips))
}
