//! Poses and clips that were made for another skeleton: BVH, and the clips of other models.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Diagnostic, Figure, LoadOptions, Severity};
use skin_io::bvh;
use skinning::{Clip, Deformer, Dials, Motion, RetargetError, Retargeted, Skin};

use crate::input::{read, stem};
use crate::stage::deformer;
use crate::{Baked, Error, Finding, Kind, Options};

/// Two skeletons are one if their bones agree to this share of the longest.
const SAME_BONES: f32 = 0.02;

/// Which joints of a motion were matched with a figure's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matched {
    /// The motion's file.
    pub path: PathBuf,
    /// Each of its joints that is followed, with the figure's that follows it.
    pub pairs: Vec<(String, String)>,
    /// Whether its first frame stands apart from the rest, as a T-pose that was put in front does.
    pub starts_with_a_jump: bool,
}

/// Text in any of Unicode's encodings that has a byte order mark, or else in UTF-8.
fn text(path: &Path) -> Result<String, Error> {
    let bytes = poser_syntax::gzip::decompress(read(path)?)
        .map_err(|problem| vec![Diagnostic::of_problem(&problem, path, &[])])?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A BVH file, as a skin that has nodes and one clip but no surface.
///
/// # Errors
/// If it cannot be read, is faulty, or is past a limit.
pub fn read_bvh(path: &Path) -> Result<Skin, Error> {
    let text = text(path)?;
    bvh::read(&text, &stem(path)).map_err(|fault| {
        let (code, hint) = if fault.is_limit {
            (Code::Limit, "split the motion into shorter files")
        } else {
            (Code::Unreadable, "mend this line, or export the BVH file again")
        };
        vec![
            Diagnostic::new(Severity::Error, code, path, fault.message, hint).at(&text, fault.span),
        ]
        .into()
    })
}

/// The pairs of names in the file that [`Options::map`] names.
pub(crate) fn read_map(options: &Options) -> Result<Vec<(String, String)>, Error> {
    let Some(path) = &options.map else { return Ok(options.retarget.map.clone()) };
    let text = text(path)?;
    let pair = |line: &str| {
        let halves = line
            .split_once('=')
            .or(line.split_once(char::is_whitespace))
            .map(|(one, other)| (one.trim().to_owned(), other.trim().to_owned()));
        halves.filter(|(one, other)| !one.is_empty() && !other.is_empty()).ok_or_else(|| {
            let start = line.as_ptr() as usize - text.as_ptr() as usize;
            let fault = Diagnostic::new(
                Severity::Error,
                Code::Incomplete,
                path,
                "expected two names",
                "write a line such as `joint7 = LeftLowerArm`",
            );
            vec![fault.at(&text, start..start + line.len())].into()
        })
    };
    let lines = text
        .split(['\r', '\n'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(pair).chain(options.retarget.map.iter().cloned().map(Ok)).collect()
}

/// Reads motions for one character, and notes what there is to tell of them.
pub(crate) struct Borrower<'a> {
    options: &'a Options,
    pub matches: Vec<Matched>,
    pub inputs: Vec<PathBuf>,
}

/// The clips of `from` on the nodes of `to`, if those are the same skeleton.
fn copied(from: &Skin, to: &Skin) -> Option<Vec<Clip>> {
    let by_name: std::collections::HashMap<_, _> =
        from.nodes.iter().map(|node| &node.name).zip(0..).collect();
    let found: Vec<Option<usize>> =
        to.nodes.iter().map(|node| by_name.get(&node.name).copied()).collect();
    let pairs = || {
        to.nodes.iter().zip(&found).filter_map(|(own, found)| Some((own, &from.nodes[(*found)?])))
    };
    let longest = to.nodes.iter().map(|node| node.rest.translation.length()).fold(0.0, f32::max);
    let scale = from.metres_per_unit / to.metres_per_unit;
    let alike = pairs()
        .filter(|(own, its)| {
            own.rest.translation.distance(its.rest.translation * scale) <= SAME_BONES * longest
        })
        .count();
    let frame = |its: &skinning::Keyframe| {
        let mut frame = to.rest();
        for (place, found) in frame.nodes.iter_mut().zip(&found) {
            if let Some(found) = *found {
                *place = skinning::Transform {
                    translation: its.nodes[found].translation * scale,
                    ..its.nodes[found]
                };
            }
        }
        frame
    };
    let clips = from
        .clips
        .iter()
        .map(|clip| Clip::new(&clip.name, clip.rate, clip.frames.iter().map(frame).collect()));
    // A root or two may be named or placed otherwise.
    (10 * alike > 8 * to.nodes.len() || alike == to.nodes.len()).then(|| clips.collect())
}

fn starts_with_a_jump(clip: &Clip) -> bool {
    let step = |pair: &[skinning::Keyframe]| {
        pair[0]
            .nodes
            .iter()
            .zip(&pair[1].nodes)
            .map(|(a, b)| a.rotation.angle_between(b.rotation))
            .sum::<f32>()
    };
    let steps: Vec<_> = clip.frames.windows(2).take(8).map(step).collect();
    steps.len() == 8 && steps[0] > 1.0 && steps[1..].iter().all(|&later| steps[0] > 8.0 * later)
}

impl<'a> Borrower<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, matches: Vec::new(), inputs: options.map.iter().cloned().collect() }
    }

    fn open(&mut self, path: &Path) -> Result<Skin, Error> {
        self.inputs.push(path.into());
        let skin = if Kind::of(path) == Kind::Bvh {
            read_bvh(path)?
        } else {
            Baked::at_rate(path, self.options.retarget.rate)?.skin
        };
        if skin.clips.is_empty() {
            return Err(Finding::error(
                Code::NoEffect.name(),
                path,
                "this file has no clips",
                "export it with its animation",
            )
            .into());
        }
        Ok(skin)
    }

    fn retarget(
        &mut self,
        path: &Path,
        source: &Skin,
        target: &Deformer,
    ) -> Result<Vec<Motion>, Error> {
        let mut options = self.options.retarget.clone();
        options.map = read_map(self.options)?;
        let explain = |error: RetargetError| {
            let (code, hint) = match error {
                RetargetError::TooLong(_) => (Code::Limit.name(), "take a part of it with --range"),
                RetargetError::Range(_) => {
                    (Code::NoMatch.name(), "--range counts this file's own frames, from 0")
                }
                RetargetError::NotFinite => ("not-finite", "look for a huge number"),
                _ => (
                    Code::NoMatch.name(),
                    "name the joints in a --map file, with lines such as `joint7 = LeftLowerArm`; `sinew info --json` lists a file's joints",
                ),
            };
            Finding::error(code, path, error, hint)
        };
        let done: Vec<Retargeted> = source
            .clips
            .iter()
            .map(|clip| skinning::retarget(source, clip, target, &options))
            .collect::<Result<_, _>>()
            .map_err(explain)?;
        let keeps_start = options.range.is_none_or(|[first, _]| first == 0) && !options.looped;
        let matched = Matched {
            path: path.into(),
            pairs: done[0].pairs.clone(),
            starts_with_a_jump: keeps_start && starts_with_a_jump(&source.clips[0]),
        };
        if !self.matches.contains(&matched) {
            self.matches.push(matched);
        }
        Ok(done.into_iter().map(|done| done.motion).collect())
    }

    pub fn for_rig(&mut self, path: &Path, target: &Deformer) -> Result<Vec<Motion>, Error> {
        let source = self.open(path)?;
        self.retarget(path, &source, target)
    }

    /// Clips of the same skeleton are taken as they are.
    pub fn for_skin(
        &mut self,
        path: &Path,
        skin: &Skin,
        rigged: &skinning::Rigged,
    ) -> Result<Vec<Clip>, Error> {
        let source = self.open(path)?;
        let is_plain = self.options.map.is_none()
            && self.options.retarget == Options::default().retarget
            && Kind::of(path).is_baked();
        if let Some(clips) = copied(&source, skin).filter(|_| is_plain) {
            return Ok(clips);
        }
        let motions = self.retarget(path, &source, &deformer(&rigged.rig, path)?)?;
        Ok(motions.iter().map(|motion| rigged.clip(motion)).collect())
    }
}

