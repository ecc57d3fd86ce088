//! Any bytes are refused, or play.
#![no_main]

use skinning::Player;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let skin = skin_io::packed::read(bytes).or_else(|_| skin_io::packed::read_clips(bytes, &[]));
    let Ok(skin) = skin else { return };
    let frame = skin.timeline().last().cloned().unwrap_or_else(|| skin.rest());
    skin.validate().unwrap();
    assert_eq!(Player::new(&skin).play(&frame).positions.len(), skin.mesh.vertex_count);
});
