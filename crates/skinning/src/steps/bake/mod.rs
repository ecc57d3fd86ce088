//! Draws the original's look onto a shell: into a few small textures where there is detail, and into
//! vertex colours where there is none.
//!
//! `survey` finds the detail, `charts` lays it flat, `pack` finds it room, and `original` tells what
//! each texel shows.

mod charts;
mod original;
mod pack;
mod survey;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

pub(crate) use original::Original;

use crate::steps::reduce::turned_over;
use crate::geometry::triangle_tree::mix;
use crate::{Material, Mesh, Texture, Triangle};
use pack::{Placed, SIDE};
use survey::Surveyed;

/// A triangle whose look is within these of its corners' colours is flat: as an RMS, and at the worst.
const FLAT: [f32; 2] = [0.013, 0.12];
/// How much more the head's detail counts.
const HEAD: f32 = 15.0;
/// Each chart pays for its padding, so a texture holds no more than this many.
const CHARTS_TO_A_TEXTURE: usize = 24;
/// Corners of a vertex share a colour if theirs are within this.
const SAME_COLOUR: f32 = 0.04;
/// A texel is the mean of so many looks each way.
const LOOKS: usize = 3;

/// The shell, and what is drawn onto it.
struct Canvas<'a> {
    mesh: &'a Mesh,
    rest: &'a [Vec3],
    /// For each triangle that is the mirror image of another, that one.
    images: &'a [Option<usize>],
    /// For each vertex.
    in_head: &'a [bool],
    original: &'a Original<'a>,
}

/// The nearest colour that the console can hold, so that textures and vertex colours meet exactly.
fn five_bits(color: Vec3) -> [u8; 3] {
    ((color * 31.0).round() * (255.0 / 31.0)).round().to_array().map(|part| part as u8)
}

impl Canvas<'_> {
    fn is_in_head(&self, index: usize) -> bool {
        self.mesh.triangles[index].vertices.iter().all(|&vertex| self.in_head[vertex as usize])
    }

    fn importance(&self, index: usize) -> f32 {
        self.mesh.triangles[index].area_vector(self.rest).length()
            * if self.is_in_head(index) { HEAD.sqrt() } else { 1.0 }
    }

    fn look(&self, index: usize, shares: Vec3) -> Vec4 {
        let triangle = &self.mesh.triangles[index];
        let own = triangle.area_vector(self.rest).normalize_or(Vec3::Y);
        let outward = triangle
            .normals
            .map_or(own, |normals| mix(normals, shares.max(Vec3::ZERO)).normalize_or(own));
        self.original.look(mix(triangle.corners(self.rest), shares), outward)
    }

    fn draw(&self, placed: &[Placed], texture: usize, with_white: bool) -> Texture {
        let mut texels = Vec::new();
        for chart in placed.iter().filter(|chart| chart.texture == texture) {
            let corners_of = |index: usize| {
                chart
                    .triangles
                    .iter()
                    .find(|(own, _)| *own == index)
                    .map(|(_, corners)| corners.map(|corner| corner.extend(0.0).into()))
                    .unwrap_or_default()
            };
            texels.extend(
                pack::texels(&chart.triangles)
                    .into_iter()
                    .map(|(at, index)| (at, index, corners_of(index))),
            );
        }
        let draw = |&([x, y], index, corners): &([usize; 2], usize, [glam::Vec3A; 3])| {
            let look = |at: usize| {
                let within =
                    (Vec2::new((at % LOOKS) as f32, (at / LOOKS) as f32) + 0.5) / LOOKS as f32;
                let point = (Vec2::new(x as f32, y as f32) + within).extend(0.0).into();
                // The padding carries on past the edge, but not so far as to leave the surface.
                let shares = crate::geometry::triangle_tree::shares_of(corners, point);
                let shares = if shares.min_element() > -0.5 {
                    shares
                } else {
                    crate::geometry::triangle_tree::nearest_on(corners, point).0
                };
                let seen = self.look(index, shares);
                seen.truncate().extend(1.0) * seen.w
            };
            let sum: Vec4 = (0..LOOKS * LOOKS).map(look).sum();
            let [red, green, blue] = (sum.truncate() / sum.w.max(1e-6) * 255.0)
                .round()
                .to_array()
                .map(|part| part as u8);
            (
                y * SIDE + x,
                [red, green, blue, if sum.w > 0.4 * (LOOKS * LOOKS) as f32 { u8::MAX } else { 0 }],
            )
        };
        let mut drawn: Vec<_> = texels.par_iter().map(draw).collect();
        // The palette is chosen for what is drawn, not for the gaps.
        let mut strip = Texture {
            width: drawn.len() as u32,
            height: 1,
            rgba: drawn.iter().flat_map(|(_, texel)| *texel).collect(),
        };
        if with_white {
            strip.rgba.extend([u8::MAX; 4 * SIDE * SIDE]);
        }
        strip.keep_sixteen_colours();
        for texel in strip.rgba.as_chunks_mut::<4>().0 {
            let rounded =
                five_bits(Vec3::from([0, 1, 2].map(|part| f32::from(texel[part]))) / 255.0);
            texel[..3].copy_from_slice(&rounded);
        }
        drawn
            .iter_mut()
            .zip(strip.rgba.as_chunks().0)
            .for_each(|((_, texel), &kept)| *texel = kept);
        let solid = strip
            .rgba
            .as_chunks()
            .0
            .iter()
            .rev()
            .copied()
            .find(|texel| texel[3] > 0)
            .unwrap_or_default();
        let mut pixels = vec![solid; SIDE * SIDE];
        drawn.into_iter().for_each(|(at, texel)| pixels[at] = texel);
        Texture { width: SIDE as u32, height: SIDE as u32, rgba: pixels.concat() }
    }
}

