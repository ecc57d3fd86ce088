//! One conversion: loads a figure, applies the budgets, fits it and encodes it.

use std::path::{Path, PathBuf};

use poser_figure::{Code, Figure};
use skin_io::{glb, niff};
use skinning::{Deformer, Fit, FitError, FitOptions, Motion, Pose, Positions, Rig, Skin, Tables};

use crate::args::{Dressing, Fitting, Format, Preset, Shared};
use crate::console::Console;
use crate::encode::{Encoded, Encoding, LARGEST_COORDINATE, encode};
use crate::files;
use crate::finding::{Failure, Finding};
use crate::textures::add_textures;

const PRESET_TRIANGLES: u32 = 1500;

pub struct Job<'a> {
    pub path: &'a Path,
    pub fitting: &'a Fitting,
    pub format: Format,
    pub figure: Figure,
    /// The rig within its triangle budget, if it has one.
    pub reduced: Option<Rig>,
    pub options: FitOptions,
    pub animation: Vec<Motion>,
    /// The poses that the command asked for besides.
    pub shown: Vec<Motion>,
    skeleton: Option<(String, Vec<u8>, Skin)>,
}

/// What a command wants converted.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub path: &'a Path,
    pub dressing: &'a Dressing,
    pub fitting: &'a Fitting,
    pub format: Format,
    pub shown: &'a [PathBuf],
}

impl<'a> Job<'a> {
    pub fn new(
        Order { path, dressing, fitting, format, shown }: Order<'a>,
        shared: &Shared,
        console: &Console,
    ) -> Result<Self, Failure> {
        fitting.check(format)?;
        console.step("reading");
        let [animate, fit, shown] =
            [&fitting.animate[..], &fitting.fit, shown].map(files::expand_poses);
        let animate = animate?;
        let fit = fit?;
        let shown = shown?;
        let mut load = shared.load_options(dressing);
        let targets = format == Format::Glb && fitting.preset != Some(Preset::Tiny3d);
        load.motions = [&animate[..], &fit, &shown].concat();
        load.user_dials = targets;
        let mut figure = Figure::load(path, &load)?;
        console.warn(std::mem::take(&mut figure.warnings))?;
        console.warn(add_textures(&mut figure))?;

        let mut options = FitOptions::default();
        options.examples = std::mem::take(&mut figure.motions);
        let shown = options.examples.split_off(animate.len() + fit.len());
        let animation = options.examples[..animate.len()].to_vec();
        options.influences = fitting.influences();
        options.targets = targets;
        options.tolerance_percent = fitting.tolerance.unwrap_or(options.tolerance_percent);
        options.helpers = fitting.helpers.map_or(options.helpers, usize::from);
        options.tables = fitting.tables.unwrap_or(if options.influences == 1 {
            Tables::Off
        } else {
            options.tables
        });
        options.positions =
            if format == Format::Glb { Positions::Shared } else { Positions::PerNode };
        options.reach_metres =
            options.reach_metres.min(LARGEST_COORDINATE / fitting.units_per_metre(format));
        let mut job = Self {
            path,
            fitting,
            format,
            figure,
            reduced: None,
            options,
            animation,
            shown,
            skeleton: None,
        };
        job.borrow_skeleton()?;
        job.apply_budgets(console)?;
        job.warn_of_reshaping(&animate, console)?;
        Ok(job)
    }

    fn borrow_skeleton(&mut self) -> Result<(), Failure> {
        let Some(path) = &self.fitting.skeleton else { return Ok(()) };
        let (skin, _) = crate::subject::read_niff(path, &mut self.figure.inputs)?;
        self.options.skeleton = Some(skin.nodes.iter().map(|node| node.name.clone()).collect());
        self.skeleton = Some((
            path.file_name().unwrap_or_default().to_string_lossy().into(),
            files::read(path)?,
            skin,
        ));
        Ok(())
    }

    fn apply_budgets(&mut self, console: &Console) -> Result<(), Failure> {
        if let Some(triangles) =
            self.fitting.triangles.or(self.fitting.preset.map(|_| PRESET_TRIANGLES))
        {
            console.step("reducing");
            let reduced =
                skinning::reduce(&self.original()?, &self.options.examples, triangles as usize);
            self.reduced = Some(reduced.map_err(|error| {
                Finding::error(
                    "budget",
                    self.path,
                    error,
                    format!("give --triangles {} or more", error.least),
                )
            })?);
        }
        let nodes = self
            .fitting
            .nodes
            .or(self.fitting.preset.map(|preset| if preset == Preset::N64 { 32 } else { 64 }));
        self.options.nodes = nodes.map(|nodes| (nodes as usize).saturating_sub(self.shape_nodes()));
        Ok(())
    }

