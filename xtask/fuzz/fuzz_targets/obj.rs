//! Whatever is read has indices that are in range, and can be written and read again.
#![no_main]

use poser_syntax::obj::Obj;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(obj) = Obj::parse(text) else { return };
    assert!(obj.corners.iter().all(|corner| (corner.vertex as usize) < obj.positions.len()
        && corner.uv.is_none_or(|uv| (uv as usize) < obj.uvs.len())));
    let mut written = Vec::new();
    obj.write(&mut written).unwrap();
    let again = Obj::parse(&written).unwrap();
    assert_eq!(
        (again.positions, again.corners, again.faces),
        (obj.positions, obj.corners, obj.faces)
    );
});
