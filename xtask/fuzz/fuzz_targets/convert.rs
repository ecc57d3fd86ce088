//! A figure is checked, edited, reduced, fitted and written. What is written can be read.
#![no_main]

use poser_figure::edit::{Editor, Pattern};
use poser_figure::{Figure, LoadOptions, check};
use skin_io::{Error, glb, niff};
use skinning::{Deformer, FitOptions, Positions, Ranges, ShellOptions, fit, shell};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // The folder holds a copy of the test cases' parts, for the text to refer to.
    let path = std::path::Path::new(
        &std::env::var_os("SINEW_FUZZ_FOLDER").expect("run `cargo xtask fuzz`"),
    )
    .join(format!("{}.cr2", std::process::id()));
    std::fs::write(&path, text).unwrap();
    let mut options = LoadOptions::default();
    check(&path, &options.library);
    if let Ok(editor) = Editor::open(&path, &options.library) {
        let all = [Pattern::new("lower/*")];
        let _ = (
            editor.paths(),
            editor.remove(&all, true),
            editor.copy_from(&editor, &all, Some("upper")),
        );
    }
    let for_gltf = text.len().is_multiple_of(2);
    (options.motions, options.user_dials) = (vec![path.clone()], for_gltf);
    let Ok(mut figure) = Figure::load(&path, &options) else { return };
    let deformer = Deformer::new(&figure.rig).unwrap();
    // From budgets that nothing can meet to ones that a small figure is within, baked or not.
    let mut budget = ShellOptions::new(1 << (text.len() / 2 % 8));
    budget.bake = [None, Some(1), Some(3)][text.len() / 16 % 3];
    if let Ok(reduced) = shell(&deformer, &Ranges::new(&deformer, &[]), &budget) {
        Deformer::new(&reduced.rig).unwrap();
    }
    let mut options = FitOptions::default();
    (options.helpers, options.targets, options.positions) =
        (1, for_gltf, if for_gltf { Positions::Shared } else { Positions::PerNode });
    let Ok(mut fit) = fit(&deformer, &options) else { return };
    figure.motions[0].poses.truncate(3);
    fit.skin.clips.push(fit.clip(&deformer, &figure.motions[0]));
    let read = match for_gltf {
        true => glb::write(&fit.skin, &glb::Options::default())
            .map(|written| glb::read(&written.bytes).unwrap()),
        false => niff::write(&fit.skin, &niff::Options::default())
            .map(|written| niff::read(&written.bytes, &mut |_| unreachable!()).unwrap().skin),
    };
    assert!(matches!(read, Ok(_) | Err(Error::NotFinite)), "{read:?}");
});
