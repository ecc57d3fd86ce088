//! A `.snw` file as a skin.

use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use packed_format::{self as packed, CHANNELS, I16, Key, NONE, Packed, Point};
use skinning::{
    Axis, Clip, Drive, Filter, Influence, Keyframe, Material, Node, Part, Ramp, Role, Shape, Skin,
    Texture, Transform, Triangle,
};

use super::batches::TEXEL;
use super::materials::WRAPS;
use crate::Error;
use crate::texture::console::from_rgba16;

type Channels = [f32; CHANNELS];

/// Reads a file, in its own units.
///
/// # Errors
/// If it is not valid, or its animation is past the limit.
pub fn read(bytes: &[u8]) -> Result<Skin, Error> {
    let file = Packed::parse(bytes)?;
    super::check_frames(
        file.clips.iter().map(|clip| usize::from(clip.frames.get())).sum(),
        file.nodes.len(),
    )?;
    check_tracks(&file)?;
    let mut skin = Skin::default();
    skin.metres_per_unit = 1.0 / file.units_per_metre;
    let rest: Vec<Channels> = file.nodes.iter().map(|node| node.rest.map(f32::from)).collect();
    for (stored, place) in file.nodes.iter().zip(places(&file, &rest)) {
        let parent = (stored.parent != NONE).then(|| stored.parent.get().into());
        let mut node = Node::new(file.name(stored.name), parent, place);
        node.drive = (stored.driven == 1).then(|| drive(&file, stored));
        skin.nodes.push(node);
    }
    add_parts(&file, &mut skin);
    add_surface(&file, &mut skin);
    skin.clips = file.clips.iter().map(|clip| play(&file, clip, &rest)).collect();
    skin.validate()?;
    Ok(skin)
}

/// Any number of tracks may add to one channel, and each takes time in every frame.
fn check_tracks(file: &Packed) -> Result<(), Error> {
    let most = (super::MAX_NODE_FRAMES * CHANNELS * super::tracks::MOST_TRACKS) as u64;
    let samples = |clip: &packed::Clip| u64::from(clip.frames) * u64::from(clip.tracks);
    if file.clips.iter().map(samples).sum::<u64>() > most {
        return Err(Error::Limit(format!(
            "the clips are past the limit of {most} frames times tracks"
        )));
    }
    Ok(())
}

fn quaternion(stored: [I16; 4]) -> Quat {
    let parts = glam::Vec4::from(stored.map(|part| f32::from(part.get())));
    Quat::from_vec4(parts.normalize_or(glam::Vec4::W))
}

fn order(node: &packed::Node) -> [Axis; 3] {
    node.order.map(|axis| Axis::ALL[usize::from(axis)])
}

fn role(node: &packed::Node) -> Role {
    let (shares, [from, to]) = (node.shares.map(i16::from), node.range.map(f32::from));
    match (node.role, Axis::ALL.get(usize::from(node.axis)).copied()) {
        (packed::Node::HELPER, axis) => Role::Helper {
            shares,
            grow: axis.map(|axis| Ramp { axis, from_deg: from as i16, to_deg: to as i16 }),
        },
        (packed::Node::HINGE_BASE, Some(axis)) => Role::HingeBase { shares, axis, low_deg: from },
        (packed::Node::HINGE_TIP, Some(axis)) => Role::HingeTip { axis, low_deg: from },
        _ => Role::Joint,
    }
}

fn drive(file: &Packed, node: &packed::Node) -> Drive {
    let joint = &file.nodes[usize::from(node.joint.get())];
    Drive::new(file.name(joint.name), quaternion(joint.before), order(node), role(node))
}

fn places(file: &Packed, pose: &[Channels]) -> Vec<Transform> {
    let place = |node: &packed::Node| {
        let channels =
            [0, 3, 6].map(|first| Vec3::from_slice(&pose[usize::from(node.joint.get())][first..]));
        let role = match role(node) {
            // The format gives a joint percentages too.
            Role::Joint => Role::Helper { shares: node.shares.map(i16::from), grow: None },
            role => role,
        };
        role.place(order(node), [node.before, node.after].map(quaternion), channels)
    };
    file.nodes.iter().map(place).collect()
}

/// In its track's steps.
fn value_at(keys: &[Key], frame: u16, is_angle: bool) -> f32 {
    let next = keys.partition_point(|key| key.frame <= frame);
    let (from, to) = (keys[next.saturating_sub(1)], keys[next.min(keys.len() - 1)]);
    let (start, end) = (from.value.get(), to.value.get());
    if from.frame == to.frame {
        return start.into();
    }
    let rise = if is_angle {
        f32::from(end.wrapping_sub(start))
    } else {
        f32::from(end) - f32::from(start)
    };
    f32::from(start)
        + rise * f32::from(frame - from.frame.get()) / f32::from(to.frame.get() - from.frame.get())
}

fn play(file: &Packed, clip: &packed::Clip, rest: &[Channels]) -> Clip {
    let tracks = &file.tracks[clip.first_track.get() as usize..][..clip.tracks.get().into()];
    let frame = |frame: u16| {
        let mut pose = rest.to_vec();
        let mut keys = &file.keys[clip.first_key.get() as usize..];
        for track in tracks {
            let own;
            (own, keys) = keys.split_at(track.keys.get().into());
            let channel = usize::from(track.channel.get());
            let (value, is_angle) =
                (&mut pose[channel / CHANNELS][channel % CHANNELS], channel % CHANNELS < 3);
            *value += track.step.get() * value_at(own, frame, is_angle);
            if is_angle && value.abs() > 180.0 {
                *value -= 360.0 * (*value / 360.0).round();
            }
        }
        Keyframe { nodes: places(file, &pose), weights: Vec::new() }
    };
    Clip::new(file.name(clip.name), clip.rate.get(), (0..clip.frames.get()).map(frame).collect())
}

