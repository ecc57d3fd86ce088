//! Textures as the console holds them, in 4 KiB of texture memory.

use skinning::Texture;

use super::{Coverage, resized};

const MEMORY_BITS: u32 = 4096 * 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    /// Four bits that pick one of 16 colours of RGBA16.
    Ci4,
    /// Five bits of each colour, and one of alpha.
    Rgba16,
    Rgba32,
}

/// A texture that fits, and has only such colours as its format can hold.
pub(crate) struct Fitted {
    pub format: Format,
    pub texture: Texture,
}

impl Fitted {
    pub fn new(texture: &Texture) -> Self {
        if Coverage::of_texture(texture) == Coverage::Translucent {
            return Self { format: Format::Rgba32, texture: shrunk(texture, MEMORY_BITS / 32) };
        }
        // A palette takes the upper half of texture memory.
        let mut texture = shrunk(texture, MEMORY_BITS / 2 / 4);
        let fits_direct = texture.width * texture.height <= MEMORY_BITS / 16;
        if !fits_direct {
            texture.keep_sixteen_colours();
        }
        for pixel in texture.rgba.as_chunks_mut().0 {
            *pixel = from_rgba16(rgba16(*pixel));
        }
        Self { format: if fits_direct { Format::Rgba16 } else { Format::Ci4 }, texture }
    }

    /// The size of its texels and palette.
    pub fn byte_count(&self) -> usize {
        let texels = self.texture.rgba.len() / 4;
        match self.format {
            Format::Ci4 => texels / 2 + 16 * 2,
            Format::Rgba16 => texels * 2,
            Format::Rgba32 => texels * 4,
        }
    }
}

pub(crate) fn rgba16([red, green, blue, alpha]: [u8; 4]) -> u16 {
    let five = |part: u8| (u16::from(part) * 31 + 127) / 255;
    five(red) << 11 | five(green) << 6 | five(blue) << 1 | u16::from(alpha >= 128)
}

pub(crate) fn from_rgba16(texel: u16) -> [u8; 4] {
    let eight = |shift: u16| (((texel >> shift & 31) * 255 + 15) / 31) as u8;
    [eight(11), eight(6), eight(1), 255 * (texel & 1) as u8]
}

/// At most `pixels` pixels, with sides that are powers of two from 4 to 256, as the console needs
/// in order to repeat a texture.
pub(crate) fn shrunk(texture: &Texture, pixels: u32) -> Texture {
    let [mut width, mut height] =
        [texture.width, texture.height].map(|side| side.next_power_of_two().max(4));
    while width * height > pixels || width.max(height) > 256 {
        // Rows are stored in whole 64-bit words, so narrow ones would waste memory.
        if width > height || (width > 16 && height <= 4) { width /= 2 } else { height /= 2 }
    }
    resized(texture, if width * height > 2048 { width.max(16) } else { width }, height)
}

/// Whether it has at most 16 colours, and is of a size at which only a palette makes it fit.
pub(crate) fn is_paletted(texture: &Texture) -> bool {
    let pixels = texture.width * texture.height;
    let colours = || texture.rgba.chunks_exact(4).collect::<std::collections::HashSet<_>>().len();
    pixels == MEMORY_BITS / 2 / 4 && texture.width.is_power_of_two() && colours() <= 16
}
