//! What `relink` takes as evidence that a file is the lost one.

use std::path::Path;

use poser_figure::Library;
use poser_figure::edit::{Edited, Editor};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn put(disk: &Path, path: &str, text: &str) {
    std::fs::create_dir_all(disk.join(path).parent().unwrap()).unwrap();
    std::fs::write(disk.join(path), text).unwrap();
}

/// Relinks a prop `Pip` with these `lines`, in a Runtime that has a triangle in each of `files`.
fn relink(disk: &Path, lines: &str, files: &[&str]) -> Edited {
    files.iter().for_each(|file| put(disk, &format!("Runtime/{file}"), TRIANGLE));
    let prop = "Runtime/Libraries/Props/Pip.pp2";
    put(disk, prop, &format!("{{\nprop pip\n{{\n{lines}\n}}\n}}\n"));
    Editor::open(&disk.join(prop), &Library::default()).unwrap().relink().unwrap()
}

fn skin(path: &str) -> String {
    format!("material skin\n{{\ntextureMap \"{path}\"\n}}")
}

#[test]
fn a_texture_is_found_by_its_folder_or_else_listed() {
    for (written, folders, found) in [
        (":Runtime:Textures:Pip:", &["Nell/"][..], None),
        (":Runtime:Textures:Pip:", &[""], None),
        (":Runtime:Textures:Pip:Maps:", &["Nell/Maps/"], None),
        (":Runtime:Textures:Maker:Pip:", &["Maker/Nell/"], None),
        (":Runtime:Textures:Pip:", &["A/Pip/", "B/Pip/"], None),
        (":Runtime:Textures:", &["Nell/"], None),
        (":Runtime:Textures:", &["Nell/", "Pip/"], Some("Pip")),
        (":Runtime:Textures:Pip:", &["Nell/", "Maker/PIP/"], Some("Maker:PIP")),
        (":Runtime:Textures:Maker:Ann:", &["Ann/"], Some("Ann")),
        (r"C:\Work\Ann\", &["Ann/", "Nell/"], Some("Ann")),
    ] {
        let disk = tempfile::tempdir().unwrap();
        let files: Vec<_> = folders.iter().map(|at| format!("Textures/{at}face.png")).collect();
        let files: Vec<_> = files.iter().map(String::as_str).collect();
        let edited = relink(disk.path(), &skin(&format!("{written}face.png")), &files);
        let change = |to| format!("{written}face.png is now :Runtime:Textures:{to}:face.png");
        assert_eq!(edited.changes, Vec::from_iter(found.map(change)), "{written} {folders:?}");
        if found.is_none() {
            let said = edited.warnings[0].message.replace('\\', "/");
            assert!(files.iter().all(|file| said.contains(file)), "{said}");
        }
    }
}

#[test]
fn a_mesh_in_another_folder_must_fit_the_morphs() {
    let morph = |count| format!("channels\n{{\ntargetGeom Big\n{{\nnumbDeltas {count}\n}}\n}}");
    for (channels, changes) in [(morph(3), 1), (morph(4), 0), (String::new(), 0)] {
        let disk = tempfile::tempdir().unwrap();
        let lines = format!("objFileGeom 0 0 :Runtime:Geometries:Old:hat.obj\n{channels}");
        let edited = relink(disk.path(), &lines, &["Geometries/New/hat.obj"]);
        assert_eq!((edited.changes.len(), edited.warnings.len()), (changes, 1 - changes));
    }
}

#[cfg(unix)]
#[test]
fn a_path_through_a_link_to_another_disk_is_not_lost() {
    let disk = tempfile::tempdir().unwrap();
    put(disk.path(), "other/face.png", "");
    put(disk.path(), "Runtime/Textures/Old/Pip/face.png", "");
    std::os::unix::fs::symlink("../../other", disk.path().join("Runtime/Textures/Pip")).unwrap();
    let edited = relink(disk.path(), &skin(":Runtime:Textures:Pip:face.png"), &[]);
    assert!(edited.changes.is_empty());
    assert_eq!(edited.warnings[0].code, poser_figure::Code::OutsideRuntime);
}
