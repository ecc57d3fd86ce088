//! The layout, against bytes typed from `docs/console.md`.

use packed_format::{Fault, Packed, rom};

/// One triangle on one node, and a clip of three frames that turns it a quarter about Z.
fn typed() -> Vec<u8> {
    let sections = [
        ("00 61 00", 3),
        ("", 0),
        (
            "00000001 ffff 0000 00 000102 0064 0064 0064 03 01 00000000 00000000 0000 0000 0000 7fff 0000 0000 0000 7fff \
          00000000 00000000 00000000 41200000 00000000 00000000 3f800000 3f800000 3f800000",
            1,
        ),
        ("0001 0003 0000", 1),
        ("0000", 1),
        ("0000 0000 0000 00007f ff  0064 0000 0000 00007f ff  0000 ff9c 0000 00007f ff", 3),
        ("00000001 ff8000ff ffff 00 01", 1),
        ("", 0),
        ("0000 04 01 00000000 00000000", 1),
        ("0000 0000 0001 0000 0002 0000 0000 0000", 4),
        ("0020 ffe0 01020304", 1),
        ("00 02 01", 1),
        ("00000001 41f00000 0003 0001 00000000 00000000", 1),
        ("0002 0002 3bb40000", 1),
        ("0000 0000 0002 4000", 2),
    ];
    let hex = |text: &str| {
        let digits: Vec<_> = text
            .split_whitespace()
            .flat_map(str::chars)
            .map(|digit| digit.to_digit(16).unwrap() as u8)
            .collect();
        digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect::<Vec<_>>()
    };
    let (mut table, mut body) = (Vec::new(), Vec::new());
    for (text, count) in sections {
        table.extend([144 + body.len() as u32, count].into_iter().flat_map(u32::to_be_bytes));
        body.extend(hex(text));
        body.resize(body.len().next_multiple_of(8), 0);
    }
    let header = format!("534e571a 0001 0046 {:08x} 447a0000 3f000000 00000000", 144 + body.len());
    [hex(&header), table, body].concat()
}

#[test]
fn typed_bytes_are_read_and_written_again() {
    let bytes = typed();
    let file = Packed::parse(&bytes).unwrap();
    assert_eq!((file.cache, file.units_per_metre, file.step), (70, 1000.0, 0.5));
    assert_eq!((file.name(file.nodes[0].name).as_str(), file.nodes[0].rest[3].get()), ("a", 10.0));
    assert_eq!((file.points[2].position[1].get(), file.points[2].normal), (-100, [0, 0, 127]));
    assert_eq!((file.materials[0].color, file.looks[0].st[1].get()), ([255, 128, 0, 255], -32));
    assert_eq!(f32::from(file.keys[1].value.get()) * file.tracks[0].step.get(), 90.0);
    assert_eq!(file.to_bytes().unwrap(), bytes);
}

#[test]
fn cuts_a_later_version_and_a_bad_index_are_refused() {
    let mut bytes = typed();
    assert!((0..bytes.len()).all(|length| Packed::parse(&bytes[..length]).is_err()));
    let mut file = Packed::parse(&bytes).unwrap();
    file.triangles.to_mut()[0].corners[0] = 4;
    assert_eq!(file.to_bytes(), Err(Fault::Damaged { section: "batches", record: 0 }));
    bytes[5] = 2;
    assert_eq!(Packed::parse(&bytes), Err(Fault::Version(2)));
}

#[test]
fn an_odd_corner_is_refused() {
    let bytes = typed();
    let mut file = Packed::parse(&bytes).unwrap();
    file.corners.to_mut().extend_from_within(..1);
    assert_eq!(file.to_bytes(), Err(Fault::Damaged { section: "corners", record: 4 }));
}

#[test]
fn a_rom_holds_the_file_and_refuses_one_that_is_too_large() {
    let bytes = typed();
    let open = rom::write(&bytes, &rom::Options::default()).unwrap();
    assert_eq!(rom::packed_in(&open), Some(&bytes[..]));
    assert!(open[0x40..0x1000].windows(9).any(|text| text == b"Libdragon"));
    let mut file = Packed::parse(&bytes).unwrap();
    file.texels = vec![0; rom::FREE_BYTES].into();
    assert!(matches!(
        rom::write(&file.to_bytes().unwrap(), &rom::Options::default()),
        Err(Fault::Memory(_))
    ));
}
