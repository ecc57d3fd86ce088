//! The tree, on the cases in `testdata/syntax`, on random text and on the corpus.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use poser_syntax::{Edits, MAX_NESTING, ProblemKind, Statements, Tree, gzip, indent};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() { found.extend(files(&path)) } else { found.push(path) }
    }
    found.sort();
    found
}

fn corpus() -> PathBuf {
    std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS names a folder").into()
}

fn line_of(text: &[u8], at: usize) -> usize {
    1 + text[..at].iter().filter(|&&byte| byte == b'\n').count()
}

fn outline(statements: Statements, depth: usize, out: &mut String) {
    for statement in statements {
        let words: Vec<_> = statement.words().map(|word| word.escape_ascii().to_string()).collect();
        writeln!(out, "{}[{}]", "  ".repeat(depth), words.join("|")).unwrap();
        outline(statement.children(), depth + 1, out);
    }
}

#[test]
fn golden_cases() {
    for path in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/syntax")) {
        let text = std::fs::read(&path).unwrap();
        let tree = Tree::parse(&text);
        assert_eq!(tree.print(), text);
        assert_eq!(tree.problems().is_empty(), path.parent().unwrap().ends_with("ok"), "{path:?}");
        let mut out = String::new();
        outline(tree.top(), 0, &mut out);
        for problem in tree.problems() {
            writeln!(
                out,
                "line {}: {problem}; {}",
                line_of(&text, problem.span.start),
                problem.hint
            )
            .unwrap();
        }
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), out);
    }
}

/// The words of a text, braces included, by the rule of the format and with no lexer.
fn plain_words(text: &str) -> Vec<&str> {
    text.split(['\r', '\n'])
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with("//")))
        .collect()
}

#[test]
fn indenting_never_changes_what_the_start_of_a_file_means() {
    for text in [&b"\t\0t\0\t"[..], b"\n \0a\0", b" \xff\xfe", b" \xef\xbb\xbf{", b"\t\0\r\t\0m"] {
        assert_eq!(indent(&Tree::parse(text)), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_print_back(text in vec(select(b"{} \t\r\n\"/#a\x83".as_slice()), 0..80)) {
        assert_eq!(Tree::parse(&text).print(), text);
    }

    #[test]
    fn numbers_read_as_the_standard_library_reads_them(
        word in "[-+]?[0-9]{0,9}[.]?[0-9]{0,12}(e-?[0-9]{1,3})?x?"
    ) {
        let text = format!("k {word} 1");
        let wanted = word.parse().ok().filter(|number: &f32| number.is_finite());
        let tree = Tree::parse(text.as_bytes());
        let mut words = tree.top().next().unwrap().words();
        words.next();
        assert!(
            word.is_empty() || words.next_number().map(f32::to_bits) == wanted.map(f32::to_bits)
        );
    }

    #[test]
    fn statements_hold_every_word_but_braces_and_comments(text in "[{}/#a \t\r\n]{0,80}") {
        let tree = Tree::parse(text.as_bytes());
        let found: Vec<_> = tree.all().flat_map(|statement| statement.words()).collect();
        let words = plain_words(&text);
        let expected: Vec<_> = words
            .iter()
            .filter(|word| !matches!(**word, "{" | "}"))
            .map(|word| word.as_bytes())
            .collect();
        assert_eq!(found, expected);
        assert_eq!(
            tree.all().filter(|s| s.has_block()).count(),
            words.iter().filter(|word| **word == "{").count()
        );
        let indented = String::from_utf8(indent(&tree)).unwrap();
        assert_eq!(plain_words(&indented), words);
    }
}

#[test]
fn deep_nesting_and_utf16_are_refused_by_name() {
    let deep = "{\n".repeat(MAX_NESTING + 1);
    assert_eq!(Tree::parse(deep.as_bytes()).problems()[0].kind, ProblemKind::Limit);
    assert!(Tree::parse(b"\xff\xfe{\0\n\0".as_slice()).problems()[0].message.contains("UTF-16"));
}

#[test]
fn gzip_round_trips_and_damage_is_named() {
    let packed = gzip::compress(b"{ }");
    assert_eq!(gzip::decompress(packed.clone()).unwrap(), b"{ }");
    assert!(
        gzip::decompress(packed[..packed.len() - 3].to_vec()).unwrap_err().message.contains("gzip")
    );
}

#[test]
fn cutting_a_statement_takes_its_lines_and_nothing_else() {
    let text = b"{\r\n\ta 1 // gone\r\n\t\t{\r\n\t\t}\r\n\tb { c 2 } // stays\r\n}".as_slice();
    let tree = Tree::parse(text);
    let mut edits = Edits::default();
    for s in tree.all().filter(|s| s.is("a") || s.is("c")) {
        edits.replace(s.lines(), "");
    }
    assert_eq!(edits.apply(text), b"{\r\n\tb {  } // stays\r\n}");
    assert_eq!(
        indent(&Tree::parse(b"{\n  a\n{\nb\n    }\n}".as_slice())),
        b"{\na\n\t{\n\tb\n\t}\n}"
    );
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn corpus_prints_back() {
    let corpus = corpus();
    let is_poser =
        |path: &PathBuf| path.extension().is_some_and(|ext| ext.as_encoded_bytes().ends_with(b"2"));
    let paths: Vec<_> = files(&corpus).into_iter().filter(is_poser).collect();
    assert!(paths.len() >= 18);
    for path in paths {
        let text = std::fs::read(&path).unwrap();
        let tree = Tree::parse(&text);
        assert!(tree.problems().is_empty() && tree.print() == text, "{path:?}");
    }
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn corpus_lost_braces_are_found_within_five_lines() {
    let corpus = corpus();
    let text = std::fs::read(corpus.join("sl/SL Avatar/SL_Female.cr2")).unwrap();
    let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let braces: Vec<_> = (0..lines.len())
        .filter(|&index| matches!(lines[index].trim_ascii(), b"{" | b"}"))
        .collect();
    let found = braces.iter().filter(|&&index| {
        let damaged = [lines[..index].concat(), lines[index + 1..].concat()].concat();
        line_of(&damaged, Tree::parse(&damaged).problems()[0].span.start).abs_diff(index + 1) <= 5
    });
    let found = found.count();
    println!("{found} of {} found", braces.len());
    assert!(found * 100 >= braces.len() * 99, "{found} of {}", braces.len());
}
