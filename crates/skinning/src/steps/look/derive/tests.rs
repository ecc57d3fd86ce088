//! The derivatives against finite differences.

use glam::{Mat3, Vec2, Vec3, Vec3A, Vec4, vec3};

use super::super::Model;
use super::super::camera::{Camera, Light};
use super::super::draw::{Drawing, Look, Scene};
use super::super::facets::facets;
use super::super::shots::Setup;
use crate::geometry::shading::Shading;
use crate::steps::bake::SIDE;
use crate::{Material, Mesh, Triangle};

/// A textured square of two triangles, a plain triangle in front of its edge, and one that cuts through it.
const POINTS: [Vec3; 10] = [
    vec3(-1.0, -0.9, 0.1),
    vec3(0.9, -1.0, 0.0),
    vec3(1.0, 0.9, -0.1),
    vec3(-0.9, 1.0, 0.2),
    vec3(0.2, 0.1, 0.6),
    vec3(1.6, 0.4, 0.7),
    vec3(0.5, 1.5, 0.8),
    vec3(-1.5, -1.3, 0.9),
    vec3(0.5, -0.6, -0.7),
    vec3(-0.7, 0.5, -0.1),
];
const TRIANGLES: [[u32; 3]; 4] = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [7, 8, 9]];

fn mesh() -> Mesh {
    let triangle = |(corners, index): ([u32; 3], u32)| Triangle::new(corners, corners, 0, index);
    Mesh {
        vertex_count: POINTS.len(),
        triangles: TRIANGLES.into_iter().zip(0..).map(triangle).collect(),
        uvs: POINTS.map(|point| point.truncate() * 0.1 + 0.5).into(),
        materials: vec![Material::new("any")],
        ..Mesh::default()
    }
}

fn look() -> (Look, Vec<Vec4>) {
    let wave =
        |at: f32| Vec3A::from([0.0, 2.0, 4.0].map(|phase| 0.5 + 0.35 * libm::sinf(at + phase)));
    let corners = || TRIANGLES.into_iter().flatten().map(|vertex| vertex as f32);
    let look = Look {
        positions: POINTS.map(Vec3A::from).into(),
        normals: corners().map(|at| (wave(3.0 * at) - 0.5 + Vec3A::Z).normalize()).collect(),
        colors: corners().map(wave).collect(),
    };
    let texel = |at: usize| wave(0.3 * (at % SIDE) as f32 + 0.2 * (at / SIDE) as f32).extend(1.0);
    (look, (0..SIDE * SIDE).map(texel).collect())
}

/// A loss that is a smooth weighting of the pixels, and its derivatives by the look and by the texels.
fn loss(look: &Look, texels: &[Vec4]) -> (f32, Look, Vec<Vec3A>) {
    let (mesh, turn) = (mesh(), Mat3::from_rotation_y(0.2));
    let room = [Vec3::splat(-1.9), Vec3::splat(1.9)].into_iter();
    let setup = Setup {
        pose: 0,
        camera: Camera::new(turn, room, 200.0, Vec2::ZERO).unwrap(),
        light: Light::random(turn, &mut fastrand::Rng::with_seed(1)),
        background: Vec3A::splat(0.05),
        hidden: Vec::new(),
    };
    let model = Model {
        mesh: &mesh,
        rest: &POINTS,
        sources: &[],
        origins: &[],
        signs: &[],
        images: &[],
        textures: &[Some(0), Some(0), None, None],
        texels,
        pinned: &[],
        heights: [0.0; 2],
        is_exact: false,
    };
    let facets = facets(&model, &Shading::new(&mesh, &POINTS));
    let scene = Scene { mesh: &mesh, facets: &facets, look, texels, setup: &setup };
    let mut drawing = Drawing::default();
    drawing.draw(scene);
    let width = setup.camera.pixels[0];
    let weight = |at: usize| [(at % width) as f32 / 100.0, 1.0 - (at / width) as f32 / 100.0, -0.7];
    let by_pixel: Vec<_> = (0..drawing.pixels.len()).map(weight).collect();
    let products = drawing.pixels.as_flattened().iter().zip(by_pixel.as_flattened());
    let sum: f64 = products.map(|(a, b)| f64::from(a * b)).sum();
    let mut by_texel = vec![Vec3A::ZERO; texels.len()];
    (sum as f32, drawing.derive(scene, &by_pixel, &mut by_texel), by_texel)
}

/// How far some `slopes` are from the differences that `change` gives, as a share of those.
fn miss(slopes: &[Vec3A], step: f32, change: impl Fn(&mut Look, &mut [Vec4], usize, Vec3A)) -> f32 {
    let (mut missed, mut all) = (0.0, 0.0);
    for (at, slope) in slopes.iter().enumerate() {
        let moved = |by: Vec3A| {
            let (mut look, mut texels) = look();
            change(&mut look, &mut texels, at, by);
            loss(&look, &texels).0
        };
        let difference =
            Vec3A::AXES.map(|axis| (moved(axis * step) - moved(axis * -step)) / (2.0 * step));
        missed += slope.distance_squared(difference.into());
        all += Vec3A::from(difference).length_squared();
    }
    (missed / all).sqrt()
}

#[test]
fn those_by_colours_normals_and_texels_are_exact() {
    let (start, texels) = look();
    let (_, by, by_texel) = loss(&start, &texels);
    let row = SIDE * SIDE / 2 + SIDE / 2 - 4;
    let misses = [
        miss(&by.colors, 0.02, |look, _, at, by| look.colors[at] += by),
        miss(&by.normals, 0.02, |look, _, at, by| look.normals[at] += by),
        miss(&by_texel[row..row + 8], 0.1, |_, texels, at, by| texels[row + at] += by.extend(0.0)),
    ];
    assert!(misses.iter().all(|&miss| miss < 0.005), "{misses:?}");
}

#[test]
fn those_by_positions_follow_outlines_overlaps_and_crossings() {
    let (start, texels) = look();
    let (_, by, _) = loss(&start, &texels);
    // An edge moves in whole samples, so the step is several of those, and the difference is rough.
    let miss = miss(&by.positions, 0.05, |look, _, at, by| look.positions[at] += by);
    assert!(miss < 0.05, "{miss}");
}
