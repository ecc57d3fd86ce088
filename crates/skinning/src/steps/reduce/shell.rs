//! A clean, symmetric shell within a budget of triangles, with the look baked on if that is wanted.

use glam::Vec3;

use super::collapse::Collapser;
use super::looks::Looks;
use super::mirror::{self, Mirror};
use super::sheet::{Sheet, Side};
use super::{ReduceError, normals, seen, settle};

use crate::steps::bake::{Original, bake};
use crate::{Deformer, Distances, Mesh, Ranges, Rig, Triangle};

/// How much more the head counts, since that is where people look.
const HEAD: f32 = 25.0;

/// Settings for [`shell`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShellOptions {
    /// The most triangles.
    pub triangles: usize,
    /// Bakes the look into at most so many materials, with a small texture or vertex colours each.
    /// Without it, the rig's own materials and UVs are kept.
    pub bake: Option<usize>,
}

impl ShellOptions {
    /// At most so many triangles, and no baking.
    pub fn new(triangles: usize) -> Self {
        Self { triangles, bake: None }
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

/// The mesh with both its halves.
struct Unfolded {
    mesh: Mesh,
    /// For each vertex, the rig's two that it moves as, and its place.
    vertices: Vec<([u32; 2], Vec3)>,
    /// For each triangle that is the image of another, that one.
    images: Vec<Option<usize>>,
    /// For each vertex, the sheet's.
    origins: Vec<u32>,
}

fn unfold(sheet: &Sheet, mirror: &Mirror, looks: Option<&Looks>) -> Unfolded {
    let mut whole = Unfolded {
        mesh: Mesh::default(),
        vertices: Vec::new(),
        images: Vec::new(),
        origins: Vec::new(),
    };
    let mut numbers = vec![[None; 2]; sheet.sides.len()];
    for face in &sheet.faces {
        let first = whole.images.len();
        for side in 0..sheet.copies(&face.triangle) {
            let mut triangle =
                looks.map_or(face.triangle, |looks| looks.restore(face.triangle, side));
            triangle.polygon = whole.images.len() as u32;
            triangle.vertices = triangle.vertices.map(|vertex| {
                let (sources, place) =
                    (sheet.sources[vertex as usize], sheet.rest()[vertex as usize]);
                let is_image = side == 1 && sheet.sides[vertex as usize] == Side::Half;
                *numbers[vertex as usize][usize::from(is_image)].get_or_insert_with(|| {
                    let image = || {
                        (sources.map(|source| mirror.twins[source as usize]), mirror.reflect(place))
                    };
                    whole.vertices.push(if is_image { image() } else { (sources, place) });
                    whole.origins.push(vertex);
                    whole.vertices.len() as u32 - 1
                })
            });
            if side == 1 {
                triangle.normals =
                    triangle.normals.map(|normals| normals.map(|normal| normal.with_x(-normal.x)));
                triangle = turned_over(triangle);
            }
            whole.mesh.triangles.push(triangle);
            whole.images.push((side == 1).then_some(first));
        }
    }
    whole.mesh.vertex_count = whole.vertices.len();
    whole
}

/// The same corners, the other way round.
pub(crate) fn turned_over(mut triangle: Triangle) -> Triangle {
    triangle.vertices.swap(1, 2);
    triangle.uvs.swap(1, 2);
    triangle.colors.swap(1, 2);
    triangle.normals.iter_mut().for_each(|normals| normals.swap(1, 2));
    triangle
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
    let (budget, rest) = (options.triangles, deformer.rest());
    let mut source = super::visible(&deformer.rig().mesh);
    let bounds = source.bounds(rest);
    let size = bounds[0].distance(bounds[1]);
    let is_within = source.triangles.len() <= budget;
    // A shape that is empty or not finite is left for the fit to refuse.
    if (is_within && options.bake.is_none()) || !size.is_normal() {
        let mut rig = deformer.rig().clone();
        if rig.mesh.triangles.len() > budget {
            rig.mesh = source;
        }
        return Ok(Shell {
            errors: vec![0.0; rig.mesh.vertex_count],
            rig,
            error: Distances::default(),
        });
    }
    let normals = source.corner_normals(rest, rest);
    for (triangle, &corners) in source.triangles.iter_mut().zip(normals.as_chunks().0) {
        triangle.normals = Some(corners);
    }
    let exposure = seen::exposure(&source, rest);
    let mut sheet = super::sheet(deformer, ranges, &source, &exposure, HEAD);
    let mut mirror = Mirror { x: 0.0, twins: Vec::new() };
    let (mut looks, mut error, mut errors) =
        (None, Distances::default(), vec![0.0; sheet.sides.len()]);
    let mut reach = 5e-3 * size;
    if !is_within {
        mirror = mirror::find(&mut sheet, bounds);
        if options.bake.is_some() {
            reach = reach.max(sheet.detail_reach(budget));
            sheet.close_hollows(budget);
            sheet.drop_details(budget);
            sheet.close_holes(budget);
            sheet.drop_layers();
            sheet
                .faces
                .iter_mut()
                .for_each(|face| (face.triangle.uvs, face.triangle.material) = ([0; 3], 0));
        } else {
            looks = Some(Looks::number(&mut sheet, &source, rest, &mirror));
        }
        mirror::halve(&mut sheet, &mirror, size, |from, to, way| {
            looks.as_mut().map_or(0, |looks| looks.between(from, to, way))
        });
        sheet.drop_loose_pieces(budget);
        let samples = settle::samples(&sheet);
        let original = settle::Surface::new(&sheet);
        sheet.faces = Collapser::new(&sheet).run(budget);
        if sheet.count() > budget {
            return Err(ReduceError { least: sheet.count() });
        }
        settle::settle(&mut sheet, &samples, &original, mirror.x);
        let found = settle::matches(&sheet, &samples);
        normals::take(&mut sheet, &samples, &found);
        (error, errors) = settle::errors(&sheet, &samples, &found);
    }
    let Unfolded { mut mesh, vertices, images, origins } = unfold(&sheet, &mirror, looks.as_ref());
    if let Some(most) = options.bake {
        let positions: Vec<_> = vertices.iter().map(|&(_, place)| place).collect();
        let in_head = deformer.head().map(|head| deformer.carried_by(head));
        let in_head: Vec<_> = vertices
            .iter()
            .map(|([source, _], _)| {
                in_head.as_ref().is_some_and(|carried| carried[*source as usize])
            })
            .collect();
        let original = Original::new(&source, rest, &exposure, reach.max(2.5 * error.p99));
        bake(&mut mesh, &positions, &images, &in_head, &original, most);
    } else {
        (mesh.uvs, mesh.materials) =
            (looks.map(|looks| looks.uvs()).unwrap_or_default(), source.materials);
    }
    let errors = origins.iter().map(|&vertex| errors[vertex as usize]).collect();
    Ok(Shell { rig: deformer.with_mesh(mesh, &vertices), error, errors })
}
