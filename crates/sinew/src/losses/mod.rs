//! What the character has and the output does not. This is the one place that decides it.
//!
//! A loss is a warning if the output plays or looks other than the input does, and a note if the
//! target could not have done better.

mod movement;

use std::collections::BTreeSet;
use std::path::Path;

use poser_figure::Code;
use skin_io::texture::console;
use skinning::{
    Deformer, Dial, Filter, Joint, Material, Node, Part, Pose, Role, Skin, Target, Wrap,
};

use crate::character::turns;
use crate::patterns::matching;
use crate::{Finding, Job, Profile};
use movement::{carrying_joints, joints_moved_by, moved_joints, reshapes};

/// A message gives so many names, and counts the rest.
const MOST_NAMES: usize = 6;
const NO_CHANGE: &str = "changes nothing in the output";
const NO_VERTEX: &str = "it moves no vertex that is kept; leave it out";

/// Whether a material has some property.
type Property = fn(&Material) -> bool;

/// A character, held against a profile and the skin that was written for it.
struct Losses<'a> {
    job: &'a Job,
    profile: &'a Profile,
    written: &'a Skin,
    found: Vec<Finding>,
}

/// All that is lost in `written`. If it was fitted, `posed` runs the character at full detail.
pub(crate) fn find(job: &Job, written: &Skin, posed: Option<&Deformer>) -> Vec<Finding> {
    let mut losses = Losses { job, profile: &job.profile, written, found: Vec::new() };
    losses.borrowed_morphs();
    if let Some(skin) = job.source.skin() {
        let targets = Vec::from_iter(skin.targets.iter().chain(&job.source.dropped_targets));
        losses.morph_targets(skin, &targets);
        losses.correctives(&targets);
        losses.idle_targets(&targets);
    }
    match (job.source.skin(), posed) {
        (Some(skin), None) => losses.tables(skin),
        (None, Some(deformer)) => {
            losses.reshaping_clips(deformer);
            losses.idle_dials(deformer);
        }
        _ => {}
    }
    if let Some(deformer) = posed {
        losses.folded_joints(deformer);
        if job.options.morphs.is_some() {
            losses.vanished_morphs();
        }
    }
    losses.events();
    losses.pieces();
    losses.materials();
    losses.texture_detail();
    losses.found
}

/// What is lost of the clips in `written`, where only those are.
pub(crate) fn of_clips(job: &Job, written: &Skin) -> Vec<Finding> {
    let mut losses = Losses { job, profile: &job.profile, written, found: Vec::new() };
    losses.borrowed_morphs();
    losses.events();
    losses.found
}

/// For morphs that a packed file holds only in part.
pub(crate) fn crowded_morphs(path: &Path, names: &[String]) -> Option<Finding> {
    let message =
        format!("morphs lose a part of their shape: {}", listed(names.iter().map(String::as_str))?);
    let hint = "a vertex has room for eight nodes and morphs, and in a hinge's tables for none: \
                choose fewer with --morphs, or give --tables off";
    Some(Finding::warning(Code::Unsupported.name(), path, message, hint))
}

/// What a reader found in the file at `path` that no character has a place for.
pub(crate) fn unread(path: &Path, warnings: &[String], notes: &[String]) -> Vec<Finding> {
    let (code, hint) = (Code::Unsupported.name(), "the rest of the file is played as usual");
    let warnings = warnings.iter().map(|message| Finding::warning(code, path, message, hint));
    warnings.chain(notes.iter().map(|message| Finding::note(code, path, message, hint))).collect()
}

/// The first few distinct names, if there are any.
fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    let mut seen = BTreeSet::new();
    let names: Vec<_> = names.into_iter().filter(|name| seen.insert(*name)).collect();
    let shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).collect();
    match names.len() {
        0 => None,
        1..=MOST_NAMES => Some(shown.join(", ")),
        count => Some(format!("{} and {} more", shown.join(", "), count - MOST_NAMES)),
    }
}

