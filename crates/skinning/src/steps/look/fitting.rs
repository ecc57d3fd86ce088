//! The unknowns as they stand, their derivatives in one shot, and a step downhill.

use glam::{Mat3A, Vec3, Vec3A};

use super::descent::Descent;
use super::draw::{Drawing, Look, Scene};
use super::facets::{Facet, facets};
use super::leash::Leash;
use super::loss::Loss;
use super::poses::Carried;
use super::shots::{Photographs, Shot};
use super::texels::Texels;
use super::unknowns::{self, Unknowns};
use super::{Fitted, Model};
use crate::geometry::shading::Shading;

/// The longest step of a vertex, as a share of its edges, of a unit normal, and of a colour or a texel as a
/// share of white. With half or twice these, the result is nearly the same.
const VERTEX_STEP: f32 = 0.02;
const NORMAL_STEP: f32 = 0.06;
const COLOUR_STEP: f32 = 0.025;
/// Between these shares of the work, the texels take their palettes' colours.
const PALETTES: [f32; 2] = [0.6, 0.9];

/// A vertex colour keeps six bits, one more than the screen shows. A file stores each different one.
const LEVELS: f32 = 63.0;

/// The derivatives of some shots' loss by the unknowns.
#[derive(Default)]
pub(super) struct Slopes {
    offsets: Vec<Vec3A>,
    normals: Vec<Vec3A>,
    colors: Vec<Vec3A>,
    texels: Vec<Vec3A>,
}

/// The buffers for one shot at a time.
#[derive(Default)]
pub(super) struct Buffers {
    drawing: Drawing,
    loss: Loss,
    wanted: Vec<f32>,
    by_pixel: Vec<f32>,
}

pub(super) struct Fitting<'a> {
    model: &'a Model<'a>,
    facets: Vec<Facet>,
    unknowns: Unknowns,
    leash: Leash<'a>,
    /// For each pose and vertex.
    carried: Vec<Vec<Carried>>,
    offsets: Descent,
    normals: Descent,
    colors: Descent,
    texels: Texels<'a>,
}

impl Slopes {
    fn lists(&mut self) -> [&mut Vec<Vec3A>; 4] {
        [&mut self.offsets, &mut self.normals, &mut self.colors, &mut self.texels]
    }

    pub fn add(&mut self, other: &mut Self) {
        for (own, other) in self.lists().into_iter().zip(other.lists()) {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += *other);
        }
    }
}

impl<'a> Fitting<'a> {
    pub fn new(model: &'a Model<'a>, photographs: &Photographs) -> Self {
        let (triangles, shading) = (&model.mesh.triangles, Shading::new(model.mesh, model.rest));
        let unknowns = Unknowns::new(model, &shading);
        let normals =
            (0..3 * triangles.len()).map(|corner| unknowns::normal_of(model, corner).into());
        let colors = triangles.iter().flat_map(|it| it.colors);
        let colors = colors.map(|color| Vec3A::from(color.map(f32::from)) / 255.0);
        Self {
            model,
            facets: facets(model, &shading),
            leash: Leash::new(model, unknowns.offsets.clone()),
            carried: photographs.pose(model),
            offsets: Descent::new(vec![Vec3A::ZERO; unknowns.offsets.count]),
            normals: Descent::new(unknowns.normals.unknowns_of(normals)),
            colors: Descent::new(unknowns.colors.unknowns_of(colors)),
            texels: Texels::new(model.texels, model.pinned),
            unknowns,
        }
    }

    pub fn clear(&self, slopes: &mut Slopes) {
        let Unknowns { offsets, normals, colors } = &self.unknowns;
        let counts = [offsets.count, normals.count, colors.count, self.model.texels.len()];
        for (list, count) in slopes.lists().into_iter().zip(counts) {
            list.clear();
            list.resize(count, Vec3A::ZERO);
        }
    }

    fn corner_colors(&self) -> Vec<Vec3A> {
        let color = |(corner, own): (usize, Vec3A)| match self.facets[corner / 3].texturing {
            Some(_) => Vec3A::ONE,
            None => own,
        };
        self.unknowns.colors.spread(&self.colors.values).enumerate().map(color).collect()
    }

    /// For each corner, what the shot's pose makes of its normal.
    fn turns(&self, shot: &Shot) -> impl Iterator<Item = &Mat3A> {
        let carried = &self.carried[shot.setup.pose];
        self.model
            .mesh
            .triangles
            .iter()
            .flat_map(|it| it.vertices)
            .map(|at| &carried[at as usize].turn)
    }

