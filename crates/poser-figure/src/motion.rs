//! A Poser pose or clip on a rig that came from elsewhere, matched by the joints' names.

use std::path::Path;

use skinning::{Motion, Rig};

use crate::build::posing::frames;
use crate::diagnostic::{Report, Stopped};
use crate::document::{ChannelKind, Reader};
use crate::{Code, Diagnostic, Figure, Library};

/// Reads a pose or clip for `rig`, and returns it with its warnings. Every joint takes its angles.
/// Only a root and its children take translations, since poses carry stale ones for IK goals.
///
/// # Errors
/// Everything that was found, of which at least one is an error.
pub fn motion_for(
    rig: &Rig,
    path: &Path,
    library: &Library,
) -> Result<(Motion, Vec<Diagnostic>), Vec<Diagnostic>> {
    let mut report = Report::default();
    match read(rig, path, library, &mut report) {
        Ok(motion) => Ok((motion, report.finish())),
        Err(Stopped) => Err(report.finish()),
    }
}

fn read(rig: &Rig, path: &Path, library: &Library, report: &mut Report) -> Result<Motion, Stopped> {
    let document = Reader::read(path, library, true, report)?;
    report.stop_on_errors()?;
    let mut keyed = Vec::new();
    for actor in &document.actors {
        let named =
            rig.joints.iter().find(|joint| joint.name.eq_ignore_ascii_case(actor.base_name()));
        let Some(joint) = named else { continue };
        let travels = joint.parent.is_none_or(|parent| rig.joints[parent.index()].parent.is_none());
        for channel in actor.channels.iter().filter(|channel| channel.value_at(0.0).is_some()) {
            let (dial, factor) = match channel.kind {
                ChannelKind::Rotate(axis) => (joint.rotate[axis.index()], 1.0),
                ChannelKind::Translate(axis) if travels => {
                    (joint.translate[axis.index()], Figure::METRES_PER_UNIT / rig.metres_per_unit)
                }
                _ => continue,
            };
            keyed.extend(dial.map(|dial| (dial, factor, channel)));
        }
    }
    if keyed.is_empty() {
        let message = "this file turns none of the character's joints, so it moves nothing";
        report.warn_of_file(
            Code::NoEffect,
            path,
            message,
            "it was probably made for another figure",
        );
    }
    let pose = |frame: f32| {
        let mut pose = rig.dials.saved();
        for (dial, factor, channel) in &keyed {
            pose.0[dial.index()] = channel.value_at(frame).unwrap_or_default() * factor;
        }
        pose
    };
    let frames = frames(keyed.iter().map(|(.., channel)| *channel), rig.dials.len(), path, report)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok(Motion::new(
        name,
        document.frames_per_second.unwrap_or(Figure::FRAMES_PER_SECOND),
        frames.into_iter().map(pose).collect(),
    ))
}
