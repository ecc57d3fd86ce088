//! BVH motion on other skeletons.

use std::collections::HashMap;

use glam::{Affine3A, EulerRot, Quat, vec3};

use crate::corpus::{ANTONIA, MANNEQUIN, corpus};
use crate::*;

const CMU_WALK: &str = "bvh/cmu_12_01_walk.bvh";
/// The joints of a left leg and a left arm, and then of the right ones.
const POSER: [&str; 12] = [
    "lThigh", "lShin", "lFoot", "lShldr", "lForeArm", "lHand", "rThigh", "rShin", "rFoot",
    "rShldr", "rForeArm", "rHand",
];

/// Each joint's place in each frame, by a plain loop that shares nothing with the product's reader.
fn places(text: &str) -> Vec<HashMap<String, Vec3>> {
    let (tree, motion) = text.split_once("MOTION").unwrap();
    let frame = |line: &str| {
        let mut values = line.split_whitespace().map(|word| word.parse::<f32>().unwrap());
        let (mut stack, mut name, mut found) = (vec![Affine3A::IDENTITY], "", HashMap::new());
        for (word, rest) in
            tree.lines().map(|line| line.trim().split_once(' ').unwrap_or((line.trim(), "")))
        {
            let top = *stack.last().unwrap();
            match word {
                "ROOT" | "JOINT" | "End" => name = rest,
                "OFFSET" => stack.push(
                    top * Affine3A::from_translation(Vec3::from_slice(
                        &rest.split_whitespace().flat_map(str::parse).collect::<Vec<_>>(),
                    )),
                ),
                "CHANNELS" => {
                    let step = |channel: &str| {
                        let (axis, value) = (
                            Vec3::AXES[usize::from(channel.as_bytes()[0] - b'X')],
                            values.next().unwrap(),
                        );
                        if channel.ends_with("position") {
                            Affine3A::from_translation(axis * value)
                        } else {
                            Affine3A::from_axis_angle(axis, value.to_radians())
                        }
                    };
                    *stack.last_mut().unwrap() = top
                        * rest
                            .split_whitespace()
                            .skip(1)
                            .map(step)
                            .fold(Affine3A::IDENTITY, |all, next| all * next);
                    found.insert(name.to_owned(), stack.last().unwrap().translation.into());
                }
                "}" => drop(stack.pop()),
                _ => {}
            }
        }
        found
    };
    motion.lines().skip(3).filter(|line| !line.trim().is_empty()).map(frame).collect()
}

