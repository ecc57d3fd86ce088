//! A reduced and baked character looks like itself.

use std::fmt::Write;
use std::ops::Range;

use skinning::{Player, Skin};

use crate::*;

const NELL: &str = "t/Runtime/Libraries/Character/Nell.cr2";

fn read(desk: &Desk, name: &str) -> (Skin, Vec<Vec3>) {
    let skin = sinew::Baked::open(&desk.path(name)).unwrap().skin;
    let rest = Player::new(&skin).play(&skin.rest()).positions;
    (skin, rest)
}

/// How many pixels of a picture from the front are near to a colour, whatever its brightness.
fn pixels_like(desk: &Desk, input: &str, colour: [f32; 3]) -> usize {
    desk.json(&format!("render {input} --view front --size 600 -o a.png"));
    let picture = skin_io::texture::decode(&desk.get("a.png")).unwrap();
    let is_like = |pixel: &&[u8]| {
        Vec3::from([0, 1, 2].map(|part| f32::from(pixel[part]))).angle_between(colour.into()) < 0.12
    };
    picture.rgba.chunks(4).filter(is_like).count()
}

/// The area and the centre of each of Nell's irises and of her star, in pixels from the front.
fn marks(desk: &Desk, input: &str) -> [(f32, Vec3); 3] {
    desk.json(&format!("render {input} --view front --size 600 -o a.png"));
    let picture = skin_io::texture::decode(&desk.get("a.png")).unwrap();
    let mark = |columns: Range<usize>, rows: Range<usize>, is_colour: fn([u16; 3]) -> bool| {
        let colour = |x, y| [0, 1, 2].map(|part| u16::from(picture.rgba[4 * (600 * y + x) + part]));
        let places: Vec<_> = rows
            .flat_map(|y| columns.clone().map(move |x| (x, y)))
            .filter(|&(x, y)| is_colour(colour(x, y)))
            .map(|(x, y)| Vec3::new(x as f32, y as f32, 0.0))
            .collect();
        (places.len() as f32, places.iter().sum::<Vec3>() / places.len() as f32)
    };
    let is_green = |[red, green, blue]: [u16; 3]| green > red + 10 && green > blue;
    let is_yellow = |[red, green, blue]: [u16; 3]| red > green && green > 2 * blue;
    // Nothing else on her head is green, and nothing else on her chest is yellow.
    [
        mark(0..300, 0..200, is_green),
        mark(300..600, 0..200, is_green),
        mark(240..360, 240..300, is_yellow),
    ]
}

#[test]
fn a_shell_is_symmetric_and_keeps_its_look_in_a_few_small_textures() {
    let desk = Desk::new();
    let wanted = marks(&desk, NELL);
    for (triangles, most, least_area) in [(1500, 3, 0.8), (800, 4, 0.6), (400, 4, 0.6)] {
        desk.json(&format!(
            "convert {NELL} --preset n64 --triangles {triangles} --bake {most} --strict -o a.nif"
        ));
        let (skin, rest) = read(&desk, "a.nif");
        let mirrored: Vec<_> = rest.iter().map(|point| point.with_x(-point.x)).collect();
        assert!(furthest(&rest, &mirrored) < 0.1 && skin.mesh.triangles.len() <= triangles);
        assert!(desk.json("info a.nif")["materials"].as_array().unwrap().len() <= most);
        let mut textures = skin.mesh.materials.iter().flat_map(|material| &material.texture);
        assert!(textures.all(|texture| texture.width * texture.height <= 4096));
        for (found, wanted) in marks(&desk, "a.nif").into_iter().zip(wanted) {
            // An iris is 17 pixels across.
            let is_in_place = found.1.distance(wanted.1) < 2.0;
            let is_whole = (least_area..1.5).contains(&(found.0 / wanted.0));
            assert!(is_in_place && is_whole, "{triangles}: {found:?} for {wanted:?}");
        }
    }
}

#[test]
fn no_tip_of_a_mark_on_one_side_is_mirrored_onto_the_other() {
    let desk = Desk::new();
    desk.json(&format!("render {NELL} --preset n64 --view front --size 600 -o a.png"));
    let picture = skin_io::texture::decode(&desk.get("a.png")).unwrap();
    // Her shirt has less red than green, and her star has more.
    let has_red = |columns: Range<usize>| {
        let pixels = (245..295).flat_map(|y| columns.clone().map(move |x| 4 * (600 * y + x)));
        pixels.filter(|&at| picture.rgba[at] > picture.rgba[at + 1]).count()
    };
    assert!(has_red(300..345) > 200);
    assert_eq!(has_red(255..300), 0);
}

