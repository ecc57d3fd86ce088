//! Reduction keeps a figure whole, however its surface was put together.

mod shapes;

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};
use shapes::*;
use skinning::*;

fn add_mesh(rig: &mut Rig, points: &[Vec3], triangles: impl IntoIterator<Item = [u32; 3]>) {
    let first = rig.mesh.vertex_count as u32;
    rig.mesh.vertex_count += points.len();
    rig.mesh.uvs.resize(rig.mesh.vertex_count, Vec2::ZERO);
    rig.pieces[0].points.extend(points);
    rig.pieces[0].vertices.extend(first..rig.mesh.vertex_count as u32);
    let material = rig.mesh.materials.len() as u32 - 1;
    for corners in triangles {
        let (corners, polygon) = (corners.map(|at| first + at), rig.mesh.triangles.len() as u32);
        rig.mesh.triangles.push(Triangle::new(corners, corners, material, polygon));
    }
}

fn on_circle(turns: f32, radius: f32, y: f32) -> Vec3 {
    Vec3::new(radius * libm::sinf(TAU * turns), y, radius * libm::cosf(TAU * turns))
}

/// An open tube about Y, through `rings` of a radius and a height, from the lowest.
fn add_tube(rig: &mut Rig, sides: u32, rings: &[(f32, f32)]) {
    let ring = |&(radius, y): &(f32, f32)| {
        (0..sides).map(move |side| on_circle(side as f32 / sides as f32, radius, y))
    };
    let points: Vec<_> = rings.iter().flat_map(ring).collect();
    let cell = |a: u32| {
        let b = a - a % sides + (a + 1) % sides;
        [[a, b, b + sides], [a, b + sides, a + sides]]
    };
    add_mesh(rig, &points, (0..points.len() as u32 - sides).flat_map(cell));
}

fn plain() -> Rig {
    rigid([Material::new("plain")])
}

