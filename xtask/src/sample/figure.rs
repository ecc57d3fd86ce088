//! A sample's `.cr2`: joints, zones, morphs and materials.

use glam::{Vec3, vec3};

use super::mesh::Mesh;
use super::{indented, length, point};

struct Part {
    name: String,
    parent: String,
    origin: Vec3,
    end: Vec3,
    /// Twist first, each with its limits.
    axes: [(char, f32, f32); 3],
    /// Half the angle over which it blends.
    blend_deg: f32,
    /// Where a limb meets the trunk: the middle of its zone, and the inner and outer size.
    spheres: Option<[Vec3; 3]>,
}

fn parts() -> Vec<Part> {
    let part = |name: &str, parent: &str, origin, end, axes, blend_deg| Part {
        name: name.into(),
        parent: parent.into(),
        origin,
        end,
        axes,
        blend_deg,
        spheres: None,
    };
    let mut parts = vec![
        part(
            "hip",
            "BODY",
            vec3(0.0, 25.0, 0.0),
            vec3(0.0, 28.0, 0.0),
            [('Y', -180.0, 180.0), ('X', -180.0, 180.0), ('Z', -180.0, 180.0)],
            0.0,
        ),
        part(
            "chest",
            "hip",
            vec3(0.0, 28.0, 0.0),
            vec3(0.0, 36.0, 0.0),
            [('Y', -45.0, 45.0), ('X', -25.0, 45.0), ('Z', -25.0, 25.0)],
            35.0,
        ),
        part(
            "head",
            "chest",
            vec3(0.0, 39.0, 0.0),
            vec3(0.0, 41.0, 0.0),
            [('Y', -70.0, 70.0), ('X', -30.0, 30.0), ('Z', -25.0, 25.0)],
            14.0,
        ),
    ];
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        let sided = |(axis, low, high): (char, f32, f32)| {
            if x < 0.0 && axis != 'X' { (axis, -high, -low) } else { (axis, low, high) }
        };
        let mut limb = |name: &str,
                        parent: &str,
                        [from, to]: [Vec3; 2],
                        axes: [(char, f32, f32); 3],
                        blend_deg,
                        spheres: Option<[Vec3; 3]>| {
            let mirror = vec3(x, 1.0, 1.0);
            let parent = if parent.starts_with(char::is_uppercase) {
                format!("{side}{parent}")
            } else {
                parent.into()
            };
            let spheres = spheres.map(|[middle, inner, outer]| [middle * mirror, inner, outer]);
            parts.push(Part {
                spheres,
                ..part(
                    &format!("{side}{name}"),
                    &parent,
                    from * mirror,
                    to * mirror,
                    axes.map(sided),
                    blend_deg,
                )
            });
        };
        let arm = |x| vec3(x, 35.5, 0.0);
        let leg = |y| vec3(4.1, y, 0.0);
        let shoulder = Some([arm(13.5), vec3(6.0, 4.2, 4.2), vec3(10.5, 5.6, 7.5)]);
        limb(
            "Shldr",
            "chest",
            [arm(7.0), arm(15.5)],
            [('X', -70.0, 70.0), ('Z', -75.0, 60.0), ('Y', -85.0, 50.0)],
            55.0,
            shoulder,
        );
        limb(
            "ForeArm",
            "Shldr",
            [arm(15.5), arm(22.0)],
            [('X', -80.0, 80.0), ('Z', -5.0, 5.0), ('Y', -130.0, 5.0)],
            45.0,
            None,
        );
        limb(
            "Hand",
            "ForeArm",
            [arm(22.0), arm(25.0)],
            [('X', -15.0, 15.0), ('Y', -30.0, 30.0), ('Z', -60.0, 60.0)],
            40.0,
            None,
        );
        let groin = Some([vec3(5.0, 15.0, 0.0), vec3(5.0, 8.5, 7.0), vec3(7.5, 14.5, 14.0)]);
        limb(
            "Thigh",
            "hip",
            [leg(23.5), leg(12.5)],
            [('Y', -35.0, 35.0), ('Z', -12.0, 50.0), ('X', -105.0, 40.0)],
            50.0,
            groin,
        );
        limb(
            "Shin",
            "Thigh",
            [leg(12.5), leg(3.8)],
            [('Y', -10.0, 10.0), ('Z', -3.0, 3.0), ('X', -5.0, 140.0)],
            48.0,
            None,
        );
        limb(
            "Foot",
            "Shin",
            [leg(4.2), leg(2.5)],
            [('Y', -20.0, 20.0), ('Z', -15.0, 15.0), ('X', -35.0, 45.0)],
            14.0,
            None,
        );
    }
    parts
}

