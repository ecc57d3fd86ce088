//! Reduction and mirroring, against shapes whose answers are known.

mod common;
mod shapes;

use std::f32::consts::PI;

use glam::Vec3;
use shapes::*;
use skinning::*;

/// From -1 to 1 on each axis, in 768 triangles.
fn cube() -> Rig {
    let mut rig = rigid([Material::new("plain")]);
    for axis in 0..3 {
        let [out, across, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        add_square(&mut rig, [out, across, up], 8, 0);
        add_square(&mut rig, [-out, up, across], 8, 0);
    }
    rig
}

fn unit_sphere() -> Rig {
    let mut rig = cube();
    rig.pieces[0].points.iter_mut().for_each(|point| *point = point.normalize());
    rig
}

fn volume(mesh: &Mesh, rest: &[Vec3]) -> f32 {
    let corners = mesh.triangles.iter().map(|triangle| triangle.corners(rest));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn middle(triangle: &Triangle, rest: &[Vec3]) -> Vec3 {
    triangle.corners(rest).iter().sum::<Vec3>() / 3.0
}

#[test]
fn a_cube_keeps_its_corners_and_hard_edges() {
    // Each half has an end and four sides, of two triangles each.
    let (shell, rest) = shell_of(&cube(), 20, None);
    assert_eq!(rest.len(), 8 + 4);
    assert_eq!(rest.iter().filter(|point| point.abs().abs_diff_eq(Vec3::ONE, 1e-3)).count(), 8);
    assert!((volume(&shell.rig.mesh, &rest) - 8.0).abs() < 1e-2);
    assert!(shell.error.worst < 1e-3);
    for triangle in &shell.rig.mesh.triangles {
        let outward = middle(triangle, &rest).map(|part| (part * 1.01).trunc());
        assert!(triangle.normals.unwrap().iter().all(|normal| normal.dot(outward) > 0.999));
    }
}

#[test]
fn a_sphere_keeps_its_volume_and_its_symmetry() {
    // With their corners on the sphere, 80 triangles hold less than nine tenths of it.
    let (shell, rest) = shell_of(&unit_sphere(), 80, None);
    let ratio = volume(&shell.rig.mesh, &rest) / (4.0 / 3.0 * PI);
    assert!((0.95..1.0).contains(&ratio), "{ratio}");
    for point in &rest {
        let image = Vec3::new(-point.x, point.y, point.z);
        assert!(rest.iter().any(|other| other.distance(image) < 1e-5));
    }
}

#[test]
fn the_error_is_the_distance_from_the_original() {
    let rig = unit_sphere();
    let (shell, rest) = shell_of(&rig, 80, None);
    // The shell is convex, so a point is about as far from it as from the plane it is most above.
    let height = |point: Vec3| {
        let planes = shell.rig.mesh.triangles.iter();
        planes
            .map(|each| each.area_vector(&rest).normalize().dot(point - middle(each, &rest)))
            .fold(f32::MIN, f32::max)
    };
    let (mut squares, mut total) = (0.0, 0.0);
    for triangle in &rig.mesh.triangles {
        let area = triangle.area_vector(&rig.pieces[0].points).length();
        let centre = middle(triangle, &rig.pieces[0].points);
        for corner in triangle.corners(&rig.pieces[0].points) {
            squares += area * height(corner.midpoint(centre)).powi(2);
            total += area;
        }
    }
    let ratio = shell.error.rms / (squares / total).sqrt();
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

#[test]
fn each_side_keeps_its_own_material_uvs_and_piece() {
    let mut rig = rigid([Material::new("right"), Material::new("left")]);
    rig.mesh.pieces = vec!["left".into(), "right".into()];
    rig.mesh.materials[0].two_sided = false;
    add_square(&mut rig, [-Vec3::X, Vec3::X, Vec3::Y], 8, 0);
    add_square(&mut rig, [Vec3::X, Vec3::X, Vec3::Y], 8, 1);
    rig.mesh.triangles.iter_mut().for_each(|triangle| triangle.piece = 1 - triangle.material);
    for bake in [None, Some(2)] {
        let (shell, rest) = shell_of(&rig, 4, bake);
        let mesh = &shell.rig.mesh;
        assert_eq!(mesh.triangles.len(), 4);
        for triangle in &mesh.triangles {
            let side = if middle(triangle, &rest).x > 0.0 { "left" } else { "right" };
            assert_eq!(mesh.pieces[triangle.piece as usize], side);
            assert!(triangle.area_vector(&rest).abs_diff_eq(2.0 * Vec3::Z, 1e-3));
            if bake.is_none() {
                assert_eq!(mesh.materials, rig.mesh.materials);
                assert_eq!(mesh.materials[triangle.material as usize].name, side);
                for (uv, corner) in triangle.uvs.into_iter().zip(triangle.corners(&rest)) {
                    assert!(mesh.uvs[uv as usize].abs_diff_eq(corner.truncate(), 1e-3));
                }
            }
        }
    }
}

#[test]
fn what_is_hidden_gets_few_triangles() {
    let mut rig = unit_sphere();
    let (count, outer) = (rig.mesh.vertex_count as u32, rig.clone());
    rig.pieces[0].points.extend(outer.pieces[0].points.iter().map(|point| point * 0.8));
    rig.pieces[0].vertices.extend(count..2 * count);
    rig.mesh.vertex_count *= 2;
    for mut triangle in outer.mesh.triangles {
        triangle.vertices = triangle.vertices.map(|vertex| vertex + count);
        rig.mesh.triangles.push(triangle);
    }
    let inner = |bake: Option<usize>| {
        shell_of(&rig, 200, bake).1.iter().filter(|point| point.length() < 0.9).count()
    };
    // An even split would give each sphere 52 vertices.
    assert!(inner(None) <= 12, "{}", inner(None));
    assert_eq!(inner(Some(2)), 0);
}

#[test]
fn a_shell_moves_with_the_joints() {
    let (shell, rest) = shell_of(&common::tube(common::HINGE), 120, None);
    let deformer = Deformer::new(&shell.rig).unwrap();
    let mut pose = shell.rig.dials.saved();
    pose.0[0] = 90.0;
    let posed = deformer.pose_many(&[pose]).remove(0);
    assert!(rest.iter().any(|point| point.y > 1.9));
    for (rest, posed) in rest.iter().zip(posed).filter(|(rest, _)| (rest.y - 1.0).abs() > 0.15) {
        // A quarter turn about X, at Y = 1, takes Y to Z.
        let turned = Vec3::new(rest.x, 1.0 - rest.z, rest.y - 1.0);
        assert!(posed.abs_diff_eq(if rest.y > 1.0 { turned } else { *rest }, 1e-4));
    }
}

#[test]
fn mirrored_angles_turn_the_image_of_a_point_to_the_image_of_where_it_goes() {
    let (point, angles) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(20.0, 50.0, -70.0));
    for order in [Axis::ALL, [Axis::Z, Axis::X, Axis::Y]] {
        let turned = euler(order, angles) * point;
        let image = euler(order, Mirror::angles(angles)) * Vec3::new(-1.0, 2.0, 3.0);
        assert!(image.abs_diff_eq(Vec3::new(-turned.x, turned.y, turned.z), 1e-5));
    }
}

#[test]
fn a_twin_is_the_nearest_to_the_image_within_the_tolerance() {
    let along_x = |places: &[f32]| places.iter().map(|&x| Vec3::X * x).collect::<Vec<_>>();
    let twins = Mirror::at(1.0).twins(
        &along_x(&[3.0, 1.0, 5.0]),
        &along_x(&[-1.08, -0.97, 1.0, -3.15]),
        0.1,
    );
    assert_eq!(twins, [Some(1), Some(2), None]);
}
