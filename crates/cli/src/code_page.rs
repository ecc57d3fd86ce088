//! The value of `--encoding`.

use std::ffi::OsString;

use encoding_rs::Encoding;

use crate::failure::Failure;

/// What people write before the number of a Windows code page.
const PREFIXES: [&str; 6] = ["cp", "windows", "win", "ms", "codepage", ""];

/// A code page by its name on the web or its number on Windows, with or without dashes.
pub fn parse(label: &str) -> Result<&'static Encoding, &'static str> {
    let named = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    let bare = label.replace(['-', '_', ' '], "").to_ascii_lowercase();
    let number = PREFIXES.iter().find_map(|prefix| bare.strip_prefix(prefix)?.parse().ok());
    let known = match (number, bare.as_str()) {
        (Some(number), _) => codepage::to_encoding_no_replacement(number),
        (None, "macroman") => Some(encoding_rs::MACINTOSH),
        (None, "shiftjis") => Some(encoding_rs::SHIFT_JIS),
        (None, _) => named(label).or_else(|| named(&bare)),
    };
    // Keywords and braces are read as ASCII.
    known.filter(|encoding| encoding.is_ascii_compatible()).ok_or(
        "expected a code page, such as utf-8, cp932, cp1252 or macintosh; \
         UTF-16 is known by its byte order mark",
    )
}

/// The one that the typed words give. `@FILE` needs it before they can be parsed.
pub fn typed(words: &[OsString]) -> Result<&'static Encoding, Failure> {
    let mut words = words.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--");
    while let Some(word) = words.next() {
        let label = match word.strip_prefix("--encoding=") {
            Some(label) => label.to_owned(),
            None if word == "--encoding" => words.next().unwrap_or_default().into_owned(),
            None => continue,
        };
        return parse(&label).map_err(|why| Failure::Usage(format!("--encoding {label}: {why}")));
    }
    Ok(encoding_rs::UTF_8)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn code_pages_are_taken_as_people_type_them() {
        for (name, labels) in [
            ("Shift_JIS", "cp932,CP-932,932,ms932,windows-932,Shift JIS,shift_jis,sjis"),
            ("windows-1252", "cp1252,CP1252,1252,Win1252,windows_1252,latin-1,ISO-8859-1"),
            ("macintosh", "macintosh,mac,MacRoman,mac_roman,cp10000"),
            ("UTF-8", "utf-8,UTF8,utf_8,cp65001"),
            ("GBK", "cp936,gb2312"),
            ("EUC-KR", "cp949,euc-kr"),
            ("Big5", "cp950,Big-5"),
            ("windows-1251", "cp1251"),
        ] {
            for label in labels.split(',') {
                assert_eq!(parse(label).map(|found| found.name()), Ok(name), "{label}");
            }
        }
        for label in ["", "cp", "cp9", "cp99999", "utf-16", "cp1200", "iso-2022-jp", "auto"] {
            assert!(parse(label).is_err(), "{label}");
        }
    }
}
