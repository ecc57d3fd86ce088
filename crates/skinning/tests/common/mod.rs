//! Small rigs to test with.
#![allow(dead_code, reason = "each test file uses some")]

use glam::{Vec2, Vec3};
use skinning::*;

pub const RINGS: u32 = 21;
pub const AROUND: u32 = 12;

/// A tube along Y from 0 to 2, with a joint half way. The joint's dials are 0 to 2, and have
/// `limits`.
pub fn tube(limits: [[f32; 2]; 3]) -> Rig {
    let mut rig = Rig::default();
    let dial = |limits: [f32; 2]| {
        let mut dial = Dial::new("upper/turn", 0.0);
        dial.limits = Some(limits);
        dial
    };
    rig.dials = Dials::new(limits.map(dial).into());
    let mut upper = Joint::new("upper", Some(JointId(0)), Vec3::Y);
    upper.rotate = [0, 1, 2].map(|dial| Some(DialId(dial)));
    upper.order = [Axis::Y, Axis::Z, Axis::X];
    rig.joints = vec![Joint::new("lower", None, Vec3::ZERO), upper];
    for (joint, rings) in [(0, 0..=RINGS / 2), (1, RINGS / 2..=RINGS - 1)] {
        let mut piece = Piece::default();
        piece.joint = JointId(joint);
        piece.vertices = (rings.start() * AROUND..(rings.end() + 1) * AROUND).collect();
        let point = |&vertex: &u32| {
            let (sin, cos) =
                libm::sincosf((vertex % AROUND) as f32 / AROUND as f32 * std::f32::consts::TAU);
            Vec3::new(0.2 * sin, 0.1 * (vertex / AROUND) as f32, 0.2 * cos)
        };
        piece.points = piece.vertices.iter().map(point).collect();
        rig.pieces.push(piece);
    }
    rig.mesh.vertex_count = (RINGS * AROUND) as usize;
    rig.mesh.uvs = vec![Vec2::ZERO];
    rig.mesh.materials = vec![Material::new("skin")];
    for here in 0..(RINGS - 1) * AROUND {
        let next = here - here % AROUND + (here + 1) % AROUND;
        rig.mesh.triangles.extend(
            [[here, next, next + AROUND], [here, next + AROUND, here + AROUND]]
                .map(|corners| Triangle::new(corners, [0; 3], 0, here)),
        );
    }
    rig
}

/// The same with a twist zone, two bend zones, a bulge, and a corrective morph on dial 3.
pub fn elbow(limits: [[f32; 2]; 3]) -> Rig {
    let mut rig = tube(limits);
    let mut corrective = Dial::new("upper/corrective", 0.0);
    corrective.limits = Some([0.0, 1.0]);
    corrective.forced = true;
    corrective.links.push(Link { master: DialId(0), op: LinkOp::Add(0.01), strength: 1.0 });
    rig.dials = Dials::new([&rig.dials[..], &[corrective]].concat());
    let zone = |axis, sweep| Zone::new(JointId(1), axis, Vec3::Y, sweep);
    let sector = Sweep::Sector([230.0, 130.0, 50.0, -50.0]);
    let mut zones =
        [zone(Axis::X, sector), zone(Axis::Y, Sweep::Twist([0.8, 1.8])), zone(Axis::Z, sector)];
    zones[0].bulges[0][0].amount = 0.1;
    for piece in &mut rig.pieces {
        piece.zones = zones.to_vec();
        let deltas = (0..)
            .zip(&piece.points)
            .map(|(index, point)| (index, Vec3::Z * (0.06 - 0.2 * (point.y - 1.0).abs()).max(0.0)));
        piece.morphs.push(Morph {
            dial: DialId(3),
            deltas: deltas.filter(|(_, delta)| delta.z > 0.0).collect(),
        });
    }
    rig
}

pub const BALL: [[f32; 2]; 3] = [[-30.0, 110.0], [-70.0, 70.0], [-45.0, 45.0]];
pub const HINGE: [[f32; 2]; 3] = [[-10.0, 150.0], [0.0; 2], [0.0; 2]];

pub fn errors(deformer: &Deformer, fit: &Fit, poses: &[Pose]) -> Errors {
    let frames: Vec<_> = poses.iter().map(|pose| fit.keyframe(deformer, pose)).collect();
    measure(deformer, &fit.skin, &fit.sources, &poses.iter().zip(&frames).collect::<Vec<_>>())
}