fn dial(kind: &str, name: &str, [low, high]: [f32; 2], forced: bool, more: &str) -> String {
    let hidden = u8::from(more.contains("valueOp"));
    format!(
        "{kind} {name}\n{{\nname {name}\nhidden {hidden}\nforceLimits {}\nmin {low}\nmax {high}\nkeys\n{{\nstatic 0\nk 0 0\n}}\n{more}}}\n",
        u8::from(forced)
    )
}

/// The twist and joint channels by which `part` bends an actor: itself, or its parent.
fn zones(part: &Part, prefix: &str, other: &str) -> String {
    let along = part.end - part.origin;
    let row = |at: usize, size: Vec3| format!("{} 0\n", point(Vec3::AXES[at] * size));
    let spheres = part.spheres.map(|[middle, inner, outer]| {
        [inner, outer]
            .map(|size| {
                format!("{}{}{}{} 1\n", row(0, size), row(1, size), row(2, size), point(middle))
            })
            .concat()
    });
    let spheres = spheres.map(|rows| format!("sphereMatsRaw\n{rows}")).unwrap_or_default();
    let zone = |(index, &(axis, ..)): (usize, &(char, f32, f32))| {
        let at = axis as usize - 'X' as usize;
        let lower = axis.to_ascii_lowercase();
        let (kind, shape) = if index == 0 {
            (
                "twist",
                format!(
                    "startPt {}\nendPt {}\n",
                    length(part.origin[at] - 0.15 * along[at]),
                    length(part.origin[at] + 0.8 * along[at])
                ),
            )
        } else {
            let toward = [along.y.atan2(-along.z), along.z.atan2(along.x), along.y.atan2(along.x)]
                [at]
                .to_degrees()
                .round();
            let [near, far] = [90.0 - part.blend_deg, 90.0 + part.blend_deg];
            (
                "joint",
                format!(
                    "angles {} {} {} {}\n{spheres}",
                    toward + far,
                    toward + near,
                    toward - near,
                    toward - far
                ),
            )
        };
        format!(
            "{kind}{axis} {prefix}{kind}{lower}\n{{\nhidden 1\notherActor {other}:1\ncenter {}\n{shape}}}\n",
            point(part.origin)
        )
    };
    if part.blend_deg == 0.0 {
        String::new()
    } else {
        part.axes.iter().enumerate().rev().map(zone).collect()
    }
}

/// A kneecap that comes forward as the knee bends, and a face dial that widens the smile.
fn morphs(actor: &str, mesh: &Mesh) -> String {
    let bump = |offset: Vec3| (1.0 - offset.length_squared()).max(0.0).powi(2);
    let morph = |name: &str, links: &str, delta: &dyn Fn(Vec3) -> Vec3| {
        let points = mesh.points_of(actor);
        let moved: Vec<_> = points
            .iter()
            .map(|&at| delta(at))
            .enumerate()
            .filter(|(_, delta)| delta.length() > 0.005)
            .collect();
        let deltas: String =
            moved.iter().map(|&(index, delta)| format!("d {index} {}\n", point(delta))).collect();
        dial(
            "targetGeom",
            name,
            [0.0, 1.0],
            true,
            &format!(
                "{links}indexes {}\nnumbDeltas {}\ndeltas\n{{\n{deltas}}}\n",
                moved.len(),
                points.len()
            ),
        )
    };
    match actor.split_at(1) {
        (side, "Thigh" | "Shin") => {
            let link =
                format!("valueOpDeltaAdd\nFigure 1\n{side}Shin:1\nxrot\ndeltaAddDelta 0.008\n");
            morph("KneeCap", &link, &|at| {
                Vec3::Z * 0.9 * bump((at.with_x(at.x.abs()) - vec3(4.1, 12.5, 2.5)) / 3.2)
            })
        }
        _ if actor == "head" => morph("Grin", "", &|at| {
            vec3(0.9 * at.x.signum(), 1.1, 0.5)
                * bump((at.with_x(at.x.abs()) - vec3(3.8, 44.3, 6.0)) / 3.7)
        }),
        _ => String::new(),
    }
}