    fn warn_of_reshaping(&self, paths: &[PathBuf], console: &Console) -> Result<(), Failure> {
        if self.animation.is_empty() {
            return Ok(());
        }
        let (deformer, dials) = (self.original()?, &self.figure.rig.dials);
        // Users' dials are there only if they become morph targets, which clips can drive.
        let reshaping = |pose: &Pose| {
            let own = pose.0.iter().zip(dials.iter());
            let rest = own.map(|(&value, dial)| if dial.for_users { dial.value } else { value });
            deformer.reshaping_dial(&Pose(rest.collect()))
        };
        let warning = |(motion, path): (&Motion, &PathBuf)| {
            let name = &dials[motion.poses.iter().find_map(reshaping)?.index()].name;
            let message = format!(
                "this clip turns `{name}`, which changes the shape itself, \
                 and nodes cannot follow that"
            );
            let hint =
                "give a lasting shape with --apply or --set; glTF keeps morph dials as targets";
            Some(Finding::warning(Code::Unsupported.name(), path, message, hint))
        };
        console.warn(self.animation.iter().zip(paths).filter_map(warning))
    }

    /// The nodes that hold the mesh, which count against the budget too.
    pub fn shape_nodes(&self) -> usize {
        if self.format == Format::Glb { 0 } else { niff::shape_count(&self.rig().mesh) }
    }

    fn rig(&self) -> &Rig {
        self.reduced.as_ref().unwrap_or(&self.figure.rig)
    }

    /// Runs the figure with all its triangles.
    pub fn original(&self) -> Result<Deformer<'_>, Failure> {
        deformer(&self.figure.rig, self.path)
    }

    /// Runs the figure that is fitted.
    pub fn deformer(&self) -> Result<Deformer<'_>, Failure> {
        deformer(self.rig(), self.path)
    }

    /// Fits the skin and gives it `motions` as its clips.
    pub fn fit(
        &self,
        deformer: &Deformer,
        options: &FitOptions,
        motions: &[Motion],
    ) -> Result<Fit, Failure> {
        let mut fit = skinning::fit(deformer, options).map_err(|error| match error {
            FitError::TooFewNodes(least) => {
                let least = least + self.shape_nodes();
                Finding::error(
                    "budget",
                    self.path,
                    format!("the figure needs at least {least} nodes"),
                    format!("give --nodes {least} or more"),
                )
            }
            FitError::NotInSkeleton(_) => Finding::error(
                "niff-external",
                self.path,
                error,
                "the skeleton must come from the figure that this was made for",
            ),
            FitError::Empty => Finding::error(
                Code::NoGeometry.name(),
                self.path,
                error,
                "every face is hidden or has no area",
            ),
            _ => Finding::error(
                "not-finite",
                self.path,
                error,
                "look for a huge number, or a scale of zero",
            ),
        })?;
        fit.skin.clips = motions.iter().map(|motion| fit.clip(deformer, motion)).collect();
        Ok(fit)
    }

    /// `name` goes into the file, and into the names of the files beside it.
    pub fn encode(&self, skin: &Skin, name: &str, console: &Console) -> Result<Encoded, Failure> {
        let skeleton = self
            .skeleton
            .as_ref()
            .filter(|_| skin.clips.is_empty())
            .map(|(name, _, skin)| (name.as_str(), skin));
        encode(
            skin,
            Encoding {
                path: self.path,
                name,
                fitting: self.fitting,
                format: self.format,
                skeleton,
            },
            console,
        )
    }

    /// What a reader finds in the file, with the rig's vertex for each of its own.
    pub fn read_back(&self, encoded: &Encoded, fit: &Fit) -> Result<(Skin, Vec<u32>), Failure> {
        let skin = match self.format {
            Format::Glb => glb::read(&encoded.bytes),
            _ => niff::read(&encoded.bytes, &mut |_| {
                Ok(self.skeleton.iter().flat_map(|(_, bytes, _)| bytes).copied().collect())
            })
            .map(|loaded| loaded.skin),
        };
        let sources = encoded.vertices.as_ref().map_or_else(
            || fit.sources.clone(),
            |vertices| vertices.iter().map(|&vertex| fit.sources[vertex as usize]).collect(),
        );
        Ok((skin.map_err(|error| Failure::of_skin_io(self.path, error))?, sources))
    }
}

pub fn deformer<'r>(rig: &'r Rig, path: &Path) -> Result<Deformer<'r>, Failure> {
    Deformer::new(rig).map_err(|error| {
        Finding::error(Code::Unreadable.name(), path, error, "`sinew check` may show the cause")
            .into()
    })
}
