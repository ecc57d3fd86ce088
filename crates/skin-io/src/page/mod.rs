//! One web page that plays a skin, offline. Its data is packed, so no name is ever markup.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use glam::Vec3;
use serde_json::{Value, json};
use skinning::{Keyframe, Part, Player, Shape, Skin};

use crate::picture::{HEAT, PART_KINDS};
use crate::texture::{Coverage, distinct, png};

/// The original is stored for as many frames as keep this many vertices, and blended between them.
const ORIGINAL_VERTICES: usize = 400_000;

/// What a page shows.
#[non_exhaustive]
pub struct Page<'a> {
    /// What is played.
    pub skin: &'a Skin,
    /// The heading.
    pub title: &'a str,
    /// Labels and values, shown as a table.
    pub facts: Vec<(String, String)>,
    /// Where each of the skin's vertices ought to be, in its units, in a frame of its timeline.
    pub original: Option<&'a dyn Fn(usize) -> Vec<Vec3>>,
}

/// All numbers, in one array that the description refers to by start and length.
#[derive(Default)]
struct Numbers(Vec<f32>);

impl Numbers {
    /// Rounding to a multiple of 2^−`bits` leaves bytes of zeros, which pack well.
    fn add(&mut self, bits: i32, numbers: impl IntoIterator<Item = f32>) -> Value {
        let start = self.0.len();
        let step = 2f32.powi(-bits);
        self.0.extend(numbers.into_iter().map(|number| (number / step).round() * step + 0.0));
        json!([start, self.0.len() - start])
    }

    fn vectors(&mut self, bits: i32, vectors: &[Vec3], scale: f32) -> Value {
        self.add(bits, vectors.iter().flat_map(|&vector| (vector * scale).to_array()))
    }
}

impl<'a> Page<'a> {
    /// A page with no facts and no original.
    pub fn new(skin: &'a Skin, title: &'a str) -> Self {
        Self { skin, title, facts: Vec::new(), original: None }
    }

    /// The HTML file.
    ///
    /// # Errors
    /// If the skin is not valid.
    pub fn try_write(&self) -> Result<String, crate::Error> {
        self.skin.validate()?;
        Ok(self.write())
    }

