//! The real figures, in the folder that `SINEW_CORPUS` names.

use crate::*;

pub const ANTONIA: &str = "antonia/Runtime/libraries/Character/Antonia/Antonia-lo-1.2.cr2";
pub const MANNEQUIN: &str = "mannequin/SL_Female.cr2";

/// A desk with links to the corpus, whose names have no spaces.
pub fn corpus() -> Desk {
    let corpus = std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS names a folder");
    let desk = Desk::new();
    for (link, target) in [
        ("antonia", "antonia"),
        ("poses", "antonia/Runtime/libraries/Pose/Antonia"),
        ("mannequin", "sl/SL Avatar"),
        ("gltf", "gltf"),
        ("bvh", "bvh"),
    ] {
        let target = Path::new(&corpus).join(target);
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, desk.path(link)).unwrap();
        // Windows lets few users make links.
        #[cfg(not(unix))]
        desk.copy(&target, link);
    }
    desk
}
