//! Named moments in clips, from a text file.

use diagnostics::{Code, Diagnostic, Remedy, Severity, Tool};
use skinning::Event;
use wildmatch::WildMatch;

use crate::character::{Body, Character};
use crate::read::files;
use crate::{Error, Options};

const HINT: &str = "write a line such as `Walk 12 footfall`, or in seconds `Walk 0.4s footfall`";
/// A time this far past a clip's end, in frames, was only rounded.
const ROUNDING: f32 = 0.5;

/// One line of the file.
struct Line<'t> {
    clips: &'t str,
    time: f32,
    is_in_seconds: bool,
    name: &'t str,
}

/// A clip's name may have spaces, so the line is read from its end.
fn parse(line: &str) -> Option<Line<'_>> {
    let line = line.split(" #").next()?.split("\t#").next()?.trim_end();
    let (rest, name) = line.rsplit_once(char::is_whitespace)?;
    let (clips, time) = rest.trim_end().rsplit_once(char::is_whitespace)?;
    let seconds = time.strip_suffix(['s', 'S']);
    let time =
        seconds.unwrap_or(time).parse().ok().filter(|time| (0.0..f32::INFINITY).contains(time))?;
    Some(Line {
        clips: clips.trim_end().trim_matches('"'),
        time,
        is_in_seconds: seconds.is_some(),
        name: name.trim_matches('"'),
    })
}

/// What an event needs of a clip.
struct Timeline<'a> {
    name: &'a str,
    rate: f32,
    frames: usize,
    events: &'a mut Vec<Event>,
}

fn timelines(character: &mut Character) -> Vec<Timeline<'_>> {
    match &mut character.body {
        Body::Rig(_, motions) => (motions.iter_mut())
            .map(|it| Timeline {
                name: &it.name,
                rate: it.rate,
                frames: it.poses.len(),
                events: &mut it.events,
            })
            .collect(),
        Body::Skin(skin) => (skin.clips.iter_mut())
            .map(|it| Timeline {
                name: &it.name,
                rate: it.rate,
                frames: it.frames.len(),
                events: &mut it.events,
            })
            .collect(),
    }
}

/// The names of the clips that have events.
pub(super) fn clips_with_events(character: &mut Character) -> Vec<String> {
    let with_events = timelines(character).into_iter().filter(|clip| !clip.events.is_empty());
    with_events.map(|clip| clip.name.to_owned()).collect()
}

/// Adds the events of the file that the options name. One that a clip has already is not added again.
pub(super) fn add(
    character: &mut Character,
    options: &Options,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Error> {
    let Some(path) = &options.events else { return Ok(()) };
    let text = files::text(path, &options.library)?;
    let mut clips = timelines(character);
    for (whole, span) in files::lines(&text) {
        let found = |severity, code, message: String, remedy: Remedy| {
            Diagnostic::new(severity, code, path, message, remedy).at(&text, span.clone())
        };
        let Some(line) = parse(whole) else {
            let message = "expected a clip, a frame and a name".into();
            return Err(found(Severity::Error, Code::Incomplete, message, HINT.into()).into());
        };
        let pattern = WildMatch::new_case_insensitive(line.clips);
        let mut matched = clips.iter_mut().filter(|clip| pattern.matches(clip.name)).peekable();
        if matched.peek().is_none() {
            let message = format!("no clip that is written matches `{}`", line.clips);
            let remedy = Remedy::run("list the clips", Tool::Info);
            warnings.push(found(Severity::Warning, Code::NoMatch, message, remedy));
        }
        for clip in matched {
            let last = clip.frames - 1;
            let frame = if line.is_in_seconds { line.time * clip.rate } else { line.time };
            if frame > last as f32 + ROUNDING {
                let seconds = last as f32 / clip.rate;
                let message = format!("`{}` ends at frame {last}, after {seconds:.2}s", clip.name);
                let remedy = "frames count from 0, in the clip as it is written".into();
                return Err(found(Severity::Error, Code::NoMatch, message, remedy).into());
            }
            let event = Event::new(line.name, frame.min(last as f32) / clip.rate);
            if !clip.events.contains(&event) {
                let place = clip.events.partition_point(|other| other.seconds <= event.seconds);
                clip.events.insert(place, event);
            }
        }
    }
    Ok(())
}