    /// The same, for a skin that is known to be valid.
    pub fn write(&self) -> String {
        let mut numbers = Numbers::default();
        let description = self.describe(&mut numbers).to_string();
        let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::default());
        let planes = (0..4)
            .flat_map(|plane| numbers.0.iter().map(move |number| number.to_le_bytes()[plane]));
        let data: Vec<u8> = (description.len() as u32)
            .to_le_bytes()
            .into_iter()
            .chain(description.bytes())
            .chain(planes)
            .collect();
        let packed = packer
            .write_all(&data)
            .and_then(|()| packer.finish())
            .expect("writing to memory cannot fail");
        let script =
            [include_str!("model.js"), include_str!("draw.js"), include_str!("controls.js")]
                .concat();
        include_str!("page.html")
            .replace("/*script*/", &script)
            .replace("/*data*/", &BASE64_STANDARD.encode(packed))
    }

    /// Lengths are in metres.
    fn describe(&self, numbers: &mut Numbers) -> Value {
        let (skin, rest) = (self.skin, self.skin.rest());
        let [low, high] = skin.mesh.bounds(&Player::new(skin).play(&rest).positions);
        let scale = skin.metres_per_unit;
        let fine = 15 - (low.distance(high) * skin.metres_per_unit).max(1e-6).log2().ceil() as i32;
        let mut part = |part: &Part| {
            let shape = |shape: &&Shape| {
                json!({
                    "positions": numbers.vectors(fine, &shape.positions, scale),
                    "normals": numbers.vectors(7, &shape.normals, 1.0),
                })
            };
            let shapes: Vec<_> = part.shapes().iter().map(shape).collect();
            let (kind, weights) = match part {
                Part::Weighted(influences) => (
                    1,
                    influences
                        .iter()
                        .map(|influence| numbers.add(24, influence.weights.iter().copied()))
                        .collect(),
                ),
                _ => (2 * usize::from(matches!(part, Part::Morph(..))), Vec::new()),
            };
            json!({
                "kind": kind,
                "count": part.vertex_count(),
                "nodes": part.nodes(),
                "shapes": shapes,
                "weights": weights,
            })
        };
        let parts: Vec<_> = skin.parts.iter().map(&mut part).collect();
        let mut frames = |frames: &[Keyframe]| {
            let places = frames.iter().flat_map(|frame| &frame.nodes);
            numbers.add(
                22,
                places.flat_map(|place| {
                    [
                        &(place.translation * scale).to_array()[..],
                        &place.rotation.to_array(),
                        &place.scale.to_array(),
                    ]
                    .concat()
                }),
            )
        };
        let mut clips: Vec<_> = skin
            .clips
            .iter()
            .map(|clip| {
                json!({
                    "name": clip.name,
                    "rate": clip.rate,
                    "count": clip.frames.len(),
                    "frames": frames(&clip.frames),
                })
            })
            .collect();
        clips.push(
            json!({ "name": "Rest shape", "rate": 30, "count": 1, "frames": frames(&[rest]) }),
        );
        self.add_originals(&mut clips, fine - 2, numbers);

        let (textures, places) = distinct(&skin.mesh.materials);
        let mut materials: Vec<_> = skin
            .mesh
            .materials
            .iter()
            .zip(places)
            .zip(0..)
            .filter(|((material, _), _)| material.is_visible())
            .collect();
        materials.sort_by_cached_key(|((material, _), _)| Coverage::of(material));
        let mut corners = vec![Vec::new(); skin.mesh.materials.len()];
        for triangle in skin.mesh.triangles.iter() {
            corners[triangle.material as usize]
                .extend(triangle.vertices.into_iter().zip(triangle.uvs));
        }
        let material =
            |((material, texture), index): ((&skinning::Material, Option<usize>), usize)| {
                let uvs = corners[index]
                    .iter()
                    .filter(|_| texture.is_some())
                    .flat_map(|&(_, uv)| skin.mesh.uvs[uv as usize].to_array());
                let uvs = numbers.add(12, uvs);
                let vertices =
                    numbers.add(0, corners[index].iter().map(|&(vertex, _)| vertex as f32));
                json!({
                    "color": material.color,
                    "opacity": material.opacity,
                    "texture": texture,
                    "vertices": vertices,
                    "uvs": uvs,
                })
            };
        let images: Vec<_> =
            textures.iter().map(|texture| BASE64_STANDARD.encode(png(texture))).collect();
        json!({
            "title": self.title,
            "facts": self.facts,
            "nodes": skin.nodes.iter().map(|node| json!({
                "name": node.name,
                "parent": node.parent,
            })).collect::<Vec<_>>(),
            "parts": parts,
            "clips": clips,
            "materials": materials.into_iter().map(material).collect::<Vec<_>>(),
            "textures": images,
            "heat": HEAT,
            "kinds": PART_KINDS,
        })
    }

    /// Gives each clip the offsets from the skin to the original, at some frames from its first to
    /// its last.
    fn add_originals(&self, clips: &mut [Value], bits: i32, numbers: &mut Numbers) {
        let skin = self.skin;
        let player = Player::new(self.skin);
        let stride =
            (skin.timeline().count() * skin.mesh.vertex_count).div_ceil(ORIGINAL_VERTICES).max(1);
        let Some(original) = self.original else { return };
        let mut first = 0;
        for (clip, described) in skin.clips.iter().zip(&mut *clips) {
            let sample = |frame: usize| {
                let offsets: Vec<_> = original(first + frame)
                    .into_iter()
                    .zip(player.play(&clip.frames[frame]).positions)
                    .map(|(wanted, found)| wanted - found)
                    .collect();
                json!({
                    "frame": frame,
                    "offsets": numbers.vectors(bits, &offsets, skin.metres_per_unit),
                })
            };
            described["originals"] = (0..clip.frames.len())
                .filter(|frame| frame % stride == 0 || frame + 1 == clip.frames.len())
                .map(sample)
                .collect();
            first += clip.frames.len();
        }
        if let Some(rest) = clips.last_mut() {
            rest["originals"] = json!([]);
        }
    }
}