/// `geometry` is the file in the folder of that `name`, and `materials` are whole blocks.
pub fn text(mesh: &Mesh, name: &str, geometry: &str, materials: &str) -> String {
    let parts = parts();
    let resource = format!("figureResFile :Runtime:Geometries:{name}:{geometry}\n");
    let mut text = format!("{{\nversion\n{{\nnumber 4.01\n}}\n{resource}actor BODY:1\n{{\n}}\n");
    text.extend(
        parts
            .iter()
            .map(|part| format!("actor {0}:1\n{{\ngeomHandlerGeom 13 {0}\n}}\n", part.name)),
    );
    let moves: String = ['X', 'Y', 'Z']
        .map(|axis| {
            dial(
                &format!("translate{axis}"),
                &format!("{}tran", axis.to_ascii_lowercase()),
                [-1000.0, 1000.0],
                false,
                "",
            )
        })
        .concat();
    text += &format!(
        "{resource}actor BODY:1\n{{\non\nbend 0\nparent UNIVERSE\nchannels\n{{\n{moves}}}\norigin 0 0 0\n}}\n"
    );
    for part in &parts {
        let Part { name, parent, .. } = part;
        let children: String = parts
            .iter()
            .filter(|child| child.parent == *name)
            .map(|child| zones(child, &format!("{}_", child.name), &child.name))
            .collect();
        let turns = part
            .axes
            .map(|(axis, low, high)| {
                dial(
                    &format!("rotate{axis}"),
                    &format!("{}rot", axis.to_ascii_lowercase()),
                    [low, high],
                    false,
                    "",
                )
            })
            .concat();
        let channels = [
            &*morphs(name, mesh),
            &children,
            &zones(part, "", parent),
            &turns,
            if name == "hip" { &moves } else { "" },
        ]
        .concat();
        text += &format!(
            "actor {name}:1\n{{\non\nbend 1\nparent {parent}:1\nchannels\n{{\n{channels}}}\nendPoint {}\norigin {}\n}}\n",
            point(part.end),
            point(part.origin)
        );
    }
    text += &format!("figure\n{{\nname {name}\nroot BODY:1\n");
    text.extend(parts.iter().map(|part| format!("addChild {}:1\n{}:1\n", part.name, part.parent)));
    text.extend(
        parts.iter().skip(1).map(|part| format!("weld {}:1\n{}:1\n", part.name, part.parent)),
    );
    indented(&format!("{text}{materials}}}\n}}\n"))
}

pub fn plain((name, color): (&str, &str)) -> String {
    format!("material {name}\n{{\nKdColor {color} 1\ntextureMap NO_MAP\n}}\n")
}

pub fn mapped(name: &str, folder: &str, file: &str) -> String {
    let map = format!("textureMap \":Runtime:Textures:{folder}:{file}\"\n0 0\n");
    format!("material {name}\n{{\nKdColor 1 1 1 1\n{map}}}\n")
}

pub fn pip(mesh: &Mesh) -> String {
    let colors = [
        ("skin", "1 0.808 0.659"),
        ("shirt", "0.98 0.74 0.2"),
        ("trousers", "0.24 0.47 0.72"),
        ("boots", "0.45 0.28 0.2"),
        ("hat", "0.87 0.3 0.27"),
        ("wool", "1 0.98 0.94"),
    ];
    text(mesh, "Pip", "Pip.obj", &(colors.map(plain).concat() + &mapped("face", "Pip", "Face.png")))
}
