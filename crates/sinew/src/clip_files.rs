//! A packed model's clips as `.sna` files.

use std::collections::HashSet;

use skin_io::packed;
use skinning::{Clip, Skin};

use crate::input::file_safe;
use crate::profile::CONSOLE_COORDINATE;
use crate::{Error, Finding, Job, losses, numbers};

/// Finished `.sna` files.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipFiles {
    /// Each with a bare name that is made of its first clip's.
    pub files: Vec<(String, Vec<u8>)>,
    /// The model with those clips.
    pub skin: Skin,
    /// What was odd, was not applied, or is lost.
    pub warnings: Vec<Finding>,
}

impl Job {
    /// The clips of a job whose input is a `.snw` file: in one `.sna` file, or `one_for_each`.
    ///
    /// # Errors
    /// If the input is of another kind or was resized, has no clips, or those cannot be packed.
    pub fn clip_files(&self, one_for_each: bool) -> Result<ClipFiles, Error> {
        let Some((skin, model)) = self.source.skin().zip(self.source.packed.as_ref()) else {
            return Err(Error::Usage(
                ".sna files are written for a .snw file, at its own size and scale".into(),
            ));
        };
        if skin.clips.is_empty() {
            return Err(Error::Usage("there are no clips to write".into()));
        }
        let mut part = numbers::without_denormals(skin);
        let all = std::mem::take(&mut part.clips);
        let (mut files, mut taken) = (Vec::new(), HashSet::new());
        for clips in all.chunks(if one_for_each { 1 } else { all.len() }) {
            part.clips = clips.to_vec();
            let written = packed::write_clips(&part, model, !one_for_each)
                .map_err(|error| self.fault(error))?;
            if written.largest_coordinate > CONSOLE_COORDINATE {
                let message = format!(
                    "a clip takes the model {:.0} units away, past the console's 16 bits",
                    written.largest_coordinate
                );
                let hint = "play it with root motion, or give --on-the-spot";
                self.warn(Finding::warning("budget", &self.path, message, hint));
            }
            files.push((free_name(&clips[0], &mut taken), written.bytes));
        }
        let mut warnings = self.take_warnings();
        warnings.extend(losses::of_clips(self, skin));
        Ok(ClipFiles { files, skin: skin.clone(), warnings })
    }
}

/// Some file systems take names that differ only in case for one.
fn free_name(clip: &Clip, taken: &mut HashSet<String>) -> String {
    let stem = if clip.name.is_empty() { "clip".into() } else { file_safe(&clip.name) };
    let others = (2..).map(|number| format!("{stem}-{number}.sna"));
    let mut names = [format!("{stem}.sna")].into_iter().chain(others);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
