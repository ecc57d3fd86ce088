//! Poses and clips that were made for another skeleton: BVH, and the clips of other models.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Diagnostic, Figure, Library, LoadOptions, Severity};
use skin_io::bvh;
use skinning::{Agreement, Clip, Deformer, Dials, RetargetError, Retargeted, Skin};

use crate::input::{read, stem};
use crate::stage::deformer;
use crate::{Baked, Error, Finding, Kind, Options, text};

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
    /// Each of its clips by name, with how well the figure follows it, if both are human.
    pub agreements: Vec<(String, Agreement)>,
}

/// A BVH file, as a skin that has nodes and one clip but no surface.
///
/// # Errors
/// If it cannot be read, is faulty, or is past a limit.
pub fn read_bvh(path: &Path) -> Result<Skin, Error> {
    Ok(read_bvh_with_warnings(path)?.0)
}

/// As [`read_bvh`], with the slips in the file that were passed over.
///
/// # Errors
/// As [`read_bvh`].
pub fn read_bvh_with_warnings(path: &Path) -> Result<(Skin, Vec<Diagnostic>), Error> {
    read_bvh_in(path, &Library::default())
}

/// As [`read_bvh_with_warnings`], in the library's code page.
///
/// # Errors
/// As [`read_bvh`].
pub fn read_bvh_in(path: &Path, library: &Library) -> Result<(Skin, Vec<Diagnostic>), Error> {
    let text = text::read(path, library)?;
    let diagnostic = |severity: Severity, fault: bvh::Fault| {
        let (code, hint) = match severity {
            Severity::Warning => (
                Code::Incomplete,
                "every frame that is there is read, without a last number that is too many",
            ),
            _ if fault.is_limit => (Code::Limit, "split the motion into shorter files"),
            _ => (Code::Unreadable, "mend this line, or export the BVH file again"),
        };
        Diagnostic::new(severity, code, path, fault.message, hint).at(&text, fault.span)
    };
    let (skin, slips) = bvh::read_leniently(&text, &stem(path))
        .map_err(|fault| vec![diagnostic(Severity::Error, fault)])?;
    Ok((skin, slips.into_iter().map(|slip| diagnostic(Severity::Warning, slip)).collect()))
}

/// The pairs of names in the file that [`Options::map`] names, and then the options' own.
pub(crate) fn read_map(options: &Options) -> Result<Vec<(String, String)>, Error> {
    let Some(path) = &options.map else { return Ok(options.retarget.map.clone()) };
    let text = text::read(path, &options.library)?;
    let mut map = Vec::new();
    for (line, span) in text::lines(&text) {
        let halves = line.split_once('=').or(line.split_once(char::is_whitespace));
        let (one, other) = halves.unwrap_or_default();
        let (one, other) = (one.trim(), other.trim());
        if one.is_empty() || other.is_empty() {
            let message = "expected two names";
            let hint = "write a line such as `joint7 = LeftLowerArm`";
            let fault = Diagnostic::new(Severity::Error, Code::Incomplete, path, message, hint);
            return Err(vec![fault.at(&text, span)].into());
        }
        map.push((one.to_owned(), other.to_owned()));
    }
    map.extend_from_slice(&options.retarget.map);
    Ok(map)
}

pub(crate) fn is_poser_pose(path: &Path) -> bool {
    Kind::of(path) == Kind::Poser
}

/// Whether the file's clips play only on the skeleton that they were written for.
pub(crate) fn is_for_one_skeleton(path: &Path) -> bool {
    Kind::of(path) == Kind::Clips
}

/// Whether a clip needs no retargeting, if its skeleton is the character's.
pub(crate) fn may_be_copied(path: &Path, clip: &Clip, options: &Options) -> bool {
    let (asked, usual) = (&options.retarget, Options::default().retarget);
    let has_map = options.map.is_some() || !asked.map.is_empty();
    Kind::of(path) != Kind::Bvh && !has_map && [usual.rate, clip.rate].contains(&asked.rate)
}

/// Reads motions for one character, and notes what there is to tell of them.
pub(crate) struct Borrower<'a> {
    options: &'a Options,
    /// The `.snw` files that a `.sna` file may have been made for.
    pub models: Vec<&'a [u8]>,
    pub matches: Vec<Matched>,
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// Whether a file was sampled at the options' rate.
    pub was_resampled: bool,
}

/// Whether the first step between frames is large, and far larger than those after it.
fn starts_with_a_jump(clip: &Clip) -> bool {
    const STEPS: usize = 8;
    const LEAST_RADIANS: f32 = 1.0;
    const LEAST_RATIO: f32 = 8.0;
    let step = |pair: &[skinning::Keyframe]| {
        pair[0]
            .nodes
            .iter()
            .zip(&pair[1].nodes)
            .map(|(a, b)| a.rotation.angle_between(b.rotation))
            .sum::<f32>()
    };
    let steps: Vec<_> = clip.frames.windows(2).take(STEPS).map(step).collect();
    steps.len() == STEPS
        && steps[0] > LEAST_RADIANS
        && steps[1..].iter().all(|&later| steps[0] > LEAST_RATIO * later)
}

