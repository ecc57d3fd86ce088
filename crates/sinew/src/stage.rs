//! The steps from a source to a skin: reduce, then fit.

use std::path::Path;

use poser_figure::Code;
use skinning::{
    Deformer, DialId, Fit, FitError, FitOptions, Motion, Part, Positions, Ranges, Rig, Rigged,
    Shell, ShellOptions, Skin, Tables,
};

use crate::patterns::matching;
use crate::{Error, Finding, Job, Step};

/// How many morph targets may stand in for tables and copies, where a skin is not fitted again.
const CORRECTIONS: usize = 48;

/// A job's source, ready to pose. Each of these is worked out once.
pub(crate) struct Stage<'j> {
    pub job: &'j Job,
    /// The source with all its triangles.
    pub original: Deformer<'j>,
    pub reduced: Option<Deformer<'j>>,
    pub ranges: Ranges,
    pub options: FitOptions,
}

/// A skin, with the vertex of [`Stage::deformer`] for each of its own.
pub(crate) struct Built {
    pub skin: Skin,
    pub sources: Vec<u32>,
}

pub(crate) fn deformer<'r>(rig: &'r Rig, path: &Path) -> Result<Deformer<'r>, Error> {
    Deformer::new(rig).map_err(|error| {
        Finding::error(Code::Unreadable.name(), path, error, "`sinew check` may show the cause")
            .into()
    })
}

impl Job {
    /// A skin that is not fitted again, in the terms that the target can hold.
    pub(crate) fn recast(&self, skin: &Skin) -> Skin {
        let profile = &self.profile;
        if profile.positions == Positions::PerNode {
            return skin.clone();
        }
        let influences = profile.influences.unwrap_or(profile.most_influences);
        let mut flat = if skin.is_flat(influences) {
            skin.clone()
        } else {
            skin.flatten(influences, if profile.targets { CORRECTIONS } else { 0 })
        };
        if !profile.targets {
            flat.targets.clear();
        }
        flat
    }

    fn reduce(
        &self,
        deformer: &Deformer,
        ranges: &Ranges,
        morphs: Vec<DialId>,
    ) -> Result<Shell, Error> {
        let mut options = ShellOptions::new(self.profile.triangles.unwrap_or(usize::MAX));
        (options.bake, options.morphs) = (self.profile.bake, morphs);
        skinning::shell(deformer, ranges, &options).map_err(|error| {
            let hint = format!("give --triangles {} or more", error.least);
            Finding::error("budget", &self.path, error, hint).into()
        })
    }

    /// Clips have no part in this mesh, so that its textures keep their layout when those change.
    fn reduce_for_touching_up(&self, folder: &Path) -> Result<Shell, Error> {
        let own = self.source.rig();
        let rig = self.source.rigged().map_or_else(|| own.clone(), Rigged::without_limits);
        let plain = deformer(&rig, &self.path)?;
        let named = if self.options.morphs.is_some() { self.chosen_morphs() } else { Vec::new() };
        if named.len() < self.chosen_morphs().len() {
            let message =
                "with --textures, morphs that only the clips choose are not painted as expressions";
            self.warn(Finding::note(
                Code::Unsupported.name(),
                &self.path,
                message,
                "name them after --morphs",
            ));
        }
        let mut shell = self.reduce(&plain, &Ranges::new(&plain, &[]), named)?;
        shell.rig.dials = own.dials.clone();
        let files = self.touch_up(folder, &mut shell.rig.mesh)?;
        self.texture_files.get_or_init(|| files);
        Ok(shell)
    }

    fn fit_options(&self, rig: &Rig) -> FitOptions {
        let (asked, profile) = (&self.options, &self.profile);
        let mut options = FitOptions::default();
        options.influences = profile.influences.unwrap_or(options.influences);
        options.positions = profile.positions;
        options.targets = profile.targets;
        options.unit_normals = profile.unit_normals;
        options.tolerance_percent = asked.tolerance_percent.unwrap_or(options.tolerance_percent);
        options.helpers = profile.helpers.unwrap_or(options.helpers);
        options.correctives = asked.correctives.unwrap_or(options.correctives);
        options.morphs = self.chosen_morphs();
        // A vertex in a hinge's tables has no room for a morph.
        let shuns_tables = options.influences == 1 || !options.morphs.is_empty();
        options.tables =
            asked.tables.unwrap_or(if shuns_tables { Tables::Off } else { options.tables });
        let less_shapes = |nodes: usize| nodes.saturating_sub(self.shape_nodes(&rig.mesh));
        options.nodes = profile.nodes.map(less_shapes);
        options.node_ceiling = profile.node_ceiling.map(less_shapes);
        if let Some(largest) = profile.largest_coordinate {
            options.reach_metres = options.reach_metres.min(largest / profile.units_per_metre);
        }
        if let Some((_, baked)) = &self.skeleton {
            let nodes = &baked.skin.nodes;
            options.skeleton = Some(nodes.iter().map(|node| node.name.clone()).collect());
            options.skeleton_roles =
                nodes.iter().map(|node| (node.role().0.into(), node.role().1)).collect();
        }
        options
    }
}

