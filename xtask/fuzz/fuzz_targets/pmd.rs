//! No morph is larger than the file that holds it.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for target in poser_syntax::pmd::parse(bytes).unwrap_or_default() {
        assert!(16 * target.deltas().count() <= bytes.len());
    }
});
