//! Baking, against flat cards whose colours are known at every place.

mod shapes;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use shapes::*;
use skinning::*;

const RED: Vec3 = Vec3::X;
const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;
/// A console's colour has five bits for each part.
const STEP: f32 = 1.0 / 31.0;

fn plain(color: Vec3) -> Material {
    let mut material = Material::new("plain");
    (material.color, material.two_sided) = (color.into(), false);
    material
}

/// Red and green above, blue and white below, with nothing between them.
fn quartered() -> Material {
    let mut material = plain(Vec3::ONE);
    let rgba = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]].concat();
    material.texture = Some(Arc::new(Texture { width: 2, height: 2, rgba }));
    material.filter = Filter::Nearest;
    material
}

/// From -1 to 1 in X and Y, with UVs to match.
fn card(material: Material) -> Rig {
    let mut rig = rigid([material]);
    add_square(&mut rig, [Vec3::ZERO, Vec3::X, Vec3::Y], 8, 0);
    rig
}

/// The card with a square of another material just in front, from 0.25 to 0.75.
fn with_decal(mut rig: Rig, material: Material) -> Rig {
    rig.mesh.materials.push(material);
    add_square(&mut rig, [Vec3::new(0.5, 0.5, 0.01), Vec3::X / 4.0, Vec3::Y / 4.0], 2, 1);
    rig
}

struct Baked {
    mesh: Mesh,
    rest: Vec<Vec3>,
}

impl Baked {
    fn new(rig: &Rig, most_materials: usize) -> Self {
        let (shell, rest) = shell_of(rig, 16, Some(most_materials));
        assert!(shell.rig.mesh.materials.len() <= most_materials);
        Self { mesh: shell.rig.mesh, rest }
    }

    /// The material and the colour at a place, read without the crate's own sampling.
    fn at(&self, place: [f32; 2]) -> (&Material, Vec3) {
        let covering = self.mesh.triangles.iter().find_map(|triangle| {
            let [a, b, c] =
                triangle.corners(&self.rest).map(|corner| corner.truncate() - Vec2::from(place));
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            (areas.min_element() >= 0.0).then(|| (triangle, areas / areas.element_sum()))
        });
        let (triangle, weights) = covering.unwrap();
        let material = &self.mesh.materials[triangle.material as usize];
        let rgb = |bytes: &[u8]| Vec3::from([0, 1, 2].map(|at| f32::from(bytes[at]) / 255.0));
        let tint: Vec3 = (0..3).map(|at| rgb(&triangle.colors[at]) * weights[at]).sum();
        let uv: Vec2 =
            (0..3).map(|at| self.mesh.uvs[triangle.uvs[at] as usize] * weights[at]).sum();
        let texel = material.texture.as_ref().map_or(Vec3::ONE, |texture| {
            let column = (uv.x * texture.width as f32) as u32;
            let row = ((1.0 - uv.y) * texture.height as f32) as u32;
            rgb(&texture.rgba[4 * (row * texture.width + column) as usize..])
        });
        (material, Vec3::from(material.color) * tint * texel)
    }

    #[track_caller]
    fn assert_shows(&self, place: [f32; 2], wanted: Vec3) {
        let (_, found) = self.at(place);
        assert!(found.abs_diff_eq(wanted, STEP), "at {place:?}: {found}, not {wanted}");
    }
}

#[test]
fn one_colour_needs_no_texture_and_is_multiplied_by_the_vertices() {
    let mut rig = card(plain(Vec3::new(1.0, 0.5, 0.2)));
    rig.mesh.triangles.iter_mut().for_each(|triangle| triangle.colors = [[102, 204, 255]; 3]);
    let baked = Baked::new(&rig, 4);
    assert!(baked.mesh.materials.len() == 1 && baked.mesh.materials[0].texture.is_none());
    baked.assert_shows([-0.3, 0.6], Vec3::new(0.4, 0.4, 0.2));
}