#[test]
fn picture_error_grows_as_triangles_go_and_own_materials_can_stay() {
    let desk = Desk::new();
    let error = |options: &str| {
        number(&desk.json(&format!("measure {NELL} --on {LEAP} {options}"))["picture"]["error"])
    };
    let errors = ["--helpers 8", "--preset n64", "--preset n64 --triangles 400"].map(error);
    assert!(errors[0] > 0.0 && errors.is_sorted(), "{errors:?}");
    desk.json(&format!("convert {NELL} --preset n64 --bake off -o a.nif"));
    assert!(desk.json("info a.nif")["materials"].to_string().contains("trousers"));
}

#[test]
fn paired_joints_are_kept_or_folded_together() {
    let desk = Desk::new();
    for nodes in [10, 11, 13, 16] {
        let summary = desk.json(&format!(
            "convert {PIP} --triangles 300 --helpers 0 --tables off --nodes {nodes} -o a.nif"
        ));
        let names = summary["skeleton"]
            .as_array()
            .unwrap()
            .iter()
            .map(|node| node["name"].as_str().unwrap());
        let side = |letter: char| {
            names.clone().filter_map(|name| name.strip_prefix(letter)).collect::<Vec<_>>()
        };
        assert!(side('l') == side('r') && !side('l').is_empty());
    }
}

#[test]
fn vertex_colours_reach_every_format() {
    let desk = Desk::new();
    let shirt = [0.98, 0.74, 0.2];
    let wanted = pixels_like(&desk, PIP, shirt);
    for format in ["nif", "snw"] {
        desk.json(&format!("convert {PIP} --preset n64 -o a.{format}"));
        let (skin, _) = read(&desk, &format!("a.{format}"));
        assert!(
            skin.mesh.triangles.iter().any(|triangle| triangle.colors != skinning::Triangle::WHITE)
        );
        assert!(pixels_like(&desk, &format!("a.{format}"), shirt).abs_diff(wanted) < wanted / 5);
    }
}

#[test]
fn parts_are_hidden_by_name_and_the_height_is_set() {
    let desk = Desk::new();
    let top = |options: &str| {
        desk.vertices(&format!("convert {PIP} --helpers 0 {options}"))
            .iter()
            .map(|point| point.y)
            .fold(0.0, f32::max)
    };
    assert!(top("--hide head") < 1100.0 && top("--hide wool h?t") < 1450.0 && top("") > 1700.0);
    let small = desk.vertices(&format!("convert {PIP} --helpers 0 --height 0.5"));
    let bottom = small.iter().map(|point| point.y).fold(f32::MAX, f32::min);
    assert!((top("--height 0.5") - bottom - 500.0).abs() < 0.1);
    let unknown = desk.run(&format!("convert {PIP} --hide tail -o a.nif"));
    assert!(unknown.code == 1 && unknown.stderr.contains("lShin"));
}

#[test]
fn a_heap_of_loose_pieces_meets_its_budget() {
    let desk = Desk::new();
    let mut obj = String::new();
    for piece in 0..900 {
        let at = Vec3::new((piece % 30) as f32, (piece / 30) as f32, (piece % 7) as f32) * 0.02;
        for corner in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]
            .map(|corner| at + corner * (0.004 + 1e-5 * piece as f32))
        {
            writeln!(obj, "v {} {} {}", corner.x, corner.y, corner.z).unwrap();
        }
        for face in [[1, 3, 2], [1, 2, 4], [1, 4, 3], [2, 3, 4]]
            .map(|face| face.map(|corner| corner + 4 * piece))
        {
            writeln!(obj, "f {} {} {}", face[0], face[1], face[2]).unwrap();
        }
    }
    desk.put("heap.obj", obj);
    desk.put("heap.pp2", "{\nprop heap\n{\nobjFileGeom 0 0 heap.obj\n}\n}");
    for options in ["--preset n64 --triangles 200", "--triangles 200"] {
        let triangles =
            number(&desk.json(&format!("convert heap.pp2 {options} -o a.nif"))["triangles"]);
        assert!((100.0..=200.0).contains(&triangles));
    }
}

#[test]
fn a_shell_is_no_taller_than_its_figure_and_does_not_sink_into_the_floor() {
    let desk = Desk::new();
    let heights = |flags: &str| {
        let all = desk.vertices(&format!("convert {NELL} {flags}"));
        [f32::min, f32::max].map(|pick| all.iter().map(|point| point.y).reduce(pick).unwrap())
    };
    let [floor, top] = heights("");
    for triangles in [400, 800] {
        let [low, high] = heights(&format!("--triangles {triangles}"));
        assert!(low > floor - 0.1 && high < top + 0.1, "{low} to {high} for {floor} to {top}");
    }
}
