//! What a reader of the manual finds in our files.

pub mod reader;

use reader::File;

use crate::*;

const MM_PER_UNIT: f32 = 2621.28;

/// Converts with `poses`, plays the file by the manual, and holds that to what is measured.
fn plays_as_measured(figure: &str, poses: &[String]) -> File {
    let file = File::new(&convert(figure, options!(Nif, animate = all(poses))).bytes);
    let measured = measure(figure, options!(Nif, fit = all(poses), shown = all(poses)));
    let mut options = poser_figure::LoadOptions::default();
    options.motions = all(poses);
    let figure = poser_figure::Figure::load(figure.as_ref(), &options).unwrap();
    let deformer = skinning::Deformer::new(&figure.rig).unwrap();
    let (mut squares, mut turned, mut total, mut worst) = (0.0, 0.0, 0.0, 0f64);
    for (frame, pose) in figure.motions.iter().flat_map(|motion| &motion.poses).enumerate() {
        let truth = deformer.pose(pose);
        let normals = figure.rig.mesh.corner_normals(deformer.rest(), &truth);
        let triangles = figure.rig.mesh.triangles.iter().zip(normals.chunks(3));
        for ((triangle, normals), corners) in triangles.zip(file.play(frame)) {
            let area = f64::from(triangle.area_vector(deformer.rest()).length());
            for (at, corner) in corners.iter().enumerate() {
                let miss =
                    f64::from(corner.position.distance(triangle.corners(&truth)[at] * MM_PER_UNIT));
                squares += area * miss * miss;
                turned +=
                    area * f64::from(corner.normal.angle_between(normals[at]).to_degrees()).powi(2);
                total += area;
                worst = worst.max(miss);
                assert_eq!(corner.st, figure.rig.mesh.uvs[triangle.uvs[at] as usize]);
            }
        }
    }
    let (ruler, errors) = (measured.ruler, measured.envelope);
    for (found, measured) in [
        ((squares / total).sqrt(), ruler.mm(errors.distance.rms)),
        (worst, ruler.mm(errors.distance.worst)),
        ((turned / total).sqrt(), errors.normal_deg.rms),
    ] {
        assert!((found / f64::from(measured) - 1.0).abs() < 0.01, "{found}, {measured}");
    }
    file
}

