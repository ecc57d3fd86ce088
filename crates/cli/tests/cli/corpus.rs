//! Real figures, from the folder that `SINEW_CORPUS` names.

use std::io::Write;

use crate::*;

pub const ANTONIA: &str = "antonia/Runtime/libraries/Character/Antonia/Antonia-lo-1.2.cr2";
pub const MANNEQUIN: &str = "mannequin/SL_Female.cr2";
pub const SCORED: [&str; 8] = [
    "Attention",
    "Balance",
    "Coy",
    "Crawl",
    "Standard",
    "PartialPoses/Kneel",
    "PartialPoses/Sit1",
    "PartialPoses/ArmsUp",
];
const OTHERS: [&str; 5] =
    ["T-Pose", "Zero", "PartialPoses/ArmsBack", "PartialPoses/Sit2", "PartialPoses/Split"];

/// A desk with links to the corpus, whose names have no spaces.
pub fn corpus() -> Option<Desk> {
    let Some(corpus) = std::env::var_os("SINEW_CORPUS") else {
        std::io::stderr().write_all(b"skipped: SINEW_CORPUS is not set\n").unwrap();
        return None;
    };
    let desk = Desk::new();
    for (link, target) in [
        ("antonia", "antonia"),
        ("poses", "antonia/Runtime/libraries/Pose/Antonia"),
        ("mannequin", "sl/SL Avatar"),
        ("clothes", "sl/SL Clothing"),
        ("niff", "niff"),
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
    Some(desk)
}

pub fn poses<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("poses/{name}.pz2 ")).collect()
}

