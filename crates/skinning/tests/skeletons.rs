//! One motion of one body, laid out in many skeletons, must give the same motion on any other.

#![allow(clippy::disallowed_methods, reason = "no output depends on a test's rounding")]

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use proptest::prelude::*;
use skinning::*;

/// A joint of the body: its parent, its place in a T-pose, and its name in each of [`NAMINGS`].
type Row = (&'static str, &'static str, [f32; 3], [&'static str; 4]);

/// `#` stands for the side. The last naming is made of numbers.
const NAMINGS: usize = 5;
#[rustfmt::skip]
const BODY: [Row; 17] = [
    ("hips", "", [0.0, 1.0, 0.0], ["Hips", "DEF-spine", "Pelvis", "hip"]),
    ("spine", "hips", [0.0, 1.1, 0.0], ["Spine", "DEF-spine.001", "Belly", "abdomen"]),
    ("chest", "spine", [0.0, 1.3, 0.0], ["Spine1", "DEF-spine.002", "Torso", "chest"]),
    ("neck", "chest", [0.0, 1.5, 0.0], ["Neck", "DEF-spine.004", "Neck", "neck"]),
    ("head", "neck", [0.0, 1.6, 0.0], ["Head", "DEF-spine.006", "Head", "head"]),
    ("top", "head", [0.0, 1.8, 0.0], ["HeadTop_End"; 4]),
    ("#collar", "chest", [0.03, 1.45, 0.0], ["#Shoulder", "DEF-shoulder.#", "#Arm1", "#Collar"]),
    ("#arm", "#collar", [0.19, 1.45, 0.0], ["#Arm", "DEF-upper_arm.#", "#Arm2", "#Shoulder"]),
    ("#elbow", "#arm", [0.47, 1.45, 0.0], ["#ForeArm", "DEF-forearm.#", "#Arm3", "#Elbow"]),
    ("#hand", "#elbow", [0.73, 1.45, 0.0], ["#Hand", "DEF-hand.#", "#Hand", "#Wrist"]),
    ("#palm", "#hand", [0.83, 1.45, 0.0], ["#Hand_End"; 4]),
    ("#thigh", "hips", [0.1, 0.95, 0.0], ["#UpLeg", "DEF-thigh.#", "#Leg", "#Hip"]),
    ("#knee", "#thigh", [0.1, 0.51, 0.0], ["#Leg", "DEF-shin.#", "#Femur", "#Knee"]),
    ("#foot", "#knee", [0.1, 0.08, 0.0], ["#Foot", "DEF-foot.#", "#Foot", "#Ankle"]),
    ("#toes", "#foot", [0.1, 0.02, 0.14], ["#ToeBase", "DEF-toe.#", "#Toes", "#Ball"]),
    ("#nail", "#toes", [0.1, 0.02, 0.2], ["#Toe_End"; 4]),
    ("prop", "", [0.0, 0.0, 0.5], ["MorphTarget"; 4]),
];

#[derive(Clone, Debug)]
struct Layout {
    naming: usize,
    /// A twist bone halfway along each bone of a limb.
    has_twists: bool,
    /// A bone of no length before each thigh and collar.
    has_fillers: bool,
    /// These joints hang on the root.
    loose: &'static [&'static str],
}

#[derive(Clone)]
struct Bone {
    /// Of the body's joint that it turns with.
    id: String,
    is_extra: bool,
    name: String,
    /// In the body, and in the file.
    parents: [Option<usize>; 2],
    place: Vec3,
}

impl Layout {
    fn bones(&self) -> Vec<Bone> {
        let root = Bone {
            id: "root".into(),
            is_extra: true,
            name: "Armature".into(),
            parents: [None; 2],
            place: Vec3::ZERO,
        };
        let mut all = vec![root];
        for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
            for (id, parent, place, names) in
                BODY.iter().filter(|row| x > 0.0 || row.0.contains('#'))
            {
                let place = Vec3::from(*place) * vec3(x, 1.0, 1.0);
                let mut above = all
                    .iter()
                    .rposition(|it| !it.is_extra && it.id == parent.replace('#', side))
                    .unwrap_or(0);
                let mut add =
                    |all: &mut Vec<Bone>, id: String, name: String, place, is_extra, is_loose| {
                        let name =
                            if self.naming < 4 { name } else { format!("Bone{}", all.len()) };
                        let parents = [Some(above), Some(if is_loose { 0 } else { above })];
                        above = all.len();
                        all.push(Bone { id, is_extra, name, parents, place });
                    };
                let from = all
                    .iter()
                    .rfind(|it| !it.is_extra && it.id == parent.replace('#', side))
                    .cloned();
                if let Some(from) = from {
                    if self.has_twists && ["#elbow", "#hand", "#knee", "#foot"].contains(id) {
                        add(
                            &mut all,
                            from.id,
                            format!("{}.001", from.name),
                            from.place.midpoint(place),
                            true,
                            false,
                        );
                    } else if self.has_fillers && ["#thigh", "#collar"].contains(id) {
                        add(
                            &mut all,
                            from.id,
                            format!("Filler{x}{}", id.len()),
                            from.place,
                            true,
                            false,
                        );
                    }
                }
                let name = names[self.naming % 4].replace('#', side);
                add(&mut all, id.replace('#', side), name, place, false, self.loose.contains(id));
            }
        }
        all
    }
}