impl Losses<'_> {
    fn warn(&mut self, message: String, hint: &str) {
        self.found.push(Finding::warning(Code::Unsupported.name(), &self.job.path, message, hint));
    }

    fn note(&mut self, message: String, hint: &str) {
        self.found.push(Finding::note(Code::Unsupported.name(), &self.job.path, message, hint));
    }

    /// Whether the clips' morph weights reach the output. A still is posed before it is written.
    fn plays_targets(&self) -> bool {
        self.profile.targets || (self.profile.still && !self.written.targets.is_empty())
    }

    /// Morphs that another model's clips turn, and that the character does not have.
    fn borrowed_morphs(&mut self) {
        for lost in &self.job.source.unplayed_morphs {
            let Some(names) = listed(lost.targets.iter().map(String::as_str)) else { continue };
            let message = format!("`{}` turns morphs that the output lacks: {names}", lost.clip);
            let hint = "the character needs morphs of these names, and a .glb, .snw or .z64 output";
            self.found.push(Finding::warning(Code::Unsupported.name(), &lost.path, message, hint));
        }
    }

    /// `targets` starts with the skin's.
    fn morph_targets(&mut self, skin: &Skin, targets: &[&Target]) {
        if self.plays_targets() {
            return;
        }
        let hint = if self.profile.chosen_morphs {
            "--morphs keeps one, and --set bakes it into the shape"
        } else {
            "--set bakes one into the shape, and glTF and .snw keep them"
        };
        // Those that the skin still has are kept there.
        let first_lost = if self.profile.chosen_morphs { skin.targets.len() } else { 0 };
        let mut turned = BTreeSet::new();
        for clip in &skin.clips {
            let is_turned = |&at: &usize| targets[at].drive.is_none() && turns(clip, at);
            let own: Vec<_> = (first_lost..skin.targets.len()).filter(is_turned).collect();
            if let Some(names) = listed(own.iter().map(|&at| skin.targets[at].name.as_str())) {
                let clip = &clip.name;
                self.warn(format!("morph targets that `{clip}` turns are left out: {names}"), hint);
            }
            turned.extend(own);
        }
        let targets = targets.iter().enumerate().skip(first_lost);
        let idle = targets.filter(|(at, target)| target.drive.is_none() && !turned.contains(at));
        if let Some(names) = listed(idle.map(|(_, target)| target.name.as_str())) {
            self.note(format!("morph targets that no clip turns are left out: {names}"), hint);
        }
    }

    /// Morphs that were asked for, and that neither the triangles nor a texture show.
    fn vanished_morphs(&mut self) {
        let dials = &self.job.source.rig().dials;
        let names = self
            .job
            .chosen_morphs()
            .into_iter()
            .map(|dial| dials[dial.index()].name.trim_start_matches('/'));
        let is_written = |name: &str| {
            let bare = name.split_once('/').map_or(name, |(_, bare)| bare);
            self.written.targets.iter().any(|target| [name, bare].contains(&&target.name[..]))
        };
        if let Some(names) = listed(names.filter(|name| !is_written(name))) {
            let message = format!("morphs that move nothing which is kept are left out: {names}");
            self.warn(message, "give more --triangles, or leave them out of --morphs");
        }
    }

    fn events(&mut self) {
        let is_kept = |name: &String| {
            let mut written = self.written.clips.iter().filter(|clip| clip.name == *name);
            self.profile.events && written.any(|clip| !clip.events.is_empty())
        };
        let lost = self.job.source.clips_with_events.iter().filter(|name| !is_kept(name));
        if let Some(names) = listed(lost.map(String::as_str)) {
            let message = format!("the events of these clips are left out: {names}");
            if self.profile.events {
                self.warn(
                    message,
                    "a clip that is cut or retargeted needs them again, from --events",
                );
            } else {
                self.note(message, ".snw and .sna files keep them");
            }
        }
    }

    /// Pieces that are one surface with the rest, which has no skin beneath them.
    fn pieces(&mut self) {
        if self.job.options.pieces.is_empty() {
            return;
        }
        // The rig's, since a format may split vertices at each material.
        let mesh = &self.job.source.rig().mesh;
        let (mut owners, mut joined) = (vec![None; mesh.vertex_count], BTreeSet::new());
        for triangle in mesh.visible() {
            let own = mesh.apart_index(triangle);
            for vertex in triangle.vertices {
                let first = *owners[vertex as usize].get_or_insert(own);
                if first != own {
                    joined.extend([first, own].into_iter().flatten());
                }
            }
        }
        if let Some(names) =
            listed(joined.into_iter().map(|at| &mesh.pieces[mesh.apart[at] as usize][..]))
        {
            let message = format!("these pieces are joined to the surface around them: {names}");
            self.note(
                message,
                "they can be tinted, but hiding one opens the surface as it would in the source",
            );
        }
    }

    fn correctives(&mut self, targets: &[&Target]) {
        let is_kept = |target: &Target| {
            let mut written = self.written.targets.iter();
            self.plays_targets() && written.any(|own| own.drive == target.drive)
        };
        let lost = targets.iter().filter(|target| target.drive.is_some() && !is_kept(target));
        if let Some(names) = listed(lost.map(|target| target.name.as_str())) {
            let fate = if self.plays_targets() { "lose their drives" } else { "are left out" };
            let hint = "convert the figure that this file was made from";
            self.warn(format!("corrective morph targets {fate}: {names}"), hint);
        }
    }

    fn tables(&mut self, skin: &Skin) {
        let has_tables =
            |skin: &Skin| skin.parts.iter().any(|part| matches!(part, Part::Morph(..)));
        if has_tables(skin) && !has_tables(self.written) {
            let hint = "convert the figure that this file was made from";
            self.note("the tables at hinges become plain weights".into(), hint);
        }
    }

    /// Clips that turn a morph, scale or taper dial that does not become a morph target.
    fn reshaping_clips(&mut self, deformer: &Deformer) {
        let (dials, has_targets) =
            (&deformer.rig().dials, self.profile.targets || self.profile.chosen_morphs);
        let reshaping_dial = |pose: &Pose| {
            let value = |(&value, dial): (&f32, &Dial)| {
                if dial.for_users && has_targets { dial.value } else { value }
            };
            deformer.reshaping_dial(&Pose(pose.0.iter().zip(dials.iter()).map(value).collect()))
        };
        for motion in self.job.source.animation() {
            let turned = motion.poses.iter().filter_map(reshaping_dial);
            if let Some(names) = listed(turned.map(|dial| dials[dial.index()].name.as_str())) {
                let message = format!(
                    "the clip `{}` turns {names}, which changes the shape itself, \
                     and nodes cannot follow that",
                    motion.name
                );
                let hint = "give a lasting shape with --apply or --set; \
                            glTF and .snw keep morph dials as targets";
                self.warn(message, hint);
            }
        }
    }

    fn has_node(&self, joint: &Joint) -> bool {
        self.written.nodes.iter().any(|node| node.role() == (&joint.name, Role::Joint))
    }

    fn folded_joints(&mut self, deformer: &Deformer) {
        let joints = &deformer.rig().joints;
        let folded: Vec<_> = (0..joints.len()).filter(|&at| !self.has_node(&joints[at])).collect();
        if folded.is_empty() {
            return;
        }
        let moved = moved_joints(deformer, self.job.source.animation());
        let carrying = carrying_joints(deformer);
        let (moving, still): (Vec<_>, Vec<_>) =
            folded.into_iter().partition(|&at| moved[at] && carrying[at]);
        // Every one is named, since a jaw must not be lost among the fingers.
        let names = |which: Vec<usize>| {
            let names: Vec<_> = which.iter().map(|&at| format!("`{}`", joints[at].name)).collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        let hint = match self.job.skeleton {
            Some(_) => "write the skeleton's file again with them",
            None => "name one after --keep, or raise --nodes",
        };
        if let Some(names) = names(moving) {
            let is_helper = |node: &&Node| matches!(node.role().1, Role::Helper { .. });
            let helpers = self.written.nodes.iter().filter(is_helper).count();
            let hint = if helpers > 0 && self.job.skeleton.is_none() {
                &format!("{hint}, or free some of the nodes with --helpers below {helpers}")
            } else {
                hint
            };
            self.warn(format!("joints that the clips move are folded away: {names}"), hint);
        }
        if let Some(names) = names(still) {
            self.note(format!("joints are folded away: {names}"), hint);
        }
    }

    fn warn_of_setting(&mut self, (name, value): &(String, f32), fate: &str, hint: &str) {
        let message = format!("--set {name}={value} {fate}");
        self.found.push(Finding::warning(Code::NoEffect.name(), &self.job.path, message, hint));
    }

    /// Morph targets that were set, and that move no vertex.
    fn idle_targets(&mut self, targets: &[&Target]) {
        let names: Vec<_> = targets.iter().map(|target| target.name.as_str()).collect();
        for setting in &self.job.options.set {
            let pattern = std::slice::from_ref(&setting.0);
            let Ok(matched) = matching(&self.job.path, pattern, &names, "") else { continue };
            let mut set = targets.iter().zip(matched).filter(|&(_, matched)| matched);
            if set.all(|(target, _)| target.offsets.is_empty() && target.normals.is_empty()) {
                self.warn_of_setting(setting, NO_CHANGE, NO_VERTEX);
            }
        }
    }

    /// Dials that were set, and that neither the shape nor a clip shows.
    fn idle_dials(&mut self, original: &Deformer) {
        let job = self.job;
        let rig = job.reduced.get().map_or(original.rig(), |shell| &shell.rig);
        let dials = Vec::from_iter(rig.dials.iter());
        for setting @ (name, value) in &job.options.set {
            let Ok(found) = poser_figure::dials_matching(&job.path, &dials, name) else { continue };
            let turned: Vec<_> =
                found.iter().flat_map(|&dial| joints_moved_by(rig, dial)).collect();
            let is_played = |joint: &&Joint| {
                joint.placed || (self.has_node(joint) && !job.source.animation().is_empty())
            };
            let unplayed = turned.iter().filter(|joint| !is_played(joint) && *value != 0.0);
            if let Some(joints) = listed(unplayed.map(|joint| joint.name.as_str())) {
                let fate = format!("moves {joints}, and the output does not show that");
                let hint = "joints rest at zero: add a clip with --animate, and --keep the joint";
                self.warn_of_setting(setting, &fate, hint);
            } else if turned.is_empty() && !found.iter().any(|&dial| reshapes(rig, dial)) {
                self.warn_of_setting(setting, NO_CHANGE, NO_VERTEX);
            }
        }
    }

    fn materials(&mut self) {
        let (mesh, holds) = (self.job.source.mesh(), self.profile.materials);
        let used: BTreeSet<_> = mesh.visible().map(|triangle| triangle.material).collect();
        let used: Vec<_> = used.into_iter().map(|at| &mesh.materials[at as usize]).collect();
        let is_unlit: Property = |material| !material.lit;
        let is_unfiltered: Property = |material| material.filter != Filter::Linear;
        let has_other_wrap: Property =
            |material| ![[Wrap::Repeat; 2], [Wrap::Clamp; 2]].contains(&material.wrap);
        // Baking makes new materials, which may lack what the format could hold.
        let is_written = |has: Property| self.written.mesh.materials.iter().any(has);
        let properties: [(&str, bool, Property); 6] = [
            ("sidedness", holds.sidedness, |material| !material.two_sided),
            ("texture clamping", holds.clamp, |material| material.wrap == [Wrap::Clamp; 2]),
            ("texture wrap", holds.wrap, has_other_wrap),
            ("texture filter", holds.filter && is_written(is_unfiltered), is_unfiltered),
            ("emission", holds.emission && is_written(Material::glows), Material::glows),
            ("unlit shading", holds.unlit && is_written(is_unlit), is_unlit),
        ];
        for (property, _, has) in properties.into_iter().filter(|(_, is_kept, _)| !is_kept) {
            let owners = used.iter().filter(|material| has(material));
            if let Some(names) = listed(owners.map(|material| material.name.as_str())) {
                let message = format!("the output has no place for the {property} of {names}");
                self.note(message, "a .glb file that is not baked keeps it");
            }
        }
    }

    fn texture_detail(&mut self) {
        if !self.profile.texture_memory {
            return;
        }
        let large = self.written.mesh.materials.iter().filter(|material| {
            material.texture.as_ref().is_some_and(|texture| !console::fits(texture))
        });
        if let Some(names) = listed(large.map(|material| material.name.as_str())) {
            let message = format!("textures are shrunk to fit texture memory: {names}");
            self.note(message, "--bake spends the texels where they show");
        }
    }
}
