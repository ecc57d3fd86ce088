//! A `.snw` file as a skin.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use packed_format::{self as packed, CHANNELS, I16, Key, NONE, Packed, Point, U32};
use skinning::{
    Axis, Clip, Drive, Event, Expression, Filter, Influence, Keyframe, Material, Node, Part, Ramp,
    Role, Shape, Skin, Target, Texture, Transform, Triangle,
};

use super::batches::TEXEL;
use super::materials::WRAPS;
use crate::Error;
use crate::texture::console::from_rgba16;

pub(super) type Channels = [f32; CHANNELS];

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
    check_tracks(&file.clips)?;
    let mut skin = skeleton(&file);
    let morphs = file.morphs().iter();
    skin.targets = morphs.map(|node| Target::new(file.name(node.name), Vec::new())).collect();
    add_parts(&file, &mut skin);
    add_surface(&file, &mut skin);
    skin.clips = file.clips.iter().map(|clip| play(&file, clip)).collect();
    add_events(&mut skin.clips, &file.events, |name| file.name(name));
    skin.validate()?;
    Ok(skin)
}

pub(super) fn rest_channels(file: &Packed) -> Vec<Channels> {
    file.nodes.iter().map(|node| node.rest.map(f32::from)).collect()
}

/// A skin that has the file's skeleton and nothing else.
pub(super) fn skeleton(file: &Packed) -> Skin {
    let mut skin = Skin::default();
    skin.metres_per_unit = 1.0 / file.units_per_metre;
    for (stored, place) in file.nodes.iter().zip(places(file, &rest_channels(file))) {
        let parent = (stored.parent != NONE).then(|| stored.parent.get().into());
        let mut node = Node::new(file.name(stored.name), parent, place);
        node.drive = (stored.driven == 1).then(|| drive(file, stored));
        skin.nodes.push(node);
    }
    for socket in file.sockets.iter() {
        let axes = socket.axes.map(|axis| axis.map(f32::from));
        skin.nodes[socket.node.get() as usize].socket = Mat3::from_cols_array_2d(&axes);
    }
    skin
}

pub(super) fn add_events(
    clips: &mut [Clip],
    events: &[packed::Event],
    name: impl Fn(U32) -> String,
) {
    for event in events {
        clips[event.clip.get() as usize]
            .events
            .push(Event::new(name(event.name), event.seconds.get()));
    }
}

/// Adds to one channel of a pose. An angle stays within half a turn.
pub(super) fn add_to_channel(pose: &mut [Channels], channel: usize, change: f32) {
    let value = &mut pose[channel / CHANNELS][channel % CHANNELS];
    *value += change;
    if channel % CHANNELS < 3 && value.abs() > 180.0 {
        *value -= 360.0 * (*value / 360.0).round();
    }
}

/// Any number of tracks may add to one channel, and each takes time in every frame.
pub(super) fn check_tracks(clips: &[packed::Clip]) -> Result<(), Error> {
    let most = (super::MAX_NODE_FRAMES * CHANNELS * super::tracks::MOST_TRACKS) as u64;
    let samples = |clip: &packed::Clip| u64::from(clip.frames) * u64::from(clip.tracks);
    if clips.iter().map(samples).sum::<u64>() > most {
        return Err(Error::Limit(format!(
            "the clips are past the limit of {most} frames times tracks"
        )));
    }
    Ok(())
}

pub(super) fn quaternion(stored: [I16; 4]) -> Quat {
    let parts = glam::Vec4::from(stored.map(|part| f32::from(part.get())));
    Quat::from_vec4(parts.normalize_or(glam::Vec4::W))
}