impl<'a> Borrower<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            models: Vec::new(),
            matches: Vec::new(),
            inputs: Vec::new(),
            warnings: Vec::new(),
            was_resampled: false,
        }
    }

    /// A BVH file, a `.sna` file or a model, with at least one clip.
    pub fn open(&mut self, path: &Path) -> Result<Skin, Error> {
        self.inputs.push(path.into());
        self.was_resampled |= Kind::of(path) == Kind::Gltf;
        let skin = match Kind::of(path) {
            Kind::Bvh => {
                let (skin, mut slips) = read_bvh_in(path, &self.options.library)?;
                slips.retain(|slip| !self.warnings.contains(slip));
                self.warnings.extend(slips);
                skin
            }
            Kind::Clips => skin_io::packed::read_clips(&read(path)?, &self.models)
                .map_err(|error| Error::of_skin_io(path, error))?,
            _ => Baked::at_rate(path, self.options.retarget.rate)?.skin,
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

    /// One of the source's clips on the target's rig.
    pub fn retarget(
        &mut self,
        path: &Path,
        source: &Skin,
        clip: &Clip,
        target: &Deformer,
    ) -> Result<Retargeted, Error> {
        let mut options = self.options.retarget.clone();
        options.map = read_map(self.options)?;
        let done = skinning::retarget(source, clip, target, &options).map_err(|error| {
            explain(path, clip, error, || skinning::guess_map(source, clip, target, &options))
        })?;
        if self.matches.iter().all(|matched| matched.path != path) {
            let keeps_start = options.range.is_none_or(|[first, _]| first == 0) && !options.looped;
            self.matches.push(Matched {
                path: path.into(),
                pairs: done.pairs.clone(),
                starts_with_a_jump: keeps_start && starts_with_a_jump(clip),
                agreements: Vec::new(),
            });
        }
        if let Some(agreement) = done.agreement
            && let Some(matched) = self.matches.iter_mut().find(|matched| matched.path == path)
        {
            let own = (clip.name.clone(), agreement);
            if !matched.agreements.contains(&own) {
                matched.agreements.push(own);
            }
        }
        Ok(done)
    }
}

/// The lines of a map file. A joint that was not found has a line to fill in.
fn map_text(map: &[(String, String)]) -> String {
    let line = |(joint, name): &(String, String)| match joint.ends_with('/') {
        true => format!("\n# {joint}? = {name}"),
        false => format!("\n{joint} = {name}"),
    };
    map.iter().map(line).collect()
}

fn explain(
    path: &Path,
    clip: &Clip,
    error: RetargetError,
    guess: impl FnOnce() -> Vec<(String, String)>,
) -> Finding {
    let (code, hint) = match error {
        RetargetError::TooLong(_) => (Code::Limit.name(), "take a part of it with --range".into()),
        RetargetError::Range(_) => {
            (Code::NoMatch.name(), "--range counts this file's own frames, from 0".into())
        }
        RetargetError::NotFinite => ("not-finite", "look for a huge number".into()),
        RetargetError::Map(_) => (
            Code::NoMatch.name(),
            "a line of a --map file is like `joint7 = LeftLowerArm`; \
             `sinew info --json` lists a file's joints"
                .into(),
        ),
        _ => (
            Code::NoMatch.name(),
            format!(
                "correct these lines, and give them as a --map file; \
                 `sinew info --json` lists a file's joints{}",
                map_text(&guess())
            ),
        ),
    };
    match error {
        RetargetError::Mismatch(_) => {
            Finding::error(code, path, format!("`{}`: {error}", clip.name), hint)
        }
        _ => Finding::error(code, path, error, hint),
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
    let options = &Options { library: load.library.clone(), ..options.clone() };
    let (mut load, mut borrower) = (load.clone(), Borrower::new(options));
    let foreign: Vec<_> = load.apply.extract_if(.., |path| Kind::of(path) != Kind::Poser).collect();
    let mut figure = Figure::load(path, &load)?;
    for motion in foreign {
        let (source, target) = (borrower.open(&motion)?, deformer(&figure.rig, path)?);
        let poses = borrower.retarget(&motion, &source, &source.clips[0], &target)?.motion.poses;
        drop(target);
        let Some(pose) = poses.get(load.frame as usize) else {
            return Err(Error::no_frame(load.frame as usize, poses.len() - 1));
        };
        let mut dials = figure.rig.dials.to_vec();
        for (dial, &value) in dials.iter_mut().zip(&pose.0) {
            dial.value = value;
        }
        figure.rig.dials = Dials::new(dials);
    }
    figure.warnings.extend(borrower.warnings);
    figure.inputs.extend(options.map.iter().cloned().chain(borrower.inputs));
    Ok((figure, borrower.matches))
}