impl<'j> Stage<'j> {
    pub fn new(job: &'j Job) -> Result<Self, Error> {
        let original = deformer(job.source.rig(), &job.path)?;
        let examples = [job.source.animation(), &job.source.examples].concat();
        let ranges = Ranges::new(&original, &examples);
        if job.profile.triangles.or(job.profile.bake).is_some()
            && job.reduced.get().is_none()
            && job.as_it_is().is_none()
        {
            job.options.step(Step::Reducing)?;
            let reduced = match &job.options.textures {
                Some(folder) if job.profile.bake.is_some() => job.reduce_for_touching_up(folder)?,
                _ => job.reduce(&original, &ranges, job.chosen_morphs())?,
            };
            job.reduced.get_or_init(|| reduced);
        }
        let reduced = job.reduced.get().map(|shell| deformer(&shell.rig, &job.path)).transpose()?;
        let mut options = job.fit_options(reduced.as_ref().unwrap_or(&original).rig());
        let names: Vec<_> = original.rig().joints.iter().map(|joint| joint.name.as_str()).collect();
        let kept = matching(&job.path, &job.options.keep, &names, "joint")?;
        options.keep = (0..)
            .zip(kept)
            .filter(|(_, kept)| *kept)
            .map(|(joint, _)| skinning::JointId(joint))
            .collect();
        Ok(Self { job, original, reduced, ranges, options })
    }

    /// Runs the figure that is fitted.
    pub fn deformer(&self) -> &Deformer<'j> {
        self.reduced.as_ref().unwrap_or(&self.original)
    }

    /// Fits a skin, and gives it `motions` as its clips.
    pub fn fit(&self, options: &FitOptions, motions: &[Motion]) -> Result<Fit, Error> {
        let deformer = self.deformer();
        let fit = skinning::fit_within(deformer, options, &self.ranges)
            .map_err(|error| self.explain(error))?;
        let asks_for_tables =
            matches!(options.tables, Tables::Exactly(_)) && options.positions == Positions::PerNode;
        if asks_for_tables && !fit.skin.parts.iter().any(|part| matches!(part, Part::Morph(..))) {
            let here = "where no hinge gains by tables";
            self.job.warn(Finding::unused(&self.job.path, "--tables", here));
        }
        self.note_raised_budget(options, &fit.skin);
        Ok(self.with_clips(fit, motions))
    }

    fn with_clips(&self, mut fit: Fit, motions: &[Motion]) -> Fit {
        fit.skin.clips = motions.iter().map(|motion| fit.clip(self.deformer(), motion)).collect();
        fit
    }

    /// The same with the job's own options, which is done only once.
    pub fn fit_as_asked(&self, motions: &[Motion]) -> Result<Fit, Error> {
        let fitted = &self.job.fitted;
        let fit = match fitted.get() {
            Some(fit) => fit,
            None => {
                self.job.options.step(Step::Fitting)?;
                let fit = self.fit(&self.options, &[])?;
                fitted.get_or_init(|| fit)
            }
        };
        Ok(self.with_clips(fit.clone(), motions))
    }

    /// The skin that a conversion writes, with `motions` as its clips.
    pub fn build(&self, motions: &[Motion]) -> Result<Built, Error> {
        if let Some((skin, rigged)) = self.job.as_it_is().zip(self.job.source.rigged()) {
            let mut skin = skin.clone();
            skin.clips = motions.iter().map(|motion| rigged.clip(motion)).collect();
            return Ok(Built { skin: self.job.recast(&skin), sources: rigged.sources.clone() });
        }
        self.fit_as_asked(motions).map(Built::from)
    }

    fn note_raised_budget(&self, options: &FitOptions, skin: &Skin) {
        let Some(budget) = options.nodes else { return };
        if options.skeleton.is_none() && skin.nodes.len() > budget {
            let shapes = self.job.shape_nodes(&self.deformer().rig().mesh);
            let (budget, nodes) = (budget + shapes, skin.nodes.len() + shapes);
            let message = format!(
                "the budget of nodes rose from {budget} to {nodes}, \
                 since folding more joints would be plain to see in the clips"
            );
            let hint = format!("--nodes {budget} holds it there");
            self.job.warn(Finding::note("budget", &self.job.path, message, hint));
        }
    }

    fn explain(&self, error: FitError) -> Finding {
        let path = &self.job.path;
        match error {
            FitError::TooFewNodes(least) => {
                let least = least + self.job.shape_nodes(&self.deformer().rig().mesh);
                Finding::error(
                    "budget",
                    path,
                    format!("the figure needs at least {least} nodes"),
                    format!("give --nodes {least} or more"),
                )
            }
            FitError::NotInSkeleton(_) => Finding::error(
                "niff-external",
                path,
                error,
                "the skeleton must come from the figure that this was made for",
            ),
            FitError::Empty => Finding::error(
                Code::NoGeometry.name(),
                path,
                error,
                "every face is hidden or has no area",
            ),
            _ => Finding::error(
                "not-finite",
                path,
                error,
                "look for a huge number, or a scale of zero",
            ),
        }
    }
}

impl From<Fit> for Built {
    fn from(fit: Fit) -> Self {
        Self { skin: fit.skin, sources: fit.sources }
    }
}
