//! Real figures, from the folder that `SINEW_CORPUS` names.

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

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_morph_removed_and_copied_back_gives_the_same_mesh() {
    let desk = corpus();
    let kneeling = |figure: &str| {
        desk.vertices(&format!("pose {figure} poses/PartialPoses/Kneel.pz2 --runtime antonia"))
    };
    let original = kneeling(ANTONIA);
    for channel in ["rShin/JCM-rKneeBend", "*/JCM-rKneeBend*", "BODY/JCM-rKneeBend"] {
        desk.json(&format!("edit remove {ANTONIA} --channel {channel} -o without.cr2"));
        desk.json(&format!("edit copy --from {ANTONIA} --channel {channel} without.cr2 --runtime antonia -o with.cr2"));
        assert!(
            kneeling("without.cr2") != original && kneeling("with.cr2") == original,
            "{channel}"
        );
    }
    desk.json(&format!("edit remove {ANTONIA} --empty-morphs -o lean.cr2"));
    assert!(kneeling("lean.cr2") == original && desk.get("lean.cr2").len() < 1_300_000);
    assert_eq!(desk.json("check lean.cr2 --runtime antonia")["warnings"], 5);
}
