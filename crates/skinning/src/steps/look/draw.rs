//! Draws the shell as the console does: lit at its corners, culled, and with three texels to a sample.

use glam::{Mat3A, Vec2, Vec3A, Vec4};

use super::camera::is_front;
use super::facets::Facet;
use super::frame::{Frame, Weights};
use super::shots::Setup;
use crate::Mesh;

/// All that a picture of the shell depends on, or the derivatives of a loss by those.
#[derive(Clone, Default)]
pub(super) struct Look {
    /// For each vertex, in the pose.
    pub positions: Vec<Vec3A>,
    /// For each corner, three to a triangle. Normals are in the pose.
    pub normals: Vec<Vec3A>,
    pub colors: Vec<Vec3A>,
}

/// A triangle on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawn {
    pub weights: Weights,
    pub depths: Vec3A,
    /// Each corner's lit colour.
    pub shades: Mat3A,
    emission: Vec3A,
    /// 1 if its front shows, −1 for its back, and 0 if it is not drawn.
    pub facing: f32,
}

/// The shell, and how it is to be drawn.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub mesh: &'a Mesh,
    pub facets: &'a [Facet],
    pub look: &'a Look,
    pub texels: &'a [Vec4],
    pub setup: &'a Setup,
}

/// One picture, and what its derivatives need.
#[derive(Default)]
pub(super) struct Drawing {
    pub frame: Frame,
    /// For each triangle.
    pub drawn: Vec<Drawn>,
    pub pixels: Vec<[f32; 3]>,
}

impl Drawn {
    /// How much nearer it comes with a sample's step along X, and along Y.
    #[inline]
    pub fn rises(&self) -> Vec2 {
        self.weights.steps.map(|step| step.dot(self.depths)).into()
    }
}

impl Scene<'_> {
    #[inline]
    pub fn color(&self, triangle: usize, drawn: &Drawn, weights: Vec3A) -> Vec3A {
        let shade = drawn.shades * weights;
        match &self.facets[triangle].texturing {
            Some(texturing) => {
                shade * Vec3A::from_vec4(texturing.taps(weights).mix(self.texels)) + drawn.emission
            }
            None => shade + drawn.emission,
        }
    }
}

impl Drawing {
    pub fn draw(&mut self, scene: Scene) {
        let Scene { mesh, look, setup, .. } = scene;
        let project = |&point: &Vec3A| setup.camera.project(point.into());
        let points: Vec<_> = look.positions.iter().map(project).collect();
        self.frame.clear(setup.camera.pixels);
        self.drawn.clear();
        self.drawn.resize(mesh.triangles.len(), Drawn::default());
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let (corners, material) =
                (triangle.corners(&points), &mesh.materials[triangle.material as usize]);
            let facing = if is_front(corners) { 1.0 } else { -1.0 };
            if (facing < 0.0 && !material.two_sided) || !setup.shows(mesh, triangle) {
                continue;
            }
            let shade = |at: usize| {
                let light =
                    if material.lit { setup.light.on(look.normals[at] * facing) } else { 1.0 };
                look.colors[at] * light
            };
            self.drawn[index] = Drawn {
                weights: Weights::new(corners),
                depths: corners.map(|corner| corner.z).into(),
                shades: Mat3A::from_cols(
                    shade(3 * index),
                    shade(3 * index + 1),
                    shade(3 * index + 2),
                ),
                emission: if material.lit { material.emission.into() } else { Vec3A::ZERO },
                facing,
            };
            let holes = scene.facets[index].texturing.filter(|texturing| texturing.is_cut_out);
            if holes.is_none() && material.opacity >= 0.99 {
                self.frame.draw(index as u32, corners);
            } else {
                self.frame.draw_clear(index as u32, corners, |weights| {
                    material.opacity * holes.map_or(1.0, |it| it.taps(weights).mix(scene.texels).w)
                });
            }
        }
        self.frame.resolve();
        self.pixels.clear();
        self.pixels
            .resize(setup.camera.pixels[0] * setup.camera.pixels[1], setup.background.into());
        for fragment in &self.frame.fragments {
            let (triangle, pixel) =
                (fragment.triangle as usize, &mut self.pixels[fragment.pixel as usize]);
            let drawn = &self.drawn[triangle];
            let color = scene.color(triangle, drawn, drawn.weights.at(fragment.place));
            let color = color.max(Vec3A::ZERO).min(Vec3A::ONE);
            *pixel = (Vec3A::from(*pixel) + (color - setup.background) * fragment.share).into();
        }
    }
}
