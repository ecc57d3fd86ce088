//! What each target can hold. This is the one place that knows formats and presets apart.

use skin_io::{glb, niff};
use skinning::{FitOptions, Positions};

use crate::{Error, Format, Kind, Options, Preset};

/// The console holds coordinates in 16 bits.
pub(crate) const CONSOLE_COORDINATE: f32 = 32767.0;
const CONSOLE_TRIANGLES: usize = 1500;
const CONSOLE_MATERIALS: usize = 4;
const CONSOLE_NODE_CEILING: usize = 64;

/// What a target can hold, and its default budgets. Every step asks this, and none asks the format.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Whether a vertex may have a position for each of its nodes, and be in tables.
    pub positions: Positions,
    /// Whether it has morph targets.
    pub targets: bool,
    /// Whether it has morphs that a game pays for, and so only those that are chosen or turned.
    pub chosen_morphs: bool,
    /// Whether its clips have events.
    pub events: bool,
    /// Whether each copy's normal must be a unit vector.
    pub unit_normals: bool,
    /// The most nodes that can move one vertex.
    pub most_influences: usize,
    /// The default scale.
    pub units_per_metre: f32,
    /// The largest coordinate that its reader can hold, if there is one.
    pub largest_coordinate: Option<f32>,
    /// Whether a coordinate past that is an error, and not a warning.
    pub refuses_large_coordinates: bool,
    /// Whether the mesh needs nodes of its own, which count against the budget.
    pub shape_nodes: bool,
    /// Whether it can use the nodes of another file.
    pub external_nodes: bool,
    /// Whether materials carry Fast64 data, with small images beside the file.
    pub fast64: bool,
    /// Whether other files go beside it.
    pub files_beside: bool,
    /// Whether it holds a JPEG file as it is.
    pub jpeg: bool,
    /// Whether its bones can take humanoid names and axes.
    pub humanoid: bool,
    /// Whether it starts with a boot block.
    pub boot_block: bool,
    /// Whether its triangles are in batches that fit a vertex cache.
    pub vertex_cache: bool,
    /// The budget of helper nodes, if it is below the fit's default.
    pub helpers: Option<usize>,
    /// The budget of nodes to a vertex, if it is below the fit's default.
    pub influences: Option<usize>,
    /// The budget of triangles.
    pub triangles: Option<usize>,
    /// The budget of nodes.
    pub nodes: Option<usize>,
    /// How far that may rise, if folding joints would be plain to see.
    pub node_ceiling: Option<usize>,
    /// The budget of materials, if the look is baked.
    pub bake: Option<usize>,
    pub(crate) writer: Writer,
    /// Whether it holds one posed frame, and no skin.
    pub(crate) still: bool,
    /// Whether each texture must fit the console's texture memory.
    pub(crate) texture_memory: bool,
    pub(crate) materials: MaterialSupport,
}

/// The code that turns a skin into a target's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    Niff,
    Gltf,
    Obj,
    Packed,
}

/// Which properties of a material a target holds, besides its colour, opacity and texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MaterialSupport {
    pub sidedness: bool,
    /// A texture that is clamped along both axes.
    pub clamp: bool,
    /// Any other wrap.
    pub wrap: bool,
    pub filter: bool,
    pub emission: bool,
    pub unlit: bool,
}

impl MaterialSupport {
    const ALL: Self = Self {
        sidedness: true,
        clamp: true,
        wrap: true,
        filter: true,
        emission: true,
        unlit: true,
    };
    const OBJ: Self = Self { sidedness: false, wrap: false, filter: false, ..Self::ALL };
}