pub(super) fn order(node: &packed::Node) -> [Axis; 3] {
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

/// Of the skeleton's nodes.
pub(super) fn places(file: &Packed, pose: &[Channels]) -> Vec<Transform> {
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
    file.split_nodes().0.iter().map(place).collect()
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

fn play(file: &Packed, clip: &packed::Clip) -> Clip {
    let (rest, first_morph) = (rest_channels(file), file.split_nodes().0.len());
    let morphs = first_morph..first_morph + file.morphs().len();
    let tracks = &file.tracks[clip.first_track.get() as usize..][..clip.tracks.get().into()];
    let frame = |frame: u16| {
        let mut pose = rest.clone();
        let mut keys = &file.keys[clip.first_key.get() as usize..];
        for track in tracks {
            let own;
            (own, keys) = keys.split_at(track.keys.get().into());
            let channel = usize::from(track.channel.get());
            let steps = value_at(own, frame, channel % CHANNELS < 3);
            add_to_channel(&mut pose, channel, track.step.get() * steps);
        }
        let weights = pose[morphs.clone()].iter().map(|morph| morph[packed::Node::WEIGHT_CHANNEL]);
        Keyframe { nodes: places(file, &pose), weights: weights.collect() }
    };
    Clip::new(file.name(clip.name), clip.rate.get(), (0..clip.frames.get()).map(frame).collect())
}

fn weight(point: &Point) -> f32 {
    f32::from(point.weight) / 255.0
}

fn position(file: &Packed, point: &Point) -> Vec3 {
    Vec3::from(point.position.map(|part| f32::from(part.get()))) * file.step
}

fn normal(point: &Point) -> Vec3 {
    Vec3::from(point.normal.map(f32::from)) / 127.0
}

/// Adds to the targets what one vertex's `points` under morphs' `nodes` do.
fn add_shifts(
    file: &Packed,
    targets: &mut [Target],
    world: &[Affine3A],
    vertex: u32,
    nodes: &[u32],
    points: &[Point],
) {
    let own = nodes
        .iter()
        .zip(points)
        .filter_map(|(&node, point)| Some((world.get(node as usize)?, point)));
    let length =
        own.map(|(matrix, point)| matrix.transform_vector3(normal(point))).sum::<Vec3>().length();
    for (&node, point) in
        nodes.iter().zip(points).filter(|(node, _)| **node as usize >= world.len())
    {
        let stored = &file.nodes[node as usize];
        let matrix = world[usize::from(stored.parent.get())];
        let target = &mut targets[usize::from(stored.joint.get()) - world.len()];
        let tilt = normal(point) / length.max(1e-6);
        for (list, by) in
            [(&mut target.offsets, position(file, point)), (&mut target.normals, tilt)]
        {
            match list.last_mut() {
                Some((last, sum)) if *last == vertex => *sum += matrix.transform_vector3(by),
                _ => list.push((vertex, matrix.transform_vector3(by))),
            }
        }
    }
}

fn add_parts(file: &Packed, skin: &mut Skin) {
    let (mut points, mut nodes) =
        (&file.points[..], file.part_nodes.iter().map(|each| u32::from(each.node.get())));
    let shape = |points: &mut dyn Iterator<Item = &Point>, weight: fn(&Point) -> f32| {
        let copy = |point: &Point| {
            let share = if weight(point) > 0.0 { 1.0 / weight(point) } else { 0.0 };
            (position(file, point) * share, normal(point) * share)
        };
        let (positions, normals) = points.map(copy).unzip();
        Shape { positions, normals }
    };
    let (world, mut vertices) = (skin.world(&skin.rest()), 0..);
    for part in file.parts.iter() {
        let own;
        (own, points) = points.split_at(part.points());
        let moving: Vec<_> = nodes.by_ref().take(part.nodes.get().into()).collect();
        let numbers: Vec<u32> = vertices.by_ref().take(part.vertices.get().into()).collect();
        let is_of_skeleton = |node: u32| (node as usize) < world.len();
        if part.tables == 0 && !moving.iter().all(|&node| is_of_skeleton(node)) {
            for (vertex, points) in numbers.into_iter().zip(own.chunks(moving.len())) {
                add_shifts(file, &mut skin.targets, &world, vertex, &moving, points);
            }
        }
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
            _ => {
                let own = moving.iter().enumerate().filter(|(_, node)| is_of_skeleton(**node));
                Part::Weighted(own.map(influence).collect())
            }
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
    for swap in file.swaps.iter() {
        let stored = &file.textures[usize::from(swap.texture.get())];
        let shown =
            Arc::clone(textures.entry(swap.texture).or_insert_with(|| texture(file, stored)));
        let expression = Expression::new(&skin.targets[usize::from(swap.morph.get())].name, shown);
        skin.mesh.materials[usize::from(swap.material.get())].expressions.push(expression);
    }
    let mesh = &mut skin.mesh;
    mesh.pieces = file.pieces.iter().map(|piece| file.name(piece.name)).collect();
    mesh.apart = (0..mesh.pieces.len() as u32).collect();
    if !mesh.pieces.is_empty() {
        mesh.pieces.push(String::new());
    }
    for (index, batch) in file.batches.iter().enumerate() {
        // What is in no piece is in the last, which has no name.
        let piece = file.batch_pieces.get(index).map_or(NONE, |own| own.piece.get());
        let piece = u32::from(piece).min(mesh.apart.len() as u32);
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
            triangle.piece = piece;
            mesh.triangles.push(triangle);
        }
    }
}
