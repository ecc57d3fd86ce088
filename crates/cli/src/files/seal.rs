//! Checksums that files carry in a comment, and so keep wherever they are copied to.

use const_fnv1a_hash::fnv1a_hash_str_32 as checksum;
use std::path::Path;

use skin_io::obj::mtl;

use super::{has_extension, read_plain_file, stem};

/// The checksums of the runtime's files that were released without one.
const UNSEALED: [(&str, u32); 6] = [
    ("sinew.h", 0x5e80_7b7e),
    ("sinew.c", 0x3951_2e84),
    ("sinew.c", 0xbc5b_f926),
    ("example.c", 0x0c07_d5c2),
    ("sinew-three.js", 0x2235_cc74),
    ("sinew_blender.py", 0x7ff5_1a91),
];

/// Whether a seal shows that `bytes`, which are at `path`, are as sinew wrote them.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    if has_extension(path, &["mtl"]) {
        mtl::vouches_for(bytes, bytes)
    } else if has_extension(path, &["png"]) {
        library_of(path).is_some_and(|library| mtl::vouches_for(&library, bytes))
    } else {
        str::from_utf8(bytes).is_ok_and(|text| is_sealed_source(path, text))
    }
}

/// `x.mtl` has the checksums of `x_0.png` and `x_0_alpha.png`.
fn library_of(image: &Path) -> Option<Vec<u8>> {
    let stem = stem(image);
    let (model, _) = stem.trim_end_matches("_alpha").rsplit_once('_')?;
    read_plain_file(&image.with_file_name(format!("{model}.mtl")))
}

/// The source file at `path`, with its seal as the last line.
pub fn sealed_source(path: &Path, text: &str) -> String {
    format!("{text}{}", last_line(path, text))
}

fn is_sealed_source(path: &Path, text: &str) -> bool {
    // A checkout on Windows may have changed the line ends.
    let text = text.replace("\r\n", "\n");
    let (body, last) = text.split_at(text.trim_end().rfind('\n').map_or(0, |end| end + 1));
    let is_unsealed = |&(name, sum): &(&str, u32)| path.ends_with(name) && sum == checksum(&text);
    (last.contains("sinew") && last == last_line(path, body)) || UNSEALED.iter().any(is_unsealed)
}

/// It is a comment in the file's language.
fn last_line(path: &Path, text: &str) -> String {
    let line = format!("sinew {:08x}: once edited, this file is never replaced.", checksum(text));
    if has_extension(path, &["c", "h", "S", "inc", "js"]) {
        format!("/* {line} */\n")
    } else {
        format!("# {line}\n")
    }
}
