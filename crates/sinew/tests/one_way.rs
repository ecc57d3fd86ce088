//! Whatever the plan keeps or fits anew, the same options mean the same, and the same checks apply.

use std::path::{Path, PathBuf};

use sinew::diagnostics::Code;
use sinew::packed_format::{ClipFile, Packed};
use sinew::skinning::Player;
use sinew::{Conversion, Error, Format, Job, Options, Preset};
use tempfile::TempDir;

const PIP: &str = "Runtime/Libraries/Character/Pip.cr2";
const WALK: &str = "Runtime/Libraries/Pose/Walk.pz2";

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

fn convert(path: &Path, format: Format, set: impl FnOnce(&mut Options)) -> Conversion {
    let mut options = Options::new(format);
    set(&mut options);
    sinew::convert(path, &options).unwrap()
}

fn save(folder: &TempDir, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Pip past each of the default budgets, at another scale, and with a morph that no clip turns.
fn lavish_pip() -> Conversion {
    convert(&sample(PIP), Format::Snw, |options| {
        (options.triangles, options.nodes, options.influences) = (Some(2000), Some(48), Some(3));
        (options.cache, options.scale) = (Some(32), Some(500.0));
        options.morphs = Some(vec!["Grin".into()]);
        options.animate.push(sample(WALK));
    })
}

#[test]
fn a_packed_file_brings_its_budgets_and_changes_only_as_asked() {
    let (folder, first) = (TempDir::new().unwrap(), lavish_pip());
    assert!(first.skin.mesh.triangles.len() > 1500 && first.skin.nodes.len() > 32);
    let path = save(&folder, "old.snw", &first.bytes);
    let old = Packed::parse(&first.bytes).unwrap();

    let again = convert(&path, Format::Snw, |_| {});
    assert!(again.bytes == first.bytes && again.warnings.is_empty());
    let rom = convert(&path, Format::Z64, |_| {}).bytes;
    assert!(sinew::packed_format::rom::packed_in(&rom).unwrap().starts_with(&first.bytes));

    let still = convert(&path, Format::Snw, |options| options.clips = Some(Vec::new())).bytes;
    let still = Packed::parse(&still).unwrap();
    assert_eq!((still.clips.len(), still.cache, still.morphs().len()), (0, 32, 1));
    assert_eq!((still.skeleton(), still.triangles.len()), (old.skeleton(), old.triangles.len()));

    let wider = convert(&path, Format::Snw, |options| options.cache = Some(70)).bytes;
    let wider = Packed::parse(&wider).unwrap();
    assert_eq!((wider.cache, wider.skeleton(), wider.units_per_metre), (70, old.skeleton(), 500.0));

    let preset = convert(&path, Format::Snw, |options| options.preset = Some(Preset::N64));
    assert!(preset.skin.mesh.triangles.len() <= 1500);
}

#[test]
fn upgrading_format_1_keeps_every_record_and_its_clip_files_still_play() {
    let path = sample("released/snw-1/pip.snw");
    let (old, new) = (std::fs::read(&path).unwrap(), convert(&path, Format::Snw, |_| {}).bytes);
    let (old, mut new) = (Packed::parse(&old).unwrap(), Packed::parse(&new).unwrap());
    let job = Job::open(&path, &Options::new(Format::Snw)).unwrap();
    let clips = job.clip_files(false).unwrap().files.remove(0).1;
    assert!(ClipFile::parse(&clips).unwrap().fits(&new));
    // All that it gains is a box for the rest pose, and one for its clip.
    assert_eq!((new.version, new.bounds.len()), (2, 2));
    (new.version, new.bounds) = (old.version, old.bounds.clone());
    assert!(new == old);
}

#[test]
fn a_niff_file_that_is_carried_over_is_held_to_16_bits() {
    let folder = TempDir::new().unwrap();
    let huge = convert(&sample("gltf/crane.gltf"), Format::Nif, |it| it.scale = Some(1e6));
    let path = save(&folder, "huge.nif", &huge.bytes);
    let plain = convert(&path, Format::Nif, |_| {});
    assert!(plain.bytes == huge.bytes && plain.warnings.iter().any(|it| it.code == Code::Budget));
    let mut options = Options::new(Format::Nif);
    options.preset = Some(Preset::N64);
    let Err(Error::Diagnostics(refused)) = sinew::convert(&path, &options) else { panic!() };
    assert_eq!(refused[0].code, Code::Budget);
}

#[test]
fn a_frame_rate_of_30_is_honoured_like_any_other() {
    let (folder, crane) = (TempDir::new().unwrap(), sample("gltf/crane.gltf"));
    let fast = convert(&crane, Format::Nif, |options| options.fps = Some(60.0));
    let path = save(&folder, "fast.nif", &fast.bytes);
    let fast = &fast.skin.clips[0];
    let borrowed = |fps| {
        convert(&crane, Format::Nif, |options| {
            (options.clips, options.animate) = (Some(Vec::new()), vec![path.clone()]);
            options.fps = fps;
        })
    };
    assert_eq!(borrowed(None).skin.clips[0].frames.len(), fast.frames.len());
    for done in [borrowed(Some(30.0)), convert(&path, Format::Nif, |it| it.fps = Some(30.0))] {
        let clip = &done.skin.clips[0];
        assert_eq!((clip.rate, clip.frames.len()), (30.0, fast.frames.len() / 2 + 1));
        let source = convert(&crane, Format::Nif, |_| {}).skin;
        let found = Player::new(&done.skin).play(&clip.frames[3]).positions;
        let wanted = Player::new(&source).play(&source.clips[0].frames[3]).positions;
        let top = |points: Vec<_>, unit| points.into_iter().reduce(glam::Vec3::max).unwrap() * unit;
        assert!(top(found, done.skin.metres_per_unit).distance(top(wanted, 1.0)) < 1e-4);
        assert!(done.warnings.iter().all(|it| it.code != Code::UnusedOption));
    }
}

#[test]
fn a_clip_reaches_bones_of_another_roll_untwisted() {
    let source = sample("shape/rolled/source.gltf");
    let own = convert(&source, Format::Nif, |_| {}).skin;
    let rolled = convert(&sample("shape/rolled/in.gltf"), Format::Nif, |options| {
        (options.clips, options.animate) = (Some(Vec::new()), vec![source.clone()]);
    })
    .skin;
    assert_eq!(rolled.timeline().count(), own.timeline().count());
    for (found, wanted) in rolled.timeline().zip(own.timeline()) {
        let found = Player::new(&rolled).play(found).positions;
        let wanted = Player::new(&own).play(wanted).positions;
        assert!(found.iter().zip(wanted).all(|(found, wanted)| found.distance(wanted) < 1e-4));
    }
}
