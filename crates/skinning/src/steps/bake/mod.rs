//! Draws the original's colours onto a shell: into a few small textures where there is detail, and into
//! vertex colours where there is none.
//!
//! `survey` finds the detail, `charts` lays it flat, `pack` finds it room, and `draw` fills each
//! texel with what `original` shows there. `expressions` does that again for each morph of the face.

mod charts;
mod draw;
mod expressions;
mod original;
mod pack;
mod survey;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

pub(crate) use expressions::Variant;
pub(crate) use original::Original;

use crate::geometry::barycentric::interpolate;
use crate::steps::face::Region;
use crate::{Filter, Material, Mesh, Mirror, Texture, Triangle, Wrap};
use original::Flags;
use pack::{Placed, SIDE};
use survey::Surveyed;

/// A triangle whose samples are within these of its corners' colours is flat: as an RMS, and at the worst.
const FLAT: [f32; 2] = [0.013, 0.12];
/// How much more than the body's detail the head's counts, and the face's.
const HEAD: f32 = 4.0;
const FACE: f32 = 20.0;
/// Each chart pays for its padding, so a texture holds no more than this many.
const CHARTS_TO_A_TEXTURE: usize = 24;
/// Corners of a vertex share a colour if theirs are within this: two of the console's five-bit steps.
const SAME_COLOUR: f32 = 2.0 / 31.0;

/// The shell, and what is drawn onto it.
#[derive(Clone, Copy)]
pub(crate) struct Canvas<'a> {
    pub mesh: &'a Mesh,
    pub rest: &'a [Vec3],
    /// For each triangle that is the mirror image of another, that one.
    pub images: &'a [Option<usize>],
    /// For each vertex.
    pub regions: &'a [Region],
    pub original: &'a Original<'a>,
}

/// The nearest colour that the console can hold, so that textures and vertex colours meet exactly.
fn five_bits(color: Vec3) -> [u8; 3] {
    ((color * 31.0).round() * (255.0 / 31.0)).round().to_array().map(|part| part as u8)
}

impl Canvas<'_> {
    fn region(&self, index: usize) -> Region {
        Region::of_triangle(self.mesh.triangles[index].vertices, self.regions)
    }

    fn importance(&self, index: usize) -> f32 {
        let attention = match self.region(index) {
            Region::Body => 1.0,
            Region::Head => HEAD,
            Region::Face => FACE,
        };
        self.mesh.triangles[index].area_vector(self.rest).length() * attention.sqrt()
    }

    fn sample(&self, index: usize, barycentric: Vec3) -> (Vec4, Flags) {
        let triangle = &self.mesh.triangles[index];
        let own = triangle.area_vector(self.rest).normalize_or(Vec3::Y);
        let outward = triangle.normals.map_or(own, |normals| {
            interpolate(normals, barycentric.max(Vec3::ZERO)).normalize_or(own)
        });
        let point = interpolate(triangle.corners(self.rest), barycentric);
        self.original.sample(point, outward, self.mesh.group(triangle))
    }

    /// What a triangle stands to lose without a texture, or zero if it needs none.
    fn worth(&self, index: usize, surveyed: &Surveyed) -> f32 {
        let area = self.mesh.triangles[index].area_vector(self.rest).length();
        let is_flat = surveyed.detail < FLAT[0] && surveyed.worst < FLAT[1];
        if is_flat || surveyed.is_copy || area == 0.0 {
            return 0.0;
        }
        self.importance(index).powi(2) / area * surveyed.detail.powi(2)
    }
}

/// For each triangle with no texture, its corners' colours. Neighbours that nearly agree are made to.
fn vertex_colours(mesh: &Mesh, surveyed: &[Surveyed]) -> Vec<[[u8; 3]; 3]> {
    let around = mesh.corners_by_vertex();
    let colour = |corner: u32| surveyed[corner as usize / 3].corners[corner as usize % 3];
    let agree = |a: u32, b: u32| (colour(a) - colour(b)).abs().max_element() < SAME_COLOUR;
    let mut colours = vec![Triangle::WHITE; surveyed.len()];
    for vertex in 0..mesh.vertex_count as u32 {
        let mut corners = around.of(vertex).to_vec();
        while let Some(first) = corners.pop() {
            let mut like = vec![first];
            let mut at = 0;
            while let Some(&known) = like.get(at) {
                like.extend(corners.extract_if(.., |&mut corner| agree(corner, known)));
                at += 1;
            }
            let mean = five_bits(
                like.iter().map(|&corner| colour(corner)).sum::<Vec3>() / like.len() as f32,
            );
            like.iter()
                .for_each(|&corner| colours[corner as usize / 3][corner as usize % 3] = mean);
        }
    }
    colours
}

