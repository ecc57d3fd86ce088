//! A skin as the bytes of a file, and those bytes as a reader finds them.

use packed_format::{Packed, rom};
use poser_figure::{Code, Severity};
use skin_io::obj::mtl;
use skin_io::{glb, niff, packed};
use skinning::{Part, Player, SameSkeleton, Skin};

use crate::input::{beside, stem};
use crate::profile::{CONSOLE_COORDINATE, Writer};
use crate::stage::Built;
use crate::{Error, Finding, Job, PackedCost, Step, losses, numbers};

/// A skin as a file.
#[derive(Default)]
pub(crate) struct Encoded {
    pub bytes: Vec<u8>,
    pub beside: Vec<(String, Vec<u8>)>,
    /// For each vertex that a reader finds, the skin's.
    pub vertices: Vec<u32>,
    pub largest_coordinate: Option<f32>,
    pub texture_bytes: Option<usize>,
    pub packed: Option<PackedCost>,
    pub base_scale: Option<u32>,
}

/// The skin's vertices as NIFF lists them: those of full parts, then weighted ones, then tables.
fn in_niff_order(skin: &Skin) -> Vec<u32> {
    let mut kinds: [Vec<u32>; 3] = Default::default();
    let mut vertices = 0..;
    for part in &skin.parts {
        let kind = match part {
            Part::Full(..) => 0,
            Part::Weighted(_) => 1,
            Part::Morph(..) => 2,
        };
        kinds[kind].extend(vertices.by_ref().take(part.vertex_count()));
    }
    kinds.concat()
}

impl Job {
    pub(crate) fn fault(&self, error: skin_io::Error) -> Error {
        Error::of_skin_io(&self.path, error)
    }

    fn name(&self) -> String {
        self.options.name.clone().unwrap_or_else(|| stem(&self.path))
    }

    /// The file uses the nodes of the job's skeleton, if it has one.
    pub(crate) fn encode(&self, skin: &Skin) -> Result<Encoded, Error> {
        self.options.step(Step::Writing)?;
        let skin = &numbers::without_denormals(skin);
        let encoded = match self.profile.writer {
            Writer::Niff => self.niff(skin)?,
            Writer::Gltf => self.glb(skin)?,
            Writer::Obj => self.obj(skin)?,
            Writer::Packed if self.profile.boot_block => self.rom(skin)?,
            Writer::Packed => self.packed(skin)?,
        };
        if let Some(largest) = encoded.largest_coordinate {
            self.check_coordinates(largest)?;
        }
        Ok(encoded)
    }

    /// A NIFF input that needs no change, in today's format.
    pub(crate) fn upgraded(&self) -> Result<Option<Encoded>, Error> {
        let (Writer::Niff, Some(bytes)) = (self.profile.writer, &self.source.untouched_niff) else {
            return Ok(None);
        };
        let upgraded = niff::upgrade(bytes, &mut |name| beside(&self.path, name, &mut Vec::new()));
        Ok(Some(Encoded {
            bytes: upgraded.map_err(|error| self.fault(error))?,
            ..Encoded::default()
        }))
    }

    pub(crate) fn humanoid_names(&self, skin: &Skin) -> Result<Vec<String>, Error> {
        let map = crate::motions::read_map(&self.options)?;
        // Retargeting has checked each line, and some may be for the motion.
        let unknown =
            if self.matches().is_empty() { skin.unknown_aliases(&map) } else { Vec::new() };
        for name in unknown {
            let message =
                format!("the map's `{name}` is no joint of the figure, and no standard name");
            let hint =
                "write lines such as `joint7 = LeftLowerArm`; `sinew info --json` lists the joints";
            let path = self.options.map.as_ref().unwrap_or(&self.path);
            self.warn_once(Finding::warning(Code::NoMatch.name(), path, message, hint));
        }
        let hint = "leave out --humanoid, or name the joints in a --map file, \
                    with lines such as `joint7 = LeftLowerArm`";
        skin.humanoid_names(&map)
            .map_err(|error| Finding::error(Code::NoMatch.name(), &self.path, error, hint).into())
    }