#[test]
fn a_texture_stays_upright_and_in_place() {
    for most_materials in [1, 3] {
        let baked = Baked::new(&card(quartered()), most_materials);
        baked.assert_shows([0.25, 0.75], RED);
        baked.assert_shows([0.75, 0.75], GREEN);
        baked.assert_shows([0.25, 0.25], BLUE);
        baked.assert_shows([0.75, 0.25], Vec3::ONE);
        assert_eq!(baked.mesh.materials[0].wrap, [Wrap::Clamp; 2]);
    }
}

#[test]
fn a_texture_is_sampled_with_its_wrap() {
    let cases =
        [(Wrap::Repeat, [RED, GREEN]), (Wrap::Clamp, [RED, RED]), (Wrap::Mirror, [GREEN, RED])];
    for (wrap, [far, near]) in cases {
        let mut material = quartered();
        material.wrap[0] = wrap;
        let baked = Baked::new(&card(material), 3);
        baked.assert_shows([-0.75, 0.75], far);
        baked.assert_shows([-0.25, 0.75], near);
    }
}

#[test]
fn a_texture_is_sampled_with_its_filter() {
    let mut material = quartered();
    material.wrap = [Wrap::Clamp; 2];
    Baked::new(&card(material.clone()), 3).assert_shows([0.4, 0.9], RED);
    material.filter = Filter::Linear;
    // Three tenths of the way from the red texel's centre to the green one's, in sixteen colours.
    let (_, found) = Baked::new(&card(material), 3).at([0.4, 0.9]);
    assert!(found.abs_diff_eq(RED.lerp(GREEN, 0.3), 0.15), "{found}");
}

#[test]
fn a_detail_is_painted_on_its_own_side_and_over_what_it_covers() {
    for (opacity, wanted) in [(1.0, RED), (0.6, Vec3::new(0.6, 0.0, 0.4))] {
        let mut decal = plain(RED);
        decal.opacity = opacity;
        let baked = Baked::new(&with_decal(card(plain(BLUE)), decal), 3);
        assert!(baked.rest.iter().all(|point| point.z < 0.008));
        baked.assert_shows([0.5, 0.52], wanted);
        baked.assert_shows([-0.5, 0.52], BLUE);
    }
}

#[test]
fn a_material_is_two_sided_or_lit_if_a_source_is() {
    for is_set in [false, true] {
        let (mut ground, mut decal) = (plain(BLUE), plain(RED));
        ground.lit = false;
        (decal.two_sided, decal.lit) = (is_set, is_set);
        let baked = Baked::new(&with_decal(card(ground), decal), 3);
        let flags = |place| (baked.at(place).0.two_sided, baked.at(place).0.lit);
        assert_eq!(flags([0.5, 0.52]), (is_set, is_set));
        assert_eq!(flags([-0.8, -0.9]), (false, false));
    }
}

#[test]
fn emission_that_all_sources_have_is_kept_and_a_faint_glow_is_painted_on() {
    let (mut ground, mut decal) = (plain(BLUE), plain(RED));
    (ground.emission, decal.emission) = ([0.0, 0.2, 0.0], [0.0, 0.6, 0.0]);
    let baked = Baked::new(&with_decal(card(ground), decal), 3);
    assert!(baked.mesh.materials.iter().all(|material| material.emission == [0.0, 0.2, 0.0]));
    baked.assert_shows([0.5, 0.52], Vec3::new(1.0, 0.4, 0.0));
    baked.assert_shows([-0.5, 0.52], BLUE);
}

#[test]
fn what_is_evenly_translucent_keeps_its_colour_and_opacity() {
    let mut material = plain(RED);
    material.opacity = 0.3;
    let baked = Baked::new(&card(material), 3);
    baked.assert_shows([0.3, 0.6], RED);
    assert!((baked.at([0.3, 0.6]).0.opacity - 0.3).abs() < 1e-3);
    assert!(baked.mesh.materials.iter().all(|material| material.texture.is_none()));
}

#[test]
fn an_unfiltered_texture_stays_unfiltered() {
    for filter in [Filter::Nearest, Filter::Linear] {
        let mut material = quartered();
        material.filter = filter;
        assert_eq!(Baked::new(&card(material), 3).at([0.4, 0.9]).0.filter, filter);
    }
}
