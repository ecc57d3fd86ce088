//! What a joint's name says, in the spellings of Poser, CMU, Mixamo, Biped, Unreal, Rigify, MakeHuman
//! and VRM.

/// A kind of joint that names tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Head,
    /// The collar in some skeletons, and the upper arm in others.
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    UpperLeg,
    LowerLeg,
    /// The thigh in some skeletons, and the shin in others.
    Leg,
    Foot,
    Toes,
    /// From the thumb to the little finger.
    Finger(usize),
    Eye,
}

/// What a name says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Part {
    /// Left is 0.
    pub side: Option<usize>,
    pub word: Option<Word>,
}

const WORDS: [(Word, &[&str]); 16] = [
    (Word::Head, &["head"]),
    (Word::Shoulder, &["shoulder"]),
    (Word::UpperArm, &["shldr", "shldrbend", "upperarm", "uparm", "arm", "armupper", "humerus"]),
    (
        Word::LowerArm,
        &["forearm", "forearmbend", "lowerarm", "lowarm", "loarm", "armlower", "elbow", "radius"],
    ),
    (Word::Hand, &["hand", "wrist", "handik", "ikhand"]),
    (Word::UpperLeg, &["thigh", "thighbend", "upleg", "upperleg", "legupper", "femur"]),
    (Word::LowerLeg, &["shin", "lowerleg", "lowleg", "loleg", "leglower", "calf", "knee", "tibia"]),
    (Word::Leg, &["leg"]),
    (Word::Foot, &["foot", "ankle", "footik", "ikfoot"]),
    (Word::Toes, &["toe", "toes", "toebase", "ball"]),
    (Word::Finger(0), &["thumb", "handthumb"]),
    (Word::Finger(1), &["index", "handindex", "findex"]),
    (Word::Finger(2), &["mid", "middle", "handmiddle", "fmiddle"]),
    (Word::Finger(3), &["ring", "handring", "fring"]),
    (Word::Finger(4), &["pinky", "little", "handpinky", "fpinky"]),
    (Word::Eye, &["eye"]),
];
/// What rigging tools put in front of every name.
const PREFIXES: [&str; 9] = ["bip", "b", "j", "c", "cc", "base", "def", "mixamorig", "character"];
/// What ends the standard name of a finger's joint.
const SEGMENTS: [&str; 4] = ["metacarpal", "proximal", "intermediate", "distal"];

/// The words of a name, without its namespace, in lower case. A capital starts a new one.
fn words(name: &str) -> Vec<String> {
    let own = name.rsplit(':').find(|part| part.contains(char::is_alphabetic)).unwrap_or_default();
    let letters: Vec<_> = own.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let is_lower = |at: Option<usize>| {
            at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_lowercase())
        };
        if letter.is_uppercase() && (is_lower(at.checked_sub(1)) || is_lower(Some(at + 1))) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced
        .split_whitespace()
        .map(str::to_lowercase)
        .skip_while(|word| PREFIXES.contains(&word.as_str()))
        .collect()
}

fn side(word: &str) -> Option<usize> {
    [["l", "left"], ["r", "right"]].iter().position(|spellings| spellings.contains(&word))
}

pub(super) fn read(name: &str) -> Part {
    // MakeHuman's fillers are named after the joint that they lead to.
    if name.starts_with("__") {
        return Part::default();
    }
    let known = |text: &str| {
        let text = SEGMENTS.iter().find_map(|last| text.strip_suffix(last)).unwrap_or(text);
        WORDS.iter().find(|(_, spellings)| spellings.contains(&text)).map(|&(word, _)| word)
    };
    let (sides, rest): (Vec<_>, Vec<_>) =
        words(name).into_iter().partition(|word| side(word).is_some());
    let rest = rest.concat();
    if let Some(word) = sides.first() {
        return Part { side: side(word), word: known(&rest) };
    }
    // All in one case, as in `lfemur` and `LEFTFOOT`.
    let joined = ["left", "right", "l", "r"].into_iter().find_map(|front| {
        Some(Part { side: side(front), word: Some(known(rest.strip_prefix(front)?)?) })
    });
    joined.unwrap_or(Part { side: None, word: known(&rest) })
}

/// Whether this is how a marker at the end of a bone is named.
pub(super) fn is_tip(name: &str) -> bool {
    name.is_empty() || words(name).iter().any(|word| ["end", "nub", "tip"].contains(&word.as_str()))
}

/// `lBigToe` as `LeftBigToe`, since Blender mirrors only whole words and suffixes.
pub(super) fn with_whole_side(name: &str) -> String {
    match name.split_at_checked(1) {
        Some((letter @ ("l" | "r"), rest)) if rest.starts_with(char::is_uppercase) => {
            format!("{}{rest}", if letter == "l" { "Left" } else { "Right" })
        }
        _ => name.into(),
    }
}
