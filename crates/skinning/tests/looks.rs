//! The fit of the look, on a ball whose shape, normals and colours are known at every place.

use std::collections::BTreeSet;
use std::f32::consts::{PI, TAU};
use std::ops::ControlFlow;

use glam::{Vec2, Vec3};
use skinning::*;

const RINGS: u32 = 32;
const AROUND: u32 = 48;
const ABOVE: [f32; 3] = [0.8, 0.3, 0.2];
const BELOW: [f32; 3] = [0.2, 0.3, 0.8];

/// Of radius 1, with one colour above its equator and another below.
fn ball() -> Rig {
    let mut rig = Rig::default();
    rig.joints = vec![Joint::new("root", None, Vec3::ZERO)];
    let point = |at: u32| {
        let (radius, height) = libm::sincosf(PI * (1 + at / AROUND) as f32 / RINGS as f32);
        let (x, z) = libm::sincosf(TAU * (at % AROUND) as f32 / AROUND as f32);
        Vec3::new(radius * x, height, radius * z)
    };
    let (mut piece, top) = (Piece::default(), (RINGS - 1) * AROUND);
    piece.points = (0..top).map(point).chain([Vec3::Y, Vec3::NEG_Y]).collect();
    piece.vertices = (0..top + 2).collect();
    let vertex = |ring: u32, step: u32| match ring {
        0 => top,
        RINGS => top + 1,
        _ => (ring - 1) * AROUND + step % AROUND,
    };
    for (ring, step) in (0..RINGS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| vertex(ring + down, step + on));
        for corners in [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| b != c && a != c) {
            let polygon = rig.mesh.triangles.len() as u32;
            rig.mesh.triangles.push(Triangle::new(corners, [0; 3], ring / (RINGS / 2), polygon));
        }
    }
    let material = |color: [f32; 3]| {
        let mut material = Material::new("half");
        (material.color, material.two_sided) = (color, false);
        material
    };
    (rig.mesh.materials, rig.mesh.uvs) = ([ABOVE, BELOW].map(material).into(), vec![Vec2::ZERO]);
    (rig.mesh.vertex_count, rig.pieces) = (piece.points.len(), vec![piece]);
    rig
}

fn fitted_in(rig: &Rig, most: usize, watch: &dyn Fn(f32) -> ControlFlow<()>) -> (Mesh, Vec<Vec3>) {
    let (deformer, mut options) = (Deformer::new(rig).unwrap(), ShellOptions::new(300));
    options.bake = Some(most);
    let rig = shell_watched(&deformer, &Ranges::new(&deformer, &[]), &options, watch).unwrap().rig;
    (rig.mesh.clone(), Deformer::new(&rig).unwrap().rest().to_vec())
}

#[test]
fn a_fitted_ball_is_closed_symmetric_and_right_in_any_light() {
    let (mesh, rest) = fitted_in(&ball(), 9, &|_| ControlFlow::Continue(()));
    let edges = |it: &Triangle| [0, 1, 2].map(|at| [it.vertices[at], it.vertices[(at + 1) % 3]]);
    let all: BTreeSet<_> = mesh.triangles.iter().flat_map(edges).collect();
    assert!(all.iter().all(|&[from, to]| all.contains(&[to, from])), "a seam has opened");
    assert!(rest.iter().all(|it| rest.iter().any(|other| other.distance(it.with_x(-it.x)) < 1e-5)));

    let (mut angles, mut textured) = (0.0, 0);
    for triangle in &mesh.triangles {
        let middle = triangle.corners(&rest).iter().sum::<Vec3>() / 3.0;
        assert!((middle.length() - 1.0).abs() < 0.03, "{middle}");
        assert!(triangle.area_vector(&rest).angle_between(middle) < 0.5, "a triangle has turned");
        // If the normals and the colours are each right, then so is the ball in every light.
        angles += triangle.normals.unwrap().iter().sum::<Vec3>().angle_between(middle);
        let wanted = Vec3::from(if middle.y > 0.0 { ABOVE } else { BELOW });
        let found = mesh.color_at(triangle, Vec3::splat(1.0 / 3.0)).truncate();
        assert!(found.abs_diff_eq(wanted, 0.04), "{found} at {middle}");
        textured += usize::from(mesh.materials[triangle.material as usize].texture.is_some());
    }
    let mean_deg = (angles / mesh.triangles.len() as f32).to_degrees();
    assert!(mean_deg < 2.0, "{mean_deg}");
    assert_eq!(textured, 0, "flat colours meet in edges, and need no texture");
}

#[test]
fn with_one_material_flat_triangles_still_find_white_in_its_texture() {
    let mut rig = ball();
    let rgba = [[250, 200, 40, 255], [90, 200, 40, 255]].concat();
    rig.mesh.materials[0].texture = Some(Texture { width: 2, height: 1, rgba }.into());
    rig.mesh.uvs = rig.pieces[0].points.iter().map(|point| 3.0 * point.truncate()).collect();
    rig.mesh.triangles.iter_mut().for_each(|triangle| triangle.uvs = triangle.vertices);
    let (mesh, rest) = fitted_in(&rig, 1, &|_| ControlFlow::Continue(()));
    assert!(mesh.materials.len() == 1 && mesh.materials[0].texture.is_some());
    for triangle in mesh.triangles.iter().filter(|it| it.corners(&rest)[0].y < -0.5) {
        let found = mesh.color_at(triangle, Vec3::splat(1.0 / 3.0)).truncate();
        assert!(found.abs_diff_eq(BELOW.into(), 0.04), "{found}");
    }
}

#[test]
fn the_fit_tells_how_far_it_is_and_can_be_ended() {
    let heard = std::cell::RefCell::new(Vec::new());
    fitted_in(&ball(), 9, &|done| {
        heard.borrow_mut().push(done);
        if done < 0.1 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let heard = heard.into_inner();
    assert!(heard.len() > 2 && heard.is_sorted() && (0.1..0.12).contains(&heard[heard.len() - 1]));
}
