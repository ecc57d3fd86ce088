//! Finding files, refusing to leave the Runtime, and editing.

use std::path::{Path, PathBuf};

use poser_figure::edit::{ActorSettings, Edited, Editor, Pattern};
use poser_figure::{Code, Diagnostic, Figure, Library, LoadOptions, check};
use poser_syntax::gzip;
use tempfile::TempDir;

/// A Runtime with the two figures of `testdata/edit`, and a secret beside it.
struct Disk(TempDir);

fn data(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path))
        .unwrap()
}

impl Disk {
    fn new() -> Self {
        let disk = Self(tempfile::tempdir().unwrap());
        disk.put("Runtime/Geometries/Quad.obj", data("check/quad.obj"));
        disk.put("secret.obj", data("check/quad.obj"));
        disk
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn editor(&self, bytes: impl AsRef<[u8]>) -> Editor {
        Editor::open(&self.put("Runtime/Libraries/figure.cr2", bytes), &Library::default()).unwrap()
    }

    /// Loads a prop that lies at `place` and takes its geometry from `path`.
    fn prop(
        &self,
        place: &str,
        path: &str,
        runtime: Option<&str>,
    ) -> Result<Figure, Box<Diagnostic>> {
        let mut options = LoadOptions::default();
        options.library.runtimes.extend(runtime.map(|runtime| self.0.path().join(runtime)));
        Figure::load(
            &self.put(place, format!("{{\nprop p\n{{\nobjFileGeom 0 0 {path}\n}}\n}}")),
            &options,
        )
        .map_err(|mut findings| Box::new(findings.remove(0)))
    }
}

fn text(edited: Result<Edited, Vec<Diagnostic>>) -> String {
    String::from_utf8(edited.unwrap().text).unwrap()
}

#[test]
fn paths_are_found_in_any_case_form_and_runtime() {
    let disk = Disk::new();
    disk.put("Runtime/Geometries/Packed.obz", gzip::compress(data("check/quad.obj").as_bytes()));
    for path in [
        ":runtime:GEOMETRIES:quad.obj",
        "Macintosh HD:Poser:Runtime:Geometries:Quad.obj",
        r"D:\Runtime\Geometries\Quad.obj",
        ":Runtime:Geometries:Packed.obj",
    ] {
        disk.prop("Runtime/Libraries/Props/a.pp2", path, None).unwrap();
        disk.prop("Downloads/a.pp2", path, Some("Runtime")).unwrap();
        disk.prop("Downloads/a.pp2", path, Some(".")).unwrap();
        let missing = disk.prop("Downloads/a.pp2", path, None).unwrap_err();
        assert!(
            missing.code == Code::MissingGeometry
                && missing.remedy.to_string().replace('\\', "/").contains("Downloads/"),
            "{missing:?}"
        );
    }
}

#[test]
fn nothing_outside_the_folder_and_the_runtimes_is_read() {
    let disk = Disk::new();
    let secret = disk.0.path().join("secret.obj");
    for path in [
        ":Runtime:..:secret.obj",
        "../../secret.obj",
        r"..\..\secret.obj",
        secret.to_str().unwrap(),
        "secret.obj",
    ] {
        assert!(disk.prop("Runtime/Libraries/a.pp2", path, Some(".")).is_err(), "{path}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, disk.0.path().join("Runtime/link.obj")).unwrap();
        assert_eq!(
            disk.prop("Runtime/Libraries/a.pp2", ":Runtime:link.obj", None).unwrap_err().code,
            Code::OutsideRuntime
        );
    }
}

#[test]
fn includes_have_limits() {
    let disk = Disk::new();
    for (times, depth, limit) in [(1, 40, "depth"), (10, 8, "files")] {
        let include = |level: usize| {
            disk.put(
                &format!("{level}.pz2"),
                format!(
                    "{{\n{}}}",
                    format!("readScript {}.pz2\n", level + 1)
                        .repeat(times * usize::from(level < depth))
                ),
            )
        };
        let paths: Vec<_> = (0..=depth).map(include).collect();
        let findings = check(&paths[0], &Library::default());
        assert!(
            findings.len() == 1
                && findings[0].code == Code::Limit
                && findings[0].message.contains(limit),
            "{findings:?}"
        );
    }
}

#[test]
fn golden_copy_brings_masters_and_rewrites_suffixes() {
    let disk = Disk::new();
    let source = disk.editor(data("edit/source.cr2"));
    let fat = [Pattern::new("HIP/f*")];
    let copied = text(disk.editor(data("edit/destination.cr2")).copy_from(&source, &fat, None));
    insta::assert_snapshot!(copied);
    let path = disk.put("Runtime/copied.cr2", &copied);
    assert_eq!(
        check(&path, &Library::default()).iter().map(|finding| finding.code).collect::<Vec<_>>(),
        [Code::AbsolutePath]
    );
    let rig = Figure::load(&path, &LoadOptions::default()).unwrap().rig;
    assert_eq!(skinning::Deformer::new(&rig).unwrap().rest()[3].to_array(), [0.0, 1.0, 2.0]);

    for line_end in ["\r", "\r\n"] {
        let packed =
            gzip::compress(data("edit/destination.cr2").replace('\n', line_end).as_bytes());
        let bytes = disk.editor(packed).copy_from(&source, &fat, None).unwrap().into_bytes();
        assert!(gzip::is_compressed(&bytes));
        assert_eq!(gzip::decompress(bytes).unwrap(), copied.replace('\n', line_end).as_bytes());
    }
}

#[test]
fn copy_refuses_what_does_not_fit() {
    let disk = Disk::new();
    let source = disk.editor(data("edit/source.cr2"));
    let destination = disk.editor(data("edit/destination.cr2"));
    let refusal = |pattern, into| {
        destination.copy_from(&source, &[Pattern::new(pattern)], into).unwrap_err()[0].code
    };
    assert_eq!(refusal("hip/Other", None), Code::ForeignMorph);
    assert_eq!(refusal("hip/Fat", Some("BODY")), Code::ForeignMorph);
    assert_eq!(refusal("hip/Fat", Some("tail")), Code::UnknownActor);
    assert_eq!(refusal("hip/Thin", None), Code::NoMatch);
}

#[test]
fn remove_leaves_no_links_and_copying_back_restores_them() {
    let disk = Disk::new();
    let original = data("edit/source.cr2");
    let source = disk.editor(&original);
    let heavy = [Pattern::new("BODY/Heavy")];
    let without = text(source.remove(&heavy, false));
    assert!(
        !without.contains("Heavy")
            && !without.contains("valueOp")
            && !without.contains("deltaAddDelta")
    );
    let restored = disk.editor(text(disk.editor(&without).copy_from(&source, &heavy, None)));
    assert_eq!(restored.list(&Pattern::new("*")), source.list(&Pattern::new("*")));

    // `Heavy` has no deltas either, but it drives a morph that has.
    let expected = original
        .replace("\t\t\tparmNode Slot\n", "")
        .replace("\t\ttargetGeom Slot\n\t\t\t{\n\t\t\t}\n", "");
    assert_eq!(text(source.remove(&[], true)), expected);
}

#[test]
fn paths_and_format_change_only_what_they_must() {
    let disk = Disk::new();
    let original = data("edit/source.cr2");
    assert_eq!(
        text(disk.editor(&original).paths()),
        original.replace(r"C:\Old\Runtime\geometries\QUAD.obj", ":Runtime:Geometries:Quad.obj")
    );
    assert_eq!(disk.editor(original.replace('\t', "")).format().text, original.as_bytes());
}

#[test]
fn an_actor_that_two_figures_have_needs_its_suffix() {
    let disk = Disk::new();
    let scene = |second: &str| {
        let figure = |at: u8, more: &str| {
            format!("actor head:{at}\n{{\nname head\n}}\nfigure\n{{\nroot head:{at}\n{more}}}\n")
        };
        let hat = "prop hat\n{\nparent UNIVERSE\n}\n";
        disk.editor(format!("{{\n{hat}{}{}}}\n", figure(1, ""), figure(2, second)))
    };
    let hang = |editor: &Editor, parent: &str| {
        let mut settings = ActorSettings::default();
        settings.parent = Some(parent.into());
        editor.set_actors(&["hat".into()], &settings)
    };
    let two = [scene("")];
    let renamed = Editor::rename_actor(&two, "head", "skull");
    for refusal in [hang(&two[0], "head").unwrap_err(), renamed.unwrap_err()] {
        assert!(refusal[0].message.contains("head:1, head:2"), "{refusal:?}");
    }
    assert!(text(hang(&two[0], "head:2")).contains("parent head:2"));
    assert!(text(hang(&scene("conforming 1\n"), "head")).contains("parent head:1"));
}

/// Figure `at` of a scene. Its head is turned by `at` degrees, and has `dials` too.
fn scene_figure(at: u8, body_dials: &str, dials: &str, more: &str) -> String {
    let turn = format!("rotateX xrot\n{{\nkeys\n{{\nk 0 {at}\n}}\n}}\n");
    let mesh = "geomCustom\n{\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n}\n";
    format!(
        "actor BODY:{at}\n{{\nchannels\n{{\n{body_dials}}}\n}}\n\
         actor head:{at}\n{{\n{mesh}parent BODY:{at}\nchannels\n{{\n{dials}{turn}}}\n}}\n\
         figure\n{{\nroot BODY:{at}\nmaterial skin{at}\n{{\n}}\n{more}}}\n"
    )
}

/// Two figures, or with `first` as `conforming 1`, clothes and then their wearer.
fn scene(disk: &Disk, first: &str) -> Editor {
    let figures = [scene_figure(1, "", "", first), scene_figure(2, "", "", "")];
    disk.editor(format!("{{\n{}}}\n", figures.concat()))
}

#[test]
fn a_copy_into_a_scene_goes_whole_into_the_figure_that_is_meant() {
    let disk = Disk::new();
    let follower =
        "valueParm Grin\n{\nvalueOpDeltaAdd\nFigure 1\nBODY:1\nMood\ndeltaAddDelta 1\n}\n";
    let source = scene_figure(1, "valueParm Mood\n{\n}\n", follower, "");
    let source = disk.editor(format!("{{\n{source}}}\n"));
    let copy = |first, into| scene(&disk, first).copy_from(&source, &[Pattern::new("Grin")], into);
    assert_eq!(copy("", None).unwrap_err()[0].code, Code::Ambiguous);
    for copied in [copy("", Some("head:2")), copy("conforming 1\n", None)].map(text) {
        let (first, second) = copied.split_once("actor BODY:2").unwrap();
        assert!(!first.contains("valueParm") && !second.contains("BODY:1"), "{copied}");
        assert!(second.contains("valueParm Mood") && second.contains("valueParm Grin"), "{copied}");
    }
}

#[test]
fn an_edit_of_a_whole_figure_takes_a_scenes_only_wearer() {
    let disk = Disk::new();
    let pose = disk.editor("{\nactor head\n{\n}\n}\n");
    let two = scene(&disk, "");
    let mirrored = pose.mirror_pose(&two).map(|edited| edited.text);
    for refused in [two.extract_pose(), two.extract_materials(), mirrored] {
        assert_eq!(refused.unwrap_err()[0].code, Code::Ambiguous);
    }
    let dressed = scene(&disk, "conforming 1\n");
    assert!(dressed.extract_pose().unwrap_err()[0].message.contains("clothing"));
    let materials = String::from_utf8(dressed.extract_materials().unwrap()).unwrap();
    assert!(materials.contains("skin2") && !materials.contains("skin1"), "{materials}");
}
