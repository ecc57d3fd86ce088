//! The OBJ writer.

use std::io::{self, Write};

use super::Obj;

impl Obj {
    /// Writes OBJ text that [`Self::parse`] reads back. Blanks in a group's name become `_`.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for [x, y, z] in &self.positions {
            writeln!(out, "v {x} {y} {z}")?;
        }
        for [u, v] in &self.uvs {
            writeln!(out, "vt {u} {v}")?;
        }
        for run in &self.runs {
            out.write_all(b"g")?;
            for group in run.groups.iter() {
                write_name(out, group, |byte| byte <= b' ')?;
            }
            if !run.material.is_empty() {
                out.write_all(b"\nusemtl")?;
                write_name(out, &run.material, |byte| byte < b' ')?;
            }
            for face in run.faces.clone() {
                out.write_all(b"\nf")?;
                for corner in self.corners_of(face) {
                    write!(out, " {}", corner.vertex + 1)?;
                    corner.uv.map_or(Ok(()), |uv| write!(out, "/{}", uv + 1))?;
                }
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

fn write_name(out: &mut impl Write, name: &[u8], forbidden: impl Fn(u8) -> bool) -> io::Result<()> {
    out.write_all(b" ")?;
    out.write_all(
        &name.iter().map(|&byte| if forbidden(byte) { b'_' } else { byte }).collect::<Vec<_>>(),
    )
}
