//! Nell: Pip's body under a head that is made as Poser figures are, with eyeballs, a mouth with teeth
//! in it, and large maps. She shows what reducing and baking must cope with.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::fmt::Write;
use std::path::PathBuf;

use glam::{Vec2, Vec3, vec2, vec3};

use super::mesh::{Mesh, Quad};
use super::{figure, texture};

const HEAD: Vec3 = vec3(0.0, 47.5, 0.4);
const SKULL: Vec3 = vec3(7.6, 8.2, 7.2);
const EYE: Vec2 = vec2(3.0, 48.2);
const MOUTH: Vec2 = vec2(0.0, 43.6);
const SKIN: Vec3 = vec3(226.0, 170.0, 132.0);
const MAP_SIDE: u32 = 512;

/// A material whose image is projected from the front.
struct Map {
    material: &'static str,
    middle: Vec2,
    width: f32,
    paint: fn(Vec2) -> Vec3,
}

const MAPS: [Map; 5] = [
    Map { material: "face", middle: vec2(0.0, 47.5), width: 18.0, paint: face },
    Map { material: "eye", middle: vec2(0.0, 48.2), width: 10.0, paint: eye },
    Map { material: "hair", middle: vec2(0.0, 51.0), width: 24.0, paint: hair },
    Map { material: "shirt", middle: vec2(0.0, 34.0), width: 48.0, paint: shirt },
    Map { material: "trousers", middle: vec2(0.0, 17.0), width: 26.0, paint: trousers },
];

/// Below 1 within an oval, or within its mirror image.
fn oval(at: Vec2, middle: Vec2, size: Vec2) -> f32 {
    ((at.with_x(at.x.abs()) - middle) / size).length()
}

fn layered(under: Vec3, layers: &[(bool, Vec3)]) -> Vec3 {
    layers.iter().rfind(|(covers, _)| *covers).map_or(under, |&(_, color)| color)
}

fn face(at: Vec2) -> Vec3 {
    let blush = (1.0 - oval(at, vec2(4.4, 45.2), vec2(1.6, 1.1)).powi(2)).max(0.0);
    let brow = 51.2 - 0.16 * (at.x.abs() - 3.0).powi(2);
    let is_smile =
        at.y < 44.2 + 0.07 * at.x * at.x && oval(at, vec2(0.0, 44.7), vec2(2.5, 2.0)) < 1.0;
    let layers = [
        (is_smile, vec3(176.0, 52.0, 62.0)),
        (oval(at, EYE + vec2(0.1, 0.35), vec2(1.8, 1.6)) < 1.0, vec3(60.0, 34.0, 28.0)),
        ((at.y - brow).abs() < 0.28 && (1.6..4.6).contains(&at.x.abs()), vec3(84.0, 44.0, 28.0)),
    ];
    layered(SKIN.lerp(vec3(236.0, 140.0, 124.0), (blush * 8.0).round() / 8.0), &layers)
}

fn eye(at: Vec2) -> Vec3 {
    let out = oval(at, EYE + vec2(-0.15, 0.2), vec2(1.0, 1.12));
    let layers = [(out < 1.25, vec3(40.0, 128.0, 96.0)), (out < 0.75, Vec3::splat(20.0))];
    layered(Vec3::splat(246.0), &layers)
}

fn hair(at: Vec2) -> Vec3 {
    vec3(120.0, 58.0, 30.0) * if (at.x * 3.0).cos() > 0.5 { 1.12 } else { 1.0 }
}

/// The star is on one side only, so the halves cannot share texels there.
fn shirt(at: Vec2) -> Vec3 {
    let from_star = at - vec2(2.8, 33.6);
    let star = from_star.length() < 1.5 + 0.6 * (5.0 * from_star.x.atan2(from_star.y)).cos();
    let band = (16.5..18.5).contains(&at.x.abs()) || (29.0..30.2).contains(&at.y);
    layered(
        vec3(36.0, 132.0, 140.0),
        &[(band, Vec3::splat(240.0)), (star, vec3(250.0, 206.0, 60.0))],
    )
}

fn trousers(at: Vec2) -> Vec3 {
    let layers = [
        (oval(at, vec2(4.1, 12.5), vec2(1.5, 2.0)) < 1.0, vec3(170.0, 112.0, 70.0)),
        (at.y > 26.4, vec3(60.0, 40.0, 32.0)),
    ];
    layered(vec3(104.0, 70.0, 128.0), &layers)
}

/// Adds a ball to the head, with `rings` from pole to pole. `shape` moves each point.
fn ball(
    mesh: &mut Mesh,
    [middle, size]: [Vec3; 2],
    rings: usize,
    material: &'static str,
    shape: fn(Vec3) -> Vec3,
) {
    let (first, around) = (mesh.points.len(), 2 * rings);
    let index = |ring: usize, step: usize| match ring {
        0 => first,
        _ if ring == rings => first + 1 + (rings - 1) * around,
        _ => first + 1 + (ring - 1) * around + step % around,
    };
    for (ring, step) in (0..=rings).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let (out, up) = (PI * ring as f32 / rings as f32).sin_cos();
        let (x, z) = (TAU * step as f32 / around as f32).sin_cos();
        if index(ring, step) == mesh.points.len() {
            mesh.points.push(shape(middle + size * vec3(out * x, up, out * z)));
        }
        if ring < rings {
            let corners =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, on)| index(ring + down, step + on));
            mesh.quads.push(Quad { corners, actor: "head".into(), material });
        }
    }
}