    fn glb(&self, skin: &Skin) -> Result<Encoded, Error> {
        let name = self.name();
        let mut options = glb::Options::default();
        options.name = &name;
        options.units_per_metre = self.profile.units_per_metre;
        options.tiny3d = self.profile.fast64;
        let names = self.options.humanoid.then(|| self.humanoid_names(skin)).transpose()?;
        options.node_names = names.as_deref();
        options.aim_bones = self.options.humanoid || self.source.has_aimed_bones;
        let written = glb::write(skin, &options).map_err(|error| self.fault(error))?;
        Ok(Encoded {
            bytes: written.bytes,
            beside: written.images,
            vertices: written.vertices,
            base_scale: self.profile.fast64.then(|| self.base_scale(skin)).transpose()?,
            ..Encoded::default()
        })
    }

    /// The largest power of two by which tiny3d's importer can multiply lengths.
    fn base_scale(&self, skin: &Skin) -> Result<u32, Error> {
        let reach = numbers::tiny3d_reach_metres(skin) * self.profile.units_per_metre;
        if reach > CONSOLE_COORDINATE {
            return Err(self.too_large(reach).into());
        }
        Ok(1 << ((CONSOLE_COORDINATE / reach) as u32).max(1).ilog2())
    }

    fn niff(&self, skin: &Skin) -> Result<Encoded, Error> {
        let name = self.name();
        let mut options = niff::Options::default();
        options.name = &name;
        options.units_per_metre = self.profile.units_per_metre;
        options.skeleton = self.skeleton.as_ref().map(|(name, baked)| (name.as_str(), &baked.skin));
        let written = niff::write(skin, &options).map_err(|error| self.fault(error))?;
        if let Some(legal) = &written.skeleton_file {
            let message = "NIFF allows no spaces or accents in the name of the skeleton's file";
            self.warn(Finding::warning(
                "niff-external",
                &self.path,
                message,
                format!("for other readers than sinew, rename it to {legal}"),
            ));
        }
        Ok(Encoded {
            bytes: written.bytes,
            vertices: in_niff_order(skin),
            largest_coordinate: Some(written.largest_coordinate),
            texture_bytes: Some(written.texture_bytes),
            ..Encoded::default()
        })
    }

    /// Unless a scale was asked for, it takes a smaller one if some frame would pass 16 bits.
    fn packed(&self, skin: &Skin) -> Result<Encoded, Error> {
        let usual = self.profile.units_per_metre;
        if let Some((name, lender)) = &self.skeleton {
            self.check_proportions(name, &lender.skin);
            return self.packed_at(skin, usual, Some(&lender.bytes));
        }
        // A packed input that keeps its nodes keeps them to the bit, and so plays the same clips.
        let own = if self.as_it_is().is_some() { self.source.packed.as_deref() } else { None };
        let mut encoded = self.packed_at(skin, usual, own)?;
        if own.is_some() && encoded.largest_coordinate.unwrap_or_default() > CONSOLE_COORDINATE {
            encoded = self.packed_at(skin, usual, None)?;
        }
        let largest = encoded.largest_coordinate.unwrap_or_default();
        if self.options.scale.is_some() || largest <= CONSOLE_COORDINATE {
            return Ok(encoded);
        }
        let metres = largest / usual;
        let Some(scale) = numbers::round_scale(CONSOLE_COORDINATE / metres) else {
            return Ok(encoded);
        };
        let message = format!(
            "the scale is {scale} units to a metre, not {usual}, so that the console's 16 bits \
             hold a vertex {metres:.1} m from the origin"
        );
        let hint = "--height resizes the character, and --on-the-spot takes out a clip's travel";
        self.warn(Finding::note("budget", &self.path, message, hint));
        self.packed_at(skin, scale, None)
    }

    fn check_proportions(&self, name: &str, lender: &Skin) {
        let Ok(same) = SameSkeleton::new(lender, self.source.rig()) else { return };
        if let Some(joint) = same.misplaced() {
            let message = format!(
                "`{joint}` rests elsewhere in {name}, so the character takes that one's proportions"
            );
            let hint = "look at it in `sinew view`; \
                        without --skeleton it keeps its own, and needs its own clips";
            self.warn(Finding::warning(Code::NoMatch.name(), &self.path, message, hint));
        }
    }

