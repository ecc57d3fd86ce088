//! How a loss changes with all that was drawn.
//!
//! Within a triangle the derivatives are exact, but that a colour past white still has one. Where two samples
//! show different surfaces, the step in colour between them moves with the surface that ends there
//! (Pidhorskyi and others, 2024).

use glam::{Mat3A, Vec2, Vec3A};

use super::draw::{Drawing, Look, Scene};
use super::frame::{BACKGROUND, Edge, SAMPLES};
use crate::Mesh;

/// Two surfaces that cross are taken to do so at a slope of at least this.
const LEAST_CROSSING: f32 = 0.3;

/// The derivatives of a loss by a triangle's lit colours, and by its corners' X, Y and Z on the screen.
#[derive(Clone, Copy)]
struct Pull {
    shades: Mat3A,
    corners: [Vec3A; 3],
}

impl Drawing {
    /// From the derivatives of a loss by the pixels of the `scene` that was drawn last, to those by its look.
    /// Those by its texels are added to `by_texel`.
    pub fn derive(&self, scene: Scene, by_pixel: &[[f32; 3]], by_texel: &mut [Vec3A]) -> Look {
        let none = Pull { shades: Mat3A::ZERO, corners: [Vec3A::ZERO; 3] };
        let mut pulls = vec![none; self.drawn.len()];
        self.derive_fragments(scene, by_pixel, &mut pulls, by_texel);
        self.frame.for_each_edge(|edge| self.derive_edge(scene, by_pixel, &edge, &mut pulls));

        let Scene { mesh, look, setup, .. } = scene;
        let zeros = |count: usize| vec![Vec3A::ZERO; count];
        let (mut positions, mut normals, mut colors) =
            (zeros(look.positions.len()), zeros(look.normals.len()), zeros(look.colors.len()));
        let to_world = Mat3A::from(setup.camera.matrix.transpose());
        for (index, (drawn, pull)) in self.drawn.iter().zip(pulls).enumerate() {
            if drawn.facing == 0.0 || pull.shades == Mat3A::ZERO {
                continue;
            }
            let triangle = &mesh.triangles[index];
            let [x, y, z] = pull.corners;
            let [across, down] = drawn.weights.steps.map(|step| drawn.shades * step);
            for at in 0..3 {
                let (corner, by_shade) = (3 * index + at, pull.shades.col(at));
                let slid = Vec3A::new(across.dot(by_shade), down.dot(by_shade), 0.0);
                positions[triangle.vertices[at] as usize] +=
                    to_world * (Vec3A::new(x[at], y[at], z[at]) - slid);
                colors[corner] = by_shade;
                if mesh.materials[triangle.material as usize].lit {
                    let normal = look.normals[corner] * drawn.facing;
                    colors[corner] *= setup.light.on(normal);
                    normals[corner] = setup.light.slope(normal)
                        * drawn.facing
                        * by_shade.dot(look.colors[corner]);
                }
            }
        }
        Look { positions, normals, colors }
    }

    fn derive_fragments(
        &self,
        scene: Scene,
        by_pixel: &[[f32; 3]],
        pulls: &mut [Pull],
        by_texel: &mut [Vec3A],
    ) {
        for fragment in &self.frame.fragments {
            let triangle = fragment.triangle as usize;
            let (drawn, pull) = (&self.drawn[triangle], &mut pulls[triangle]);
            let weights = drawn.weights.at(fragment.place);
            let mut by_shade = Vec3A::from(by_pixel[fragment.pixel as usize]) * fragment.share;
            if let Some(texturing) = &scene.facets[triangle].texturing {
                let (taps, by_mix) = (texturing.taps(weights), by_shade * (drawn.shades * weights));
                let [first, beside, below] =
                    taps.texels.map(|at| Vec3A::from_vec4(scene.texels[at]));
                by_shade *= Vec3A::from_vec4(taps.mix(scene.texels));
                // Pixel art keeps its own colours.
                if texturing.is_filtered {
                    (0..3).for_each(|at| by_texel[taps.texels[at]] += by_mix * taps.shares[at]);
                }
                // A corner that moves takes the texture along.
                let by_weight = (texturing.places[0] * (beside - first).dot(by_mix)
                    + texturing.places[1] * (below - first).dot(by_mix))
                    * taps.direction();
                pull.corners[0] -= weights * by_weight.dot(drawn.weights.steps[0]);
                pull.corners[1] -= weights * by_weight.dot(drawn.weights.steps[1]);
            }
            pull.shades +=
                Mat3A::from_cols(by_shade * weights.x, by_shade * weights.y, by_shade * weights.z);
        }
    }

