//! What a joint's angles mean, and which joints are kept.

use std::io::Write;

use glam::{Vec2, vec3};
use packed_format::Packed;
use skinning::{
    Axis, Clip, Drive, Material, Node, Part, Player, Ramp, Rigged, Role, Shape, Skin, Transform,
    Triangle, euler,
};

use crate::corpus::corpus;
use crate::*;

/// Adds a node that carries a triangle.
fn add_node(skin: &mut Skin, node: Node) {
    let (index, first) = (skin.nodes.len() as u32, skin.mesh.vertex_count as u32);
    let positions = Vec3::AXES.map(|axis| axis * 0.5).into();
    skin.parts.push(Part::Full(index, Shape { positions, normals: vec![Vec3::Y; 3] }));
    skin.mesh.triangles.push(Triangle::new([0, 1, 2].map(|at| first + at), [0; 3], 0, index));
    skin.mesh.vertex_count += 3;
    (skin.mesh.uvs, skin.mesh.materials) = (vec![Vec2::ZERO], vec![Material::new("skin")]);
    skin.nodes.push(node);
}

fn pack(skin: &Skin) -> Vec<u8> {
    skin_io::packed::write(skin, &Default::default()).unwrap().bytes
}

/// A trunk with an arm, and no drives. Every joint turns about `axis`, through two right
/// angles.
fn swinging(axis: Vec3) -> Skin {
    let mut skin = Skin::default();
    let joints = [
        ("hips", None, [0.0, 1.0, 0.0]),
        ("chest", Some(0), [0.0, 0.5, 0.0]),
        ("collar", Some(1), [0.05, 0.2, 0.0]),
        ("arm", Some(2), [0.12, 0.0, 0.0]),
        ("forearm", Some(3), [0.3, 0.0, 0.0]),
        ("hand", Some(4), [0.25, 0.0, 0.0]),
    ];
    for (name, parent, translation) in joints {
        let rest = Transform { translation: translation.into(), ..Transform::IDENTITY };
        add_node(&mut skin, Node::new(name, parent, rest));
    }
    let frame = |step: u8| {
        let mut frame = skin.rest();
        let rotation = glam::Quat::from_axis_angle(axis, f32::from(step * 10).to_radians());
        frame.nodes.iter_mut().for_each(|place| place.rotation = rotation);
        frame
    };
    skin.clips = vec![Clip::new("swing", 30.0, (0..=18).map(frame).collect())];
    skin
}

#[test]
fn orders_come_from_the_bones_and_every_clip_plays_through_gimbal_lock() {
    let wanted = [[1, 2, 0], [1, 2, 0], [0, 1, 2], [0, 1, 2], [0, 2, 1], [0, 1, 2]];
    for axis in Vec3::AXES {
        let skin = swinging(axis);
        let joints = Rigged::new(&skin).unwrap().rig.joints;
        let orders = joints.iter().map(|joint| joint.order.map(|axis| axis.index() as u8));
        assert!(orders.eq(wanted), "{axis}");
        let bytes = pack(&skin);
        assert!(Packed::parse(&bytes).unwrap().nodes.iter().map(|node| node.order).eq(wanted));
        let read = skin_io::packed::read(&bytes).unwrap();
        for (before, after) in skin.timeline().zip(read.timeline()) {
            let found = Player::new(&read).play(after).positions;
            let found: Vec<_> = found.iter().map(|point| *point * read.metres_per_unit).collect();
            assert!(furthest(&Player::new(&skin).play(before).positions, &found) < 1e-3);
        }
    }
}

/// Each node's name, order and fixed rotations.
fn axes(bytes: &[u8]) -> Vec<(String, [u8; 3], [[i16; 4]; 2])> {
    let file = Packed::parse(bytes).unwrap();
    let joints = file.nodes.iter().filter(|node| node.role == packed_format::Node::JOINT);
    let axes = |node: &packed_format::Node| {
        let fixed = [node.before, node.after].map(|turn| turn.map(i16::from));
        (file.name(node.name).to_string(), node.order, fixed)
    };
    joints.map(axes).collect()
}

