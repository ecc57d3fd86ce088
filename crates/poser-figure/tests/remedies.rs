//! A remedy fits its fault.

use diagnostics::Action;
use poser_figure::edit::{Editor, Repair};
use poser_figure::{Code, Diagnostic, Figure, Tool};

/// What `read` says of a tile that has these `lines` too.
fn findings(lines: &str, read: impl Fn(&std::path::Path) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tile.pp2");
    let tile = "geomCustom {\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl top\nf 1 2 3\n}";
    std::fs::write(&path, format!("{{\nprop tile {{\n{tile}\n{lines}\n}}\n}}\n")).unwrap();
    read(&path)
}

#[test]
fn each_unsupported_feature_has_a_way_round_of_its_own_kind() {
    let shader = "material top {\nshaderTree {\nnode \"poser\" \"root\" {\n\
                  nodeInput \"Diffuse_Color\" {\nnode \"noise\"\n}\n}\n}\n}";
    for (lines, way) in
        [(shader, "image"), ("pointAtTarget ball", "keyframes"), ("clothGroup a", "morph")]
    {
        let found =
            findings(lines, |path| Figure::load(path, &Default::default()).unwrap().warnings);
        let found = found.iter().find(|it| it.code == Code::Unsupported).expect(lines);
        assert!(found.remedy.to_string().contains(way), "{}", found.remedy);
    }
}

#[test]
fn repair_leaves_paths_to_the_tools_for_them() {
    let found = findings("material top {\ntextureMap \"C:\\art\\gone.png\"\n0 0\n}", |path| {
        Editor::repair(path, &Default::default(), Repair::ALL).unwrap().1.warnings
    });
    for (code, tool) in
        [(Code::MissingTexture, Tool::EditRelink), (Code::AbsolutePath, Tool::EditPaths)]
    {
        let remedy = &found.iter().find(|it| it.code == code).unwrap().remedy;
        assert!(remedy.cures.iter().any(|cure| cure.action == Some(Action::Run(tool))), "{remedy}");
    }
}