impl Profile {
    /// The profile of a format, with a preset's budgets.
    ///
    /// # Errors
    /// If the preset is for another format.
    pub fn new(format: Format, preset: Option<Preset>) -> Result<Self, Error> {
        let envelope = Self {
            positions: Positions::PerNode,
            targets: false,
            chosen_morphs: false,
            events: false,
            unit_normals: true,
            most_influences: FitOptions::MAX_INFLUENCES,
            units_per_metre: niff::UNITS_PER_METRE,
            largest_coordinate: Some(CONSOLE_COORDINATE),
            refuses_large_coordinates: false,
            shape_nodes: true,
            external_nodes: false,
            fast64: false,
            files_beside: false,
            jpeg: false,
            humanoid: false,
            boot_block: format == Format::Z64,
            vertex_cache: matches!(format, Format::Snw | Format::Z64),
            helpers: None,
            influences: None,
            triangles: None,
            nodes: None,
            node_ceiling: None,
            bake: None,
            writer: Writer::Niff,
            still: false,
            texture_memory: true,
            materials: MaterialSupport::ALL,
        };
        let plain = match format {
            Format::Nif => Self { external_nodes: true, ..envelope },
            Format::Obj => Self {
                writer: Writer::Obj,
                still: true,
                texture_memory: false,
                materials: MaterialSupport::OBJ,
                files_beside: true,
                ..envelope
            },
            // It has no shape nodes, but keeps room for them so that it holds the same fit as NIFF.
            Format::Snw | Format::Z64 => Self {
                writer: Writer::Packed,
                chosen_morphs: true,
                events: true,
                unit_normals: false,
                ..envelope
            },
            Format::Glb => Self {
                writer: Writer::Gltf,
                texture_memory: false,
                positions: Positions::Shared,
                targets: true,
                jpeg: true,
                humanoid: true,
                // A helper stays behind when only its joint is turned, and targets do its work.
                helpers: Some(0),
                most_influences: glb::INFLUENCES,
                units_per_metre: 1.0,
                largest_coordinate: None,
                shape_nodes: false,
                ..envelope
            },
        };
        let console = Self {
            triangles: Some(CONSOLE_TRIANGLES),
            bake: Some(CONSOLE_MATERIALS),
            refuses_large_coordinates: true,
            ..plain.clone()
        };
        match (preset, format) {
            (Some(Preset::N64), _) | (None, Format::Snw | Format::Z64) => Ok(Self {
                influences: Some(2),
                nodes: Some(32),
                node_ceiling: Some(CONSOLE_NODE_CEILING),
                ..console
            }),
            (None, _) => Ok(plain),
            (Some(Preset::Tiny3d), Format::Glb) => Ok(Self {
                targets: false,
                most_influences: 1,
                fast64: true,
                texture_memory: true,
                files_beside: true,
                jpeg: false,
                helpers: None,
                influences: Some(1),
                nodes: Some(64),
                ..console
            }),
            (Some(Preset::Tiny3d), _) => {
                Err(Error::Usage("--preset tiny3d writes a .glb file".into()))
            }
        }
    }

    /// The profile for some options, with their budgets and scale in place of its own.
    ///
    /// # Errors
    /// If they ask for what the target cannot hold, or contradict each other.
    pub fn of(options: &Options) -> Result<Self, Error> {
        let own = Self::new(options.format, options.preset)?;
        let most = own.most_influences;
        let borrows = options.skeleton.is_some();
        let (lender, is_packed) =
            (options.skeleton.as_deref().map(Kind::of), own.writer == Writer::Packed);
        let faults = [
            (
                options.influences.is_some_and(|wanted| wanted > most),
                format!("this target takes at most --influences {most}"),
            ),
            (
                borrows && !own.external_nodes && !is_packed,
                "--skeleton writes a .nif, .snw or .z64 file".into(),
            ),
            (lender == Some(Kind::Gltf) && !is_packed, "--skeleton takes a .nif file".into()),
            (
                borrows && is_packed && lender != Some(Kind::Packed),
                "for this output, --skeleton takes a .snw file".into(),
            ),
            (
                borrows && !is_packed && !options.animate.is_empty(),
                "with --skeleton the animation is the skeleton's; give examples with --fit".into(),
            ),
            (
                borrows && options.scale.is_some(),
                "with --skeleton the scale is the skeleton's".into(),
            ),
        ];
        if let Some((_, message)) = faults.into_iter().find(|(found, _)| *found) {
            return Err(Error::Usage(message));
        }
        Ok(Self {
            units_per_metre: options.scale.unwrap_or(own.units_per_metre),
            refuses_large_coordinates: own.refuses_large_coordinates && !options.is_format_assumed,
            influences: options.influences.or(own.influences),
            helpers: options.helpers.or(own.helpers),
            triangles: options.triangles.or(own.triangles),
            nodes: options.nodes.or(own.nodes),
            node_ceiling: if options.nodes.is_some() { None } else { own.node_ceiling },
            bake: options.bake.or(own.bake).filter(|&most| most > 0),
            ..own
        })
    }
}
