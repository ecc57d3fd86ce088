//! Poses and clips that were made for another skeleton: BVH, and the clips of other models.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Diagnostic, Figure, LoadOptions, Severity};
use skin_io::bvh;
use skinning::{Agreement, Clip, Deformer, Dials, RetargetError, Retargeted, Rig, Role, Skin};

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
    /// Each of its clips by name, with how well the figure follows it, if both are human.
    pub agreements: Vec<(String, Agreement)>,
}

/// Text in any of Unicode's encodings that has a byte order mark, or else in UTF-8.
pub(crate) fn text(path: &Path) -> Result<String, Error> {
    let bytes = poser_syntax::gzip::decompress(read(path)?)
        .map_err(|problem| vec![Diagnostic::of_problem(&problem, path, &[])])?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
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
    let text = text(path)?;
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

pub(crate) fn is_poser_pose(path: &Path) -> bool {
    Kind::of(path) == Kind::Poser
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

/// A clip of `from` on the nodes of `to`, if those are the same skeleton.
pub(crate) fn copied(from: &Skin, clip: &Clip, to: &Skin) -> Option<Clip> {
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
    // A root or two may be named or placed otherwise.
    let is_same = 10 * alike > 8 * to.nodes.len() || alike == to.nodes.len();
    if !is_same {
        return None;
    }
    let mut copy = Clip::new(&clip.name, clip.rate, clip.frames.iter().map(frame).collect());
    copy.events.clone_from(&clip.events);
    Some(copy)
}

fn weight(frame: &skinning::Keyframe, target: usize) -> f32 {
    frame.weights.get(target).copied().unwrap_or(0.0)
}

/// Whether the clip turns the morph target of this index.
pub(crate) fn turns(clip: &Clip, target: usize) -> bool {
    clip.frames.iter().any(|frame| weight(frame, target) != 0.0)
}

/// Gives `copy` the clip's weights for the targets of the same name. Returns the names of the others
/// that it turns, but for correctives, which belong to their own skin.
pub(crate) fn copy_weights(from: &Skin, clip: &Clip, to: &Skin, copy: &mut Clip) -> Vec<String> {
    let mut unplayed = Vec::new();
    for (at, target) in from.targets.iter().enumerate().filter(|(at, _)| turns(clip, *at)) {
        let is_twin = |own: &skinning::Target| own.name == target.name && own.drive == target.drive;
        let twins: Vec<_> =
            (0..to.targets.len()).filter(|&own| is_twin(&to.targets[own])).collect();
        // Several meshes may each have a target of one name.
        let nth = from.targets[..at].iter().filter(|earlier| is_twin(earlier)).count();
        if let Some(&own) = twins.get(nth) {
            for (frame, source) in copy.frames.iter_mut().zip(&clip.frames) {
                frame.weights.resize(to.targets.len(), 0.0);
                frame.weights[own] = weight(source, at);
            }
        } else if target.drive.is_none() {
            unplayed.push(target.name.clone());
        }
    }
    unplayed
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
                let (skin, mut slips) = read_bvh_with_warnings(path)?;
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
        for matched in self.matches.iter_mut().filter(|matched| matched.path == path) {
            let own = done.agreement.map(|agreement| (clip.name.clone(), agreement));
            let new = own.filter(|own| !matched.agreements.contains(own));
            matched.agreements.extend(new);
        }
        Ok(done)
    }
}

/// Turns the rig's morphs in a retargeted motion as the clip turns the targets of the same name.
/// Returns the names of those that the rig lacks.
pub(crate) fn turn_morphs(
    source: &Skin,
    clip: &Clip,
    rig: &Rig,
    done: &mut Retargeted,
) -> Vec<String> {
    let mut unplayed = Vec::new();
    for (at, target) in source.targets.iter().enumerate() {
        if target.drive.is_some() || !turns(clip, at) {
            continue;
        }
        let is_twin = |&dial: &usize| {
            let skinning::Dial { name, for_users, .. } = &rig.dials[dial];
            let bare = name.split_once('/').map(|(_, name)| name);
            *for_users && (*name == target.name || bare == Some(&target.name))
        };
        let nth = source.targets[..at].iter().filter(|earlier| earlier.name == target.name).count();
        let Some(dial) = (0..rig.dials.len()).filter(is_twin).nth(nth) else {
            unplayed.push(target.name.clone());
            continue;
        };
        for (pose, time) in done.motion.poses.iter_mut().zip(&done.source_frames) {
            let [before, after] =
                [time.floor(), time.ceil()].map(|frame| weight(&clip.frames[frame as usize], at));
            pose.0[dial] = rig.dials[dial].value + before + (after - before) * time.fract() as f32;
        }
    }
    unplayed
}

/// Lets the corrective targets of `skin` follow their joints in a clip that was made without them.
pub(crate) fn drive_correctives(skin: &Skin, clip: &mut Clip) {
    let corrective = |(index, target): (usize, &skinning::Target)| {
        let drive = target.drive.clone()?;
        let joint =
            skin.nodes.iter().position(|node| node.role() == (&drive.joint, Role::Joint))?;
        Some((index, joint, drive))
    };
    let correctives: Vec<_> = skin.targets.iter().enumerate().filter_map(corrective).collect();
    if correctives.is_empty() {
        return;
    }
    for frame in &mut clip.frames {
        let angles = skin.angles(frame);
        frame.weights.resize(skin.targets.len(), 0.0);
        for (target, joint, drive) in &correctives {
            frame.weights[*target] = angles[*joint].map_or(0.0, |angles| drive.weight(angles));
        }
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
    let (mut load, mut borrower) = (load.clone(), Borrower::new(options));
    let foreign: Vec<_> = load.apply.extract_if(.., |path| Kind::of(path) != Kind::Poser).collect();
    let mut figure = Figure::load(path, &load)?;
    for motion in foreign {
        let (source, target) = (borrower.open(&motion)?, deformer(&figure.rig, path)?);
        let poses = borrower.retarget(&motion, &source, &source.clips[0], &target)?.motion.poses;
        drop(target);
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
    figure.warnings.extend(borrower.warnings);
    figure.inputs.extend(options.map.iter().cloned().chain(borrower.inputs));
    Ok((figure, borrower.matches))
}
