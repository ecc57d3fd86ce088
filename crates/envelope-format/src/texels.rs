//! A texture's pixels, whatever format they are stored in.

use crate::{Niff, Tex};

/// A view of one texture's image, with its palette if it has one.
#[derive(Clone, Copy, Debug)]
pub struct Texels<'f> {
    width: u32,
    height: u32,
    format: u32,
    bits: usize,
    data: &'f [u8],
    palette: Option<&'f crate::ColorPalette<'f>>,
}

const INTENSITY: u32 = 0;
const INTENSITY_ALPHA: u32 = 1;
const INDEXED: u32 = 2;
const YUV: u32 = 3;
const RGB: u32 = 4;
const RGBA: u32 = 5;

impl Niff<'_> {
    /// The image that `tex` shows first.
    ///
    /// # Errors
    /// Says which of the texture's words names no format, image or palette that fits it.
    pub fn texels<'f>(&'f self, tex: &Tex) -> Result<Texels<'f>, &'static str> {
        let [width, height, _, _, images, _, image, ..] = tex.tex_data_area[..] else {
            return Err("tex_data_area has fewer than seven words");
        };
        let width = width.get();
        let height = height.get();
        let image = match tex.use_tex_anim {
            0 => Some(&image),
            _ => tex.tex_data_area.iter().rev().take(images.get() as usize).next_back(),
        };
        let image = image.ok_or("it is animated, but has no image")?.get() as usize;
        let (mut format, mut bits) = match (tex.tex_type & 0xff, tex.tex_type >> 8) {
            (format @ (INTENSITY | INTENSITY_ALPHA | INDEXED), depth @ 0..=1) => {
                (format, 4 << depth)
            }
            (format @ (INTENSITY_ALPHA | YUV | RGB | RGBA), 2) => (format, 16),
            (format @ (RGB | RGBA), 4) => (format, 32),
            _ => return Err("tex_type is not a texture format"),
        };
        let (data, palette) = match tex.palette() {
            None => {
                let image =
                    self.tex_imgs.get(image).ok_or("the image index is not in the TexImgList")?;
                if !self.is_packed(&image.tex_img_data, u64::from(width) * u64::from(height), bits)
                {
                    format = if matches!(format, YUV | RGB) { RGB } else { RGBA };
                    bits = 32;
                }
                (&image.tex_img_data, None)
            }
            Some(palette) => {
                let image =
                    self.ci_imgs.get(image).ok_or("the image index is not in the CiImgList")?;
                if (image.ci_img_width, image.ci_img_height, image.ci_img_pixel_depth)
                    != (width, height, bits as u32)
                {
                    return Err("its size or depth differs from its CiImg's");
                }
                let palette = self
                    .color_palettes
                    .get(palette as usize)
                    .ok_or("color_palette_index names no palette")?;
                if palette.color_array.len() < 1 << bits {
                    return Err("its palette has too few colours for its depth");
                }
                (&image.pixel_index_array, Some(palette))
            }
        };
        if u128::from(width) * u128::from(height) * bits as u128 > 8 * data.len() as u128 {
            return Err("its image has fewer bytes than its size and format need");
        }
        Ok(Texels { width, height, format, bits, data, palette })
    }

    /// A file with no tool's code may pack texels as the console does. They are known by their size.
    fn is_packed(&self, data: &[u8], texels: u64, bits: usize) -> bool {
        let bytes = data.len() as u128;
        let packed = (u128::from(texels) * bits as u128).div_ceil(8);
        self.version == crate::file::VERSION
            && bytes < 4 * u128::from(texels)
            && (packed..=packed.next_multiple_of(4)).contains(&bytes)
    }
}

impl Texels<'_> {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Every pixel as 8-bit RGBA, from the bottom left.
    pub fn rgba(&self) -> impl Iterator<Item = [u8; 4]> {
        (0..self.width as usize * self.height as usize).map(|index| {
            let bytes = &self.data[index * self.bits / 8..];
            let value = match self.bits {
                4 => u32::from(bytes[0] >> if index % 2 == 0 { 4 } else { 0 }) & 15,
                bits => {
                    bytes[..bits / 8].iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
                }
            };
            match self.palette {
                Some(palette) => {
                    let format = if palette.color_type == 0 { RGBA } else { INTENSITY_ALPHA };
                    decode(
                        format,
                        16,
                        u16::from_be_bytes(palette.color_array[value as usize]).into(),
                    )
                }
                None => decode(self.format, self.bits as u32, value),
            }
        })
    }
}

fn decode(format: u32, bits: u32, value: u32) -> [u8; 4] {
    let field = |shift: u32, width: u32| {
        let most = (1 << width) - 1;
        (((value >> shift & most) * 255 + most / 2) / most) as u8
    };
    let grey = |level, alpha| [level, level, level, alpha];
    let [red, green, blue, alpha] = match (format, bits) {
        (RGB | RGBA, 32) => value.to_be_bytes(),
        (RGB | RGBA, _) => [field(11, 5), field(6, 5), field(1, 5), field(0, 1)],
        (INTENSITY_ALPHA, 4) => grey(field(1, 3), field(0, 1)),
        (INTENSITY_ALPHA, _) => grey(field(bits / 2, bits / 2), field(0, bits / 2)),
        _ => grey(field(0, bits), 255),
    };
    [red, green, blue, if format == RGB { 255 } else { alpha }]
}
