//! Materials: the old settings, and the plain cases of a shader tree.

use super::vocabulary::AS_IMAGE;
use super::{Block, File, Reader, Row};
use crate::Code;

#[derive(Clone, Default)]
pub(crate) struct MaterialDef {
    pub name: String,
    pub place: Option<crate::source::Place>,
    pub color: Option<[f32; 3]>,
    /// Inferred: it is added whatever the lights, so it is emission.
    pub ambient: Option<[f32; 3]>,
    pub transparency: Option<f32>,
    /// The inner `None` is `NO_MAP`, which takes a map away.
    pub color_map: Option<Option<File>>,
    pub transparency_map: Option<Option<File>>,
}

impl MaterialDef {
    pub fn overlay(&mut self, over: &Self) {
        self.color = over.color.or(self.color);
        self.ambient = over.ambient.or(self.ambient);
        self.transparency = over.transparency.or(self.transparency);
        self.color_map = over.color_map.clone().or(self.color_map.take());
        self.transparency_map = over.transparency_map.clone().or(self.transparency_map.take());
    }
}

#[derive(Default)]
struct ShaderNode {
    kind: String,
    name: String,
    inputs: Vec<ShaderInput>,
}

#[derive(Default)]
struct ShaderInput {
    name: String,
    value: Option<[f32; 3]>,
    node: Option<String>,
    file: Option<File>,
}

impl ShaderNode {
    fn input(&self, names: &[&str]) -> Option<&ShaderInput> {
        self.inputs.iter().find(|input| names.contains(&&*input.name))
    }

    /// Black if a node feeds it, since the value then only tints that node.
    fn ambient(&self) -> Option<[f32; 3]> {
        let plain =
            |input: &ShaderInput| if input.node.is_some() { Some([0.0; 3]) } else { input.value };
        let color = plain(self.input(&["Ambient_Color"])?)?;
        let [strength, ..] = self.input(&["Ambient_Value"]).and_then(plain).unwrap_or_default();
        Some(color.map(|part| part * strength))
    }
}

impl Reader<'_> {
    pub(super) fn material(&mut self, row: &Row) -> MaterialDef {
        let mut material = MaterialDef {
            name: self.name(row).text,
            place: Some(row.place()),
            ..MaterialDef::default()
        };
        let mut shaded = MaterialDef::default();
        self.block(row, |reader, row| match row.keyword {
            "kdcolor" => material.color = reader.numbers(row),
            "kacolor" => material.ambient = reader.numbers(row),
            "tmax" => material.transparency = reader.number(row),
            "texturemap" => material.color_map = Some(reader.map(row)),
            "transparencymap" => material.transparency_map = Some(reader.map(row)),
            "bumpmap" | "reflectionmap" => drop(reader.map(row)),
            "shadertree" => shaded = reader.shader_tree(row),
            _ => reader.pass_over(Block::Material, row),
        });
        material.overlay(&shaded);
        material
    }

    fn map(&mut self, row: &Row) -> Option<File> {
        (!matches!(row.statement.rest(), b"" | b"NO_MAP"))
            .then(|| self.file(row, 1, Code::MissingTexture))
    }

    fn shader_tree(&mut self, row: &Row) -> MaterialDef {
        let mut nodes = Vec::new();
        self.block(row, |reader, row| {
            nodes.extend((row.keyword == "node").then(|| reader.shader_node(row)))
        });
        let Some(root) =
            nodes.iter().find(|node| matches!(&*node.kind, "poser" | "PhysicalSurface"))
        else {
            return MaterialDef::default();
        };
        let mut image = |input: &ShaderInput| {
            let Some(name) = &input.node else { return Some(None) };
            let node = nodes.iter().find(|node| node.name == *name && node.kind == "image_map");
            if node.is_none() {
                self.unsupported("a shader node other than an image map", AS_IMAGE, row);
            }
            let moved = |node: &ShaderNode| {
                let usual =
                    [("U_Scale", 1.0), ("V_Scale", 1.0), ("U_Offset", 0.0), ("V_Offset", 0.0)];
                usual.iter().any(|&(name, usual)| {
                    node.input(&[name])
                        .and_then(|input| input.value)
                        .is_some_and(|[value, ..]| value != usual)
                })
            };
            if node.is_some_and(moved) {
                self.unsupported("a tiled or shifted image map", AS_IMAGE, row);
            }
            node.map(|node| node.input(&["Image_Source"]).and_then(|source| source.file.clone()))
        };
        let diffuse = root.input(&["Diffuse_Color", "Color"]);
        let transparency = root.input(&["Transparency_Max", "Transparency"]);
        let strength = root
            .input(&["Diffuse_Value"])
            .and_then(|input| input.value)
            .map_or(1.0, |[value, ..]| value);
        let material = MaterialDef {
            name: String::new(),
            place: None,
            // With no diffuse light, the colour comes from nodes that we do not read.
            color: diffuse
                .and_then(|input| input.value)
                .filter(|_| strength > 0.0)
                .map(|color| color.map(|part| part * strength)),
            ambient: root.ambient(),
            transparency: transparency.and_then(|input| input.value).map(|[value, ..]| value),
            color_map: diffuse.and_then(&mut image),
            transparency_map: transparency.and_then(&mut image),
        };
        if root.input(&["Displacement"]).is_some_and(|input| input.node.is_some()) {
            self.unsupported("displacement", AS_IMAGE, row);
        }
        material
    }

    fn shader_node(&mut self, row: &Row) -> ShaderNode {
        let kind = row.statement.words().nth(1).unwrap_or_default().escape_ascii().to_string();
        let mut node =
            ShaderNode { kind, name: self.name_at(row.place(), 2).text, inputs: Vec::new() };
        self.block(row, |reader, row| {
            if row.keyword != "nodeinput" {
                return;
            }
            let mut input = ShaderInput { name: reader.name(row).text, ..ShaderInput::default() };
            reader.block(row, |reader, row| match row.keyword {
                "value" => {
                    input.value = row
                        .statement
                        .numbers()
                        .or_else(|| reader.number(row).map(|value| [value; 3]))
                }
                "node" => input.node = Some(reader.name(row).text).filter(|name| name != "NO_NODE"),
                "file" => input.file = reader.map(row),
                _ => {}
            });
            node.inputs.push(input);
        });
        node
    }
}
