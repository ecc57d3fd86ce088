//! Whether a skin's indices and lengths fit together.

use super::{Part, Skin};

/// A skin whose parts do not fit together, or a name that it does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SkinError(pub(crate) String);

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), SkinError> {
    if holds { Ok(()) } else { Err(SkinError(fault())) }
}

impl Skin {
    /// Checks every index and length. A skin that passes plays without a panic.
    ///
    /// # Errors
    /// The first fault.
    pub fn validate(&self) -> Result<(), SkinError> {
        require(self.metres_per_unit > 0.0, || "a unit has no length".into())?;
        for (index, node) in self.nodes.iter().enumerate() {
            require(node.parent.is_none_or(|parent| (parent as usize) < index), || {
                format!("the node `{}` comes before its parent", node.name)
            })?;
        }
        for (index, part) in self.parts.iter().enumerate() {
            require(part.nodes().iter().all(|&node| (node as usize) < self.nodes.len()), || {
                format!("part {index} names a node that is not there")
            })?;
            require(is_whole(part), || {
                format!("the arrays of part {index} differ in length, or it has too few")
            })?;
        }
        let count: usize = self.parts.iter().map(Part::vertex_count).sum();
        require(count == self.mesh.vertex_count, || {
            format!("the parts have {count} vertices, but the mesh has {}", self.mesh.vertex_count)
        })?;
        require(self.mesh.is_consistent(), || {
            "a triangle names a vertex, UV or material that is not there".into()
        })?;
        for material in &self.mesh.materials {
            let expressions = material.expressions.iter().map(|each| &each.texture);
            let filled = material.texture.iter().chain(expressions).all(|texture| {
                let pixels = texture.width as usize * texture.height as usize;
                pixels > 0 && texture.rgba.len() == 4 * pixels
            });
            require(filled, || {
                format!("the texture of `{}` is not of its stated size", material.name)
            })?;
        }
        for target in &self.targets {
            require(
                target
                    .offsets
                    .iter()
                    .chain(&target.normals)
                    .all(|&(vertex, _)| (vertex as usize) < count),
                || format!("the target `{}` names a vertex that is not there", target.name),
            )?;
        }
        for clip in &self.clips {
            require(!clip.frames.is_empty() && clip.rate.is_finite() && clip.rate > 0.0, || {
                format!("the clip `{}` has no frames or no rate", clip.name)
            })?;
            require(clip.frames.iter().all(|frame| frame.nodes.len() == self.nodes.len()), || {
                format!("a frame of `{}` has not one place for each node", clip.name)
            })?;
        }
        Ok(())
    }
}

fn is_whole(part: &Part) -> bool {
    let count = part.vertex_count();
    let shapes_agree = part
        .shapes()
        .iter()
        .all(|shape| shape.positions.len() == count && shape.normals.len() == count);
    shapes_agree
        && match part {
            Part::Full(..) => true,
            Part::Weighted(influences) => {
                !influences.is_empty()
                    && influences.iter().all(|influence| influence.weights.len() == count)
            }
            Part::Tables(_, tables) => tables.len() >= 2,
        }
}
