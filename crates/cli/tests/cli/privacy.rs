//! No output tells who made it, or where their files lie.

use crate::*;

const USER: &str = "annabel";
const RUNTIME: &str = "home/annabel/Runtime";

fn holds(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window == part)
}

fn plain(format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let picture = image::RgbImage::from_fn(16, 16, |x, y| image::Rgb([x as u8, y as u8, 200]));
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A prop in a home folder, whose texture names its maker, and is named by a whole path.
fn desk() -> Desk {
    let desk = Desk::new();
    let jpeg = plain(image::ImageFormat::Jpeg);
    let tagged = [&jpeg[..2], b"\xff\xe1\0\x0fExif\0\0annabel", &jpeg[2..], b"\xff\xda annabel"];
    desk.put(format!("{RUNTIME}/Textures/flag.jpg"), tagged.concat());
    desk.put(format!("{RUNTIME}/Props/flag.obj"), desk.get("t/figure/parts/flag.obj"));
    let path = r"C:\Users\annabel\Runtime\Textures\flag.jpg";
    let prop = desk.text("t/figure/parts/flag.pp2").replace("flag.png", path);
    desk.put(format!("{RUNTIME}/Props/flag.pp2"), prop);
    desk
}

#[test]
fn no_output_names_the_user_or_a_folder() {
    let desk = desk();
    let prop = desk.path(format!("{RUNTIME}/Props/flag.pp2"));
    for (index, line) in [
        "convert @ -o out/a.glb",
        "convert @ --preset tiny3d -o out/a.glb",
        "convert @ -o out/a.nif",
        "convert @ -o out/a.snw",
        "convert @ -o out/a.z64",
        "convert @ -o out/a.obj",
        "pose @ -o out/a.obj",
        "view @ -o out/a.html",
        "render @ -o out/a.png",
        "edit extract @ --materials -o out/a.pz2",
    ]
    .into_iter()
    .enumerate()
    {
        let folder = format!("out{index}/");
        std::fs::create_dir(desk.path(&folder)).unwrap();
        let line = line.replace("out/", &folder);
        let words =
            line.split(' ').map(|it| if it == "@" { prop.as_os_str() } else { it.as_ref() });
        let run = desk.run_args(words);
        assert!(run.code == 0 && !run.stderr.contains("left out"), "{line}: {}", run.stderr);
        for file in desk.path(&folder).read_dir().unwrap() {
            let bytes = std::fs::read(file.unwrap().path()).unwrap();
            for private in [USER, "bureau", env!("CARGO_MANIFEST_DIR")] {
                assert!(!holds(&bytes, private.as_bytes()), "{line}: {private}");
            }
        }
    }
    let picture = plain(image::ImageFormat::Jpeg);
    assert!(holds(&desk.get("out0/a.glb"), &picture));
    assert!(desk.text("out6/a.mtl").contains("map_Kd a_0.jpg\n"));
    assert_eq!(desk.get("out6/a_0.jpg"), picture);
    assert!(desk.text("out9/a.pz2").contains("textureMap \":Runtime:Textures:flag.jpg\""));
}

#[test]
fn a_pose_beside_its_runtime_names_the_images_there() {
    let desk = desk();
    desk.json(&format!("pose {RUNTIME}/Props/flag.pp2 -o home/{USER}/a.obj"));
    let library = desk.text(&format!("home/{USER}/a.mtl"));
    assert!(library.contains("map_Kd Runtime/Textures/flag.jpg\n"), "{library}");
}

#[test]
fn a_distant_image_of_another_format_is_written_from_its_pixels() {
    let desk = desk();
    let tiff = [&plain(image::ImageFormat::Tiff), USER.as_bytes()].concat();
    desk.put(format!("{RUNTIME}/Textures/flag.jpg"), tiff);
    desk.json(&format!("pose {RUNTIME}/Props/flag.pp2 -o a.obj"));
    assert!(desk.text("a.mtl").contains("map_Kd a_0.png\n"));
    assert!(!holds(&desk.get("a_0.png"), USER.as_bytes()));
    let copy = image::open(desk.path("a_0.png")).unwrap().into_rgb8();
    assert_eq!(copy.get_pixel(3, 5).0, [3, 5, 200]);
}

#[test]
fn a_package_has_clean_images_and_can_be_made_again() {
    let desk = desk();
    let png = plain(image::ImageFormat::Png);
    desk.put(format!("{RUNTIME}/Props/flag.png"), [&png, USER.as_bytes()].concat());
    for _ in 0..2 {
        desk.json(&format!("needs {RUNTIME}/Props/flag.pp2 --copy out"));
        assert_eq!(desk.get("out/Runtime/Textures/flag.jpg"), plain(image::ImageFormat::Jpeg));
        assert_eq!(desk.get("out/Runtime/libraries/props/flag.png"), png);
    }
    assert!(holds(&desk.get(&format!("{RUNTIME}/Textures/flag.jpg")), USER.as_bytes()));
}
