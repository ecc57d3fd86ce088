//! The outline error, and the warning of a poor result.

use skin_io::picture::Silhouette;
use skinning::{Material, Mesh, Triangle};

use crate::*;

/// A unit square that faces the front, and its corners.
fn square() -> (Mesh, [Vec3; 4]) {
    let mut mesh = Mesh::default();
    mesh.vertex_count = 4;
    mesh.uvs = vec![glam::Vec2::ZERO];
    mesh.materials = vec![Material::new("plain")];
    mesh.triangles =
        [[0, 1, 2], [0, 2, 3]].map(|corners| Triangle::new(corners, [0; 3], 0, 0)).into();
    (mesh, [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y])
}

#[test]
fn the_outline_error_of_squares_is_as_worked_by_hand() {
    let (mesh, corners) = square();
    let error = |back_faces: bool, shift: f32| {
        let original = Silhouette::new(&mesh, vec![true]);
        let result = Silhouette::new(&mesh, vec![back_faces]);
        let moved = corners.map(|corner| corner + Vec3::X * shift);
        original.compare(&result, [&corners, &moved]).percent().unwrap()
    };
    assert_eq!(error(true, 0.0), 0.0);
    // A tenth is lost on one side, and a tenth is gained on the other.
    assert!((error(true, 0.1) - 20.0).abs() < 1.0);
    // It shows from the front and the back, and culling takes one of the two.
    assert!((error(false, 0.0) - 50.0).abs() < 1.0);
}

fn poor_result(clip: &str, options: Options) -> Diagnostic {
    let mut found = convert(PIP, with!(options, animate = all([clip]))).warnings.into_iter();
    found.find(|it| it.code == Code::PoorResult && it.severity == Severity::Warning).unwrap()
}

#[test]
fn a_poor_result_names_its_part_clip_and_remedy() {
    let poor = poor_result(LEAP, options!(Snw, effort = Effort::Full, triangles = 100));
    assert!(["the clip `Leap`", "most of all at `"].iter().all(|it| poor.message.contains(it)));
    assert_eq!(advised(&poor, Setting::Triangles), Some(Some("200")));

    let good = convert_strictly(PIP, options!(Snw, effort = Effort::Full, animate = all([LEAP])))
        .outline
        .unwrap();
    assert!(good.percent < 5.0 && good.worst_clip.unwrap() == "Leap");
}

#[test]
fn a_limb_that_lost_its_joint_is_warned_of() {
    assert!(
        advised(
            &poor_result(WALK, options!(Snw, effort = Effort::Full, nodes = 4)),
            Setting::Nodes
        )
        .is_some()
    );
}
