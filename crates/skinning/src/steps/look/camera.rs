//! From where a picture is taken, and in what light.

use fastrand::Rng;
use glam::{Mat3, Vec2, Vec3, Vec3A};

use super::frame::SAMPLES;
use super::loss::REACH;

/// It has no perspective, since a game shows a character from some way off.
#[derive(Clone, Copy)]
pub(super) struct Camera {
    /// To samples, with rows downward and Z toward the eye.
    pub matrix: Mat3,
    shift: Vec3,
    /// The picture's width and height.
    pub pixels: [usize; 2],
}

impl Camera {
    /// Looks along −Z after `turn` at some `points`, which then fill a screen of so many `lines`. The
    /// picture is cut down to them, and is shifted by `jitter`, a share of a pixel.
    pub fn new(
        turn: Mat3,
        points: impl Iterator<Item = Vec3>,
        lines: f32,
        jitter: Vec2,
    ) -> Option<Self> {
        let turn = Mat3::from_diagonal(Vec3::new(1.0, -1.0, 1.0)) * turn;
        let bounds = |[low, high]: [Vec3; 2], point: Vec3| [low.min(point), high.max(point)];
        let [low, high] = points.map(|point| turn * point).fold([Vec3::MAX, Vec3::MIN], bounds);
        let extent = (high - low).truncate();
        let scale = (Vec2::new(4.0 / 3.0, 1.0) * lines / extent).min_element();
        let margin = (REACH + 1) as f32;
        let pixels = (extent * scale + 2.0 * margin + 1.0).to_array().map(|side| side as usize);
        let corner = (jitter + margin).extend(0.0) - low * scale;
        (scale.is_normal() && extent.min_element() >= 0.0).then(|| Self {
            matrix: turn * (scale * SAMPLES as f32),
            shift: corner * SAMPLES as f32,
            pixels,
        })
    }

    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        self.matrix * point + self.shift
    }
}

/// Whether a triangle on the screen faces the eye. Rows count downward, which reverses it.
#[inline]
pub(super) fn is_front([a, b, c]: [Vec3; 3]) -> bool {
    (b - a).truncate().perp_dot((c - a).truncate()) < 0.0
}

/// Ambient light and two lamps, which together are about white.
#[derive(Clone, Copy)]
pub(super) struct Light {
    pub ambient: f32,
    /// Toward each, and as long as it is strong.
    pub lamps: [Vec3A; 2],
}

impl Light {
    /// For a camera with this `turn`. Games mostly light what is seen, and from above.
    pub fn random(turn: Mat3, rng: &mut Rng) -> Self {
        let mut lamp = |strength: f32, lift: f32| {
            let aside = (Vec2::new(rng.f32(), rng.f32()) * 2.0 - 1.0) * Vec2::new(1.0, 0.6);
            let toward = (aside + Vec2::Y * lift).extend(1.0).normalize();
            Vec3A::from(turn.transpose() * toward) * strength
        };
        let lamps = [lamp(0.5, 0.6), lamp(0.2, 0.0)];
        let contrast = 0.6 + 0.55 * rng.f32();
        Self { ambient: 1.0 - 0.65 * contrast, lamps: lamps.map(|lamp| lamp * contrast) }
    }

    #[inline]
    pub fn on(&self, normal: Vec3A) -> f32 {
        self.ambient + self.lamps[0].dot(normal).max(0.0) + self.lamps[1].dot(normal).max(0.0)
    }

    /// The derivative of [that](Self::on) by the normal.
    #[inline]
    pub fn slope(&self, normal: Vec3A) -> Vec3A {
        self.lamps.iter().filter(|lamp| lamp.dot(normal) > 0.0).sum()
    }
}
