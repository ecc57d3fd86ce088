//! Any text parses, prints back, and keeps its statements when indented.
#![no_main]

use poser_syntax::{Tree, gzip, indent};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = gzip::decompress(bytes.to_vec()) else { return };
    let tree = Tree::parse(&text);
    assert_eq!(tree.print(), text);
    for statement in tree.all() {
        assert!(
            statement.lines().start <= statement.span().start
                && statement.rest().len() <= statement.text().len()
        );
        assert!(
            statement
                .numbers::<2>()
                .is_none_or(|numbers| numbers.iter().all(|number| number.is_finite()))
        );
    }
    let indented = Tree::parse(indent(&tree));
    assert!(
        !tree.problems().is_empty()
            || indented.all().map(|each| each.text()).eq(tree.all().map(|each| each.text()))
    );
});