#[test]
fn the_sample_plays_as_measured() {
    plays_as_measured(PIP, &all([WALK, LEAP]));
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn the_real_figures_play_as_measured() {
    let mut orders = std::collections::BTreeSet::new();
    for figure in [corpus::ANTONIA, corpus::MANNEQUIN] {
        let file = plays_as_measured(&corpus::real(figure), &corpus::SCORED.map(corpus::pose));
        orders.extend(file.list(0x0c).iter().map(|group| group[9]));
    }
    // YZX and ZXY, the two that are easily swapped. `released` plays all six.
    assert!(orders.contains(&0x030102) && orders.contains(&0x020301), "{orders:x?}");
}

#[test]
fn texels_are_four_bytes_from_the_bottom_row_where_t_is_zero() {
    // The flag is red above and blue below.
    let file = File::new(&convert(sample!("figure/parts/flag.pp2"), options!(Nif)).bytes);
    let (format, rows) = file.texture();
    assert_eq!((format, rows[0][0], rows[7][7]), (0x205, [0, 0, 255, 255], [255, 0, 0, 255]));
    for corner in file.play(0).as_flattened() {
        assert_eq!((corner.st.y == 0.0, corner.normal), (corner.position.y == 0.0, Vec3::Z));
    }
    let file = File::new(&convert(PIP, options!(Nif, helpers = 0)).bytes);
    let (format, rows) = file.texture();
    let colours: std::collections::BTreeSet<_> = rows.concat().into_iter().collect();
    assert!(format == 0x002 && (8..=16).contains(&colours.len()));
    assert!(file.list(0x20).is_empty() && file.list(0x21).is_empty());
}

#[track_caller]
pub fn assert_legal_and_distinct(names: &[Vec<u8>]) {
    assert!(
        names
            .iter()
            .all(|name| !name.is_empty() && name.iter().all(|byte| (0x21..=0x7e).contains(byte)))
    );
    assert_eq!(names.iter().collect::<std::collections::BTreeSet<_>>().len(), names.len());
}

#[test]
fn names_are_legal_and_keep_their_spelling_also_in_another_file() {
    let desk = Desk::new();
    let renamed = |text: String| {
        text.replace("lShin:1", "a shin:1")
            .replace("rShin:1", "a_shin:1")
            .replace("head:1", "tête:1")
    };
    let pip = desk.put("Pip.cr2", renamed(text(PIP)));
    let walk = [desk.put("Walk.pz2", renamed(text(WALK)))];
    let path = desk.convert(&pip, with!(finding_pips_files(), animate = all(&walk)), "body.nif");
    let worn = with!(finding_pips_files(), fit = all(&walk), skeleton = PathBuf::from(&path));
    let (mut worn, body) = (File::new(&convert(&pip, worn).bytes), File::new(&get(&path)));
    assert_legal_and_distinct(&body.names(0x11));
    assert_legal_and_distinct(&worn.names(0x27));
    let positions = |file: &File| {
        file.play(9).as_flattened().iter().map(|corner| corner.position).collect::<Vec<_>>()
    };
    let own = positions(&body);
    worn.skeleton = Some(body.into());
    assert!(positions(&worn).iter().zip(own).all(|(worn, own)| worn.distance(own) < 15.0));

    let (skin, gltf) = (open(&path).skin, gltf_json(&convert(&path, options!(Glb)).bytes));
    for name in ["a shin", "a_shin", "tête"] {
        let mut nodes = gltf["nodes"].as_array().unwrap().iter();
        assert!(has_node(&skin, name) && nodes.any(|node| node["name"] == name));
    }
}

/// Follows the table in `docs/niff.md`, as a game would.
#[test]
fn the_drives_in_the_file_give_every_nodes_rotation() {
    let desk = Desk::new();
    let keys = [("X", 50), ("Y", -10), ("Z", 20)].map(|(axis, angle)| {
        format!("rotate{axis} {}rot {{ keys {{ k 0 {angle} }} }}\n", axis.to_lowercase())
    });
    let actors = ["lThigh", "lShin", "chest"]
        .map(|actor| format!("actor {actor} {{ channels {{\n{}}} }}\n", keys.concat()));
    let bent = desk.put("bent.pz2", format!("{{\n{}}}", actors.concat()));
    let [with_helpers, with_hinges] = [8, 0].map(|helpers| {
        let options = options!(Nif, animate = all([&bent]), fit = all([WALK]), helpers = helpers);
        check_drives(&File::new(&convert(PIP, options).bytes))
    });
    assert!(with_helpers[1] > 0 && with_hinges[2] > 0, "{with_helpers:?} {with_hinges:?}");
}

/// Returns how many nodes of each role the bent joints have.
fn check_drives(file: &File) -> [usize; 4] {
    let (objs, names) = (file.list(0x02), file.names(0x11));
    let mut roles = [0; 4];
    for (obj, (_, stored, scale)) in objs.iter().zip(file.places(0)) {
        let Some(at) = obj.iter().position(|word| word.to_be_bytes() == *b"DRIV") else { continue };
        let drive = &obj[at + 2..];
        let float = |at: usize| f32::from_bits(drive[at]);
        if ![&b"lThigh"[..], b"lShin", b"chest"]
            .contains(&&names[objs[drive[1] as usize][3] as usize][..])
        {
            continue;
        }
        let angles = Vec3::new(50.0, -10.0, 20.0);
        let orientation = glam::Quat::from_array([4, 5, 6, 7].map(float));
        let shared = angles * Vec3::from([8, 9, 10].map(float)) / 100.0;
        let turn = orientation * reader::rotation(drive[3], shared.map(f32::to_radians).into());
        let (axis, from, to) = (drive[11] as usize, float(12), float(13));
        let about =
            |degrees: f32| glam::Quat::from_axis_angle(Vec3::AXES[axis], degrees.to_radians());
        let wanted = match drive[0] {
            0 | 1 => turn * orientation.inverse(),
            2 => turn * about(from),
            _ => about(angles[axis].clamp(from, to) - from),
        };
        let grows = drive[0] == 1 && axis < 3;
        let size =
            if grows { 1.0 + ((angles[axis] - from) / (to - from)).clamp(0.0, 1.0) } else { 1.0 };
        assert!(wanted.dot(stored).abs() > 0.999_999 && (scale.x - size).abs() < 1e-5);
        roles[drive[0] as usize] += 1;
    }
    roles
}
