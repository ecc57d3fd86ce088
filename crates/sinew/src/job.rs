//! One input, read once, with all that was asked of it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use skin_io::niff;
use skin_io::texture::console;
use skinning::{Fit, Mesh, Part, Shell, Skin};

use crate::character::Character;
use crate::profile::Writer;
use crate::touch_up::TextureFiles;
use crate::{Baked, Error, Finding, Options, Profile, Step};

/// An input that has been read, ready to [convert](Self::convert), [measure](Self::measure) or
/// [preview](Self::preview).
pub struct Job {
    pub(crate) path: PathBuf,
    pub(crate) options: Options,
    pub(crate) profile: Profile,
    pub(crate) source: Character,
    /// The file whose nodes are borrowed, by its bare name.
    pub(crate) skeleton: Option<(String, Baked)>,
    /// The rig within its budget of triangles, once that has been made.
    pub(crate) reduced: OnceLock<Shell>,
    /// The fit without its clips, once that has been made.
    pub(crate) fitted: OnceLock<Fit>,
    /// The files of [`Options::textures`], once that has been done.
    pub(crate) texture_files: OnceLock<TextureFiles>,
    warnings: Mutex<Vec<Finding>>,
}

impl Job {
    /// Reads the input, and the poses and other files that the options name.
    ///
    /// # Errors
    /// If the options contradict each other, or a file is missing or faulty.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut profile = Profile::of(options)?;
        options.step(Step::Reading)?;
        let mut warnings = Vec::new();
        let mut skeleton = None;
        if let Some(path) = &options.skeleton {
            let baked = Baked::open(path)?;
            profile.units_per_metre = 1.0 / baked.skin.metres_per_unit;
            skeleton = Some((path.file_name().unwrap_or_default().to_string_lossy().into(), baked));
        }
        let lender = skeleton.as_ref().map(|(_, baked)| baked);
        let packed = match lender {
            Some(baked) if profile.writer == Writer::Packed => Some(&baked.bytes[..]),
            _ => None,
        };
        let mut source = Character::open(path, options, &profile, packed, &mut warnings)?;
        source.inputs.extend(lender.iter().flat_map(|baked| baked.inputs.iter().cloned()));
        let job = Self {
            path: path.into(),
            options: options.clone(),
            profile,
            source,
            skeleton,
            reduced: OnceLock::new(),
            fitted: OnceLock::new(),
            texture_files: OnceLock::new(),
            warnings: warnings.into(),
        };
        job.warn_of_unused_options();
        Ok(job)
    }

    /// Every file that was read.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.source.inputs
    }

    /// For each motion that was made for another skeleton, the joints that were matched.
    pub fn matches(&self) -> &[crate::Matched] {
        &self.source.matches
    }

    /// Each clip of the animation as the text of a Poser pose file, if the input is a Poser file.
    pub fn poser_clips(&self) -> Option<Vec<String>> {
        let text = |motion| poser_figure::clip_text(self.source.rig(), motion);
        self.source.skin().is_none().then(|| self.source.animation().iter().map(text).collect())
    }

    /// The warnings since this was last called.
    pub fn take_warnings(&self) -> Vec<Finding> {
        std::mem::take(&mut self.warnings.lock().expect("nothing panics with the lock held"))
    }

    pub(crate) fn warn(&self, warning: Finding) {
        self.warnings.lock().expect("nothing panics with the lock held").push(warning);
    }

    /// As [`Self::warn`], for a step that may be taken again.
    pub(crate) fn warn_once(&self, warning: Finding) {
        let mut all = self.warnings.lock().expect("nothing panics with the lock held");
        if !all.contains(&warning) {
            all.push(warning);
        }
    }

    /// The dials that a target with few morphs keeps.
    pub(crate) fn chosen_morphs(&self) -> Vec<skinning::DialId> {
        if self.profile.chosen_morphs { self.source.morph_dials() } else { Vec::new() }
    }

    /// The nodes that hold a mesh, which count against the budget too.
    pub(crate) fn shape_nodes(&self, mesh: &Mesh) -> usize {
        if self.profile.shape_nodes { niff::shape_count(mesh) } else { 0 }
    }

    /// The input's own skin, if it has one that is within every budget and no new fit is asked for.
    pub(crate) fn as_it_is(&self) -> Option<&Skin> {
        let (skin, options, profile) = (self.source.skin()?, &self.options, &self.profile);
        let asks_for_fit = options.tolerance_percent.is_some()
            || options.helpers.is_some()
            || options.correctives.is_some()
            || options.tables.is_some()
            || !options.fit.is_empty()
            || options.skeleton.is_some();
        let is_over = |count: usize, budget: Option<usize>| budget.is_some_and(|most| count > most);
        if asks_for_fit || is_over(skin.mesh.triangles.len(), profile.triangles) {
            return None;
        }
        let blended = skin.parts.iter().filter(|part| !matches!(part, Part::Morph(..)));
        let influences = blended.map(|part| part.nodes().len()).max().unwrap_or(0);
        let nodes = skin.nodes.len() + self.shape_nodes(&skin.mesh);
        let is_within = !is_over(nodes, profile.nodes) && !is_over(influences, profile.influences);
        // Textures that the console can hold as they are need no baking, unless it is asked for.
        let mut textures =
            skin.mesh.materials.iter().filter_map(|material| material.texture.as_ref());
        let is_large = textures.any(|texture| !console::fits(texture));
        let bakes = profile.bake.is_some() && (is_large || options.bake.is_some());
        (is_within && !bakes).then_some(skin)
    }
}