/// A march: the turn of a joint from its parent.
fn march(id: &str, time: f32) -> Quat {
    let (x, part) =
        id.strip_prefix("Left").map_or((-1.0, id.trim_start_matches("Right")), |it| (1.0, it));
    let (swing, step) = (time.sin(), (x * time.sin() - 0.3).max(0.0));
    match part {
        "spine" => Quat::from_rotation_y(0.2 * swing),
        "chest" => Quat::from_rotation_x(0.15 * swing),
        "head" => Quat::from_rotation_y(0.5 * swing) * Quat::from_rotation_x(0.2 * time.cos()),
        "arm" => Quat::from_rotation_x(0.6 * x * swing) * Quat::from_rotation_z(-1.1 * x),
        "elbow" => Quat::from_rotation_y(-x * (0.7 + 0.6 * time.cos())),
        "hand" => Quat::from_rotation_z(0.4 * swing),
        "thigh" => Quat::from_rotation_x(-1.3 * step),
        "knee" => Quat::from_rotation_x(1.9 * step),
        "foot" => Quat::from_rotation_x(-0.6 * step),
        _ => Quat::IDENTITY,
    }
}

/// Each bone's turn and place in the world, by a plain loop.
fn posed(bones: &[Bone], turn: impl Fn(usize, &str) -> Quat) -> Vec<(Quat, Vec3)> {
    let mut world: Vec<(Quat, Vec3)> = Vec::new();
    for (at, bone) in bones.iter().enumerate() {
        let own = if bone.is_extra { Quat::IDENTITY } else { turn(at, &bone.id) };
        world.push(bone.parents[0].map_or((own, bone.place), |parent| {
            let (outer, place) = world[parent];
            (outer * own, place + outer * (bone.place - bones[parent].place))
        }));
    }
    world
}

const FRAMES: usize = 40;

fn time(frame: usize) -> f32 {
    2.0 * PI * frame as f32 / FRAMES as f32
}

#[derive(Clone, Copy, Debug)]
enum Axes {
    World,
    AlongX,
    Any,
}

#[derive(Clone, Copy, Debug)]
enum Rest {
    TPose,
    /// Every node's rotation is zero, as in a BVH file.
    Zero,
    /// The hips are turned by this angle.
    Turned(f32),
    Posed,
}

#[derive(Clone, Debug)]
struct Source {
    layout: Layout,
    axes: Axes,
    rest: Rest,
    /// From Y up to the file's axes.
    world: Quat,
    unit: f32,
    noise: Vec<[f32; 3]>,
}

impl Source {
    fn skin_and_clip(&self) -> (Skin, Clip) {
        let bones = self.layout.bones();
        let noise =
            |at: usize, size: f32| Quat::from_scaled_axis(Vec3::from(self.noise[at]) * size);
        let axes = |at: usize| match self.axes {
            Axes::World => self.world.inverse(),
            Axes::Any => noise(at, 3.0),
            Axes::AlongX => {
                let child = bones.iter().find(|child| child.parents[0] == Some(at));
                let along = child.and_then(|child| (child.place - bones[at].place).try_normalize());
                Quat::from_rotation_arc(Vec3::X, along.unwrap_or(Vec3::Y))
            }
        };
        let nodes = |world: Vec<(Quat, Vec3)>| -> Vec<Transform> {
            let matrix = |at: usize| {
                let (turn, place) = world[at];
                Affine3A::from_rotation_translation(
                    self.world * turn * axes(at),
                    self.world * place * self.unit,
                )
            };
            let local = |at: usize| {
                let outer = bones[at].parents[1].map_or(Affine3A::IDENTITY, matrix);
                let (_, rotation, translation) =
                    (outer.inverse() * matrix(at)).to_scale_rotation_translation();
                Transform { translation, rotation, scale: Vec3::ONE }
            };
            (0..bones.len()).map(local).collect()
        };
        let mut rest = nodes(posed(&bones, |at, id| match self.rest {
            Rest::Turned(angle) if id == "hips" => Quat::from_rotation_y(angle),
            Rest::Posed if id != "hips" => noise(at + 1, 0.5),
            _ => Quat::IDENTITY,
        }));
        if matches!(self.rest, Rest::Zero) {
            rest.iter_mut().for_each(|node| node.rotation = Quat::IDENTITY);
        }
        let mut skin = Skin::default();
        for (bone, rest) in bones.iter().zip(rest) {
            skin.nodes.push(Node::new(
                &bone.name,
                bone.parents[1].map(|parent| parent as u32),
                rest,
            ));
        }
        let frame = |frame: usize| {
            let mut own = skin.rest();
            own.nodes = nodes(posed(&bones, |_, id| march(id, time(frame))));
            own
        };
        let clip = Clip::new("march", 30.0, (0..FRAMES).map(frame).collect());
        (skin, clip)
    }
}

