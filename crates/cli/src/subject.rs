//! A skin to look at: read from a NIFF file, or converted from a figure and read back.

use std::path::{Path, PathBuf};

use glam::Vec3;
use poser_figure::Code;
use skinning::{Deformer, Fit, Keyframe, Motion, Pose, Skin};

use crate::args::{Fitting, Shared};
use crate::console::Console;
use crate::files;
use crate::finding::{Failure, Finding};
use crate::job::{Job, Order};

/// Reads the file of this name that lies beside `path`, and adds it to `inputs`.
pub fn beside(path: &Path, name: &str, inputs: &mut Vec<PathBuf>) -> Result<Vec<u8>, String> {
    let folder = path.canonicalize().map_err(|error| error.to_string())?.with_file_name("");
    let real = folder.join(name).canonicalize().map_err(|error| error.to_string())?;
    if !real.is_file() || real.parent() != Some(&folder) {
        return Err("it is not a file in that folder".into());
    }
    inputs.push(real.clone());
    poser_figure::Library::read(&real).map_err(|error| error.message)
}

/// Also returns its warnings, and adds the files that were read to `inputs`.
pub fn read_niff(path: &Path, inputs: &mut Vec<PathBuf>) -> Result<(Skin, Vec<Finding>), Failure> {
    inputs.push(path.into());
    let loaded = skin_io::niff::read(&files::read(path)?, &mut |name| beside(path, name, inputs))
        .map_err(|error| Failure::of_skin_io(path, error))?;
    let warning = |message| {
        Finding::warning(
            Code::Unsupported.name(),
            path,
            message,
            "the rest of the file is played as usual",
        )
    };
    Ok((loaded.skin, loaded.warnings.iter().map(warning).collect()))
}

/// Reads a NIFF file that is a command's input. It is fitted already, so only the scale, and with
/// `flattening` the options of that, still apply.
pub fn open_niff(
    order: Order,
    flattening: bool,
    inputs: &mut Vec<PathBuf>,
    shared: &Shared,
    console: &Console,
) -> Result<Skin, Failure> {
    let Fitting { scale, influences, preset, .. } = *order.fitting;
    let allowed = if flattening {
        Fitting { scale, influences, preset, ..Fitting::default() }
    } else {
        Fitting { scale, ..Fitting::default() }
    };
    let dressed = !order.dressing.apply.is_empty()
        || !order.dressing.wear.is_empty()
        || !shared.set.is_empty()
        || shared.figure.is_some();
    if *order.fitting != allowed
        || preset == Some(crate::args::Preset::N64)
        || dressed
        || !order.shown.is_empty()
    {
        return Err(Failure::Usage(
            "poses, dials, fitting and budgets apply to Poser files, not to a .nif".into(),
        ));
    }
    let (skin, warnings) = read_niff(order.path, inputs)?;
    console.warn(warnings)?;
    Ok(skin)
}

/// A frame of the timeline. A skin with no animation has only frame 0, its rest shape.
pub fn frame(skin: &Skin, frame: usize) -> Result<Keyframe, Failure> {
    let last = skin.timeline().count().max(1) - 1;
    let found = skin.timeline().nth(frame).cloned().or_else(|| (frame == 0).then(|| skin.rest()));
    found.ok_or_else(|| {
        Failure::Usage(format!("there is no frame {frame}; the frames go from 0 to {last}"))
    })
}

/// A figure's envelope, as its file holds it, in some poses.
pub struct Converted {
    pub fit: Fit,
    pub skin: Skin,
    pub sources: Vec<u32>,
    /// One for each frame of the skin's timeline.
    pub poses: Vec<Pose>,
    pub bytes: usize,
}

impl Converted {
    pub fn new(
        job: &Job,
        deformer: &Deformer,
        motions: &[Motion],
        console: &Console,
    ) -> Result<Self, Failure> {
        console.step("fitting");
        let fit = job.fit(deformer, &job.options, motions)?;
        let encoded = job.encode(&fit.skin, &files::stem(job.path), console)?;
        let (skin, sources) = job.read_back(&encoded, &fit)?;
        Ok(Self {
            fit,
            skin,
            sources,
            poses: motions.iter().flat_map(|motion| motion.poses.clone()).collect(),
            bytes: encoded.bytes.len(),
        })
    }

    pub fn frames(&self) -> Vec<(&Pose, &Keyframe)> {
        self.poses.iter().zip(self.skin.timeline()).collect()
    }

    /// Where the deformer puts each of the skin's vertices, in the skin's units.
    pub fn original(&self, deformer: &Deformer, frame: usize) -> Vec<Vec3> {
        let posed = deformer.pose(&self.poses[frame]);
        let scale = deformer.rig().metres_per_unit / self.skin.metres_per_unit;
        self.sources.iter().map(|&source| posed[source as usize] * scale).collect()
    }
}

/// What to show: the poses asked for, else the animation, else the figure as saved.
pub fn motions_to_show(job: &Job) -> Vec<Motion> {
    let saved = [Motion::new("as saved", 30.0, vec![job.figure.rig.dials.saved()])];
    [&job.shown[..], &job.animation, &saved]
        .into_iter()
        .find(|motions| !motions.is_empty())
        .unwrap_or_default()
        .to_vec()
}
