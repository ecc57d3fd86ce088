//! Warns of the options that have no effect on a job.

use crate::{Finding, Job};

impl Job {
    pub(crate) fn warn_of_unused_options(&self) {
        let all = self.motion_options().into_iter().chain(self.target_options());
        for (_, flag, here) in all.filter(|(is_unused, ..)| *is_unused) {
            self.warn(Finding::unused(&self.path, flag, here));
        }
    }

    /// The options that need a motion: whether each is unused, its flag, and why.
    fn motion_options(&self) -> Vec<(bool, &'static str, &'static str)> {
        let (options, character) = (&self.options, &self.source);
        let (retarget, plain) = (&options.retarget, skinning::RetargetOptions::default());
        let (is_still, no_clip) = (!character.was_trimmed, "without a clip");
        let is_retargeted = !character.matches.is_empty();
        vec![
            (
                options.map.is_some() && !is_retargeted && !options.humanoid,
                "--map",
                "without a BVH file or another model's clips",
            ),
            (retarget.range.is_some() && is_still, "--range", no_clip),
            (retarget.on_the_spot && is_still, "--on-the-spot", no_clip),
            (retarget.looped && is_still, "--loop", no_clip),
            (
                retarget.rate != plain.rate && !is_retargeted && !character.was_resampled,
                "--fps",
                "without a BVH or glTF file",
            ),
            (options.clips.is_some() && character.skin().is_none(), "--clips", "on a Poser file"),
            (
                options.animate_clips.is_some() && options.animate.is_empty(),
                "--animate-clips",
                "without --animate",
            ),
        ]
    }

    /// The same for those that need something of the target.
    fn target_options(&self) -> Vec<(bool, &'static str, &'static str)> {
        let (options, profile) = (&self.options, &self.profile);
        let borrows = self.skeleton.is_some();
        let has_tables = profile.positions == skinning::Positions::PerNode;
        let targets = self.source.skin().into_iter().flat_map(|skin| &skin.targets);
        let own_correctives = targets.filter(|target| target.drive.is_some()).count();
        let had_targets = self.source.had_targets;
        let has_morphs = profile.targets || profile.chosen_morphs;
        let bakes = profile.bake.is_some() && self.as_it_is().is_none();
        let no_targets = "without morph targets";
        vec![
            // A skin's own morphs can be left out on purpose, which is then no loss.
            (options.morphs.is_some() && !has_morphs && !had_targets, "--morphs", no_targets),
            (
                options.events.is_some() && !profile.events,
                "--events",
                "without a .snw, .sna or .z64 file",
            ),
            (
                !options.pieces.is_empty() && !profile.vertex_cache && profile.triangles.is_none(),
                "--piece",
                "without a .snw file or a budget of triangles",
            ),
            (options.textures.is_some() && !bakes, "--textures", "where nothing is baked"),
            (options.correctives.is_some() && !profile.targets, "--correctives", no_targets),
            (
                profile.targets && options.correctives.is_some_and(|most| most < own_correctives),
                "--correctives",
                "on the corrective targets that the input has",
            ),
            (options.humanoid && !profile.humanoid, "--humanoid", "outside glTF"),
            (options.helpers.is_some() && borrows, "--helpers", "with --skeleton"),
            (options.nodes.is_some() && borrows, "--nodes", "with --skeleton"),
            (options.tables.is_some() && !has_tables, "--tables", "in glTF"),
            (options.boot.is_some() && !profile.boot_block, "--boot", "without a .z64 file"),
            (
                options.cache.is_some() && !profile.vertex_cache,
                "--cache",
                "without a .snw or .z64 file",
            ),
        ]
    }
}
