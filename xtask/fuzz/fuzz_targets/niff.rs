//! Any bytes can be checked and dumped. A valid file comes back the same, and can be played.
#![no_main]

use envelope_format::Niff;
use skin_io::{glb, niff};
use skinning::Player;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, faults) = Niff::check(bytes);
    assert!(file.dump(Niff::LISTS[bytes.len() % Niff::LISTS.len()]).is_some());
    if !faults.is_empty() {
        return;
    }
    assert!(file.to_bytes().unwrap() == bytes);
    let Ok(mut loaded) = niff::read(bytes, &mut |_| Ok(bytes.to_vec())) else { return };
    loaded.skin.clips.iter_mut().for_each(|clip| clip.frames.truncate(2));
    assert_eq!(
        Player::new(&loaded.skin).play(&loaded.skin.rest()).positions.len(),
        loaded.skin.mesh.vertex_count
    );
    let _ = glb::write(&loaded.skin.flatten(glb::INFLUENCES, 2), &glb::Options::default());
});
