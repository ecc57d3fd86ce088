//! Chooses a character's clips, brings in those of other files, and trims them.

use std::path::{Path, PathBuf};

use poser_figure::Code;
use skinning::{Clip, Deformer, Motion, SameSkeleton, Skin};

use super::{Body, Character, UnplayedMorphs, transfer};
use crate::motions::{self, Borrower};
use crate::patterns::chosen;
use crate::stage::deformer;
use crate::{Error, Finding, Options};

/// A clip of another file, in the character's terms.
enum Take {
    /// The values of its rig's dials.
    Poses(Motion),
    /// The places of its skin's nodes.
    Frames(Clip),
}

/// A file of poses or clips.
enum MotionFile {
    /// It names the character's own dials.
    Dials(Motion),
    /// It has a skeleton of its own.
    Skeleton(Skin),
}

impl MotionFile {
    fn clip_names(&self) -> Vec<&str> {
        match self {
            Self::Dials(motion) => vec![&motion.name],
            Self::Skeleton(skin) => skin.clips.iter().map(|clip| clip.name.as_str()).collect(),
        }
    }
}

/// Brings the motions of other files to one character.
struct Importer<'a> {
    character: &'a Character,
    deformer: Deformer<'a>,
    options: &'a Options,
    borrower: Borrower<'a>,
    warnings: &'a mut Vec<Finding>,
}

/// The clips of some files.
#[derive(Default)]
struct Imported {
    takes: Vec<Take>,
    /// For each, whether it was retargeted.
    retargeted: Vec<bool>,
    unplayed: Vec<UnplayedMorphs>,
    /// The names of those whose events retargeting left behind.
    lost_events: Vec<String>,
}

/// One clip of a file that has a skeleton of its own.
struct Transferred {
    take: Take,
    is_retargeted: bool,
    /// The names of the morph targets that it no longer turns.
    unplayed: Vec<String>,
}

impl Character {
    pub(super) fn choose_own_clips(&mut self, patterns: Option<&[String]>) -> Result<(), Error> {
        let Some((skin, patterns)) = self.skin().zip(patterns) else { return Ok(()) };
        let names: Vec<_> = skin.clips.iter().map(|clip| clip.name.as_str()).collect();
        let chosen = chosen(&self.path, patterns, &names, "clip")?;
        if let Some(skin) = self.skin_mut() {
            skin.clips = chosen.into_iter().map(|at| skin.clips[at].clone()).collect();
        }
        self.untouched_niff = None;
        Ok(())
    }

    /// Adds the clips to write, the examples, and the poses to show.
    pub(super) fn add_motions(
        &mut self,
        options: &Options,
        skeleton: Option<&[u8]>,
        warnings: &mut Vec<Finding>,
    ) -> Result<(), Error> {
        self.inputs.extend(options.map.iter().cloned());
        if options.motion_files().next().is_none() {
            return Ok(());
        }
        let mut importer = Importer {
            character: self,
            deformer: deformer(self.rig(), &self.path)?,
            options,
            borrower: Borrower::new(options),
            warnings,
        };
        importer.borrower.models = self.packed.as_deref().into_iter().chain(skeleton).collect();
        let animation = importer.import(&options.animate, options.animate_clips.as_deref())?;
        let brings_skeleton = !options.animate.iter().all(|path| motions::is_poser_pose(path));
        let examples = importer.import(&options.fit, None)?.takes;
        let shown = importer.import(&options.shown, None)?.takes;
        let Borrower { matches, inputs, was_resampled, warnings: slips, .. } = importer.borrower;
        warnings.extend(slips.into_iter().map(Finding::from));
        self.matches.extend(matches);
        self.inputs.extend(inputs);
        self.was_resampled |= was_resampled;
        self.unplayed_morphs = animation.unplayed;
        self.clips_with_events = animation.lost_events;
        let own = self.skin().map_or(0, |skin| skin.clips.len());
        self.spared_by_trim = [vec![brings_skeleton; own], animation.retargeted].concat();
        self.append(animation.takes);
        self.examples = examples.into_iter().map(|take| self.motion(take)).collect();
        self.shown = shown.into_iter().map(|take| self.motion(take)).collect();
        Ok(())
    }

    fn motion(&self, take: Take) -> Motion {
        match take {
            Take::Poses(motion) => motion,
            Take::Frames(clip) => self.rigged().expect("only a skin has frames").motion(&clip),
        }
    }

    fn clip(&self, take: Take) -> Clip {
        match take {
            Take::Poses(motion) => self.rigged().expect("only a skin has frames").clip(&motion),
            Take::Frames(clip) => clip,
        }
    }

    fn append(&mut self, takes: Vec<Take>) {
        if takes.is_empty() {
            return;
        }
        if let Body::Rig(_) = self.body {
            let mut motions = self.animation.take().unwrap_or_default();
            motions.extend(takes.into_iter().map(|take| self.motion(take)));
            self.animation = motions.into();
        } else {
            let mut clips: Vec<_> = takes.into_iter().map(|take| self.clip(take)).collect();
            let skin = self.skin_mut().expect("a body is a rig or a skin");
            clips.iter_mut().for_each(|clip| transfer::drive_correctives(skin, clip));
            skin.clips.extend(clips);
        }
        self.untouched_niff = None;
    }