fn weight(point: &Point) -> f32 {
    f32::from(point.weight) / 255.0
}

fn add_parts(file: &Packed, skin: &mut Skin) {
    let (mut points, mut nodes) =
        (&file.points[..], file.part_nodes.iter().map(|each| u32::from(each.node.get())));
    let shape = |points: &mut dyn Iterator<Item = &Point>, weight: fn(&Point) -> f32| {
        let copy = |point: &Point| {
            let share = if weight(point) > 0.0 { 1.0 / weight(point) } else { 0.0 };
            (
                Vec3::from(point.position.map(|part| f32::from(part.get()))) * file.step * share,
                Vec3::from(point.normal.map(f32::from)) / 127.0 * share,
            )
        };
        let (positions, normals) = points.map(copy).unzip();
        Shape { positions, normals }
    };
    for part in file.parts.iter() {
        let own;
        (own, points) = points.split_at(part.points());
        let moving: Vec<_> = nodes.by_ref().take(part.nodes.get().into()).collect();
        let influence = |(at, &node): (usize, &u32)| {
            let mut copies = own.iter().skip(at).step_by(moving.len());
            Influence {
                node,
                weights: copies.clone().map(weight).collect(),
                shape: shape(&mut copies, weight),
            }
        };
        skin.parts.push(match moving[..] {
            _ if own.is_empty() => continue,
            [base, tip] if part.tables > 0 => Part::Morph(
                [base, tip],
                own.chunks(part.vertices.get().into())
                    .map(|table| shape(&mut table.iter(), |_| 1.0))
                    .collect(),
            ),
            [only] => Part::Full(only, shape(&mut own.iter(), |_| 1.0)),
            _ => Part::Weighted(moving.iter().enumerate().map(influence).collect()),
        });
    }
    skin.mesh.vertex_count = file.vertex_count();
}

fn texture(file: &Packed, stored: &packed::Texture) -> Arc<Texture> {
    let bytes = &file.texels[stored.texels.get() as usize..][..stored.bytes()];
    let colour = |at: usize| from_rgba16(u16::from_be_bytes([bytes[2 * at], bytes[2 * at + 1]]));
    let rgba = match stored.bits.get() {
        4 => bytes[packed::Texture::PALETTE_BYTES..]
            .iter()
            .flat_map(|pair| [pair >> 4, pair & 15])
            .flat_map(|index| colour(index.into()))
            .collect(),
        16 => (0..bytes.len() / 2).flat_map(colour).collect(),
        _ => bytes.to_vec(),
    };
    Arc::new(Texture { width: stored.width.get().into(), height: stored.height.get().into(), rgba })
}

fn add_surface(file: &Packed, skin: &mut Skin) {
    // Textures may share texels, so only those in use are unpacked, and each once.
    let mut textures = std::collections::HashMap::new();
    for (index, stored) in file.materials.iter().enumerate() {
        let mut material = Material::new(file.name(stored.name));
        let [red, green, blue, alpha] = stored.color.map(|part| f32::from(part) / 255.0);
        (material.color, material.opacity) = ([red, green, blue], alpha);
        material.two_sided = stored.two_sided != 0;
        let surface = file.surfaces.get(index).copied().unwrap_or_default();
        material.wrap = surface.wrap.map(|wrap| WRAPS[usize::from(wrap)]);
        material.filter = if surface.point_filter == 0 { Filter::Linear } else { Filter::Nearest };
        material.lit = surface.unlit == 0;
        material.emission = surface.emission.map(|part| f32::from(part) / 255.0);
        let own = file.textures.get(usize::from(stored.texture.get()));
        material.texture = own.map(|own| {
            Arc::clone(textures.entry(stored.texture).or_insert_with(|| texture(file, own)))
        });
        skin.mesh.materials.push(material);
    }
    let mesh = &mut skin.mesh;
    for batch in file.batches.iter() {
        let material = u32::from(batch.material.get());
        let size = mesh.materials[material as usize]
            .texture
            .as_ref()
            .map_or(Vec2::ONE, |texture| Vec2::new(texture.width as f32, texture.height as f32));
        let corners = &file.corners[batch.first_corner.get() as usize..][..batch.corners.into()];
        let look = |corner: u8| file.looks[usize::from(corners[usize::from(corner)].look.get())];
        let first_uv = mesh.uvs.len() as u32;
        for corner in 0..batch.corners {
            let from_top = (Vec2::from(look(corner).st.map(|part| f32::from(part.get()))) / TEXEL
                + 0.5)
                / size;
            mesh.uvs.push(Vec2::new(from_top.x, 1.0 - from_top.y));
        }
        for stored in
            &file.triangles[batch.first_triangle.get() as usize..][..batch.triangles.into()]
        {
            let vertices =
                stored.corners.map(|corner| corners[usize::from(corner)].vertex.get().into());
            let mut triangle = Triangle::new(
                vertices,
                stored.corners.map(|corner| first_uv + u32::from(corner)),
                material,
                mesh.triangles.len() as u32,
            );
            triangle.colors =
                stored.corners.map(|corner| [0, 1, 2].map(|part| look(corner).color[part]));
            mesh.triangles.push(triangle);
        }
    }
}
