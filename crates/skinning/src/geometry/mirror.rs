//! Left and right: the image of a point, a direction and a joint's angles, and twins by place.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use crate::{Joint, Triangle};

/// Joints are twins if one is within this share of the figure's height of the other's image.
pub(super) const JOINT_TOLERANCE: f32 = 0.01;

/// The plane between a figure's left and right, which stands across the X axis.
///
/// ```
/// use skinning::{Mirror, glam::Vec3};
///
/// assert_eq!(Mirror::at(1.0).point(Vec3::new(3.0, 4.0, 5.0)), Vec3::new(-1.0, 4.0, 5.0));
/// assert_eq!(Mirror::angles(Vec3::new(10.0, 20.0, 30.0)), Vec3::new(10.0, -20.0, -30.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mirror {
    /// Where it meets that axis.
    pub x: f32,
}

impl Mirror {
    /// The plane X = 0, about which figures are modelled.
    pub const CENTRE: Self = Self::at(0.0);

    /// The plane at some X.
    pub const fn at(x: f32) -> Self {
        Self { x }
    }

    /// The image of a point.
    pub fn point(self, point: Vec3) -> Vec3 {
        point.with_x(2.0 * self.x - point.x)
    }

    /// The image of a normal or an offset.
    pub fn vector(vector: Vec3) -> Vec3 {
        vector.with_x(-vector.x)
    }

    /// The image of angles about X, Y and Z, in any order, or of an axis of rotation.
    pub fn angles(angles: Vec3) -> Vec3 {
        -Self::vector(angles)
    }

    /// The same corners the other way round, as a triangle's image needs them to face outward.
    pub(crate) fn winding(mut triangle: Triangle) -> Triangle {
        triangle.vertices.swap(1, 2);
        triangle.uvs.swap(1, 2);
        triangle.colors.swap(1, 2);
        triangle.normals.iter_mut().for_each(|normals| normals.swap(1, 2));
        triangle
    }

    /// Of some numbered places, the nearest to the image of `point`, if it is within `tolerance`.
    /// Of several as near, the first.
    pub fn twin(
        self,
        point: Vec3,
        candidates: impl IntoIterator<Item = (usize, Vec3)>,
        tolerance: f32,
    ) -> Option<usize> {
        let image = self.point(point);
        candidates
            .into_iter()
            .map(|(index, place)| (index, place.distance(image)))
            .filter(|&(_, distance)| distance < tolerance)
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    }

    /// For each of `points`, its [twin](Self::twin) among `others`.
    pub fn twins(self, points: &[Vec3], others: &[Vec3], tolerance: f32) -> Vec<Option<usize>> {
        let cell = |point: Vec3| (point / tolerance).floor().as_ivec3();
        let mut grid = HashMap::<_, Vec<_>>::new();
        for (index, &place) in others.iter().enumerate() {
            grid.entry(cell(place)).or_default().push((index, place));
        }
        let twin = |&point: &Vec3| {
            let middle = cell(self.point(point));
            let around =
                (0..27).map(|at| middle.wrapping_add(IVec3::new(at % 3, at / 3 % 3, at / 9) - 1));
            self.twin(point, around.filter_map(|at| grid.get(&at)).flatten().copied(), tolerance)
        };
        points.iter().map(twin).collect()
    }

    /// For each joint of a figure so high, the one that takes its mirrored angles: their places are
    /// images, their axes are in one order, and their parents are twins. One on the plane is its own.
    pub(crate) fn joint_twins(self, joints: &[Joint], height: f32) -> Vec<Option<usize>> {
        let mut twins = vec![None; joints.len()];
        for (index, joint) in joints.iter().enumerate() {
            let Some(parent) = joint.parent else {
                twins[index] = Some(index);
                continue;
            };
            if joint.placed {
                continue;
            }
            let is_alike = |&other: &usize| {
                joints[other].parent.map(|parent| parent.index()) == twins[parent.index()]
                    && joints[other].order == joint.order
            };
            let alike = std::iter::once(index).chain(0..joints.len()).filter(is_alike);
            let places = alike.map(|other| (other, joints[other].origin));
            twins[index] = self.twin(joint.origin, places, JOINT_TOLERANCE * height);
        }
        twins
    }
}
