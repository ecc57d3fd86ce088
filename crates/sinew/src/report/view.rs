//! A conversion to play, with its errors as measuring finds them.

use skinning::{Clip, Motion};

use super::measure::{Trial, describe, score};
use super::played::Played;
use super::{FrameError, Original, Preview, Ruler, ScoredMotion};
use crate::plan::Plan;
use crate::{Error, Shown, Step};

/// The result of [`Fitted::view`](crate::Fitted::view).
#[non_exhaustive]
pub struct View<'j> {
    /// What is shown. If the errors were measured in random poses, the worst of those is its last clip.
    pub preview: Preview<'j>,
    /// The errors in words, each with a label.
    pub errors: Vec<(String, String)>,
    /// The error in each frame of the timeline, or in evenly spaced ones of a long one.
    pub frames: Vec<FrameError>,
}

fn in_words(ruler: Ruler, [rms, worst]: [f32; 2], scope: &str) -> String {
    format!("{} RMS, worst {}, {scope}", ruler.text(rms), ruler.text(worst))
}

/// Says where an error was found, and whether that flatters it.
fn scope(motions: &[ScoredMotion], scored: usize) -> String {
    let frames: usize = motions.iter().map(|motion| motion.frames).sum();
    let count = match (scored, frames) {
        (1, 1) => "one pose".to_owned(),
        _ if scored < frames => format!("{scored} of {frames} frames"),
        _ => format!("{frames} frames"),
    };
    let seen = match motions.iter().filter(|motion| motion.was_example).count() {
        0 => "not among",
        examples if examples == motions.len() => "among",
        _ => "partly among",
    };
    format!("in {count}, {seen} the fit's examples")
}

pub(crate) fn view<'j>(plan: &Plan, preview: Preview<'j>) -> Result<View<'j>, Error> {
    let mut view = View { preview, errors: Vec::new(), frames: Vec::new() };
    let Preview { shown, original: Some(original), .. } = &mut view.preview else {
        return Ok(view);
    };
    plan.options.step(Step::Measuring)?;
    let reference = &*original.reference;
    let (ruler, unit) = (original.ruler(), reference.source.rig().metres_per_unit);
    let Trial { all, scored, is_random, .. } = Trial::of(reference);
    let played = Played::new(reference, Some(&original.fit), &all, plan)?;
    let tried = played.drawn(plan);
    let figures = |errors: &[FrameError]| {
        let squares = errors.iter().map(|error| error.rms * error.rms).sum::<f32>();
        let worst = errors.iter().map(|error| error.worst).fold(0.0, f32::max);
        [(squares / errors.len() as f32).sqrt() / unit, worst / unit]
    };
    let poses = &all[0].poses;
    let found = score(reference, tried, poses);
    let among = if is_random {
        format!("in {} random poses that the fit has not seen", poses.len())
    } else {
        scope(&scored, poses.len())
    };
    let text = in_words(ruler, [found.distance.rms, found.distance.worst], &among);
    view.errors.push(("error".into(), text));

    view.frames = original.errors_in(shown, original.poses(), None);
    if is_random || view.frames.len() > poses.len() {
        let motions: Vec<_> =
            original.motions.iter().map(|it| describe(reference, it, 0)).collect();
        let text = in_words(ruler, figures(&view.frames), &scope(&motions, view.frames.len()));
        view.errors.push(("in the clips".into(), text));
    }
    if let Some(reduced) = &reference.reduced {
        let text =
            in_words(ruler, [reduced.error.rms, reduced.error.worst], "from the visible surface");
        view.errors.push(("reduction".into(), text));
    }
    if is_random && tried.skin.metres_per_unit == shown.skin.metres_per_unit {
        view.frames.extend(add_worst(original, shown, tried, &all[0]));
    }
    Ok(view)
}

/// Appends the worst frame of `tried`, which plays `motion`, as a clip. Returns its error.
fn add_worst(
    original: &mut Original,
    shown: &mut Shown,
    tried: &Shown,
    motion: &Motion,
) -> Option<FrameError> {
    const NAME: &str = "Worst random pose";
    let errors = original.errors_in(tried, motion.poses.iter(), None);
    let worst = errors.into_iter().max_by(|a, b| a.worst.total_cmp(&b.worst))?;
    let keyframe = tried.skin.timeline().nth(worst.frame)?.clone();
    let frame = shown.skin.timeline().count();
    original.motions.push(Motion::new(NAME, 1.0, vec![motion.poses[worst.frame].clone()]));
    shown.skin.clips.push(Clip::new(NAME, 1.0, vec![keyframe]));
    Some(FrameError { frame, ..worst })
}
