//! Sets a character's morphs, and chooses those that the output keeps.

use std::collections::BTreeSet;
use std::path::Path;

use skinning::{DialId, Dials, Motion, Rig, Skin};

use super::{Body, Character, turns};
use crate::patterns::{chosen, matching, no_match};
use crate::{Error, Profile};

impl Character {
    /// Bakes morph targets into a skin's shape. A rig is built with its dials set.
    pub(super) fn set_targets(&mut self, settings: &[(String, f32)]) -> Result<(), Error> {
        let Some(skin) = self.skin() else { return Ok(()) };
        let names = target_names(skin);
        let mut weights = vec![0.0; names.len()];
        for (pattern, value) in settings {
            for at in chosen(&self.path, std::slice::from_ref(pattern), &names, "morph target")? {
                weights[at] = value - self.saved_weights.get(at).unwrap_or(&0.0);
            }
        }
        if let Some(skin) = self.skin_mut() {
            skin.bake_targets(&weights);
        }
        Ok(())
    }

    /// Keeps as morphs only those that match. With no patterns, an output that cannot hold them all
    /// keeps only those that a clip or an example turns.
    pub(super) fn choose_morphs(
        &mut self,
        patterns: Option<&[String]>,
        profile: &Profile,
    ) -> Result<(), Error> {
        let kept: Vec<_> = match (&mut self.body, patterns) {
            (Body::Rig(rig), Some(patterns)) if profile.targets || profile.chosen_morphs => {
                return choose_dials(&self.path, patterns, rig);
            }
            (Body::Rig(rig), None) if profile.chosen_morphs => {
                let motions = self.animation.get().into_iter().flatten().chain(&self.examples);
                keep_turned_dials(rig, &Vec::from_iter(motions));
                return Ok(());
            }
            (Body::Skin(skin, _), Some(patterns)) => {
                matching(&self.path, patterns, &target_names(skin), "morph target")?
            }
            (Body::Skin(skin, _), None) if !profile.targets => {
                let examples: &[Motion] = if profile.chosen_morphs { &self.examples } else { &[] };
                let poses = Vec::from_iter(examples.iter().flat_map(|motion| &motion.poses));
                // The targets' dials are the last of a skin's.
                let is_turned = |at| {
                    skin.clips.iter().any(|clip| turns(clip, at))
                        || poses.iter().any(|it| it.0[it.0.len() - skin.targets.len() + at] != 0.0)
                };
                let idle = (0..skin.targets.len()).filter(|&at| !is_turned(at));
                self.dropped_targets = idle.map(|at| skin.targets[at].clone()).collect();
                (0..skin.targets.len()).map(is_turned).collect()
            }
            _ => return Ok(()),
        };
        if kept.contains(&false) {
            self.retain_targets(&kept);
        }
        Ok(())
    }

    fn retain_targets(&mut self, kept: &[bool]) {
        if let Some(skin) = self.skin_mut() {
            skin.retain_targets(|at| kept[at]);
        }
        // The targets' dials are the last of a skin's.
        let motions = self.examples.iter_mut().chain(&mut self.shown);
        for pose in motions.flat_map(|motion| &mut motion.poses) {
            let weights = pose.0.split_off(pose.0.len() - kept.len());
            pose.0.extend(weights.iter().zip(kept).filter(|(_, kept)| **kept).map(|(w, _)| w));
        }
    }

    /// The dials of the morphs that were kept, but for those that only correct the bending.
    pub fn morph_dials(&self) -> Vec<DialId> {
        if let Some((skin, rigged)) = self.skin().zip(self.rigged()) {
            let own = (0..skin.targets.len()).filter(|&at| skin.targets[at].drive.is_none());
            return own.map(|at| rigged.target_dial(at)).collect();
        }
        let dials = self.rig().dials.iter().zip(0..);
        dials.filter(|(dial, _)| dial.for_users).map(|(_, at)| DialId(at)).collect()
    }
}

/// Leaves to users only the dials that one of the `motions` turns.
fn keep_turned_dials(rig: &mut Rig, motions: &[&Motion]) {
    let mut dials = rig.dials.to_vec();
    for (index, dial) in dials.iter_mut().enumerate().filter(|(_, dial)| dial.for_users) {
        let mut poses = motions.iter().flat_map(|motion| &motion.poses);
        dial.for_users = poses.any(|pose| pose.0[index] != dial.value);
    }
    rig.dials = Dials::new(dials);
}

fn target_names(skin: &Skin) -> Vec<&str> {
    skin.targets.iter().map(|target| target.name.as_str()).collect()
}

/// Leaves to users only the dials that match, by name or by label.
fn choose_dials(path: &Path, patterns: &[String], rig: &mut Rig) -> Result<(), Error> {
    let offered: Vec<_> = rig.dials.iter().filter(|dial| dial.for_users).collect();
    let mut wanted = BTreeSet::new();
    for pattern in patterns {
        let found = poser_figure::dials_matching(path, &offered, pattern)?;
        if found.is_empty() {
            let names: Vec<_> = offered.iter().map(|dial| dial.name.as_str()).collect();
            return Err(no_match(path, pattern, &names, "dial"));
        }
        wanted.extend(found);
    }
    let mut dials = rig.dials.to_vec();
    for (index, dial) in dials.iter_mut().filter(|dial| dial.for_users).enumerate() {
        dial.for_users = wanted.contains(&index);
    }
    rig.dials = Dials::new(dials);
    Ok(())
}