    fn packed_at(
        &self,
        skin: &Skin,
        units_per_metre: f32,
        skeleton: Option<&[u8]>,
    ) -> Result<Encoded, Error> {
        let mut options = packed::Options::default();
        options.units_per_metre = units_per_metre;
        options.skeleton = skeleton.map(Vec::from);
        options.cache = self.options.cache.unwrap_or(options.cache);
        let written = packed::write(skin, &options).map_err(|error| match error {
            skin_io::Error::Limit(message) => Finding::error(
                "budget",
                &self.path,
                message,
                "lower --triangles, or write fewer or shorter clips",
            )
            .into(),
            error => self.fault(error),
        })?;
        if let Some(loss) = losses::crowded_morphs(&self.path, &written.crowded_morphs) {
            self.warn_once(loss);
        }
        let file = Packed::parse(&written.bytes).map_err(|fault| self.fault(fault.into()))?;
        let (texture_bytes, packed) =
            (Some(file.texels.len()), Some(PackedCost::of(&file, written.bytes.len())));
        Ok(Encoded {
            bytes: written.bytes,
            vertices: written.vertices,
            largest_coordinate: Some(written.largest_coordinate),
            texture_bytes,
            packed,
            ..Encoded::default()
        })
    }

    fn rom(&self, skin: &Skin) -> Result<Encoded, Error> {
        let (name, packed) = (self.name(), self.packed(skin)?);
        let mut options = rom::Options::default();
        options.title = &name;
        options.boot = self.options.boot.unwrap_or_default();
        let bytes =
            rom::write(&packed.bytes, &options).map_err(|fault| self.fault(fault.into()))?;
        Ok(Encoded { bytes, ..packed })
    }

    /// An input that has units of its own keeps them, unless others are asked for.
    fn obj(&self, skin: &Skin) -> Result<Encoded, Error> {
        let posed = Player::new(skin).play(&crate::frame(skin, self.options.frame)?);
        let keeps_units =
            self.source.has_own_units && self.options.scale.or(self.options.height).is_none();
        let scale =
            if keeps_units { 1.0 } else { self.profile.units_per_metre * skin.metres_per_unit };
        if !posed.positions.iter().all(|&position| (position * scale).is_finite()) {
            return Err(self.fault(skin_io::Error::NotFinite));
        }
        let beside = mtl::with_images(&skin.mesh.materials, &self.name());
        let mut bytes = mtl::reference(&beside[0].0).into_bytes();
        skin_io::obj::write(skin, &posed, scale, &mut bytes)
            .map_err(|error| self.fault(skin_io::Error::Unsupported(error.to_string())))?;
        Ok(Encoded { bytes, beside, ..Encoded::default() })
    }

    fn check_coordinates(&self, found: f32) -> Result<(), Error> {
        let Some(largest) = self.profile.largest_coordinate else { return Ok(()) };
        if found <= largest {
            return Ok(());
        }
        if self.profile.refuses_large_coordinates {
            return Err(self.too_large(found).into());
        }
        self.warn(Finding { severity: Severity::Warning, ..self.too_large(found) });
        Ok(())
    }

    /// The error for a coordinate past 16 bits, with the remedy.
    fn too_large(&self, found: f32) -> Finding {
        let message =
            format!("a coordinate is {found:.0}, which does not fit the console's 16 bits");
        let scale = (self.profile.units_per_metre * CONSOLE_COORDINATE / found).floor();
        let hint: String = match &self.skeleton {
            _ if scale < 1.0 => {
                "look for a huge number in a joint's origin, in a clip or in the mesh".into()
            }
            Some((name, _)) => format!("write {name} again with --scale {scale:.0} or less"),
            None => {
                format!("give --scale {scale:.0} or less, or resize the character with --height")
            }
        };
        Finding::error("budget", &self.path, message, hint)
    }

    /// What a reader finds in the file that was written from `built`.
    pub(crate) fn read_back(&self, encoded: &Encoded, built: &Built) -> Result<Built, Error> {
        let mut skeleton = |_: &str| {
            Ok(self.skeleton.as_ref().map(|(_, baked)| baked.bytes.clone()).unwrap_or_default())
        };
        let skin = match self.profile.writer {
            Writer::Niff => niff::read(&encoded.bytes, &mut skeleton).map(|mut loaded| {
                loaded.skin.drop_idle_nodes(|node| !loaded.shape_nodes.contains(&(node as u32)));
                loaded.skin
            }),
            Writer::Gltf => glb::read(&encoded.bytes),
            Writer::Packed if self.profile.boot_block => {
                packed::read(rom::packed_in(&encoded.bytes).unwrap_or_default())
            }
            Writer::Packed => packed::read(&encoded.bytes),
            Writer::Obj => {
                return Err(Error::Usage(
                    "an .obj file holds one frame, and cannot be scored or played".into(),
                ));
            }
        };
        let sources = encoded.vertices.iter().map(|&vertex| built.sources[vertex as usize]);
        Ok(Built { skin: skin.map_err(|error| self.fault(error))?, sources: sources.collect() })
    }
}