/// [`Figure::load`], but BVH files and models may be among the files to apply. They are applied after
/// the others, and of `options` only the settings for retargeting count.
///
/// # Errors
/// If a file is missing or faulty, or too few joints match.
pub fn load_figure(
    path: &Path,
    load: &LoadOptions,
    options: &Options,
) -> Result<(Figure, Vec<Matched>), Error> {
    let (mut load, mut borrower) = (load.clone(), Borrower::new(options));
    let foreign: Vec<_> = load.apply.extract_if(.., |path| Kind::of(path) != Kind::Poser).collect();
    let mut figure = Figure::load(path, &load)?;
    for motion in foreign {
        let poses = borrower.for_rig(&motion, &deformer(&figure.rig, path)?)?.remove(0).poses;
        let past = || {
            Error::Usage(format!(
                "there is no frame {}; the frames go from 0 to {}",
                load.frame,
                poses.len() - 1
            ))
        };
        let mut dials = figure.rig.dials.to_vec();
        dials
            .iter_mut()
            .zip(&poses.get(load.frame as usize).ok_or_else(past)?.0)
            .for_each(|(dial, &value)| dial.value = value);
        figure.rig.dials = Dials::new(dials);
    }
    figure.inputs.extend(borrower.inputs);
    Ok((figure, borrower.matches))
}
