//! Sculpted shapes that come back in another unit, place or order.

use diagnostics::{Action, Setting};

use crate::*;

/// Writes points as a sculpting program would, with six decimals.
fn export(desk: &Desk, points: &[Vec3], change: impl Fn(Vec3) -> Vec3) -> Shape {
    let line = |&point: &Vec3| {
        let Vec3 { x, y, z } = change(point);
        format!("v {x:.6} {y:.6} {z:.6}\n")
    };
    Shape::new(desk.put("shape.obj", points.iter().map(line).collect::<String>()))
}

#[test]
fn a_shape_in_another_unit_gives_the_same_morph() {
    let desk = Desk::pip();
    let plain = desk.posed(&desk.figure, &[], &[]);
    let top = plain.iter().map(|point| point.y).fold(0.0, f32::max);
    let raise = |point: &Vec3| if point.y > 0.95 * top { point + Vec3::Y * 0.01 } else { *point };
    let wanted: Vec<_> = plain.iter().map(raise).collect();
    let check = |shape: Shape, near: f32| {
        let Edited { text, changes, .. } = desk.editor().add_morph("Up", &shape).unwrap();
        let found = desk.posed(&desk.put("up.cr2", text), &[], &[("head/Up", 1.0)]);
        assert!(worst(&found, &wanted) < near, "{changes:?}");
        changes
    };
    let scaled = |factor: f32| export(&desk, &wanted, |point| point * factor);
    let same = check(scaled(1.0), 1e-5);
    for (factor, said) in [
        (100.0, "divided the shape by 100 "),
        (103.2, "in inches"),
        (262.128, "in centimetres"),
        (243.84, "DAZ"),
        (2.62128, "in metres"),
        (0.01, "multiplied the shape by 100 "),
    ] {
        let changes = check(scaled(factor), 1e-5_f32.max(1e-6 / factor));
        assert!(changes[0].contains(said), "{changes:?}");
        // Rounding adds no delta.
        assert_eq!(changes[1..], same, "{factor}");
    }
    let mut unknown = scaled(50.0);
    let cure = refusal(desk.editor().add_morph("Up", &unknown)).remedy.cures.remove(0).action;
    let Some(Action::Set(Setting::Scale, Some(scale))) = cure else { panic!("{cure:?}") };
    assert!(scale.starts_with("0.0"), "{scale}");
    unknown.scale = Some(0.02);
    assert_eq!(check(unknown, 1e-5), same);
}

#[test]
fn a_turned_moved_or_reordered_shape_is_named() {
    let desk = Desk::pip();
    let mut plain = desk.posed(&desk.figure, &[], &[]);
    let said = |points: &[Vec3], change: fn(Vec3) -> Vec3| {
        let edit = desk.editor().add_morph("A", &export(&desk, points, change));
        said(&edit.map_or_else(|errors| errors, |edited| edited.warnings))
    };
    assert_eq!(said(&plain, |point| point * 1.05), "");
    let larger = said(&plain, |point| point * 1.2);
    assert!(larger.contains("1.20 times") && !larger.contains("turned"));
    assert!(said(&plain, |point| Vec3::new(point.x, -point.z, point.y)).contains("turned"));
    assert!(said(&plain, |point| point + Vec3::X * 0.1).contains("moved"));
    fastrand::Rng::with_seed(1).shuffle(&mut plain);
    assert!(said(&plain, |point| point).contains("order"));
}