/// Of radius 1, in 768 triangles.
fn ball() -> Rig {
    let mut rig = plain();
    for axis in 0..3 {
        let [out, across, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        add_square(&mut rig, [out, across, up], 8, 0);
        add_square(&mut rig, [-out, up, across], 8, 0);
    }
    rig.pieces[0].points.iter_mut().for_each(|point| *point = point.normalize());
    rig
}

/// From -1 to 1, without order.
fn scatter(index: usize) -> Vec3 {
    Vec3::new(12.9898, 78.233, 37.719).map(|rate| (libm::sinf(rate * index as f32) * 437.5).fract())
}

fn volume((shell, rest): &(Shell, Vec<Vec3>)) -> f32 {
    let corners = shell.rig.mesh.triangles.iter().map(|triangle| triangle.corners(rest));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Whether the figure covers a point, seen along Z.
fn covers((shell, rest): &(Shell, Vec<Vec3>), point: Vec2) -> bool {
    shell.rig.mesh.triangles.iter().any(|triangle| {
        let [a, b, c] = triangle.corners(rest).map(|corner| corner.truncate() - point);
        let sides = Vec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
        sides.min_element() > 0.0 || sides.max_element() < 0.0
    })
}

#[track_caller]
fn assert_is_a_ball(reduced: &(Shell, Vec<Vec3>)) {
    let ratio = volume(reduced) / (4.0 / 3.0 * PI);
    assert!((0.93..1.02).contains(&ratio), "{ratio}");
}

#[test]
fn hairline_cracks_are_closed() {
    let (whole, mut cracked) = (ball(), plain());
    for (index, triangle) in whole.mesh.triangles.iter().enumerate() {
        let corners = triangle.corners(&whole.pieces[0].points);
        let corners = [0, 1, 2].map(|at| corners[at] + 3e-4 * scatter(3 * index + at));
        add_mesh(&mut cracked, &corners, [[0, 1, 2]]);
    }
    assert_is_a_ball(&shell_of(&cracked, 100, None));
}

#[test]
fn doubled_faces_reduce_as_one() {
    for is_reversed in [false, true] {
        let mut rig = ball();
        rig.mesh.materials[0].two_sided = false;
        for mut triangle in rig.mesh.triangles.clone() {
            if is_reversed {
                triangle.vertices.reverse();
                triangle.uvs.reverse();
            }
            rig.mesh.triangles.push(triangle);
        }
        let reduced = shell_of(&rig, 100, None);
        assert_is_a_ball(&reduced);
        assert_eq!(reduced.0.rig.mesh.materials[0].two_sided, is_reversed);
    }
}

#[test]
fn a_cone_of_slivers_keeps_its_volume() {
    const SIDES: u32 = 2000;
    let mut points: Vec<_> =
        (0..SIDES).map(|side| on_circle(side as f32 / SIDES as f32, 1.0, 0.0)).collect();
    points.extend([3.0 * Vec3::Y, Vec3::ZERO]);
    let pair = |at: u32| [[at, (at + 1) % SIDES, SIDES], [(at + 1) % SIDES, at, SIDES + 1]];
    let mut rig = plain();
    add_mesh(&mut rig, &points, (0..SIDES).flat_map(pair));
    let volume = volume(&shell_of(&rig, 100, None));
    assert!((volume / PI - 1.0).abs() < 0.03, "{volume}");
}

#[test]
fn a_cuff_still_covers_the_gap_between_two_tubes() {
    let mut rig = plain();
    for (radius, low, high) in [(0.05, 0.55, 1.0), (0.056, 0.45, 0.57), (0.052, 0.0, 0.47)] {
        let ring = |at: u8| (radius, low + (high - low) * f32::from(at) / 5.0);
        add_tube(&mut rig, 16, &[0, 1, 2, 3, 4, 5].map(ring));
    }
    let reduced = shell_of(&rig, 60, Some(2));
    for step in 5..195 {
        assert!(covers(&reduced, Vec2::new(0.011, step as f32 / 200.0)), "{step}");
    }
}

#[test]
fn a_neck_in_the_shade_is_not_cut_through() {
    let mut rig = plain();
    let lower = [(0.01, -1.0), (0.7, -0.7), (1.0, -0.3), (0.7, -0.06), (0.3, -0.05)];
    let neck = [(0.1, -0.04), (0.1, 0.0), (0.1, 0.04)];
    let upper = lower.into_iter().rev().map(|(radius, y): (f32, f32)| (radius, -y));
    add_tube(&mut rig, 24, &Vec::from_iter(lower.into_iter().chain(neck).chain(upper)));
    assert!(covers(&shell_of(&rig, 200, Some(2)), Vec2::new(0.011, 0.001)));
}

#[test]
fn a_body_shows_through_a_hull_that_faces_inward() {
    let mut rig = ball();
    rig.mesh.materials.push(Material::new("outline"));
    rig.mesh.materials[1].two_sided = false;
    let points: Vec<_> = rig.pieces[0].points.iter().map(|point| point * 1.1).collect();
    let inward = |triangle: &Triangle| [2, 1, 0].map(|at| triangle.vertices[at]);
    add_mesh(&mut rig, &points, ball().mesh.triangles.iter().map(inward));
    let (shell, rest) = shell_of(&rig, 400, Some(2));
    let faces_out =
        |triangle: &&Triangle| triangle.area_vector(&rest).dot(triangle.corners(&rest)[0]) > 0.0;
    let body = shell.rig.mesh.triangles.iter().filter(faces_out).count();
    assert!((150..250).contains(&body), "{body}");
}

#[test]
fn flat_shading_stays_flat_and_smooth_stays_smooth() {
    for (crease_deg, is_flat) in [(10.0, true), (80.0, false)] {
        let mut rig = plain();
        add_tube(&mut rig, 8, &[(0.3, 0.0), (0.3, 1.0)]);
        rig.mesh.triangles.iter_mut().for_each(|triangle| triangle.crease_deg = crease_deg);
        let (shell, rest) = shell_of(&rig, 14, None);
        let is_facet = |triangle: &Triangle| {
            let own = triangle.area_vector(&rest).normalize();
            triangle.normals.unwrap().iter().all(|normal| normal.dot(own) > 0.9999)
        };
        assert_eq!(shell.rig.mesh.triangles.iter().all(is_facet), is_flat);
    }
}

#[test]
fn more_cards_than_the_budget_become_one_mass() {
    let mut rig = plain();
    for index in 1..1500 {
        let middle = scatter(index).normalize();
        let (across, up) = middle.any_orthonormal_pair();
        let corners = [-across - up, across - up, across + up, up - across];
        let lift = 1.0 + 0.03 * scatter(index + 5000).x;
        add_mesh(&mut rig, &corners.map(|to| middle * lift + 0.1 * to), [[0, 1, 2], [0, 2, 3]]);
    }
    let reduced = shell_of(&rig, 200, Some(2));
    for step in 0..200 {
        let point = on_circle(step as f32 * 0.618, 0.9 * step as f32 / 200.0, 0.0);
        assert!(covers(&reduced, Vec2::new(point.x + 0.001, point.z)), "{point}");
    }
}

#[test]
fn a_neck_stays_in_its_head() {
    let mut rig = ball();
    add_tube(&mut rig, 16, &[(0.9, -3.0), (0.9, -1.4), (0.3, -1.1), (0.25, -1.0), (0.25, -0.9)]);
    let reduced = shell_of(&rig, 120, Some(2));
    for step in 70..130 {
        assert!(covers(&reduced, Vec2::new(0.051, step as f32 / -100.0)), "{step}");
    }
}

#[test]
fn cards_that_the_budget_can_pay_for_stay_apart() {
    let mut rig = ball();
    for index in 1..40 {
        let out = on_circle(index as f32 / 40.0, 1.0, 0.0).xzy();
        let across = 0.02 * out.cross(Vec3::Z);
        add_mesh(&mut rig, &[out + across, 2.0 * out, out - across], [[0, 1, 2]]);
    }
    let reduced = shell_of(&rig, 400, Some(2));
    for index in 1..39 {
        let between = on_circle((index as f32 + 0.5) / 40.0, 1.6, 0.0);
        assert!(!covers(&reduced, Vec2::new(between.x, between.z)), "{index}");
    }
}

#[test]
fn a_lining_keeps_its_own_colour() {
    for bake in [None, Some(2)] {
        let mut rig = plain();
        rig.mesh.materials[0].two_sided = false;
        add_square(&mut rig, [Vec3::Z, Vec3::X, Vec3::Y], 16, 0);
        rig.pieces[0].points.iter_mut().for_each(|point| point.z = -0.3 * point.x * point.x);
        for front in &mut rig.mesh.triangles {
            front.colors = [[255, 0, 0]; 3];
        }
        for mut back in rig.mesh.triangles.clone() {
            back.vertices.reverse();
            back.uvs.reverse();
            back.colors = [[0, 0, 255]; 3];
            rig.mesh.triangles.push(back);
        }
        let (shell, rest) = shell_of(&rig, 100, bake);
        let mut areas = [0.0; 2];
        for triangle in &shell.rig.mesh.triangles {
            let (facing, [red, _, blue]) = (triangle.area_vector(&rest).z, triangle.colors[0]);
            assert_eq!(facing > 0.0, red > blue, "{bake:?}");
            areas[usize::from(facing > 0.0)] += facing.abs();
        }
        assert!(areas.iter().all(|area| (area - 4.0).abs() < 0.1), "{areas:?}");
    }
}

#[test]
fn a_cape_is_two_sided_in_a_material_that_is_mostly_closed() {
    let mut rig = ball();
    assert_eq!(rig.mesh.console_back_faces(&rig.pieces[0].points), [false]);
    let corners = [(0.0, 0.0), (0.5, 0.0), (0.5, 0.5), (0.0, 0.5)];
    add_mesh(&mut rig, &corners.map(|(x, y)| Vec3::new(x, y, -1.2)), [[0, 1, 2], [0, 2, 3]]);
    assert_eq!(rig.mesh.console_back_faces(&rig.pieces[0].points), [true]);
}

#[test]
fn a_fin_in_the_mirror_plane_is_there_once() {
    let mut rig = ball();
    add_square(&mut rig, [1.45 * Vec3::Y, 0.5 * Vec3::Z, 0.5 * Vec3::Y], 8, 0);
    let (shell, rest) = shell_of(&rig, 200, Some(2));
    let in_plane =
        |triangle: &&Triangle| triangle.corners(&rest).iter().all(|it| it.x.abs() < 1e-3);
    let fin = shell.rig.mesh.triangles.iter().filter(in_plane);
    let area: f32 = fin.map(|triangle| triangle.area_vector(&rest).length()).sum();
    assert!((area - 1.0).abs() < 0.05, "{area}");
}

#[test]
fn a_heap_of_small_triangles_becomes_one_mass() {
    let mut rig = plain();
    for index in 1..6000 {
        let middle = scatter(index).normalize();
        let corners = [1, 2, 3].map(|at| middle + 0.12 * scatter(at * 7000 + index));
        add_mesh(&mut rig, &corners, [[0, 1, 2]]);
    }
    let reduced = shell_of(&rig, 200, Some(2));
    for step in 0..200 {
        let point = on_circle(step as f32 * 0.618, 0.9 * step as f32 / 200.0, 0.0);
        assert!(covers(&reduced, Vec2::new(point.x + 0.001, point.z)), "{point}");
    }
}

#[test]
fn a_panel_that_fills_a_slot_is_not_painted_on_its_walls() {
    let mut rig = plain();
    for side in [-1.0, 1.0] {
        let middle = Vec3::Y * side * 0.54;
        for [out, across, up] in
            [0, 1, 2].map(|axis| [0, 1, 2].map(|at| Vec3::AXES[(axis + at) % 3] / 2.0))
        {
            add_square(&mut rig, [middle + out, across, up], 6, 0);
            add_square(&mut rig, [middle - out, up, across], 6, 0);
        }
    }
    add_square(&mut rig, [Vec3::ZERO, 0.49 * Vec3::X, 0.06 * Vec3::Y], 7, 0);
    assert!(covers(&shell_of(&rig, 100, Some(2)), Vec2::new(0.11, 0.003)));
}
