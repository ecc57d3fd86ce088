//! Drops a character's idle nodes, and resizes it.

use std::collections::HashSet;

use skinning::Player;

use super::{Body, Character};
use crate::patterns::matching;
use crate::stage::deformer;
use crate::{Error, Finding, Profile};

impl Character {
    /// Drops the nodes that only held the mesh, and under a budget also an animator's handles.
    pub(super) fn drop_idle_nodes(
        &mut self,
        keep: &[String],
        profile: &Profile,
    ) -> Result<(), Error> {
        let Some(skin) = self.skin() else { return Ok(()) };
        let names: Vec<_> = skin.nodes.iter().map(|node| node.name.as_str()).collect();
        let named = matching(&self.path, keep, &names, "joint")?;
        let keeps_joints = profile.nodes.is_none() || !self.has_authoring_skeleton;
        let shape_nodes: HashSet<_> = self.shape_nodes.drain(..).collect();
        let is_joint = |node: usize| !shape_nodes.contains(&(node as u32));
        if let Some(skin) = self.skin_mut() {
            skin.drop_idle_nodes(|node| named[node] || (keeps_joints && is_joint(node)));
        }
        Ok(())
    }

    /// Gives a unit the length at which the character is so many metres high.
    pub(super) fn resize(&mut self, metres: Option<f32>) -> Result<(), Error> {
        let Some(metres) = metres else { return Ok(()) };
        let rest = match &self.body {
            Body::Rig(rig) => deformer(rig, &self.path)?.rest().to_vec(),
            Body::Skin(skin, _) => Player::new(skin).play(&skin.rest()).positions,
        };
        let [low, high] = self.mesh().bounds(&rest);
        let unit = metres / (high.y - low.y);
        if !unit.is_normal() {
            let (message, hint) = ("this has no height to resize", "leave out --height");
            return Err(Finding::error("not-finite", &self.path, message, hint).into());
        }
        if let Body::Rig(rig) = &mut self.body {
            rig.metres_per_unit = unit;
        } else if let Some(skin) = self.skin_mut() {
            skin.metres_per_unit = unit;
        }
        (self.untouched_niff, self.packed) = (None, None);
        Ok(())
    }
}
