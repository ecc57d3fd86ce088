//! A clean, symmetric shell within a budget of triangles, with its colours baked on if that is wanted.

use glam::Vec3;

use super::attributes::AttributeTable;
use super::collapse::Collapser;
use super::morphs::{self, Morphed};
use super::sheet::Sheet;
use super::source::Source;
use super::symmetry::{self, Symmetry};
use super::unfold::Unfolded;
use super::{ReduceError, lift, mend, normals, pieces, poses, settle, sides};
use crate::steps::bake::{Canvas, Original, Variant, bake, layers};
use crate::{Deformer, DialId, Distances, Mesh, Ranges, Rig};

/// A bake searches for the original at least this share of the figure's size from the shell,
const LEAST_REACH: f32 = 5e-3;
/// and at least so many times the distance that 99% of it is within.
const ERROR_REACH: f32 = 2.5;

/// Settings for [`shell`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShellOptions {
    /// The most triangles.
    pub triangles: usize,
    /// Bakes the rig's colours into at most so many materials, with a small texture or vertex colours each.
    /// Without it, the rig's own materials and UVs are kept.
    pub bake: Option<usize>,
    /// How many more materials a bake may make, with no more textures, for what is translucent, unlit,
    /// glowing, an outline or two-sided.
    pub spare_materials: usize,
    /// The dials whose morphs are to survive. A bake also paints those of the face as
    /// [expressions](crate::Expression).
    pub morphs: Vec<DialId>,
}

impl ShellOptions {
    /// At most so many triangles, and no baking.
    pub fn new(triangles: usize) -> Self {
        Self { triangles, bake: None, spare_materials: 0, morphs: Vec::new() }
    }
}

/// The result of [`shell`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shell {
    /// The rig with its new mesh. Its vertices are numbered anew.
    pub rig: Rig,
    /// From the part of the original that can be seen to the shell, at rest.
    pub error: Distances,
    /// For each of its vertices, the RMS of that around it.
    pub errors: Vec<f32>,
}

/// Reduces the deformer's rig. What has a mirror image stays symmetric, and normals come from the
/// original. A mesh that is within the budget keeps its shape.
///
/// # Errors
/// If no surface would be left.
pub fn shell(
    deformer: &Deformer,
    ranges: &Ranges,
    options: &ShellOptions,
) -> Result<Shell, ReduceError> {
    let mesh = &deformer.rig().mesh;
    let linings = mesh.vertex_count;
    if mesh.triangles.len() > options.triangles
        && let Some((mesh, sources)) = mend::unweld_linings(mesh)
    {
        let anchor = |&source: &u32| ([source; 2], deformer.rest()[source as usize]);
        let rig = deformer.with_mesh(mesh, &sources.iter().map(anchor).collect::<Vec<_>>());
        let layered = Deformer::new(&rig).expect("a new mesh leaves a rig consistent");
        return shell_of_layers(&layered, ranges, options, linings);
    }
    shell_of_layers(deformer, ranges, options, linings)
}

/// [`shell`], of a rig whose linings have vertices of their own, numbered from `linings` on.
fn shell_of_layers(
    deformer: &Deformer,
    ranges: &Ranges,
    options: &ShellOptions,
    linings: usize,
) -> Result<Shell, ReduceError> {
    let mesh = &deformer.rig().mesh;
    let mut visible = Mesh { triangles: mesh.visible().copied().collect(), ..mesh.clone() };
    let [low, high] = visible.bounds(deformer.rest());
    let size = low.distance(high);
    let shapes = poses::shapes(deformer, ranges);
    if visible.triangles.len() > options.triangles && size.is_normal() {
        mend::weld_cracks(&mut visible, &shapes, size, linings);
        mend::drop_doubles(&mut visible);
    }
    if let Some(most) = options.bake
        && size.is_normal()
    {
        let most = most.saturating_add(options.spare_materials);
        layers::assign(&mut visible, deformer.rest(), most.saturating_sub(1));
    }
    let is_within = visible.triangles.len() <= options.triangles;
    // A shape that is empty or not finite is left for the fit to refuse.
    if (is_within && options.bake.is_none()) || !size.is_normal() {
        return Ok(unreduced(deformer.rig(), visible, options.triangles));
    }
    let source = Source::new(deformer, visible);
    let morphs = morphs::morphed(deformer, &options.morphs);
    let mut sheet = source.sheet(deformer, shapes, sides::of_vertices(deformer, ranges));
    sheet.shapes.extend(morphs::shapes(&morphs, source.rest));
    let mut reduction = Reduction::new(&source, sheet, size, options);
    if !is_within {
        reduction.group_pieces();
        reduction.find_symmetry();
        match options.bake {
            Some(_) => reduction.leave_details_to_the_bake(),
            None => reduction.number_attributes(),
        }
        reduction.halve();
        reduction.simplify()?;
    }
    let mut whole = reduction.unfold();
    if !is_within {
        pieces::assign(&mut whole.mesh, &whole.positions, &source, options.bake.is_none());
        lift::lift(&mut whole, &source, reduction.bake_reach(), reduction.error.p99);
    }
    if let Some(most) = options.bake {
        whole.mesh = reduction.bake(&whole, &morphs, most);
    }
    Ok(reduction.finish(deformer, whole))
}

/// The rig as it is, or with only its `visible` triangles if the others break the budget.
fn unreduced(rig: &Rig, visible: Mesh, budget: usize) -> Shell {
    let mut rig = rig.clone();
    if rig.mesh.triangles.len() > budget {
        rig.mesh = visible;
    }
    Shell { errors: vec![0.0; rig.mesh.vertex_count], rig, error: Distances::default() }
}

