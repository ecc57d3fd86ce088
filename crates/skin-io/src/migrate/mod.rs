//! Brings the files of earlier releases up to date, so that no vertex, node or key changes.

#[cfg(feature = "niff")]
pub(crate) mod niff;

#[cfg(feature = "niff")]
pub use niff::niff;

/// A `.snw` file in today's format. One that is so already comes back as it is.
///
/// # Errors
/// If it is not valid.
#[cfg(feature = "packed")]
pub fn packed(bytes: &[u8]) -> Result<crate::packed::Written, crate::Error> {
    use crate::packed::{Written, bounds, read};
    let mut file = packed_format::Packed::parse(bytes)?;
    if file.bounds.is_empty() {
        file.bounds = bounds::of(&read(bytes)?, false).into();
    }
    Ok(Written {
        bytes: if file.version == packed_format::VERSION { bytes.into() } else { file.to_bytes()? },
        left_out: Vec::new(),
        largest_coordinate: bounds::largest_coordinate(&file.bounds),
        vertices: (0..file.vertex_count() as u32).collect(),
        crowded_morphs: Vec::new(),
    })
}