    fn scene<'s>(&'s self, shot: &'s Shot, look: &'s Look) -> Scene<'s> {
        Scene {
            mesh: self.model.mesh,
            facets: &self.facets,
            look,
            texels: &self.texels.shown,
            setup: &shot.setup,
        }
    }

    /// Draws the model as the shot has the original, and gives what was drawn.
    fn draw(&self, shot: &Shot, buffers: &mut Buffers) -> Look {
        let offsets = self.unknowns.offsets.spread(&self.offsets.values);
        let moved = self.carried[shot.setup.pose].iter().zip(offsets);
        let normals = self.turns(shot).zip(self.unknowns.normals.spread(&self.normals.values));
        let look = Look {
            positions: moved.map(|(it, offset)| it.position + it.turn * offset).collect(),
            normals: normals.map(|(turn, normal)| (turn * normal).normalize_or_zero()).collect(),
            colors: self.corner_colors(),
        };
        buffers.drawing.draw(self.scene(shot, &look));
        buffers.wanted.clear();
        buffers.wanted.extend(shot.picture.iter().map(|&byte| f32::from(byte) * (1.0 / 255.0)));
        look
    }

    /// For each triangle, how much it adds to the shot's loss.
    pub fn losses(&self, shot: &Shot, buffers: &mut Buffers) -> Vec<f32> {
        self.draw(shot, buffers);
        let Buffers { drawing, loss, wanted, .. } = buffers;
        let unlike =
            loss.unlikeness([drawing.pixels.as_flattened(), wanted], shot.setup.camera.pixels[0]);
        let mut losses = vec![0.0; self.facets.len()];
        for fragment in &drawing.frame.fragments {
            let loss: f32 = (0..3).map(|part| unlike(3 * fragment.pixel as usize + part)).sum();
            losses[fragment.triangle as usize] += loss * fragment.share * shot.weight;
        }
        losses
    }

    pub fn add_slopes(&self, shot: &Shot, buffers: &mut Buffers, slopes: &mut Slopes) {
        let look = self.draw(shot, buffers);
        let Buffers { drawing, loss, wanted, by_pixel } = buffers;
        let pictures = [drawing.pixels.as_flattened(), wanted];
        loss.derive(pictures, shot.setup.camera.pixels[0], shot.weight, by_pixel);
        let by =
            drawing.derive(self.scene(shot, &look), by_pixel.as_chunks().0, &mut slopes.texels);

        let by_offset = self.carried[shot.setup.pose].iter().zip(by.positions);
        let by_offset = by_offset.map(|(it, slope)| it.turn.transpose() * slope);
        self.unknowns.offsets.gather(by_offset, &mut slopes.offsets);
        let across = by.normals.into_iter().zip(look.normals);
        let across = across.map(|(slope, normal)| slope.reject_from_normalized(normal));
        let by_normal = self.turns(shot).zip(across).map(|(turn, slope)| turn.transpose() * slope);
        self.unknowns.normals.gather(by_normal, &mut slopes.normals);
        self.unknowns.colors.gather(by.colors.into_iter(), &mut slopes.colors);
    }

    /// One step downhill, when this share of them is `done`.
    pub fn step(&mut self, slopes: &Slopes, done: f32) {
        // The first are short, since they know of few shots, and the last, so that they come to rest.
        let pace = (1.0 - done) * (0.2 + done * 16.0).min(1.0);
        let Self { model, leash, offsets, normals, colors, texels, .. } = self;
        let step_shape = || {
            let (before, edges) = (offsets.values.clone(), &leash.edges);
            let usual = edges.iter().sum::<f32>() / edges.len() as f32;
            offsets.step(&slopes.offsets, |at| pace * VERTEX_STEP * (edges[at] * usual).sqrt());
            leash.hold(&before, &mut offsets.values);
            normals.step(&slopes.normals, |_| pace * NORMAL_STEP);
            normals.values.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3A::Y));
        };
        let step_paint = || {
            colors.step(&slopes.colors, |_| pace * COLOUR_STEP);
            colors
                .values
                .iter_mut()
                .for_each(|color| *color = color.max(Vec3A::ZERO).min(Vec3A::ONE));
            texels.step(&slopes.texels, pace * COLOUR_STEP);
            if done >= PALETTES[0] {
                texels.set((done - PALETTES[0]) / (PALETTES[1] - PALETTES[0]));
            }
        };
        rayon::join(|| (!model.is_exact).then(step_shape), step_paint);
    }

    pub fn finish(mut self) -> Fitted {
        self.texels.set(1.0);
        let mut mesh = self.model.mesh.clone();
        let normals: Vec<_> =
            self.unknowns.normals.spread(&self.normals.values).map(Vec3::from).collect();
        let bytes = |color: Vec3A| {
            ((color * LEVELS).round() * (255.0 / LEVELS) + 0.5).to_array().map(|part| part as u8)
        };
        let colors: Vec<_> = self.corner_colors().into_iter().map(bytes).collect();
        let corners = normals.as_chunks().0.iter().zip(colors.as_chunks().0);
        for (triangle, (&normals, &colors)) in mesh.triangles.iter_mut().zip(corners) {
            triangle.colors = colors;
            if !self.model.is_exact {
                triangle.normals = Some(normals);
            }
        }
        Fitted { mesh, rest: self.leash.rest(&self.offsets.values), texels: self.texels.shown }
    }
}
