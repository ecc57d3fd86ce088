//! Left and right in names.

const SIDES: [(&str, &str); 5] =
    [("left", "right"), ("Left", "Right"), ("LEFT", "RIGHT"), ("l", "r"), ("L", "R")];

/// The name on the other side, if a whole word of it is a side or if `exists` knows that twin.
pub(super) fn other_side(name: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    existing_twin(name, exists).or_else(|| swap_words(name))
}

/// The name on the other side, among those that `exists` knows.
pub(super) fn existing_twin(name: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    swap_words(name).into_iter().chain(swap_glued(name)).find(|twin| exists(twin))
}

fn both_ways() -> impl Iterator<Item = (&'static str, &'static str)> {
    SIDES.into_iter().flat_map(|(left, right)| [(left, right), (right, left)])
}

/// Swaps every word that is a side, if there is one.
fn swap_words(name: &str) -> Option<String> {
    let swap = |word| both_ways().find(|(own, _)| *own == word).map_or(word, |(_, other)| other);
    Some(words(name).into_iter().map(swap).collect::<String>()).filter(|twin| twin != name)
}

/// Guesses for sides that nothing sets apart, as in `leftarm`, `lshin` and `JCMlShin`. They would
/// also make `bright` of `bleft`, so they count only where the twin exists.
fn swap_glued(name: &str) -> Vec<String> {
    let mut guesses = Vec::new();
    for (own, other) in both_ways() {
        for (at, _) in name.match_indices(own) {
            let (before, after) = (&name[..at], &name[at + own.len()..]);
            let is_prefix = matches!(own, "l" | "r")
                && (before.is_empty()
                    || before.ends_with(char::is_uppercase)
                        && after.starts_with(char::is_uppercase));
            if own.len() > 1 || is_prefix {
                guesses.push(format!("{before}{other}{after}"));
            }
        }
    }
    guesses
}

/// Cuts `JCMLeftArm_2` into `JCM`, `Left`, `Arm`, `_` and `2`.
fn words(name: &str) -> Vec<&str> {
    let (mut words, mut start) = (Vec::new(), 0);
    for (before, (at, letter)) in name.chars().zip(name.char_indices().skip(1)) {
        let is_capitalised = name[at + letter.len_utf8()..].starts_with(char::is_lowercase);
        let is_hump = letter.is_uppercase() && (!before.is_uppercase() || is_capitalised);
        if is_hump || !before.is_alphabetic() || !letter.is_alphabetic() {
            words.push(&name[start..at]);
            start = at;
        }
    }
    words.push(&name[start..]);
    words
}

#[cfg(test)]
mod tests {
    use super::other_side;

    #[test]
    fn sides_are_whole_words() {
        for (one, other) in [
            ("SmileLeft", "SmileRight"),
            ("lShin", "rShin"),
            ("LShin", "RShin"),
            ("JCMLeftArm", "JCMRightArm"),
            ("LEFT_EYE", "RIGHT_EYE"),
            ("brow left2", "brow right2"),
            ("eye.l", "eye.r"),
            ("WinkL", "WinkR"),
            ("CleftLeft", "CleftRight"),
            ("lEyeLookRight", "rEyeLookLeft"),
            ("LeftToRight", "RightToLeft"),
            ("ÉpauleL", "ÉpauleR"),
        ] {
            assert_eq!(other_side(one, |_| false).as_deref(), Some(other));
            assert_eq!(other_side(other, |_| false).as_deref(), Some(one));
        }
        for name in
            ["ChinCleft", "Bright", "Upright", "FRIGHT", "Lefty", "lip", "CURL", "lèvre", ""]
        {
            assert_eq!(other_side(name, |_| false), None, "{name}");
        }
    }

    #[test]
    fn a_glued_side_needs_its_twin() {
        for (one, other) in [("leftarm", "rightarm"), ("lshin", "rshin"), ("JCMlShin", "JCMrShin")]
        {
            assert_eq!(other_side(one, |name| name == other).as_deref(), Some(other));
            assert_eq!(other_side(one, |_| false), None);
        }
        assert_eq!(other_side("Lip", |name| name == "Rip"), None);
    }
}