    #[inline]
    fn derive_edge(&self, scene: Scene, by_pixel: &[[f32; 3]], edge: &Edge, pulls: &mut [Pull]) {
        let Edge { triangles: [one, other], axis, sample: [x, y] } = *edge;
        if one != BACKGROUND && scene.facets[one as usize].smooth.contains(&other) {
            return;
        }
        let samples = [[x, y], [x + 1 - axis, y + axis]];
        let places = samples.map(|[x, y]| Vec2::new(x as i32 as f32, y as i32 as f32) + 0.5);
        let slope = |[x, y]: [usize; 2]| {
            Vec3A::from(by_pixel[y / SAMPLES * scene.setup.camera.pixels[0] + x / SAMPLES])
        };
        let side = |triangle: u32, place: Vec2| {
            let drawn = self.drawn.get(triangle as usize)?;
            let weights = drawn.weights.at(place);
            Some((drawn, weights, scene.color(triangle as usize, drawn, weights)))
        };
        let sides = [side(one, places[0]), side(other, places[1])];
        let [before, after] = sides.map(|side| side.map_or(scene.setup.background, |side| side.2));
        // By how far the step moves toward the second sample.
        let by_shift = (slope(samples[0]) + slope(samples[1])).dot(before - after)
            / (2 * SAMPLES * SAMPLES) as f32;
        let shares = match sides {
            [Some((first, its, _)), Some((second, others, _))] => {
                let rises = [first, second].map(|it| it.rises()[axis]);
                let depths = [its.dot(first.depths), others.dot(second.depths)];
                // A surface that would still be in front at the other sample has ended before it.
                match [depths[0] + rises[0] > depths[1], depths[1] - rises[1] > depths[0]] {
                    [true, false] => [1.0, 0.0],
                    [false, true] => [0.0, 1.0],
                    // Where two cross, the step moves as they rise and sink.
                    [false, false] if !are_joined(scene.mesh, one, other) => {
                        let crossing = second.rises() - first.rises();
                        // The edges along both axes see one crossing, each by its share.
                        let steepness = crossing.length_squared().max(LEAST_CROSSING.powi(2));
                        let by_depth = by_shift * crossing[axis] / steepness;
                        for (triangle, drawn, by_depth) in
                            [(one, first, its * by_depth), (other, second, others * -by_depth)]
                        {
                            let [across, down] = drawn.rises().to_array();
                            let [x, y, z] = &mut pulls[triangle as usize].corners;
                            (*x, *y, *z) =
                                (*x - by_depth * across, *y - by_depth * down, *z + by_depth);
                        }
                        return;
                    }
                    _ => [0.5; 2],
                }
            }
            _ => [1.0; 2],
        };
        for ((side, triangle), share) in sides.into_iter().zip([one, other]).zip(shares) {
            if let Some((_, weights, _)) = side {
                pulls[triangle as usize].corners[axis] += weights * (by_shift * share);
            }
        }
    }
}

fn are_joined(mesh: &Mesh, one: u32, other: u32) -> bool {
    let others = mesh.triangles[other as usize].vertices;
    mesh.triangles[one as usize].vertices.iter().any(|vertex| others.contains(vertex))
}

#[cfg(test)]
mod tests;
