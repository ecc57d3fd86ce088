//! The OBJ and PMD readers.

use poser_syntax::obj::{Corner, Obj};
use poser_syntax::{ProblemKind, pmd};

const QUAD: &str = "# made by hand\nv 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 1e0 0\nv 0 1 0\nvt 0.5 1\nvn 0 0 1\n\
    g upper hip\nusemtl red cloth\nf 2/1/1 3//1 \\\n -2/-1 5\ng\nf 2 3 4 # a comment\nf 1 2\n";

#[test]
fn obj_keeps_vertex_numbers_and_every_group_name() {
    let obj = Obj::parse(QUAD.as_bytes()).unwrap();
    assert_eq!((obj.positions.len(), obj.positions[3], obj.faces.len()), (5, [1.0, 1.0, 0.0], 2));
    let corner = |vertex, uv| Corner { vertex, uv };
    assert_eq!(
        obj.corners_of(0),
        [corner(1, Some(0)), corner(2, None), corner(3, Some(0)), corner(4, None)]
    );
    assert_eq!(*obj.runs[0].groups, [b"upper".to_vec(), b"hip".to_vec()]);
    assert_eq!((&*obj.runs[1].material, obj.runs[1].groups.len()), (b"red cloth".as_slice(), 0));

    let mut written = Vec::new();
    obj.write(&mut written).unwrap();
    for copy in [
        written,
        QUAD.replace('\n', "\r").into(),
        format!("\u{feff}{}", QUAD.replace('\n', "\r\n")).into(),
    ] {
        assert_eq!(Obj::parse(&copy).unwrap(), obj);
    }
}

#[test]
fn obj_faults_point_at_their_line() {
    use ProblemKind::{BadIndex, BadNumber};
    let lines = [
        ("v 0,5 0 0", BadNumber),
        ("v nan 0 0", BadNumber),
        ("f 1 1 3", BadIndex),
        ("f 1/2 1 1", BadIndex),
    ];
    for (line, kind) in lines.into_iter().chain([
        ("f 0 1 1", BadIndex),
        ("f -2 1 1", BadIndex),
        ("f 1x 1 1", BadIndex),
    ]) {
        let text = format!("v 0 0 0\n{line}\nv 0 0 0\n");
        let problem = Obj::parse(text.as_bytes()).unwrap_err();
        assert_eq!((problem.kind, &text[problem.span]), (kind, line));
    }
}

#[test]
fn pmd_reads_typed_bytes_and_refuses_every_cut() {
    let bytes = [
        b"PZMD\0\0\0\x01\0\0\0\0\0\0\0\0\0\0\0\x01".as_slice(),
        b"\x03Fat\x05hip:1\0\0\0\x08\0\0\0\x26",
        b"\0\0\0\x01\0\0\0\x05\x3f\x80\0\0\0\0\0\0\xc0\0\0\0",
    ]
    .concat();
    let targets = pmd::parse(&bytes).unwrap();
    assert_eq!(
        (targets[0].name, targets[0].actor, targets[0].vertex_count),
        (&b"Fat"[..], &b"hip:1"[..], 8)
    );
    assert_eq!(targets[0].deltas().collect::<Vec<_>>(), [(5, [1.0, 0.0, -2.0])]);
    assert!((0..bytes.len()).all(|length| pmd::parse(&bytes[..length]).is_err()));
}