/// A nose, and hollows for the eyes and the mouth.
fn sculpt(point: Vec3) -> Vec3 {
    let within = |middle, size| (1.0 - oval(point.truncate(), middle, size).powi(2)).max(0.0);
    let forward = 0.7 * within(vec2(0.0, 46.2), vec2(1.3, 1.3)).powi(2)
        - 2.5 * within(EYE, vec2(1.2, 1.2))
        - 0.3 * within(MOUTH, vec2(1.8, 0.7));
    if point.z > 2.0 { point + Vec3::Z * forward } else { point }
}

/// Bends a point's depth, which counts from the front of the skull, to follow that.
fn onto_skull(point: Vec3) -> Vec3 {
    let out = ((point - HEAD) / SKULL).truncate().length_squared();
    point + Vec3::Z * (HEAD.z + SKULL.z * (1.0 - out).sqrt())
}

fn mesh() -> Mesh {
    let mut mesh = super::mesh::pip();
    let is_kept = |quad: &&Quad| quad.actor != "head" || mesh.middle(quad).y < 40.3;
    let neck = |quad: &Quad| Quad {
        material: if quad.actor == "head" { "skin" } else { quad.material },
        ..quad.clone()
    };
    mesh.quads = mesh.quads.iter().filter(is_kept).map(neck).collect();
    let body = mesh.quads.len();
    ball(&mut mesh, [HEAD, SKULL], 44, "face", sculpt);
    for at in body..mesh.quads.len() {
        let middle = mesh.middle(&mesh.quads[at]);
        if middle.z < 2.0 && middle.truncate().distance(MOUTH) > 2.5 || middle.z < 0.0 {
            mesh.quads[at].material = "skin";
        }
    }
    let mut add = |middle, size, rings, material| {
        ball(&mut mesh, [middle, size], rings, material, |point| point)
    };
    add(vec3(0.0, 50.2, -1.7), vec3(8.3, 7.2, 7.6), 16, "hair");
    add(vec3(0.0, 54.0, 2.0), vec3(6.4, 2.7, 4.6), 12, "hair");
    add(vec3(0.0, 58.0, -4.5), Vec3::splat(3.2), 10, "hair");
    add(MOUTH.extend(4.0), vec3(2.0, 0.8, 1.5), 6, "mouth");
    for x in [1.0, -1.0] {
        add(vec3(7.6 * x, 46.6, 0.8), vec3(0.9, 1.8, 1.2), 8, "skin");
    }
    for x in [1.0, -1.0] {
        let eyeball = [(EYE * vec2(x, 1.0)).extend(-0.15), vec3(1.8, 1.75, 0.35)];
        ball(&mut mesh, eyeball, 12, "eye", onto_skull);
    }
    let teeth = [vec3(0.0, 44.02, -0.08), vec3(1.8, 0.36, 0.1)];
    ball(&mut mesh, teeth, 8, "teeth", onto_skull);
    mesh
}

fn obj(mesh: &Mesh) -> String {
    let mut text: String =
        mesh.points.iter().map(|&point| format!("v {}\n", super::point(point))).collect();
    let mut quads: Vec<_> = mesh.quads.iter().collect();
    quads.sort_by_key(|quad| (&quad.actor, quad.material));
    let (mut uvs, mut faces) = (BTreeMap::new(), String::new());
    for run in quads.chunk_by(|a, b| (&a.actor, a.material) == (&b.actor, b.material)) {
        let _ = writeln!(faces, "g {}\nusemtl {}", run[0].actor, run[0].material);
        let map = MAPS.iter().find(|map| map.material == run[0].material);
        let mut corner = |&corner: &usize| {
            let Some(map) = map else { return (corner + 1).to_string() };
            let next = uvs.len() + 1;
            let number = uvs.entry((map.material, corner)).or_insert_with(|| {
                let uv = (mesh.points[corner].truncate() - map.middle) / map.width + 0.5;
                let _ = writeln!(text, "vt {:.4} {:.4}", uv.x, uv.y);
                next
            });
            format!("{}/{number}", corner + 1)
        };
        for quad in run {
            // At a pole, two corners are one.
            let distinct = (0..4).filter(|&at| quad.corners[at] != quad.corners[(at + 1) % 4]);
            let corners: Vec<_> = distinct.map(|at| corner(&quad.corners[at])).collect();
            let _ = writeln!(faces, "f {}", corners.join(" "));
        }
    }
    text + &faces
}

pub fn files() -> Vec<(PathBuf, Vec<u8>)> {
    let mesh = mesh();
    let colors = [
        ("skin", "0.886 0.667 0.518"),
        ("boots", "0.2 0.16 0.16"),
        ("mouth", "0.35 0.08 0.1"),
        ("teeth", "0.97 0.96 0.9"),
    ];
    let mut materials = colors.map(figure::plain).concat();
    let mut files = vec![(
        "Geometries/Nell/Nell.obz".into(),
        poser_syntax::gzip::compress(obj(&mesh).as_bytes()),
    )];
    for map in MAPS {
        let name = format!("{}.png", map.material);
        materials += &figure::mapped(map.material, "Nell", &name);
        let pixel = |x: u32, y: u32| {
            let uv = (vec2(x as f32, (MAP_SIDE - 1 - y) as f32) + 0.5) / MAP_SIDE as f32;
            image::Rgb(
                (map.paint)(map.middle + (uv - 0.5) * map.width).to_array().map(|part| part as u8),
            )
        };
        files.push((format!("Textures/Nell/{name}").into(), texture::png(MAP_SIDE, pixel)));
    }
    files.push((
        "Libraries/Character/Nell.cr2".into(),
        figure::text(&mesh, "Nell", "Nell.obz", &materials).into(),
    ));
    files
}
