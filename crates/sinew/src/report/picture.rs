//! Scores a skin by pictures of it and of its source.

use glam::Vec3;
use skin_io::picture::{Panel, difference};
use skinning::{Deformer, Keyframe, Player, Pose, Skin};

/// The whole figure is drawn in at most so many of the poses.
const POSES: usize = 3;

/// How different a skin looks from its source: 1 less the SSIM of lit pictures at 320 by 240, from
/// eight sides. It is 0 if they look the same.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PictureError {
    /// The whole figure, at rest and in up to three poses.
    pub body: f32,
    /// Close on the head at rest, if there is one.
    pub head: Option<f32>,
}

impl PictureError {
    /// The mean of the two.
    pub fn both(self) -> f32 {
        self.head.map_or(self.body, |head| head.midpoint(self.body))
    }

    pub(super) fn of(original: &Deformer, skin: &Skin, frames: &[(&Pose, &Keyframe)]) -> Self {
        let (mesh, player) = (&original.rig().mesh, Player::new(skin));
        let scale = skin.metres_per_unit / original.rig().metres_per_unit;
        let compare = |positions: Vec<Vec3>, frame: &Keyframe, wanted: &dyn Fn(u32) -> bool| {
            let used = mesh
                .visible()
                .flat_map(|triangle| triangle.vertices)
                .filter(|&vertex| wanted(vertex));
            let focus: Vec<_> = used.map(|vertex| positions[vertex as usize]).collect();
            let posed = player.play(frame);
            let normals = skin.mesh.at_corners(&posed.normals);
            let result = Panel {
                label: String::new(),
                mesh: &skin.mesh,
                positions: posed.positions.iter().map(|&point| point * scale).collect(),
                normals,
                colors: None,
            };
            let normals = mesh.corner_normals(original.rest(), &positions);
            (!focus.is_empty()).then(|| {
                difference(
                    &Panel { label: String::new(), mesh, positions, normals, colors: None },
                    &result,
                    &focus,
                )
            })
        };
        let at_rest =
            |wanted: &dyn Fn(u32) -> bool| compare(original.rest().to_vec(), &skin.rest(), wanted);
        let posed = frames.iter().step_by(frames.len().div_ceil(POSES).max(1));
        let body: Vec<_> = posed
            .filter_map(|(pose, frame)| compare(original.pose(pose), frame, &|_| true))
            .chain(at_rest(&|_| true))
            .collect();
        let head = original.head().map(|head| original.carried_by(head));
        Self {
            body: body.iter().sum::<f32>() / body.len() as f32,
            head: head.and_then(|carried| at_rest(&|vertex| carried[vertex as usize])),
        }
    }
}