    /// The range, the loop and the spot are for the clips to write. Retargeting has applied them to
    /// its own, and a model's clips stay whole where `--animate` brings another skeleton's.
    pub(super) fn trim_animation(&mut self, options: &Options) -> Result<(), Error> {
        let asked = &options.retarget;
        if asked.range.is_none() && !asked.looped && !asked.on_the_spot {
            return Ok(());
        }
        self.was_trimmed = !self.matches.is_empty();
        let stays = |(at, motion): (usize, &Motion)| {
            motion.poses.len() == 1 || self.spared_by_trim.get(at) == Some(&true)
        };
        if self.animation().iter().enumerate().all(stays) {
            return Ok(());
        }
        let trim = |(at, motion): (usize, &Motion)| {
            if stays((at, motion)) {
                let own = self.skin().map(|skin| Take::Frames(skin.clips[at].clone()));
                return Ok(own.unwrap_or_else(|| Take::Poses(motion.clone())));
            }
            let trimmed = skinning::trim(self.rig(), motion, asked).map_err(|error| {
                let message = format!("{error} of `{}`", motion.name);
                let hint = "--range counts each clip's frames from 0; --clips leaves clips out";
                Finding::error(Code::NoMatch.name(), &self.path, message, hint)
            });
            Ok(Take::Poses(trimmed?))
        };
        let takes = self.animation().iter().enumerate().map(trim).collect::<Result<_, Error>>()?;
        self.replace_animation(takes);
        self.was_trimmed = true;
        Ok(())
    }

    fn replace_animation(&mut self, takes: Vec<Take>) {
        let count = self.animation().len();
        self.append(takes);
        if let Some(skin) = self.skin_mut() {
            skin.clips.drain(..count);
        } else if let Some(motions) = self.animation.get_mut() {
            motions.drain(..count);
        }
    }
}

impl Importer<'_> {
    /// The clips of these files that match, or all of them.
    fn import(
        &mut self,
        paths: &[PathBuf],
        patterns: Option<&[String]>,
    ) -> Result<Imported, Error> {
        let files = paths.iter().map(|path| self.read(path)).collect::<Result<Vec<_>, _>>()?;
        let (mut names, mut places) = (Vec::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            let own = file.clip_names();
            places.extend((0..own.len()).map(|clip| (index, clip)));
            names.extend(own);
        }
        let order = match patterns.zip(paths.first()) {
            Some((patterns, path)) => chosen(path, patterns, &names, "clip that --animate brings")?,
            None => (0..names.len()).collect(),
        };
        let mut imported = Imported::default();
        for (index, clip) in order.into_iter().map(|at| places[at]) {
            let path = &paths[index];
            match &files[index] {
                MotionFile::Dials(motion) => {
                    imported.takes.push(Take::Poses(motion.clone()));
                    imported.retargeted.push(false);
                }
                MotionFile::Skeleton(source) => {
                    let clip = &source.clips[clip];
                    let done = self.transfer(path, source, clip)?;
                    imported.takes.push(done.take);
                    imported.retargeted.push(done.is_retargeted);
                    if done.is_retargeted && !clip.events.is_empty() {
                        imported.lost_events.push(clip.name.clone());
                    }
                    if !done.unplayed.is_empty() {
                        let (path, clip) = (path.clone(), clip.name.clone());
                        imported.unplayed.push(UnplayedMorphs {
                            path,
                            clip,
                            targets: done.unplayed,
                        });
                    }
                }
            }
        }
        Ok(imported)
    }

    fn read(&mut self, path: &Path) -> Result<MotionFile, Error> {
        if let Some(motion) = self.character.native_motions.get(path) {
            return Ok(MotionFile::Dials(motion.clone()));
        }
        if !motions::is_poser_pose(path) {
            return self.borrower.open(path).map(MotionFile::Skeleton);
        }
        let (motion, found) =
            poser_figure::motion_for(self.character.rig(), path, &self.options.library)?;
        self.warnings.extend(found.into_iter().map(Finding::from));
        if self.character.has_authoring_skeleton {
            let message = "glTF joints have no order of axes, \
                           so one that this pose turns about two axes may point wrongly";
            let hint = "pose the Poser figure itself, \
                        or write the pose as a .glb clip from that figure and give that";
            self.warnings.push(Finding::warning(Code::Unsupported.name(), path, message, hint));
        }
        self.borrower.inputs.push(path.into());
        Ok(MotionFile::Dials(motion))
    }

    /// Copies a clip of the same skeleton, and retargets any other.
    fn transfer(&mut self, path: &Path, source: &Skin, clip: &Clip) -> Result<Transferred, Error> {
        let may_be_copied = motions::may_be_copied(path, clip, self.options);
        if may_be_copied
            && let Some(skin) = self.character.skin()
            && let Some(mut copy) = transfer::copied(source, clip, skin)
        {
            let unplayed = transfer::copy_weights(source, clip, skin, &mut copy);
            return Ok(Transferred { take: Take::Frames(copy), is_retargeted: false, unplayed });
        }
        let same =
            SameSkeleton::new(source, self.deformer.rig()).ok().filter(|same| same.plays(clip));
        let is_for_one_skeleton = motions::is_for_one_skeleton(path);
        if same.is_none() && is_for_one_skeleton {
            return Err(Error::of_skin_io(path, packed_format::Fault::OtherSkeleton.into()));
        }
        let keeps_frames =
            may_be_copied && (is_for_one_skeleton || self.character.skin().is_some());
        let (mut done, is_retargeted) = match same {
            Some(same) if keeps_frames => (same.motion(clip), false),
            _ => (self.borrower.retarget(path, source, clip, &self.deformer)?, true),
        };
        let unplayed = transfer::turn_morphs(source, clip, self.deformer.rig(), &mut done);
        Ok(Transferred { take: Take::Poses(done.motion), is_retargeted, unplayed })
    }
}