#[test]
fn real_models_have_the_same_axes_whatever_their_clips() {
    let Some(desk) = corpus() else { return };
    for (model, clips) in [("Fox", ["Survey", "Run"]), ("Knight", ["Idle", "Death_A"])] {
        for budget in ["--triangles 9999 --nodes 99 --bake off", "--triangles 300 --bake off"] {
            let [one, other] = clips.map(|clip| {
                desk.json(&format!("convert gltf/{model}.glb --clips {clip} {budget} -o a.snw"));
                axes(&desk.get("a.snw"))
            });
            let in_both = one
                .iter()
                .filter_map(|node| Some((node, other.iter().find(|(name, ..)| *name == node.0)?)));
            assert!(in_both.inspect(|(node, same)| assert_eq!(node, same)).count() > 10);
        }
    }
}

#[test]
fn both_sides_are_folded_alike() {
    let Some(desk) = corpus() else { return };
    for (model, clip, sides) in
        [("Fox", "Run", ["Left", "Right"]), ("Knight", "Idle", [".l", ".r"])]
    {
        for nodes in [9, 12, 13, 16, 19] {
            let flags = format!("--clips {clip} --nodes {nodes} --helpers 0");
            let done = desk.json(&format!("convert gltf/{model}.glb {flags} -o a.nif"));
            let all = done["skeleton"].as_array().unwrap();
            let names: Vec<_> = all
                .iter()
                .filter(|node| node["role"] == "joint")
                .map(|node| node["name"].as_str().unwrap())
                .collect();
            let [left, right] =
                sides.map(|side| names.iter().filter(|name| name.contains(side)).count());
            assert_eq!(left, right, "{names:?}");
        }
    }
}

/// For each order a joint, a helper that grows, and a hinge. Two poses are close to gimbal lock.
fn every_drive() -> Skin {
    let grow = Some(Ramp { axis: Axis::Z, from_deg: 10, to_deg: 120 });
    let roles = [
        Role::Joint,
        Role::Helper { shares: [25, 50, -40], grow },
        Role::HingeBase { shares: [0, 30, 60], axis: Axis::X, low_deg: -20.0 },
        Role::HingeTip { axis: Axis::X, low_deg: -20.0 },
    ];
    let names = Axis::ORDERS.map(|order| String::from_iter(order.map(Axis::letter)));
    let mut skin = Skin::default();
    for (at, (name, order)) in names.iter().zip(Axis::ORDERS).enumerate() {
        for role in roles {
            let drive = Drive::new(name, euler(order, vec3(10.0, 20.0, 30.0)), order, role);
            let base = matches!(role, Role::HingeTip { .. }).then(|| skin.nodes.len() as u32 - 1);
            let rest = drive.place(Vec3::ZERO, Vec3::X * at as f32, Vec3::ONE);
            let mut node = Node::new(drive.node_name(), base, rest);
            node.drive = Some(drive);
            add_node(&mut skin, node);
        }
    }
    let poses = [vec3(89.0, -40.0, 65.0), vec3(-50.0, -91.0, 140.0), vec3(170.0, 25.0, -30.0)];
    let frame = |angles| skin.keyframe(&names.each_ref().map(|name| (&**name, angles))).unwrap();
    skin.clips = vec![Clip::new("poses", 30.0, poses.map(frame).into())];
    skin
}

#[test]
fn the_c_runtime_drives_nodes_as_the_library_does() {
    let (desk, skin) = (Desk::empty(), every_drive());
    let bytes = pack(&skin);
    let file = Packed::parse(&bytes).unwrap();
    let computed = file.nodes.iter().filter(|node| node.role != packed_format::Node::JOINT);
    assert_eq!(computed.count(), 18, "helpers and hinges have no tracks of their own");
    desk.put("a.snw", &bytes);
    desk.json("runtime c -o c");
    let Ok(built) = desk.command("cc").args(["c/sinew.c", "c/example.c", "-o", "play"]).status()
    else {
        return std::io::stderr().write_all(b"skipped: cc is not installed\n").unwrap();
    };
    assert!(built.success());
    for (index, frame) in skin.timeline().enumerate() {
        let mut play = desk.command(desk.path("play").to_str().unwrap());
        let text = play.args(["a.snw", &index.to_string()]).output().unwrap().stdout;
        let found = poser_syntax::obj::Obj::parse(&text).unwrap().positions;
        let found: Vec<_> = found.into_iter().map(|point| Vec3::from(point) / 1000.0).collect();
        assert!(worst(&Player::new(&skin).play(frame).positions, &found) < 1e-3, "frame {index}");
    }
}
