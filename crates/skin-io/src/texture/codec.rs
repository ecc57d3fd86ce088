//! Image files, to and from textures.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};
use skinning::Texture;

use super::image;
use crate::Error;

/// The longest side of an image that is read.
pub const MAX_SIDE: u32 = 8192;
/// The longest side that is kept. No output here has a use for more.
const KEPT_SIDE: u32 = 2048;
const JPEG_SCAN: u8 = 0xda;
const JPEG_END: u8 = 0xd9;

/// Decodes a PNG, JPEG, WebP, TIFF, BMP or GIF file.
///
/// # Errors
/// If it is none of those, is damaged, or has a side longer than [`MAX_SIDE`].
pub fn decode(bytes: &[u8]) -> Result<Texture, Error> {
    let mut reader = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| Error::Unreadable(error.to_string()))?;
    // The decoder fills in what a JPEG lacks. Its last scan must be followed by the end marker.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
    if is_jpeg(bytes) && last(JPEG_END) < last(JPEG_SCAN) {
        return Err(Error::Unreadable("this JPEG file is cut short".into()));
    }
    let mut limits = image::Limits::default();
    limits.max_image_width = Some(MAX_SIDE);
    limits.max_image_height = Some(MAX_SIDE);
    reader.limits(limits);
    let image = reader.decode().map_err(|error| match error {
        image::ImageError::Limits(_) => {
            Error::Limit(format!("this image is past the limit of {MAX_SIDE} pixels a side"))
        }
        error => Error::Unreadable(error.to_string()),
    })?;
    if image.width() == 0 || image.height() == 0 {
        return Err(Error::Unreadable("this image has no pixels".into()));
    }
    let image = if image.width().max(image.height()) > KEPT_SIDE {
        image.thumbnail(KEPT_SIDE, KEPT_SIDE)
    } else {
        image
    };
    Ok(Texture {
        width: image.width(),
        height: image.height(),
        rgba: image.into_rgba8().into_raw(),
    })
}

/// Whether an image file is a JPEG.
pub fn is_jpeg(bytes: &[u8]) -> bool {
    image::guess_format(bytes).is_ok_and(|format| format == ImageFormat::Jpeg)
}

/// The texture as a PNG file.
pub fn png(texture: &Texture) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    image(texture).write_to(&mut out, ImageFormat::Png).expect("encoding to memory cannot fail");
    out.into_inner()
}