/// A way to lay out a skeleton.
struct Style {
    /// With `#` for the side: a leg's joints, then an arm's.
    limbs: [&'static str; 6],
    sides: [&'static str; 2],
    spine: usize,
    arms_down_deg: f32,
    unit: f32,
    /// From Y up to the file's axes.
    axes: Quat,
    order: (EulerRot, &'static str),
}

const MIXAMO: Style = Style {
    limbs: [
        "mixamorig:#UpLeg",
        "mixamorig:#Leg",
        "mixamorig:#Foot",
        "mixamorig:#Arm",
        "mixamorig:#ForeArm",
        "mixamorig:#Hand",
    ],
    sides: ["Left", "Right"],
    spine: 3,
    arms_down_deg: 0.0,
    unit: 100.0,
    axes: Quat::IDENTITY,
    order: (EulerRot::ZXY, "Zrotation Xrotation Yrotation"),
};

impl Style {
    fn names(&self) -> Vec<String> {
        self.sides.iter().flat_map(|side| self.limbs.map(|name| name.replace('#', side))).collect()
    }

    /// A march on the spot, of 41 frames at 60 a second.
    fn text(&self) -> String {
        type Turn = Box<dyn Fn(f32) -> Quat>;
        let (mut text, mut turns) = (String::from("HIERARCHY\n"), Vec::<Turn>::new());
        let offset = |offset: Vec3| {
            let [x, y, z] = (self.axes * offset * self.unit).to_array();
            format!("{{\nOFFSET {x} {y} {z}\n")
        };
        let mut open = |name: &str, at: Vec3, turn: Turn| {
            let (kind, count) = if turns.is_empty() {
                ("ROOT", "6 Xposition Yposition Zposition")
            } else {
                ("JOINT", "3")
            };
            turns.push(turn);
            format!("{kind} {name}\n{}CHANNELS {count} {}\n", offset(at), self.order.1)
        };
        let end =
            |at: Vec3, depth: usize| format!("End Site\n{}{}", offset(at), "}\n".repeat(depth + 1));
        let (names, still) = (self.names(), || -> Turn { Box::new(|_| Quat::IDENTITY) });
        text += &open("root", Vec3::ZERO, Box::new(|time| Quat::from_rotation_y(0.5 * time)));
        for (side, x) in [(0, 1.0), (6, -1.0)] {
            text += &open(
                &names[side],
                vec3(0.1 * x, -0.05, 0.0),
                Box::new(move |time| Quat::from_rotation_x(-(x * time.sin()).max(0.0))),
            );
            text += &open(
                &names[side + 1],
                vec3(0.0, -0.44, 0.0),
                Box::new(move |time| Quat::from_rotation_x(1.6 * (x * time.sin()).max(0.0))),
            );
            text += &(open(&names[side + 2], vec3(0.0, -0.42, 0.0), still())
                + &end(vec3(0.0, -0.08, 0.15), 3));
        }
        for link in 0..self.spine {
            text += &open(
                &format!("back{link}"),
                Vec3::Y * 0.48 / self.spine as f32,
                Box::new(|time| Quat::from_rotation_x(0.05 * time.cos())),
            );
        }
        for (side, x) in [(3, 1.0), (9, -1.0)] {
            let down = Quat::from_rotation_z(-x * self.arms_down_deg.to_radians());
            text += &open(
                &names[side],
                vec3(0.18 * x, 0.0, 0.0),
                Box::new(move |time| {
                    Quat::from_rotation_x(0.6 * x * time.sin())
                        * Quat::from_rotation_z(-1.1 * x)
                        * down.inverse()
                }),
            );
            text += &open(
                &names[side + 1],
                down * Vec3::X * 0.29 * x,
                Box::new(move |time| {
                    down * Quat::from_rotation_y(-x * (0.7 + 0.6 * time.cos())) * down.inverse()
                }),
            );
            text += &(open(&names[side + 2], down * Vec3::X * 0.25 * x, still())
                + &end(down * Vec3::X * 0.1 * x, 3));
        }
        text += &(open("top", Vec3::Y * 0.12, still()) + &end(Vec3::Y * 0.2, 2 + self.spine));
        text += "MOTION\nFrames: 41\nFrame Time: 0.0166667\n";
        for frame in 0..41 {
            let angles = |turn: &Turn| {
                <[f32; 3]>::from(
                    (self.axes * turn(frame as f32 / 7.0) * self.axes.inverse())
                        .to_euler(self.order.0),
                )
                .map(f32::to_degrees)
            };
            let values = (self.axes * Vec3::Y * self.unit)
                .to_array()
                .into_iter()
                .chain(turns.iter().flat_map(angles));
            text += &(values.map(|value| value.to_string()).collect::<Vec<_>>().join(" ") + "\n");
        }
        text
    }
}

/// Fails unless every bone of every limb points within 8° of the source's, of whose frames every
/// `step`th is used, and knees and elbows keep to one axis. Returns the conversion.
fn follow(
    desk: &Desk,
    figure: &str,
    bvh: &str,
    names: &[String],
    step: usize,
    axes: Quat,
) -> skinning::Skin {
    desk.json(&format!("convert {figure} --animate {bvh} --helpers 0 --tables off -o a.nif"));
    let (skin, source) = (
        sinew::Baked::open(&desk.path("a.nif")).unwrap().skin,
        places(&desk.text(bvh.split(' ').next().unwrap())),
    );
    let nodes = POSER.map(|name| skin.nodes.iter().position(|node| node.name == name).unwrap());
    assert_eq!(skin.timeline().count(), source.len().div_ceil(step));
    for (frame, wanted) in skin.timeline().zip(source.iter().step_by(step)) {
        let (world, angles) = (skin.world(frame), skin.angles(frame));
        for at in (0..12).filter(|at| at % 3 < 2) {
            let found = Vec3::from(world[nodes[at + 1]].translation - world[nodes[at]].translation);
            let miss = found
                .angle_between(axes.inverse() * (wanted[&names[at + 1]] - wanted[&names[at]]))
                .to_degrees();
            assert!(miss < 8.0, "{figure}, {bvh}: {} is {miss}° off", POSER[at]);
            let mut sizes = angles[nodes[at]].unwrap().abs().to_array();
            sizes.sort_by(f32::total_cmp);
            assert!(
                at % 3 == 0 || sizes[1] < 8.0,
                "{figure}, {bvh}: {} turns by {sizes:?}",
                POSER[at]
            );
        }
    }
    skin
}

#[test]
fn limbs_follow_skeletons_of_any_names_axes_and_rest_pose() {
    let desk = Desk::new();
    let z_up = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let biped = [
        "Bip01 # Thigh",
        "Bip01 # Calf",
        "Bip01 # Foot",
        "Bip01 # UpperArm",
        "Bip01 # Forearm",
        "Bip01 # Hand",
    ];
    let styles = [
        MIXAMO,
        Style {
            limbs: biped,
            sides: ["L", "R"],
            spine: 5,
            arms_down_deg: 45.0,
            unit: 39.0,
            axes: z_up,
            order: (EulerRot::XYZ, "Xrotation Yrotation Zrotation"),
        },
        Style {
            limbs: ["#Hip", "#Knee", "#Ankle", "#Shoulder", "#Elbow", "#Wrist"],
            spine: 1,
            arms_down_deg: 90.0,
            unit: 1.0,
            ..MIXAMO
        },
        Style {
            limbs: ["j#0", "j#1", "j#2", "j#3", "j#4", "j#5"],
            sides: ["7", "8"],
            arms_down_deg: 30.0,
            axes: z_up,
            ..MIXAMO
        },
    ];
    for (index, style) in styles.iter().enumerate() {
        desk.put(format!("{index}.bvh"), style.text());
        follow(&desk, PIP, &format!("{index}.bvh"), &style.names(), 2, style.axes);
    }
}

#[test]
fn too_few_joints_are_refused_until_a_map_names_them() {
    let desk = Desk::new();
    let style =
        Style { limbs: ["j#0", "j#1", "j#2", "j#3", "j#4", "j#5"], sides: ["7", "8"], ..MIXAMO };
    // With one leg much the longer, the shape tells nothing either.
    desk.put("odd.bvh", style.text().replacen("OFFSET 0 -44 0", "OFFSET 0 -70 0", 1));
    let refused = desk.run(&format!("convert {PIP} --animate odd.bvh -o a.nif"));
    assert!(
        refused.code == 1
            && refused.stderr.contains("LeftLowerLeg")
            && refused.stderr.contains("--map"),
        "{}",
        refused.stderr
    );
    assert!(refused.stderr.contains("# motion/? = LeftLowerLeg"), "{}", refused.stderr);
    assert!(refused.stderr.contains("figure/lShin = LeftLowerLeg"), "{}", refused.stderr);
    desk.put(
        "map.txt",
        "# knees\r\nj71 = LeftLowerLeg\r\nj81 rShin\nj74=lForeArm\nj84 = RightLowerArm\n",
    );
    follow(&desk, PIP, "odd.bvh --map map.txt", &style.names(), 2, Quat::IDENTITY);
    let said = desk.json(&format!("pose {PIP} odd.bvh --map map.txt -o a.obj"));
    assert_eq!(said["matched"][0]["joints"]["lThigh"], "j70");
}

#[test]
fn a_clip_is_cut_resampled_looped_and_written_for_poser() {
    let desk = Desk::new();
    desk.put("a.bvh", MIXAMO.text());
    let last = |options: &str| {
        desk.json(&format!("convert {PIP} --helpers 0 --animate a.bvh {options} -o a.nif"))["clips"]
            [0]["last_frame"]
            .clone()
    };
    assert_eq!(["", "--fps 60", "--range 10..30"].map(last), [20, 40, 10]);
    desk.json(&format!("convert a.bvh --for {PIP} -o a.pz2"));
    desk.json("check --strict a.pz2 a.bvh");
    let [direct, written] =
        ["a.bvh", "a.pz2"].map(|clip| desk.vertices(&format!("pose {PIP} {clip} --frame 7")));
    assert!(
        worst(&direct, &written) < 1e-5
            && worst(&direct, &desk.vertices(&format!("pose {PIP}"))) > 0.05
    );
    let end = last("--loop --on-the-spot");
    assert!(
        worst(
            &desk.vertices("convert a.nif"),
            &desk.vertices(&format!("convert a.nif --frame {end}"))
        ) < 0.1
    );
}

#[test]
fn a_bvh_as_people_save_it_is_the_same_and_a_damaged_one_names_its_line() {
    let (desk, text) = (Desk::new(), MIXAMO.text());
    let posed = |bytes: Vec<u8>| {
        desk.put("a.bvh", bytes);
        desk.vertices(&format!("pose {PIP} a.bvh --frame 9"))
    };
    let clean = posed(text.clone().into());
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        text.replace('\n', "\r").into(),
        text.replace('\n', " \r\n").into(),
        text.replace(' ', "\t").to_uppercase().into(),
        wide,
        poser_syntax::gzip::compress(text.as_bytes()),
    ] {
        assert!(posed(variant) == clean);
    }
    let lines = text.lines().count();
    let cases = [
        (text.replacen("OFFSET 0 0 0", "OFFSET 0 x 0", 1), 4),
        (text.replacen("Zrotation", "Wrotation", 1), 5),
        (text[..text.len() - 40].to_owned(), lines),
        (text.replace("Frames: 41", "Frames: 50"), lines),
        (text.replace("Frames: 41", "Frames: 4000000000"), lines - 42),
    ];
    for (damaged, line) in cases {
        desk.put("a.bvh", damaged);
        let run = desk.run("check a.bvh");
        assert!(
            run.code == 1 && run.stderr.contains(&format!("a.bvh:{line}:")),
            "{line}: {}",
            run.stderr
        );
    }
}

#[test]
fn slips_in_a_bvh_are_warned_of_where_the_meaning_is_plain() {
    let (desk, text) = (Desk::new(), MIXAMO.text());
    desk.put("a.bvh", &text);
    let clean = desk.vertices(&format!("pose {PIP} a.bvh --frame 20"));
    let (before, last) = text.trim_end().rsplit_once('\n').unwrap();
    let (head, rows) = text.split_once("0.0166667\n").unwrap();
    let each_row = |change: fn(usize, &str) -> String| {
        let rows: Vec<_> = rows.lines().enumerate().map(|(at, row)| change(at, row)).collect();
        format!("{head}0.0166667\n{}", rows.join("\n"))
    };
    for slipped in [
        text.replace("Frames: 41", "Frames: 40"),
        text.replace("Frames: 41", "Frames: 42"),
        format!("{before}\n{last} 77\n"),
        each_row(|_, row| format!("{row} 0")),
    ] {
        desk.put("a.bvh", slipped);
        let said = desk.json(&format!("convert {PIP} --helpers 0 --animate a.bvh -o a.glb"));
        assert_eq!(said["diagnostics"].to_string().matches("incomplete").count(), 1, "{said}");
        assert!(desk.vertices(&format!("pose {PIP} a.bvh --frame 20")) == clean);
        assert_eq!(desk.run("check --strict a.bvh").code, 1);
    }
    for unclear in [
        format!("{before}\n5 {last}\n"),
        format!("{before}\n{last} 1 2\n"),
        each_row(|at, row| format!("{at} {row}")),
    ] {
        desk.put("a.bvh", unclear);
        assert_eq!(desk.run("check a.bvh").code, 1);
    }
}

#[test]
fn a_figure_that_cannot_follow_is_refused_with_a_map_that_can_be_given_back() {
    let desk = Desk::new();
    desk.put("a.bvh", MIXAMO.text());
    let figures = &desk.json(&format!("pose {PIP} a.bvh -o a.obj"))["matched"][0]["clips"][0];
    assert!(number(&figures["worst_limb_degrees"]) < 8.0, "{figures}");
    // Each turn is held within a degree of zero.
    let limits = "forceLimits 1\nmin -1\nmax 1\nkeys";
    let lock = |part: &str| match part.starts_with("ate") {
        true => part.replacen("keys", limits, 1),
        false => part.to_owned(),
    };
    let locked: Vec<_> = desk.text(PIP).split("\trot").map(lock).collect();
    desk.put("t/Runtime/Libraries/Character/Stiff.cr2", locked.join("\trot"));
    let refused = desk.run("pose t/Runtime/Libraries/Character/Stiff.cr2 a.bvh -o b.obj --json");
    let said: Value = serde_json::from_str(&refused.stdout).unwrap();
    let error = said["diagnostics"].as_array().unwrap().last().unwrap();
    assert!(refused.code == 1 && !desk.path("b.obj").exists(), "{said}");
    assert!(error["message"].as_str().unwrap().contains("a limb points off"), "{said}");
    desk.put("map.txt", error["hint"].as_str().unwrap().split_once('\n').unwrap().1);
    let [plain, mapped] = ["", "--map map.txt"]
        .map(|map| desk.vertices(&format!("pose {PIP} a.bvh {map} --frame 7")));
    assert!(desk.text("map.txt").lines().count() == 24 && plain == mapped);
}

#[test]
fn humanoid_names_a_line_of_the_map_that_it_cannot_use() {
    let desk = Desk::new();
    desk.put("map.txt", "lShin = LeftLowerLeg\nlShim = LeftFoot\nrShin = RightLoverLeg\n");
    let said = desk.json(&format!("convert {PIP} --humanoid --map map.txt --morphs off -o a.glb"));
    let said = said["diagnostics"].to_string();
    assert!(
        said.contains("`lShim`") && said.contains("`RightLoverLeg`") && !said.contains("`lShin`")
    );
}

#[test]
fn every_real_humanoid_takes_both_walks_without_a_map() {
    let Some(desk) = corpus() else { return };
    let models = ["Knight.glb", "Witch.glb", "RobotExpressive.glb", "skinnie.vrm", "cath/cath.glb"];
    let models = models.map(|name| format!("gltf/{name} --clips off"));
    for figure in models.iter().map(String::as_str).chain([ANTONIA, MANNEQUIN]) {
        let walks = format!("--animate {CMU_WALK} bvh/makehuman_walk.bvh --range 1..200");
        let said = desk.json(&format!(
            "render {figure} {} --size 64x64 -o a.png",
            walks.replace("animate", "pose")
        ));
        assert_eq!(said["matched"].as_array().unwrap().len(), 2, "{figure}");
        for matched in said["matched"].as_array().unwrap() {
            assert!(
                number(&matched["clips"][0]["worst_limb_degrees"]) < 8.0,
                "{figure}: {matched}"
            );
        }
        if figure == ANTONIA {
            let joints = &said["matched"][1]["joints"];
            assert_eq!([&joints["lThumb1"], &joints["rPinky3"]], ["Thumb1_L", "Pinky3_R"]);
        }
    }
    let refused = desk.run(&format!("convert gltf/Fox.glb --animate {CMU_WALK} -o a.glb"));
    assert!(refused.code == 1 && refused.stderr.contains("two legs"), "{}", refused.stderr);
}

#[test]
fn the_real_walk_keeps_its_limbs_and_its_feet_on_the_ground() {
    let Some(desk) = corpus() else { return };
    let names =
        Style { limbs: ["#UpLeg", "#Leg", "#Foot", "#Arm", "#ForeArm", "#Hand"], ..MIXAMO }.names();
    for figure in [ANTONIA, MANNEQUIN, PIP] {
        let skin = follow(&desk, figure, CMU_WALK, &names, 4, Quat::IDENTITY);
        let player = skinning::Player::new(&skin);
        let floor = skin.mesh.bounds(&player.play(&skin.rest()).positions)[0].y;
        let frames: Vec<_> =
            skin.timeline().skip(2).map(|frame| player.play(frame).positions).collect();
        let (mut heights, mut slide) = (Vec::new(), 0.0);
        for pair in frames.windows(2) {
            let lowest = (0..pair[0].len())
                .min_by(|&a, &b| {
                    (pair[0][a].y + pair[1][a].y).total_cmp(&(pair[0][b].y + pair[1][b].y))
                })
                .unwrap();
            heights.push((pair[0][lowest].y - floor).abs());
            slide += (pair[1][lowest] - pair[0][lowest]).with_y(0.0).length();
        }
        let way = frames[0][0].distance(frames[frames.len() - 1][0]);
        let highest = heights.into_iter().fold(0.0, f32::max);
        // In millimetres.
        assert!(
            highest < 10.0 && way > 2000.0 && slide < 0.03 * way,
            "{figure}: {highest} off the floor, {slide} in {way}"
        );
    }
}
