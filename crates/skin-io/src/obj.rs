//! One frame of a skin as Wavefront OBJ.

pub mod mtl;

use std::io::{self, Write};

use skinning::{Posed, Skin};

/// Writes `posed`, a frame of `skin`, with every position times `scale`. For its materials,
/// see [`mtl`].
///
/// # Errors
/// Those of `out`, or if the skin is not valid.
pub fn write(skin: &Skin, posed: &Posed, scale: f32, out: &mut impl Write) -> io::Result<()> {
    skin.validate().map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
    // OBJ has one colour for a vertex, after its position.
    let mut colors = Vec::new();
    for triangle in
        skin.mesh.triangles.iter().filter(|triangle| triangle.colors != skinning::Triangle::WHITE)
    {
        colors.resize(posed.positions.len(), [u8::MAX; 3]);
        (0..3).for_each(|at| colors[triangle.vertices[at] as usize] = triangle.colors[at]);
    }
    for (at, [x, y, z]) in
        posed.positions.iter().map(|&position| (position * scale).to_array()).enumerate()
    {
        match colors.get(at).map(|color| color.map(|part| f32::from(part) / 255.0)) {
            Some([red, green, blue]) => {
                writeln!(out, "v {x} {y} {z} {red:.3} {green:.3} {blue:.3}")?
            }
            None => writeln!(out, "v {x} {y} {z}")?,
        }
    }
    for uv in &skin.mesh.uvs {
        writeln!(out, "vt {} {}", uv.x, uv.y)?;
    }
    for normal in &posed.normals {
        writeln!(out, "vn {:.4} {:.4} {:.4}", normal.x, normal.y, normal.z)?;
    }
    let names = mtl::names(&skin.mesh.materials);
    for run in skin.mesh.triangles.chunk_by(|a, b| (a.material, a.piece) == (b.material, b.piece)) {
        if skin.mesh.pieces.len() > 1 {
            writeln!(out, "g {}", group_name(&skin.mesh.pieces[run[0].piece as usize]))?;
        }
        writeln!(out, "usemtl {}", names[run[0].material as usize])?;
        for triangle in run {
            let [a, b, c] = triangle.vertices.map(|index| index + 1);
            let [at, bt, ct] = triangle.uvs.map(|index| index + 1);
            writeln!(out, "f {a}/{at}/{a} {b}/{bt}/{b} {c}/{ct}/{c}")?;
        }
    }
    Ok(())
}

/// A space would start the name of a second group, and a backslash join two lines.
fn group_name(piece: &str) -> String {
    piece.replace(
        |letter: char| letter.is_whitespace() || letter.is_control() || letter == '\\',
        "_",
    )
}