/// What the steps of [`shell`] hand on to one another.
struct Reduction<'a> {
    source: &'a Source<'a>,
    options: &'a ShellOptions,
    /// The diagonal of the box around the source.
    size: f32,
    sheet: Sheet,
    symmetry: Symmetry,
    /// None if they are baked.
    attributes: Option<AttributeTable>,
    /// How far from the shell the source may lie, even if the error is small.
    reach: f32,
    error: Distances,
    /// For each of the sheet's vertices.
    errors: Vec<f32>,
}

impl<'a> Reduction<'a> {
    fn new(source: &'a Source<'a>, sheet: Sheet, size: f32, options: &'a ShellOptions) -> Self {
        Self {
            source,
            options,
            size,
            symmetry: Symmetry::NONE,
            attributes: None,
            reach: LEAST_REACH * size,
            error: Distances::default(),
            errors: vec![0.0; sheet.sides.len()],
            sheet,
        }
    }

    fn group_pieces(&mut self) {
        for face in &mut self.sheet.faces {
            face.triangle.piece = self.source.mesh.group(&face.triangle);
        }
    }

    fn find_symmetry(&mut self) {
        let bounds = self.source.mesh.bounds(self.source.rest);
        self.symmetry = symmetry::find(&mut self.sheet, bounds);
    }

    /// Takes out what will be painted on, and the borders between materials and UVs.
    fn leave_details_to_the_bake(&mut self) {
        let (sheet, budget) = (&mut self.sheet, self.options.triangles);
        let materials = &self.source.mesh.materials;
        sheet.drop_coats();
        let under_skins =
            sheet.wrap(&self.source.carriers, materials, budget, self.symmetry.mirror.x);
        self.reach = self.reach.max(under_skins);
        self.reach = self.reach.max(sheet.detail_reach(budget));
        sheet.close_hollows(budget);
        sheet.drop_details(budget);
        sheet.drop_straps(budget);
        sheet.hold_overlaps(sheet.detail_reach(budget));
        sheet.close_holes(budget);
        sheet.drop_layers(materials);
        for face in &mut sheet.faces {
            (face.triangle.uvs, face.triangle.material) = ([0; 3], 0);
        }
    }

    fn number_attributes(&mut self) {
        let Source { mesh, rest, tree, .. } = self.source;
        self.attributes =
            Some(AttributeTable::number(&mut self.sheet, mesh, rest, tree, self.symmetry.mirror));
    }

    fn halve(&mut self) {
        symmetry::halve(&mut self.sheet, self.symmetry.mirror, self.size, |from, to, fraction| {
            self.attributes.as_mut().map_or(0, |table| table.between(from, to, fraction))
        });
    }

    /// Collapses edges down to the budget, and fits what is left to the surface as it was.
    fn simplify(&mut self) -> Result<(), ReduceError> {
        let (sheet, budget) = (&mut self.sheet, self.options.triangles);
        sheet.drop_loose_components(budget);
        let (faces, (samples, original)) = rayon::join(
            || Collapser::new(sheet).run(budget),
            || (settle::samples(sheet), settle::Surface::new(sheet)),
        );
        sheet.faces = faces;
        if sheet.count() > budget {
            return Err(ReduceError { least: sheet.count() });
        }
        settle::settle(sheet, &samples, &original, self.symmetry.mirror.x);
        let hits = settle::matches(sheet, &samples);
        normals::take(sheet, &samples, &hits);
        (self.error, self.errors) = settle::errors(sheet, &samples, &hits);
        Ok(())
    }

    fn unfold(&self) -> Unfolded {
        let mut whole = Unfolded::new(&self.sheet, &self.symmetry, self.attributes.as_ref());
        whole.mesh.pieces = self.source.mesh.pieces.clone();
        whole.mesh.apart = self.source.mesh.apart.clone();
        if let Some(attributes) = &self.attributes {
            whole.mesh.uvs = attributes.uvs();
            whole.mesh.materials = self.source.mesh.materials.clone();
        }
        whole
    }

    fn bake_reach(&self) -> f32 {
        self.reach.max(ERROR_REACH * self.error.p99)
    }

    fn bake(&self, whole: &Unfolded, morphs: &[Morphed], most_materials: usize) -> Mesh {
        let Source { mesh, tree, exposure, regions, rest, .. } = self.source;
        let variant = |morph: &Morphed| {
            let offset = |source: u32| morph.shape[source as usize] - rest[source as usize];
            let moved = |(place, [one, other]): (&Vec3, &[u32; 2])| {
                place + offset(*one).midpoint(offset(*other))
            };
            let shell = whole.positions.iter().zip(&whole.sources).map(moved).collect();
            Variant::new(&morph.name, mesh, [rest, &morph.shape], shell)
        };
        let expressions = morphs.iter().filter(|morph| morph.is_expression(rest, regions));
        let variants: Vec<_> = expressions.map(variant).collect();
        let reach = self.bake_reach();
        let regions: Vec<_> =
            whole.sources.iter().map(|&[source, _]| regions[source as usize]).collect();
        let canvas = Canvas {
            mesh: &whole.mesh,
            rest: &whole.positions,
            images: &whole.images,
            regions: &regions,
            original: &Original::new(mesh, tree, exposure, reach),
        };
        bake(&canvas, &variants, most_materials, self.options.spare_materials)
    }

    /// Hangs the new mesh on the deformer's rig.
    fn finish(self, deformer: &Deformer, whole: Unfolded) -> Shell {
        let Unfolded { mesh, positions, sources, origins, .. } = whole;
        let anchors: Vec<_> = sources.into_iter().zip(positions).collect();
        let errors = origins.iter().map(|&vertex| self.errors[vertex as usize]).collect();
        Shell { rig: deformer.with_mesh(mesh, &anchors), error: self.error, errors }
    }
}
