//! Hides pieces of a character, sets and chooses its morphs, and resizes it.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use poser_figure::Code;
use skinning::{Dials, Mesh, Player, Rig, Skin};
use wildmatch::WildMatch;

use super::{Body, Character};
use crate::stage::deformer;
use crate::{Error, Finding, Profile};

impl Character {
    /// Removes the triangles of the pieces and materials that match.
    pub(super) fn hide(&mut self, patterns: &[String]) -> Result<(), Error> {
        if patterns.is_empty() {
            return Ok(());
        }
        let Mesh { pieces, materials, .. } = self.mesh();
        let aliases = self.piece_aliases.iter().map(|(name, piece)| (name, *piece));
        let pieces: Vec<_> = pieces.iter().zip(0..).chain(aliases).collect();
        let names = pieces.iter().map(|(name, _)| name.as_str());
        let names: Vec<_> = names.chain(materials.iter().map(|each| each.name.as_str())).collect();
        let matched = matching(&self.path, patterns, &names, "mesh, actor or material")?;
        let (of_pieces, of_materials) = matched.split_at(pieces.len());
        let hidden: HashSet<_> =
            (0..pieces.len()).filter(|&at| of_pieces[at]).map(|at| pieces[at].1).collect();
        let is_shown = |triangle: &skinning::Triangle| {
            !hidden.contains(&triangle.piece) && !of_materials[triangle.material as usize]
        };
        if let Body::Rig(rig) = &mut self.body {
            rig.mesh.triangles.retain(is_shown);
        } else if let Some(skin) = self.skin_mut() {
            skin.mesh.triangles.retain(is_shown);
            skin.drop_unused_vertices();
        }
        self.untouched_niff = None;
        if self.mesh().triangles.is_empty() {
            let (code, message) = (Code::NoGeometry.name(), "--hide leaves nothing");
            return Err(Finding::error(code, &self.path, message, "hide less").into());
        }
        Ok(())
    }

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

    /// Drops the nodes that only held the mesh, and under a budget also an animator's handles.
    pub(super) fn drop_idle_nodes(
        &mut self,
        keep: &[String],
        profile: &Profile,
    ) -> Result<(), Error> {
        let Some(skin) = self.skin() else { return Ok(()) };
        let names: Vec<_> = skin.nodes.iter().map(|node| node.name.as_str()).collect();
        let named = matching(&self.path, keep, &names, "joint")?;
        let keeps_joints = profile.nodes.is_none() || !self.has_authoring_skeleton;
        let shape_nodes: HashSet<_> = self.shape_nodes.drain(..).collect();
        let is_joint = |node: usize| !shape_nodes.contains(&(node as u32));
        if let Some(skin) = self.skin_mut() {
            skin.drop_idle_nodes(|node| named[node] || (keeps_joints && is_joint(node)));
        }
        Ok(())
    }

    /// Keeps as morphs only those that match. With no patterns, a target that has no morphs loses
    /// nothing by those that no clip turns, so they go too.
    pub(super) fn choose_morphs(
        &mut self,
        patterns: Option<&[String]>,
        profile: &Profile,
    ) -> Result<(), Error> {
        let kept: Vec<_> = match (&mut self.body, patterns) {
            (Body::Rig(rig), Some(patterns)) if profile.targets => {
                return choose_dials(&self.path, patterns, rig);
            }
            (Body::Skin(skin, _), Some(patterns)) => {
                matching(&self.path, patterns, &target_names(skin), "morph target")?
            }
            (Body::Skin(skin, _), None) if !profile.targets => {
                let is_turned = |at| skin.clips.iter().any(|clip| crate::motions::turns(clip, at));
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

    /// Gives a unit the length at which the character is so many metres high.
    pub(super) fn resize(&mut self, metres: Option<f32>) -> Result<(), Error> {
        let Some(metres) = metres else { return Ok(()) };
        let rest = match &self.body {
            Body::Rig(rig) => deformer(rig, &self.path)?.rest().to_vec(),
            Body::Skin(skin, _) => Player::new(skin).play(&skin.rest()).positions,
        };
        let [low, high] = self.mesh().bounds(&rest);
        let unit = metres / (high.y - low.y);
        if !unit.is_normal() {
            let (message, hint) = ("this has no height to resize", "leave out --height");
            return Err(Finding::error("not-finite", &self.path, message, hint).into());
        }
        if let Body::Rig(rig) = &mut self.body {
            rig.metres_per_unit = unit;
        } else if let Some(skin) = self.skin_mut() {
            skin.metres_per_unit = unit;
        }
        self.untouched_niff = None;
        Ok(())
    }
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

/// The indices of the `names` that match, in the order of the `patterns`, of which each must match
/// some. `what` they are is for the message.
pub(super) fn chosen(
    path: &Path,
    patterns: &[String],
    names: &[&str],
    what: &str,
) -> Result<Vec<usize>, Error> {
    let (mut chosen, mut seen) = (Vec::new(), HashSet::new());
    for text in patterns {
        let pattern = WildMatch::new_case_insensitive(text);
        let hits: Vec<_> = (0..names.len()).filter(|&at| pattern.matches(names[at])).collect();
        if hits.is_empty() {
            return Err(no_match(path, text, names, what));
        }
        chosen.extend(hits.into_iter().filter(|&at| seen.insert(at)));
    }
    Ok(chosen)
}

/// For each of the `names`, whether it is [chosen].
pub(crate) fn matching(
    path: &Path,
    patterns: &[String],
    names: &[&str],
    what: &str,
) -> Result<Vec<bool>, Error> {
    let mut matched = vec![false; names.len()];
    for at in chosen(path, patterns, names, what)? {
        matched[at] = true;
    }
    Ok(matched)
}

/// The error for a pattern that matches none of the `names`.
fn no_match(path: &Path, pattern: &str, names: &[&str], what: &str) -> Error {
    let all: BTreeSet<_> = names.iter().copied().collect();
    let hint = if all.is_empty() {
        "it has none".into()
    } else {
        format!("it has: {}", Vec::from_iter(all).join(", "))
    };
    Finding::error(Code::NoMatch.name(), path, format!("no {what} matches `{pattern}`"), hint)
        .into()
}