#[test]
fn both_figures_convert_check_and_keep_their_rest_shape() {
    let Some(desk) = corpus() else { return };
    for (figure, triangles, warnings) in [(ANTONIA, 19_302, 4), (MANNEQUIN, 7186, 0)] {
        let summary = desk.json(&format!("convert {figure} -o a.nif"));
        assert!(
            ["full_weighted", "weighted", "morph"]
                .iter()
                .all(|kind| number(&summary["parts"][kind]) > 0.0)
        );
        assert!(
            summary["triangles"] == triangles
                && number(&summary["helpers"]) <= 32.0
                && number(&summary["cost"]["largest_coordinate"]) <= 32_767.0
        );
        assert_eq!(
            summary["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .map(|found| &found["code"])
                .collect::<Vec<_>>(),
            vec!["foreign-morph"; warnings]
        );
        desk.json("check --strict a.nif");
        let rig = poser_figure::Figure::load(&desk.path(figure), &Default::default()).unwrap().rig;
        let deformer = skinning::Deformer::new(&rig).unwrap();
        let played: Vec<_> =
            desk.vertices("convert a.nif").iter().map(|&point| point / 2621.28).collect();
        assert!(furthest(&played, deformer.rest()) < 1e-4 * deformer.height());
    }
    assert_eq!(desk.json("check --strict mannequin/ clothes/ niff/")["files"], 3);
    assert_eq!(
        desk.json("dump niff/blend2niff-cube.nif")["tri_list"]["tri_group"][0]["tri_num"],
        12
    );
    assert_eq!(desk.json("convert clothes/SL_skirt.pp2 -o a.nif")["triangles"], 294);
}

#[test]
fn joints_land_where_an_independent_model_puts_them() {
    let Some(desk) = corpus() else { return };
    let joints = &desk.json(&format!("pose {ANTONIA} poses/Balance.pz2 -o a.obj"))["joints"];
    for (name, wanted) in [
        ("rFoot", [-0.2282, 0.2929, 0.2653]),
        ("lHand", [0.2672, 0.6231, 0.0095]),
        ("head", [0.0256, 0.6206, -0.0163]),
    ] {
        assert!(
            (0..3).all(|axis| (number(&joints[name][axis]) - wanted[axis]).abs() < 6e-5),
            "{name}"
        );
    }
}

#[test]
fn no_pose_opens_a_crack_or_loses_a_foot() {
    let Some(desk) = corpus() else { return };
    for figure in [ANTONIA, MANNEQUIN] {
        let rest = desk.vertices(&format!("pose {figure}"));
        let obj = poser_syntax::obj::Obj::parse(&desk.get("out.obj")).unwrap();
        let distinct = |points: &[Vec3]| {
            points
                .iter()
                .map(|point| point.to_array().map(f32::to_bits))
                .collect::<std::collections::BTreeSet<_>>()
                .len()
        };
        for pose in SCORED.into_iter().chain(OTHERS).chain(["Scaling/Bulky"]) {
            let posed = desk.vertices(&format!("pose {figure} {}", poses([pose])));
            let growth = |pair: &[poser_syntax::obj::Corner]| {
                let length = |points: &[Vec3]| {
                    points[pair[0].vertex as usize].distance(points[pair[1].vertex as usize])
                };
                length(&posed) - length(&rest)
            };
            let most = (0..obj.faces.len() as u32)
                .flat_map(|face| obj.corners_of(face).windows(2))
                .map(growth)
                .fold(0.0, f32::max);
            assert!(
                most < 0.06 && distinct(&posed) <= distinct(&rest),
                "{figure} in {pose}: an edge grew by {most}"
            );
        }
    }
}

#[test]
fn the_fit_meets_its_targets() {
    let Some(desk) = corpus() else { return };
    for (format, target) in [("nif", 0.30), ("glb", 0.17)] {
        let left_out = |pose| {
            desk.json(&format!(
                "measure {ANTONIA} --to {format} --on {} --fit {}",
                poses([pose]),
                poses(SCORED.into_iter().chain(OTHERS).filter(|other| *other != pose))
            ))
        };
        let results = SCORED.map(left_out);
        let rms = |skin: &str| {
            (results.iter().map(|result| number(&result[skin]["rms_percent"]).powi(2)).sum::<f64>()
                / 8.0)
                .sqrt()
        };
        assert!(
            rms("envelope") <= target
                && 3.0 * rms("envelope") <= rms("ordinary_weights")
                && rms("ordinary_weights") < rms("one_bone")
        );
        assert!(format == "nif" || rms("joints_only") <= 1.1 * rms("ordinary_weights"));
        assert!(
            format == "glb"
                || results.iter().all(|result| number(&result["envelope"]["worst_percent"]) <= 3.0)
        );
    }
    let blind = &desk.json(&format!("measure {ANTONIA} --on {}", poses(SCORED)))["envelope"];
    assert!(number(&blind["rms_percent"]) <= 0.60 && number(&blind["worst_percent"]) <= 3.0);
    let surface = &desk.json(&format!(
        "measure {ANTONIA} --preset n64 --on {}",
        poses(SCORED.into_iter().chain(OTHERS))
    ))["surface"];
    assert!(
        ["from_figure", "from_envelope"]
            .iter()
            .all(|way| number(&surface[way]["rms_percent"]) <= 0.4)
    );
}

#[test]
fn antonia_fits_the_console_and_still_looks_like_herself() {
    let Some(desk) = corpus() else { return };
    let cost =
        &desk.json(&format!("convert {ANTONIA} --animate {} -o a.snw", poses(SCORED)))["cost"];
    assert!(number(&cost["model_bytes"]) <= 32_000.0, "{cost}");
    let head = &desk
        .json(&format!("measure {ANTONIA} --preset n64 --triangles 800 --on poses/Coy.pz2"))["picture"]
        ["head"];
    assert!(number(head) < 0.16, "{head}");
}

#[test]
fn the_mannequin_fits_anywhere_within_her_limits() {
    let Some(desk) = corpus() else { return };
    let rig = poser_figure::Figure::load(&desk.path(MANNEQUIN), &Default::default()).unwrap().rig;
    let mut rng = fastrand::Rng::with_seed(3);
    let mut keys = |dial: skinning::DialId| {
        let [low, high] =
            rig.dials[dial.index()].limits.unwrap().map(|limit| limit.clamp(-180.0, 180.0));
        let name = rig.dials[dial.index()].name.split_once('/').unwrap().1;
        format!(
            "rotateX {name} {{ keys {{\n{}}} }}\n",
            (0..64)
                .map(|frame| format!("k {frame} {}\n", low + (high - low) * rng.f32()))
                .collect::<String>()
        )
    };
    let actors: String = rig
        .joints
        .iter()
        .map(|joint| {
            format!(
                "actor {} {{ channels {{\n{}}} }}\n",
                joint.name,
                joint.rotate.into_iter().flatten().map(&mut keys).collect::<String>()
            )
        })
        .collect();
    desk.put("random.pz2", format!("{{\n{actors}}}"));
    let result = desk.json(&format!("measure {MANNEQUIN} --on random.pz2"));
    let [ours, ordinary] =
        ["envelope", "ordinary_weights"].map(|skin| number(&result[skin]["rms_percent"]));
    assert!(ordinary > 0.5 && 3.0 * ours <= ordinary, "{ours} {ordinary}");
}

#[test]
fn bulky_reshapes_her_before_fitting() {
    let Some(desk) = corpus() else { return };
    let [plain, bulky] = ["", "--apply poses/Scaling/Bulky.pz2"]
        .map(|shape| desk.json(&format!("measure {ANTONIA} {shape} --on poses/Coy.pz2")));
    assert!(
        (number(&bulky["height_mm"]) - number(&plain["height_mm"])).abs() > 5.0
            && number(&bulky["envelope"]["rms_percent"]) < 0.3
    );
}

#[test]
fn a_morph_removed_and_copied_back_gives_the_same_mesh() {
    let Some(desk) = corpus() else { return };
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