/// Each bone has three vertices, which are joined to its parent's.
fn figure(bones: &[Bone], places: &[Vec3]) -> Rig {
    let mut rig = Rig::default();
    rig.dials = Dials::new(vec![Dial::new("dial", 0.0); 6 * bones.len()]);
    let dials = |first: usize| [0, 1, 2].map(|axis| Some(DialId((3 * first + axis) as u32)));
    let mut firsts = vec![None; bones.len()];
    for (at, bone) in bones.iter().enumerate() {
        let parent = bone.parents[1].map(|parent| JointId(parent as u32));
        let mut joint = Joint::new(&bone.name, parent, places[at]);
        (joint.rotate, joint.translate) = (dials(2 * at), dials(2 * at + 1));
        rig.joints.push(joint);
        let is_marker = bones.iter().all(|child| child.parents[0] != Some(at));
        if at == 0 || is_marker {
            continue;
        }
        let (mut piece, first) = (Piece::default(), rig.mesh.vertex_count as u32);
        let middle = if places[at].y < 0.1 { places[at].with_y(0.0) } else { places[at] };
        piece.joint = JointId(at as u32);
        piece.points = [vec3(0.03, 0.0, -0.03), vec3(-0.03, 0.0, -0.03), vec3(0.0, 0.0, 0.05)]
            .map(|it| middle + it)
            .into();
        piece.vertices = vec![first, first + 1, first + 2];
        let third = bone.parents[0].and_then(|parent| firsts[parent]);
        for corner in [first + 2].into_iter().chain(third) {
            rig.mesh.triangles.push(Triangle::new([first, first + 1, corner], [0; 3], 0, 0));
        }
        rig.pieces.push(piece);
        (firsts[at], rig.mesh.vertex_count) = (Some(first), rig.mesh.vertex_count + 3);
    }
    rig.mesh.uvs = vec![Vec2::ZERO];
    rig.mesh.materials = vec![Material::new("skin")];
    rig
}

fn layouts(loose: &'static [&'static [&'static str]]) -> impl Strategy<Value = Layout> {
    (0..NAMINGS, any::<[bool; 2]>(), prop::sample::select(loose)).prop_map(
        |(naming, [has_twists, has_fillers], loose)| Layout {
            naming,
            has_twists,
            has_fillers,
            loose,
        },
    )
}

fn sources() -> impl Strategy<Value = Source> {
    let rests = prop_oneof![
        Just(Rest::TPose),
        Just(Rest::Zero),
        Just(Rest::Posed),
        (-PI..PI).prop_map(Rest::Turned)
    ];
    let axes = prop::sample::select(&[Axes::World, Axes::AlongX, Axes::Any]);
    let noise = prop::collection::vec([-1.0f32..1.0, -1.0..1.0, -1.0..1.0], 64);
    (layouts(&[&[]]), axes, rests, any::<bool>(), 0..4u8, 0.5f32..100.0, noise).prop_map(
        |(layout, axes, rest, is_z_up, quarters, unit, noise)| {
            // Only a rest pose that is sound, or plainly none, can say that a clip's facing is forward.
            let quarters = if matches!(rest, Rest::TPose) { quarters } else { 0 };
            let world = Quat::from_rotation_x(if is_z_up { FRAC_PI_2 } else { 0.0 })
                * Quat::from_rotation_y(f32::from(quarters) * FRAC_PI_2);
            Source { layout, axes, rest, world, unit, noise }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        max_shrink_iters: 0,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_skeleton_plays_on_any_other(
        source in sources(),
        layout in layouts(&[&[], &["#foot"], &["#foot", "#hand"], &["#thigh", "#arm"]]),
        arms_down in 0.0f32..1.2,
    ) {
        let bones = layout.bones();
        let modelled = posed(&bones, |_, id| match id {
            "Leftarm" => Quat::from_rotation_z(-arms_down),
            "Rightarm" => Quat::from_rotation_z(arms_down),
            _ => Quat::IDENTITY,
        });
        let places: Vec<_> = modelled.iter().map(|(_, place)| *place).collect();
        let (rig, (skin, clip)) = (figure(&bones, &places), source.skin_and_clip());
        let done = retarget(&skin, &clip, &Deformer::new(&rig).unwrap(), &Default::default());
        let case = format!("{:?} {:?} {:?} {:.2} on {layout:?}", source.layout, source.axes, source.rest, source.world);
        let done = done.map_err(|error| TestCaseError::fail(format!("{case}: {error}")))?;
        for (frame, pose) in done.motion.poses.iter().enumerate() {
            let (matrices, wanted) = (rig.joint_matrices(pose), posed(&bones, |_, id| march(id, time(frame))));
            for (at, bone) in bones.iter().enumerate().filter(|(_, bone)| bone.id != "root" && bone.id != "prop") {
                let miss = matrices[at].transform_point3(places[at]).distance(wanted[at].1);
                prop_assert!(miss < 0.03, "{case}: {} is {miss} off in frame {frame}", bone.id);
            }
        }
    }
}
