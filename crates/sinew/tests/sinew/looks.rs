//! A reduced and baked character looks like itself.

use std::fmt::Write;
use std::ops::Range;

use skinning::Triangle;

use crate::*;

fn read(path: &str) -> (Skin, Vec<Vec3>) {
    let skin = open(path).skin;
    let rest = Player::new(&skin).play(&skin.rest()).positions;
    (skin, rest)
}

/// How many pixels of a picture from the front are near to a colour, whatever its brightness.
fn pixels_like(input: &str, colour: [f32; 3]) -> usize {
    let picture = picture(input, options!(Nif), 0, 600);
    let is_like = |pixel: &&[u8]| {
        Vec3::from([0, 1, 2].map(|part| f32::from(pixel[part]))).angle_between(colour.into()) < 0.12
    };
    picture.chunks(4).filter(is_like).count()
}

/// The area and the centre of each of Nell's irises and of her star, in pixels from the front.
fn marks(input: &str) -> [(f32, Vec3); 3] {
    let picture = picture(input, options!(Nif), 0, 600);
    let mark = |columns: Range<usize>, rows: Range<usize>, is_colour: fn([u16; 3]) -> bool| {
        let colour = |x, y| [0, 1, 2].map(|part| u16::from(picture[4 * (600 * y + x) + part]));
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
    let wanted = marks(NELL);
    for (triangles, most, least_area) in [(1500, 3, 0.8), (800, 4, 0.6), (400, 4, 0.6)] {
        let options =
            options!(Nif, preset = N64, effort = Effort::Full, triangles = triangles, bake = most);
        let file = desk.put("a.nif", convert_strictly(NELL, options).bytes);
        let (skin, rest) = read(&file);
        let mirrored: Vec<_> = rest.iter().map(|point| point.with_x(-point.x)).collect();
        assert!(furthest(&rest, &mirrored) < 0.1 && skin.mesh.triangles.len() <= triangles);
        assert!(skin.mesh.triangles.iter().all(|it| (it.material as usize) < most));
        let mut textures = skin.mesh.materials.iter().flat_map(|material| &material.texture);
        assert!(textures.all(|texture| texture.width * texture.height <= 4096));
        for (found, wanted) in marks(&file).into_iter().zip(wanted) {
            // An iris is 17 pixels across.
            let is_in_place = found.1.distance(wanted.1) < 2.0;
            let is_whole = (least_area..1.5).contains(&(found.0 / wanted.0));
            assert!(is_in_place && is_whole, "{triangles}: {found:?} for {wanted:?}");
        }
    }
}

#[test]
fn no_tip_of_a_mark_on_one_side_is_mirrored_onto_the_other() {
    let picture = picture(NELL, options!(Nif, preset = N64, effort = Effort::Full), 0, 600);
    // Her shirt has less red than green, and her star has more.
    let has_red = |columns: Range<usize>| {
        let pixels = (245..295).flat_map(|y| columns.clone().map(move |x| 4 * (600 * y + x)));
        pixels.filter(|&at| picture[at] > picture[at + 1]).count()
    };
    assert!(has_red(300..345) > 200);
    assert_eq!(has_red(255..300), 0);
}

#[test]
fn picture_error_grows_as_triangles_go_and_own_materials_can_stay() {
    let n64 = options!(Nif, preset = N64, effort = Effort::Full);
    let errors = [options!(Nif, helpers = 8), n64.clone(), with!(n64, triangles = 400)]
        .map(|options| measure(NELL, with!(options, shown = all([LEAP]))).picture.both());
    assert!(errors[0] > 0.0 && errors.is_sorted(), "{errors:?}");
    let skin = open(&Desk::new().convert(NELL, with!(n64, bake = 0), "a.nif")).skin;
    assert!(skin.mesh.materials.iter().any(|material| material.name.contains("trousers")));
}

#[test]
fn vertex_colours_reach_every_format() {
    let (desk, shirt) = (Desk::new(), [0.98, 0.74, 0.2]);
    let wanted = pixels_like(PIP, shirt);
    for (format, name) in [(Nif, "a.nif"), (Snw, "a.snw")] {
        let file = desk.convert(PIP, options!(format, preset = N64, effort = Effort::Full), name);
        assert!(open(&file).skin.mesh.triangles.iter().any(|it| it.colors != Triangle::WHITE));
        assert!(pixels_like(&file, shirt).abs_diff(wanted) < wanted / 5);
    }
}

/// The lowest and the highest point.
fn heights(input: &str, options: Options) -> [f32; 2] {
    let points = positions(&convert(input, options).bytes);
    [f32::min, f32::max].map(|pick| points.iter().map(|point| point.y).reduce(pick).unwrap())
}

#[test]
fn parts_are_hidden_by_name_and_the_height_is_set() {
    let top = |hidden: &[&str]| heights(PIP, options!(Obj, helpers = 0, hide = all(hidden)))[1];
    assert!(top(&["head"]) < 1100.0 && top(&["wool", "h?t"]) < 1450.0 && top(&[]) > 1700.0);
    let [bottom, top] = heights(PIP, options!(Obj, helpers = 0, height = 0.5));
    assert!((top - bottom - 500.0).abs() < 0.1);
    let unknown = refusal(PIP, options!(Nif, hide = all(["tail"])));
    assert!(unknown.code == Code::NoMatch && unknown.remedy.to_string().contains("lShin"));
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
    let heap = desk.put("heap.pp2", "{\nprop heap\n{\nobjFileGeom 0 0 heap.obj\n}\n}");
    for preset in [Some(N64), None] {
        let skin = convert(&heap, options!(Nif, preset = preset, triangles = 200)).skin;
        assert!((100..=200).contains(&skin.mesh.triangles.len()));
    }
}

#[test]
fn a_shell_is_no_taller_than_its_figure_and_does_not_sink_into_the_floor() {
    let [floor, top] = heights(NELL, options!(Obj));
    for triangles in [400, 800] {
        let [low, high] = heights(NELL, options!(Obj, triangles = triangles));
        assert!(low > floor - 0.1 && high < top + 0.1, "{low} to {high} for {floor} to {top}");
    }
}

#[test]
fn texels_are_finer_on_the_face_than_on_the_clothes() {
    let (desk, options) =
        (Desk::new(), options!(Nif, preset = N64, effort = Effort::Full, height = 1.0));
    let (skin, rest) = read(&desk.convert(NELL, options, "a.nif"));
    let mesh = &skin.mesh;
    let density = |is_there: fn(&Vec3) -> bool| {
        let is_wanted = |triangle: &&Triangle| {
            mesh.materials[triangle.material as usize].texture.is_some()
                && triangle.corners(&rest).iter().all(is_there)
        };
        let (mut in_texture, mut on_surface) = (0.0, 0.0);
        for triangle in mesh.triangles.iter().filter(is_wanted) {
            let [a, b, c] = triangle.uvs.map(|uv| mesh.uvs[uv as usize]);
            in_texture += (b - a).perp_dot(c - a).abs();
            on_surface += triangle.area_vector(&rest).length();
        }
        in_texture / on_surface
    };
    // Of her 1,000 mm, the chin is at 650 and the brows are at 840.
    let face = density(|point| (690.0..840.0).contains(&point.y) && point.z > 70.0);
    let clothes = density(|point| point.y < 600.0);
    assert!(face > 6.0 * clothes, "{face} and {clothes}");
}

#[test]
fn picture_error_grows_without_the_fit() {
    let [draft, full] = [Effort::Draft, Effort::Full]
        .map(|effort| measure(NELL, options!(Snw, effort = effort, shown = all([LEAP]))).picture);
    assert!(full.body < 0.85 * draft.body, "{full:?} and {draft:?}");
    assert!(full.head.unwrap() < 0.75 * draft.head.unwrap(), "{full:?} and {draft:?}");
}

#[test]
fn a_look_that_fits_the_console_is_not_baked_again_for_a_new_skin() {
    let desk = Desk::new();
    let made = desk.convert(NELL, options!(Nif, preset = N64, triangles = 400), "made.nif");
    let textures =
        |skin: Skin| Vec::from_iter(skin.mesh.materials.into_iter().flat_map(|it| it.texture));
    let own = textures(open(&made).skin);
    assert!(!own.is_empty() && textures(convert(&made, options!(Snw, nodes = 12)).skin) == own);
    assert!(textures(convert(&made, options!(Snw, bake = 2)).skin) != own);
}

#[test]
fn a_job_is_cancelled_while_its_look_is_fitted() {
    let mut options = options!(Snw, effort = Effort::Full, triangles = 300);
    let cancel = options.cancel.clone();
    options.progress = Some(std::sync::Arc::new(move |step| {
        assert!(!matches!(step, sinew::Step::Matching { percent: 12.. } | sinew::Step::Fitting));
        if matches!(step, sinew::Step::Matching { percent: 10.. }) {
            cancel.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    }));
    assert!(matches!(sinew::convert(PIP, &options), Err(Error::Cancelled)));
}
