//! sinew's format 1, which departs from the manual under a version word that others use too.

use crate::Niff;
use crate::file::VERSION;

impl Niff<'_> {
    /// Whether sinew wrote this in its format 1. Such a file names its rotation orders by
    /// [`AnimGroup::format_1_axis_order`](crate::AnimGroup::format_1_axis_order).
    ///
    /// It is known by the shapes of its one envelope, whose names are the scene's, a space and how
    /// they are drawn. The manual allows no space in a name. With no shape, it is known by its note
    /// of clips.
    pub fn is_sinew_format_1(&self) -> bool {
        let scene = self.names.text(self.scene.scene_name_index).unwrap_or_default();
        let is_ours = |name: &[u8]| {
            matches!(name.strip_prefix(scene), Some(b" opaque" | b" cut-out" | b" translucent"))
        };
        let mut names =
            self.shapes.iter().filter_map(|shape| self.names.text(shape.shape_name_index));
        self.version == VERSION
            && self.envelopes.len() == 1
            && (names.any(is_ours) || self.scene.framing.user.starts_with(b"CLIP"))
    }
}
