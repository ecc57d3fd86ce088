//! The rules that make a file safe to play. `snw_open`, in the C runtime, has the same ones.

use crate::records::*;
use crate::{Fault, Packed};

/// No number in a file is larger.
const LARGEST: f32 = 1e12;

fn each<T>(
    section: &'static str,
    records: &[T],
    mut is_sound: impl FnMut(usize, &T) -> bool,
) -> Result<(), Fault> {
    let faulty = records.iter().enumerate().position(|(index, record)| !is_sound(index, record));
    faulty.map_or(Ok(()), |record| Err(Fault::Damaged { section, record }))
}

fn is_number(number: F32) -> bool {
    number.get().abs() <= LARGEST && !number.get().is_subnormal()
}

fn at(index: U16) -> usize {
    index.get().into()
}

/// Takes `count` more of `most` records, and tells whether there were so many.
fn take(taken: &mut usize, count: usize, most: usize) -> bool {
    *taken += count;
    *taken <= most
}

impl Packed<'_> {
    /// `is_present` tells by its name whether an empty section is there all the same.
    pub(crate) fn validate(&self, is_present: impl Fn(&str) -> bool) -> Result<(), Fault> {
        self.validate_required()?;
        let counts = [
            ("surfaces", self.surfaces.len(), self.materials.len()),
            ("bounds", self.bounds.len(), 1 + self.clips.len()),
        ];
        for (section, found, expected) in counts {
            if found != expected && (found > 0 || is_present(section)) {
                return Err(Fault::Damaged { section, record: found.min(expected) });
            }
        }
        each("surfaces", &self.surfaces, |_, surface| surface.wrap.iter().all(|&wrap| wrap <= 2))?;
        each("bounds", &self.bounds, |_, bounds| {
            bounds.low.into_iter().chain(bounds.high).all(is_number)
        })
    }

    fn validate_required(&self) -> Result<(), Fault> {
        let is_positive = |number: f32| number > 0.0 && is_number(number.into());
        each("scales", &[self.units_per_metre, self.step], |_, &scale| is_positive(scale))?;
        each("names", &[self.names.last()], |_, last| *last == Some(&0))?;
        each("nodes", &self.nodes, |index, node| self.is_node(index, node))?;
        let (mut nodes, mut points, mut vertices) = (0, 0, 0);
        each("parts", &self.parts, |_, part| {
            let is_whole =
                if part.tables == 0 { part.nodes > 0 } else { part.nodes == 2 && part.tables > 1 };
            is_whole
                && take(&mut nodes, at(part.nodes), self.part_nodes.len())
                && take(&mut points, part.points(), self.points.len())
                && take(&mut vertices, at(part.vertices), NONE.into())
        })?;
        each("part_nodes", &self.part_nodes, |_, each| at(each.node) < self.nodes.len())?;
        each("materials", &self.materials, |_, material| {
            self.is_name(material.name)
                && material.coverage <= 2
                && (material.texture == NONE || at(material.texture) < self.textures.len())
        })?;
        each("textures", &self.textures, |_, texture| self.is_texture(texture))?;
        each("corners", &self.corners, |index, corner| {
            // The runtime packs them in pairs.
            let is_paired = (index ^ 1) < self.corners.len();
            is_paired && at(corner.vertex) < vertices && at(corner.look) < self.looks.len()
        })?;
        let (mut corners, mut triangles) = (0, 0);
        each("batches", &self.batches, |_, batch| {
            let first = triangles;
            at(batch.material) < self.materials.len()
                && batch.corners % 2 == 0
                && u16::from(batch.corners) <= self.cache
                && [batch.first_corner, batch.first_triangle].map(|first| first.get() as usize)
                    == [corners, triangles]
                && take(&mut corners, batch.corners.into(), self.corners.len())
                && take(&mut triangles, batch.triangles.into(), self.triangles.len())
                && self.triangles[first..triangles]
                    .iter()
                    .flat_map(|triangle| triangle.corners)
                    .all(|corner| corner < batch.corners)
        })?;
        let (mut tracks, mut keys) = (0, 0);
        each("clips", &self.clips, |_, clip| {
            let first = tracks;
            self.is_name(clip.name)
                && is_positive(clip.rate.get())
                && clip.frames > 0
                && [clip.first_track, clip.first_key].map(|first| first.get() as usize)
                    == [tracks, keys]
                && take(&mut tracks, at(clip.tracks), self.tracks.len())
                && self.tracks[first..tracks].iter().all(|track| self.is_track(track, &mut keys))
        })
    }

    fn is_name(&self, offset: U32) -> bool {
        (offset.get() as usize) < self.names.len()
    }

    fn is_node(&self, index: usize, node: &Node) -> bool {
        let needs_axis = node.role >= Node::HINGE_BASE;
        self.is_name(node.name)
            && (node.parent == NONE || at(node.parent) < index)
            && at(node.joint) < self.nodes.len()
            && node.role <= Node::HINGE_TIP
            && (0..3).all(|axis| node.order.contains(&axis))
            && node.axis <= if needs_axis { 2 } else { 3 }
            && node.range.into_iter().chain(node.rest).all(is_number)
    }

    fn is_texture(&self, texture: &Texture) -> bool {
        let first = texture.texels.get() as usize;
        texture.is_loadable()
            && first.is_multiple_of(8)
            && first + texture.bytes() <= self.texels.len()
    }

    fn is_track(&self, track: &Track, keys: &mut usize) -> bool {
        let first = *keys;
        at(track.channel) < CHANNELS * self.nodes.len()
            && track.keys > 0
            && is_number(track.step)
            && take(keys, at(track.keys), self.keys.len())
            && self.keys[first..*keys].windows(2).all(|pair| pair[0].frame < pair[1].frame)
    }
}