/// The canvas's mesh with new UVs, vertex colours, and at most `most` materials.
pub(crate) fn bake(canvas: &Canvas, variants: &[Variant], most: usize) -> Mesh {
    let mut surveyed = survey::survey(canvas);
    let changed: Vec<_> =
        variants.iter().map(|variant| variant.survey(canvas, &mut surveyed)).collect();
    let atlas = Atlas::new(canvas, &surveyed, most);
    let painted = variants.iter().zip(&changed);
    let expressions: Vec<_> =
        painted.flat_map(|(variant, changed)| variant.paint(canvas, &atlas, changed)).collect();
    let mut mesh = canvas.mesh.clone();
    colour_vertices(&mut mesh, &surveyed, atlas.flat_material());
    map_charts(&mut mesh, &atlas.placed);
    copy_to_images(&mut mesh, canvas.images, &surveyed);
    add_materials(&mut mesh, atlas);
    for (material, expression) in expressions {
        mesh.materials[material].expressions.push(expression);
    }
    if mesh.materials.len() < most {
        set_unlit_apart(&mut mesh, &surveyed);
    }
    inherit_properties(&mut mesh, &surveyed, canvas.original.emission);
    inherit_opacity(&mut mesh, &surveyed, canvas.rest);
    mesh
}

/// The textures, and where the charts lie in them.
struct Atlas {
    placed: Vec<Placed>,
    textures: Vec<Texture>,
    /// The flat triangles need a material too. If there is only one, they use a white corner of it.
    has_white_corner: bool,
}

impl Atlas {
    fn new(canvas: &Canvas, surveyed: &[Surveyed], most_materials: usize) -> Self {
        let worths = surveyed.iter().enumerate().map(|(index, each)| canvas.worth(index, each));
        let mut charts = charts::cut(canvas, &worths.collect::<Vec<_>>());
        let has_white_corner = most_materials <= 1 && !charts.is_empty();
        let mut empty = vec![[0; SIDE]; most_materials.saturating_sub(1).max(1)];
        if has_white_corner {
            draw::WHITE_CORNER.iter().for_each(|&[x, y]| empty[0][y] |= 1 << x);
        }
        charts.truncate(CHARTS_TO_A_TEXTURE * empty.len());
        let placed = pack::pack(&charts, &empty);
        let used = placed.iter().map(|chart| chart.texture + 1).max();
        let textures = (0..used.unwrap_or(usize::from(has_white_corner)))
            .map(|texture| canvas.draw(&placed, texture, has_white_corner))
            .collect();
        Self { placed, textures, has_white_corner }
    }

    fn flat_material(&self) -> u32 {
        if self.has_white_corner { 0 } else { self.textures.len() as u32 }
    }
}

fn uv_of(texel: Vec2) -> Vec2 {
    Vec2::new(texel.x, SIDE as f32 - texel.y) / SIDE as f32
}

/// Makes every triangle a flat one.
fn colour_vertices(mesh: &mut Mesh, surveyed: &[Surveyed], material: u32) {
    let colours = vertex_colours(mesh, surveyed);
    mesh.uvs = vec![uv_of(Vec2::ONE)];
    for (triangle, colors) in mesh.triangles.iter_mut().zip(colours) {
        *triangle = Triangle { uvs: [0; 3], material, colors, ..*triangle };
    }
}

/// Gives the charts' triangles their textures and UVs.
fn map_charts(mesh: &mut Mesh, placed: &[Placed]) {
    for chart in placed {
        let mut known = std::collections::HashMap::new();
        for &(index, corners) in &chart.triangles {
            let own = mesh.triangles[index];
            let uvs = [0, 1, 2].map(|at| {
                *known.entry(own.vertices[at]).or_insert_with(|| {
                    mesh.uvs.push(uv_of(corners[at]));
                    mesh.uvs.len() as u32 - 1
                })
            });
            mesh.triangles[index] =
                Triangle { uvs, material: chart.texture as u32, colors: Triangle::WHITE, ..own };
        }
    }
}

