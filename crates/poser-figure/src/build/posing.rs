//! Lays poses over the figure, and solves the IK chains that are on.

use skinning::{Chain, DialId, Motion, Pose, Rig};

use super::dials::Kept;
use super::joints::Joints;
use super::stage::{Layer, Stage};
use crate::diagnostic::{Report, Stopped};
use crate::document::Channel;
use crate::{Code, Diagnostic, Figure, Severity};

/// Frames times dials, since each frame holds a value for every dial.
const MAX_VALUES: usize = 100_000_000;

pub(super) struct Poser<'a> {
    kept: &'a Kept,
    rig: &'a Rig,
    chains: Vec<(&'a str, Chain)>,
    /// The figure with all changes applied.
    base: State,
}

#[derive(Clone)]
struct State {
    pose: Pose,
    /// For each chain, whether its goal's dials are a place to reach for.
    on: Vec<bool>,
}

impl<'a> Poser<'a> {
    pub fn new(stage: &'a Stage, kept: &'a Kept, joints: &Joints, rig: &'a Rig) -> Self {
        let cast = &stage.cast;
        let mut poser = Self {
            kept,
            rig,
            chains: Vec::new(),
            base: State { pose: rig.dials.saved(), on: Vec::new() },
        };
        for (index, figure) in cast.figures.iter().enumerate() {
            let actor =
                |name: &crate::source::Name| cast.find(&name.text, cast.figure_scope(index));
            let joint = |name| {
                actor(name).filter(|&actor| joints.is_own(actor)).and_then(|actor| joints.of(actor))
            };
            for def in &figure.chains {
                let Some((goal, of)) = def
                    .goal
                    .as_ref()
                    .and_then(|goal| Some((joint(goal)?, &cast.actors[actor(goal)?])))
                else {
                    continue;
                };
                let space = of.inky_parent.as_ref().or(figure.root.as_ref()).and_then(joint);
                let links = def
                    .links
                    .iter()
                    .take(32)
                    .filter_map(|(link, weight)| Some((joint(link)?, *weight)))
                    .collect();
                let on = def.on == Some(true);
                // With IK off, a goal's translation is left over from when it was on.
                for dial in rig.joints[goal.index()].translate.iter().flatten().filter(|_| !on) {
                    poser.base.pose.0[dial.index()] = 0.0;
                }
                poser.base.on.push(on);
                poser.chains.push((&def.name, Chain::new(links, goal, space)));
            }
        }
        poser.base = stage.changes.iter().fold(poser.base.clone(), |state, layer| {
            poser.lay(poser.prepare(state, layer), layer, stage.frame)
        });
        poser
    }

    /// Turns chains on and off for a layer.
    ///
    /// A pose that gives a chain's angles means them, so it turns the chain off unless it says
    /// otherwise. One saved with IK on holds the solved angles too, so nothing is lost.
    fn prepare(&self, mut state: State, layer: &Layer) -> State {
        let named: std::collections::BTreeSet<_> =
            layer.values(0.0).filter_map(|(channel, _)| self.kept.id(channel)).collect();
        for ((name, chain), on) in self.chains.iter().zip(&mut state.on) {
            let gives_angles = chain
                .links
                .iter()
                .flat_map(|(link, _)| self.rig.joints[link.index()].rotate)
                .flatten()
                .any(|dial| named.contains(&dial));
            let wanted = layer
                .chains
                .iter()
                .find(|(chain, _)| chain == name)
                .map_or(*on && !gives_angles, |&(_, on)| on);
            if *on && !wanted {
                self.rig.reach(chain, &mut state.pose);
            }
            *on = wanted;
        }
        state
    }

    fn lay(&self, mut state: State, layer: &Layer, frame: f32) -> State {
        let off = self.chains.iter().zip(&state.on).filter(|(_, on)| !**on);
        let stale: Vec<DialId> = off
            .flat_map(|((_, chain), _)| self.rig.joints[chain.goal.index()].translate)
            .flatten()
            .collect();
        for (dial, value) in
            layer.values(frame).filter_map(|(channel, value)| Some((self.kept.id(channel)?, value)))
        {
            if !layer.set.is_empty() || !stale.contains(&dial) {
                state.pose.0[dial.index()] = value;
            }
        }
        state
    }

    fn solve(&self, mut state: State) -> Pose {
        for ((_, chain), _) in self.chains.iter().zip(state.on).filter(|(_, on)| *on) {
            self.rig.reach(chain, &mut state.pose);
        }
        state.pose
    }

    /// The figure as saved and changed, in plain joint angles.
    pub fn saved(&self) -> Pose {
        self.solve(self.base.clone())
    }

    /// One pose for each frame from the layer's first key to its last.
    pub fn motion(&self, layer: &Layer, report: &mut Report) -> Result<Motion, Stopped> {
        let channels = layer.keyed.iter().map(|(_, channel)| channel);
        let frames = frames(channels, self.rig.dials.len(), &layer.path, report)?;
        let prepared = self.prepare(self.base.clone(), layer);
        Ok(Motion::new(
            layer.path.file_stem().unwrap_or_default().to_string_lossy(),
            layer.frames_per_second.unwrap_or(Figure::FRAMES_PER_SECOND),
            frames
                .into_iter()
                .map(|frame| self.solve(self.lay(prepared.clone(), layer, frame)))
                .collect(),
        ))
    }
}

/// Each frame from the first key of some channels to their last, for a rig of so many `dials`.
pub(crate) fn frames<'c>(
    channels: impl Iterator<Item = &'c Channel>,
    dials: usize,
    path: &std::path::Path,
    report: &mut Report,
) -> Result<Vec<f32>, Stopped> {
    let spans = channels.filter_map(|channel| channel.keys.frames());
    let [first, last] = spans
        .reduce(|[first, last], [from, to]| [first.min(from), last.max(to)])
        .unwrap_or_default();
    let count = ((last - first).round() as usize).saturating_add(1);
    let message = if count > skinning::Clip::MOST_FRAMES {
        format!(
            "this clip has {count} frames, which is past the limit of {}",
            skinning::Clip::MOST_FRAMES
        )
    } else if count * dials > MAX_VALUES {
        format!(
            "this clip has {count} frames of {dials} dials, which is past the limit of {MAX_VALUES} frames times dials"
        )
    } else {
        return Ok((0..count).map(|frame| first + frame as f32).collect());
    };
    Err(report.push(Diagnostic::new(
        Severity::Error,
        Code::Limit,
        path,
        message,
        "look for a mistyped `k` line, or split the clip",
    )))
}
