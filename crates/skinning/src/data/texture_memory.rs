//! What fits the console's texture memory.

/// Its size.
pub const BYTES: u32 = 4096;
/// The colours in a palette.
pub const PALETTE_COLOURS: usize = 16;
/// The most texels that any format fits.
pub const MOST_TEXELS: u32 = TexelFormat::Ci4.most_texels();

const SHORTEST_SIDE: u32 = 4;
const LONGEST_SIDE: u32 = 256;

/// How the console holds a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelFormat {
    /// Four bits that pick a colour of RGBA16 from a palette.
    Ci4,
    /// Five bits of each colour, and one of alpha.
    Rgba16,
    /// Eight bits of each.
    Rgba32,
}

impl TexelFormat {
    /// The size of a texel.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Ci4 => 4,
            Self::Rgba16 => 16,
            Self::Rgba32 => 32,
        }
    }

    /// How many texels fit. A palette takes the upper half of the memory.
    pub const fn most_texels(self) -> u32 {
        let bytes = if matches!(self, Self::Ci4) { BYTES / 2 } else { BYTES };
        8 * bytes / self.bits()
    }

    /// The size of so many texels, with their palette.
    pub fn byte_count(self, texels: usize) -> usize {
        let palette = if self == Self::Ci4 { 2 * PALETTE_COLOURS } else { 0 };
        texels * self.bits() as usize / 8 + palette
    }

    /// The width and height at which an image fits. They are powers of two, as the console needs in
    /// order to repeat it.
    pub fn fitted_size(self, size: [u32; 2]) -> [u32; 2] {
        let [mut width, mut height] = size.map(|side| side.next_power_of_two().max(SHORTEST_SIDE));
        let texels = |width: u32, height: u32| u64::from(width) * u64::from(height);
        while texels(width, height) > self.most_texels().into() || width.max(height) > LONGEST_SIDE
        {
            if width > height { width /= 2 } else { height /= 2 }
        }
        [width, height]
    }
}
