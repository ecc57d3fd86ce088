//! Any text is refused with a place in it, or can be tried on a figure.
#![no_main]

use std::sync::LazyLock;

use poser_figure::Figure;
use skinning::{Deformer, RetargetOptions};

const PIP: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/Runtime/Libraries/Character/Pip.cr2");
static FIGURE: LazyLock<Figure> =
    LazyLock::new(|| Figure::load(PIP.as_ref(), &Default::default()).unwrap());
static DEFORMER: LazyLock<Deformer> = LazyLock::new(|| Deformer::new(&FIGURE.rig).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    match skin_io::bvh::read(text, "") {
        Ok((skin, _)) => {
            let mut options = RetargetOptions::default();
            (options.rate, options.looped, options.on_the_spot) = (
                skin.clips[0].rate.min(30.0),
                text.len().is_multiple_of(2),
                text.len().is_multiple_of(3),
            );
            let _ = skinning::retarget(&skin, &skin.clips[0], &DEFORMER, &options);
        }
        Err(fault) => assert!(text.get(fault.span).is_some()),
    }
});