/// For each triangle with no texture, its corners' colours. Neighbours that nearly agree are made to.
fn vertex_colours(mesh: &Mesh, surveyed: &[Surveyed]) -> Vec<[[u8; 3]; 3]> {
    let around = mesh.corners_by_vertex();
    let colour = |corner: u32| surveyed[corner as usize / 3].corners[corner as usize % 3];
    let mut colours = vec![Triangle::WHITE; surveyed.len()];
    for vertex in 0..mesh.vertex_count as u32 {
        let mut corners = around.of(vertex).to_vec();
        while let Some(&first) = corners.first() {
            let like: Vec<_> = corners
                .extract_if(.., |&mut corner| {
                    corner == first
                        || (colour(corner) - colour(first)).abs().max_element() < SAME_COLOUR
                })
                .collect();
            let mean = five_bits(
                like.iter().map(|&corner| colour(corner)).sum::<Vec3>() / like.len() as f32,
            );
            like.iter()
                .for_each(|&corner| colours[corner as usize / 3][corner as usize % 3] = mean);
        }
    }
    colours
}

/// Gives `mesh` new UVs, vertex colours, and at most `most` materials.
pub(crate) fn bake(
    mesh: &mut Mesh,
    rest: &[Vec3],
    images: &[Option<usize>],
    in_head: &[bool],
    original: &Original,
    most: usize,
) {
    let canvas = Canvas { mesh, rest, images, in_head, original };
    let surveyed = survey::survey(&canvas);
    let worth = |(index, found): (usize, &Surveyed)| {
        let area = mesh.triangles[index].area_vector(rest).length();
        let is_flat = found.detail < FLAT[0] && found.worst < FLAT[1];
        if is_flat || found.is_copy || area == 0.0 {
            0.0
        } else {
            canvas.importance(index).powi(2) / area * found.detail.powi(2)
        }
    };
    let mut charts =
        charts::cut(&canvas, &surveyed.iter().enumerate().map(worth).collect::<Vec<_>>());
    // The flat triangles need a material too. If there is only one, they share a white corner of it.
    let shares_white = most <= 1 && !charts.is_empty();
    let mut empty = vec![[0; SIDE]; most.saturating_sub(1).max(1)];
    if shares_white {
        empty[0][..2].fill(0b11);
    }
    charts.truncate(CHARTS_TO_A_TEXTURE * empty.len());
    let placed = pack::pack(&charts, &empty);
    let count =
        placed.iter().map(|chart| chart.texture + 1).max().unwrap_or(usize::from(shares_white));
    let textures: Vec<_> =
        (0..count).map(|texture| canvas.draw(&placed, texture, shares_white)).collect();

    let colours = vertex_colours(mesh, &surveyed);
    let flat = if shares_white { 0 } else { count as u32 };
    let uv = |texel: Vec2| Vec2::new(texel.x, SIDE as f32 - texel.y) / SIDE as f32;
    mesh.uvs = vec![uv(Vec2::ONE)];
    for (triangle, colors) in mesh.triangles.iter_mut().zip(colours) {
        *triangle = Triangle { uvs: [0; 3], material: flat, colors, ..*triangle };
    }
    for chart in &placed {
        let mut known = std::collections::HashMap::new();
        for &(index, corners) in &chart.triangles {
            let own = mesh.triangles[index];
            let uvs = [0, 1, 2].map(|at| {
                *known.entry(own.vertices[at]).or_insert_with(|| {
                    mesh.uvs.push(uv(corners[at]));
                    mesh.uvs.len() as u32 - 1
                })
            });
            mesh.triangles[index] =
                Triangle { uvs, material: chart.texture as u32, colors: Triangle::WHITE, ..own };
        }
    }
    for (index, first) in images
        .iter()
        .enumerate()
        .filter_map(|(index, first)| Some((index, (*first)?)))
        .filter(|&(index, _)| surveyed[index].is_copy)
    {
        let Triangle { uvs, material, colors, .. } = turned_over(mesh.triangles[first]);
        mesh.triangles[index] = Triangle { uvs, material, colors, ..mesh.triangles[index] };
    }
    let material = |(index, texture): (usize, Texture)| Material {
        color: [1.0; 3],
        texture: Some(Arc::new(texture)),
        ..Material::new(format!("baked {}", index + 1))
    };
    mesh.materials = textures.into_iter().enumerate().map(material).collect();
    if !shares_white && mesh.triangles.iter().any(|triangle| triangle.material == flat) {
        mesh.materials.push(plain_material(&mut mesh.triangles, flat));
    }
}

/// The material of the flat triangles. It takes over as much of their colour as it can, for readers
/// that leave vertex colours out when they light a model.
fn plain_material(triangles: &mut [Triangle], flat: u32) -> Material {
    let mut own: Vec<_> = triangles
        .iter_mut()
        .filter(|triangle| triangle.material == flat)
        .flat_map(|triangle| &mut triangle.colors)
        .collect();
    let brightest =
        [0, 1, 2].map(|part| own.iter().map(|color| f32::from(color[part])).fold(1.0, f32::max));
    for color in &mut own {
        **color =
            [0, 1, 2].map(|part| (f32::from(color[part]) * 255.0 / brightest[part]).round() as u8);
    }
    Material { color: brightest.map(|part| part / 255.0), ..Material::new("flat") }
}
