//! The settings of twist, joint, smooth scale and magnet channels.

use glam::{Affine3A, Vec3};
use skinning::{Capsule, Combine};

use super::vocabulary::AS_MORPH;
use super::{Block, Reader, Row};
use crate::Code;
use crate::source::Name;

#[derive(Clone, Default)]
pub(crate) struct ZoneDef {
    /// The `otherActor`, or a magnet channel's `deformerProp`.
    pub other: Option<Name>,
    pub center: Option<Vec3>,
    pub twist: [f32; 2],
    /// A joint's `angles`, or the `smoothZones`.
    pub stops: [f32; 4],
    /// From `sphereMatsRaw`. A list of `zones` takes its place.
    pub spheres: Option<[Capsule; 2]>,
    pub listed: Option<Vec<(Combine, FalloffDef)>>,
    pub no_bulge: bool,
    /// Positive then negative, left then right.
    pub bulges: [[f32; 2]; 2],
    pub magnet_zones: Vec<Name>,
}

#[derive(Clone)]
pub(crate) enum FalloffDef {
    Between([Capsule; 2]),
    Map(Name),
}

impl Reader<'_> {
    pub(super) fn zone_setting(&mut self, zone: &mut ZoneDef, row: &mut Row) {
        match row.keyword {
            "otheractor" | "deformerprop" => zone.other = self.actor_name(row),
            "center" => zone.center = self.numbers(row).map(Vec3::from),
            "startpt" => zone.twist[0] = self.number(row).unwrap_or_default(),
            "endpt" => zone.twist[1] = self.number(row).unwrap_or_default(),
            "angles" | "smoothzones" => zone.stops = self.numbers(row).unwrap_or_default(),
            "spherematsraw" => {
                zone.spheres = self.matrices(row).map(|pair| pair.map(Capsule::ellipsoid))
            }
            "dobulge" => zone.no_bulge = self.flag(row) == Some(false),
            "addzone" => zone.magnet_zones.push(self.zone_name(row)),
            "zones" => {
                let listed = zone.listed.insert(Vec::new());
                self.block(row, |reader, row| listed.extend(reader.listed_zone(row)));
            }
            "posbulgeleft" => zone.bulges[0][0] = self.number(row).unwrap_or_default(),
            "posbulgeright" => zone.bulges[0][1] = self.number(row).unwrap_or_default(),
            "negbulgeleft" => zone.bulges[1][0] = self.number(row).unwrap_or_default(),
            "negbulgeright" => zone.bulges[1][1] = self.number(row).unwrap_or_default(),
            "jointmult" if row.statement.numbers() == Some([1.0]) => {}
            _ => self.pass_over(Block::Channel, row),
        }
    }

    /// One of Poser 9's zones, if it is active. What `math` and a capsule's sizes mean is our
    /// reading.
    fn listed_zone(&mut self, row: &Row) -> Option<(Combine, FalloffDef)> {
        let mut active = true;
        let mut combine = Combine::Multiply;
        let mut map = None;
        let mut shapes = [Capsule::ellipsoid(Affine3A::IDENTITY); 2];
        self.block(row, |reader, row| match row.keyword {
            "active" => active = reader.flag(row) != Some(false),
            "mapname" => map = Some(reader.name(row)),
            "math" => match &*row.statement.rest().to_ascii_lowercase() {
                b"multiply" | b"mult" | b"0" => combine = Combine::Multiply,
                b"add" | b"1" => combine = Combine::Add,
                b"replace" | b"2" => combine = Combine::Replace,
                _ => reader.unsupported("an unknown way to combine zones", AS_MORPH, row),
            },
            "spherematsraw" | "matrices" => shapes
                .iter_mut()
                .zip(reader.matrices(row).into_iter().flatten())
                .for_each(|(shape, matrix)| shape.matrix = matrix),
            keyword => {
                let (shape, size) = keyword
                    .strip_prefix("in")
                    .map_or((1, keyword.strip_prefix("out")), |size| (0, Some(size)));
                let sizes = match size {
                    Some("lenl" | "lenr") => &mut shapes[shape].lengths,
                    Some("cylradl" | "cylradr") => &mut shapes[shape].radii,
                    Some("capradl" | "capradr") => &mut shapes[shape].caps,
                    _ => return,
                };
                sizes[usize::from(keyword.ends_with('r'))] =
                    reader.number(row).unwrap_or_default().abs();
            }
        });
        let falloff = match row.keyword {
            "spherezone" | "capsulezone" => FalloffDef::Between(shapes),
            "weightmapzone" => FalloffDef::Map(map?),
            _ => return None,
        };
        active.then_some((combine, falloff))
    }

    /// Eight rows of four numbers, after the keyword or in its block: the inner matrix, then the
    /// outer.
    fn matrices(&mut self, row: &mut Row) -> Option<[Affine3A; 2]> {
        let mut inside = row.statement.children();
        let lines = if row.statement.has_block() { &mut inside } else { &mut *row.after };
        let mut rows = [[0.0; 3]; 8];
        for numbers in &mut rows {
            let line = lines.next();
            let mut words = line.map(|line| line.words());
            let Some([Some(x), Some(y), Some(z)]) =
                words.as_mut().map(|words| [(); 3].map(|()| words.next_number()))
            else {
                let place = line.map_or(row.place(), |line| row.place().to(line));
                self.report.error(
                    Code::BadNumber,
                    &place,
                    "a pair of zone matrices needs eight rows of four numbers",
                    "restore the row, or remove the zone",
                );
                return None;
            };
            *numbers = [x, y, z];
        }
        Some([0, 1].map(|half| Affine3A::from_cols_array_2d(&rows.as_chunks().0[half])))
    }
}