/// Lets a mirror image that shows the same as its original use that one's texels.
fn copy_to_images(mesh: &mut Mesh, images: &[Option<usize>], surveyed: &[Surveyed]) {
    for (index, (&image_of, surveyed)) in images.iter().zip(surveyed).enumerate() {
        if let Some(first) = image_of
            && surveyed.is_copy
        {
            let Triangle { uvs, material, colors, .. } = Mirror::winding(mesh.triangles[first]);
            mesh.triangles[index] = Triangle { uvs, material, colors, ..mesh.triangles[index] };
        }
    }
}

fn add_materials(mesh: &mut Mesh, atlas: Atlas) {
    let flat = atlas.flat_material();
    let material = |(index, texture): (usize, Texture)| Material {
        color: [1.0; 3],
        texture: Some(Arc::new(texture)),
        // A sample from just outside a chart must not come from the texture's other side.
        wrap: [Wrap::Clamp; 2],
        ..Material::new(format!("baked {}", index + 1))
    };
    mesh.materials = atlas.textures.into_iter().enumerate().map(material).collect();
    if !atlas.has_white_corner && mesh.triangles.iter().any(|triangle| triangle.material == flat) {
        mesh.materials.push(plain_material(&mut mesh.triangles, flat));
    }
}

/// Flat triangles share a material. If only some of them are lit, the others get one of their own.
fn set_unlit_apart(mesh: &mut Mesh, surveyed: &[Surveyed]) {
    let Some(flat) = mesh.materials.iter().position(|each| each.texture.is_none()) else { return };
    let own = mesh.triangles.iter_mut().zip(surveyed);
    let (lit, unlit): (Vec<_>, Vec<_>) = own
        .filter(|(triangle, _)| triangle.material as usize == flat)
        .partition(|(_, surveyed)| surveyed.flags.lit);
    // A triangle that found nothing to paint has no flags, and so no opacity.
    if lit.is_empty() || unlit.iter().all(|(_, surveyed)| surveyed.flags.opacity == 0.0) {
        return;
    }
    for (triangle, _) in unlit {
        triangle.material = mesh.materials.len() as u32;
    }
    mesh.materials.push(Material { name: "unlit".into(), ..mesh.materials[flat].clone() });
}

/// Gives each material what cannot be painted: its sources' sidedness, lighting, filter and
/// emission.
fn inherit_properties(mesh: &mut Mesh, surveyed: &[Surveyed], emission: Vec3) {
    let mut flags = vec![Flags::default(); mesh.materials.len()];
    for (triangle, surveyed) in mesh.triangles.iter().zip(surveyed) {
        let own = &mut flags[triangle.material as usize];
        *own = own.union(surveyed.flags);
    }
    for (material, flags) in mesh.materials.iter_mut().zip(flags) {
        (material.two_sided, material.lit, material.emission) =
            (flags.two_sided, flags.lit, emission.into());
        if flags.is_pixel_art() {
            material.filter = Filter::Nearest;
        }
    }
}

/// A texel is solid or clear, so a material takes the opacity that most of its area has.
fn inherit_opacity(mesh: &mut Mesh, surveyed: &[Surveyed], rest: &[Vec3]) {
    let mut parts = vec![Vec::new(); mesh.materials.len()];
    for (triangle, surveyed) in mesh.triangles.iter().zip(surveyed) {
        let area = triangle.area_vector(rest).length();
        parts[triangle.material as usize].push((surveyed.flags.opacity, area));
    }
    for (material, mut parts) in mesh.materials.iter_mut().zip(parts) {
        parts.retain(|&(opacity, _)| opacity > 0.0);
        parts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut left = parts.iter().map(|(_, area)| area).sum::<f32>() / 2.0;
        let median = parts.into_iter().find(|(_, area)| {
            left -= area;
            left <= 0.0
        });
        material.opacity = median.map_or(1.0, |(opacity, _)| opacity);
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
