//! The Grasp, Thumb Grasp and Spread dials, as links to the fingers' joints.
//!
//! Poser's formulas are unpublished, so all of this is our reading. The hand is taken to lie palm
//! down, as Poser figures are modelled.

use glam::Vec3;
use skinning::{Axis, LinkOp};

use super::stage::Stage;
use crate::cast::ChannelId;
use crate::document::{ActorKind, ChannelKind};

/// How far each finger joint turns for one unit of the dial.
const GRASP_DEG: f32 = 20.0;
/// How far the outermost fingers turn for one unit.
const SPREAD_DEG: f32 = 10.0;

pub(super) fn links(stage: &Stage) -> Vec<(ChannelId, ChannelId, LinkOp)> {
    let actors = &stage.cast.actors;
    let origin = |actor: usize| actors[actor].origin.unwrap_or_default();
    // Poser knows the thumb by its name too.
    let is_thumb = |actor: usize| actors[actor].name.to_lowercase().contains("thumb");
    let mut links = Vec::new();
    for (hand, of) in actors.iter().enumerate() {
        let [grasp, thumb_grasp, spread] =
            [ChannelKind::Grasp, ChannelKind::ThumbGrasp, ChannelKind::Spread]
                .map(|kind| of.first_of(kind));
        if grasp.or(thumb_grasp).or(spread).is_none() {
            continue;
        }
        let below = |&actor: &usize| {
            actors[actor].kind == ActorKind::BodyPart
                && stage.ancestors(actor).skip(1).take(4).any(|above| above == hand)
        };
        let digits: Vec<_> = (0..actors.len()).filter(below).collect();
        let knuckles: Vec<_> = digits
            .iter()
            .copied()
            .filter(|&digit| stage.parents[digit] == Some(hand) && !is_thumb(digit))
            .collect();
        let middle =
            knuckles.iter().map(|&knuckle| origin(knuckle)).sum::<Vec3>() / knuckles.len() as f32;
        let widest = knuckles
            .iter()
            .map(|&knuckle| origin(knuckle).distance(middle))
            .fold(f32::MIN_POSITIVE, f32::max);
        for digit in digits {
            let along = actors[digit]
                .end
                .map_or(origin(digit) - origin(hand), |end| end - origin(digit))
                .normalize_or_zero();
            // Turning about `along × toward` swings the digit that way.
            let mut swing = |dial: Option<usize>, toward: Vec3, degrees: f32| {
                let about = along.cross(toward);
                let axis = about.abs().max_position();
                if let (Some(dial), Some(turn), true) = (
                    dial,
                    actors[digit].first_of(ChannelKind::Rotate(Axis::ALL[axis])),
                    about[axis].abs() > 1e-6,
                ) {
                    links.push((
                        (digit, turn),
                        (hand, dial),
                        LinkOp::Add(degrees.copysign(about[axis])),
                    ));
                }
            };
            swing(if is_thumb(digit) { thumb_grasp } else { grasp }, Vec3::NEG_Y, GRASP_DEG);
            if knuckles.contains(&digit) {
                let outward = (origin(digit) - middle).reject_from_normalized(along) / widest;
                swing(spread, outward, SPREAD_DEG * outward.length());
            }
        }
    }
    links
}
