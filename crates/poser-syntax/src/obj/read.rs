//! The OBJ reader.

use std::borrow::Cow;

use super::{Corner, MAX_ELEMENTS, Obj, Run};
use crate::scan::find;
use crate::words::{Words, is_blank};
use crate::{Problem, ProblemKind, Span};

const BAD_NUMBER: (ProblemKind, &str, &str) = (
    ProblemKind::BadNumber,
    "this line lacks a coordinate, or one is not a number",
    "write finite numbers with a decimal point, such as `v 0.1 -2 3e-4`",
);
const BAD_CORNER: (ProblemKind, &str, &str) = (
    ProblemKind::BadIndex,
    "this face has a corner that is not a vertex number",
    "write each corner as `7`, `7/3` or `7/3/7`, counting from 1",
);
const MISSING_VERTEX: (ProblemKind, &str, &str) = (
    ProblemKind::BadIndex,
    "this face names a vertex or texture vertex that the file does not have",
    "the file may be cut short, or have lost `v` or `vt` lines",
);

/// About the least text that a real file has for each corner of a face.
const BYTES_PER_CORNER: usize = 24;

impl Obj {
    /// Reads OBJ text. Statements other than `v`, `vt`, `f`, `g` and `usemtl` are passed over, and
    /// so are faces of fewer than three corners.
    ///
    /// # Errors
    /// At the first coordinate or corner that cannot be read, since every later number depends on it.
    /// Also past [`MAX_ELEMENTS`].
    pub fn parse(text: &[u8]) -> Result<Self, Problem> {
        crate::parse::check_size(text)?;
        let mut reader = Reader::default();
        // Growing the longest list would copy it.
        reader.obj.corners.reserve((text.len() / BYTES_PER_CORNER).min(MAX_ELEMENTS));
        let mut at = Problem::skip_byte_order_mark(text)?;
        let problem =
            |(kind, message, hint): (_, &str, _), span| Problem::new(kind, span, message, hint);
        while at < text.len() {
            let (line, end) = next_line(text, at);
            reader.line(&line, at..end).map_err(|fault| problem(fault, at..end))?;
            if reader.size() > MAX_ELEMENTS {
                let message = format!(
                    "the geometry is past the limit of {MAX_ELEMENTS} vertices and corners of faces"
                );
                return Err(Problem::new(ProblemKind::Limit, at..end, message, "split the mesh"));
            }
            at = end + 1;
        }
        let Reader { obj, highest, .. } = reader;
        match highest
            .into_iter()
            .zip([obj.positions.len(), obj.uvs.len()])
            .find(|((used, _), count)| used > count)
        {
            Some(((_, span), _)) => Err(problem(MISSING_VERTEX, span)),
            None => Ok(obj),
        }
    }
}

/// The line at `start` and where it ends. A face whose line ends in a backslash goes on.
#[inline]
fn next_line(text: &[u8], start: usize) -> (Cow<'_, [u8]>, usize) {
    let end_of = |from: usize| from + find(&text[from..], b"\r\n");
    let mut end = end_of(start);
    let mut line = Cow::Borrowed(&text[start..end]);
    // Only faces: a Shift-JIS name may end in the same byte.
    while line.ends_with(b"\\") && line.trim_ascii_start().starts_with(b"f") && end < text.len() {
        let next = end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        end = end_of(next);
        line.to_mut().pop();
        line.to_mut().push(b' ');
        line.to_mut().extend_from_slice(&text[next..end]);
    }
    (line, end)
}

#[derive(Default)]
struct Reader {
    obj: Obj,
    /// The groups and material of the next face.
    current: Run,
    run_started: bool,
    /// Whoever uses a run reads its names, so they count toward the limit each time.
    name_bytes: usize,
    /// For vertices, then texture vertices: how many the faces need, and the line that needs most.
    highest: [(usize, Span); 2],
}

impl Reader {
    fn size(&self) -> usize {
        let Obj { positions, uvs, corners, .. } = &self.obj;
        positions.len() + uvs.len() + corners.len() + self.name_bytes / 16
    }

    #[inline]
    fn line(
        &mut self,
        line: &[u8],
        span: Span,
    ) -> Result<(), (ProblemKind, &'static str, &'static str)> {
        let mut words = Words::new(line, line.len());
        match words.next().unwrap_or_default() {
            b"v" | b"V" => {
                let mut next = || words.next_number().ok_or(BAD_NUMBER);
                self.obj.positions.push([next()?, next()?, next()?]);
            }
            b"vt" | b"VT" => {
                let u = words.next_number().ok_or(BAD_NUMBER)?;
                let v = if words.remainder().is_empty() {
                    0.0
                } else {
                    words.next_number().ok_or(BAD_NUMBER)?
                };
                self.obj.uvs.push([u, v]);
            }
            b"f" | b"F" | b"fo" => self.face(words.remainder(), span).ok_or(BAD_CORNER)?,
            b"g" | b"G" => {
                self.current.groups = words
                    .take_while(|word| word != b"#")
                    .take(MAX_ELEMENTS)
                    .map(<[u8]>::to_vec)
                    .collect();
                self.run_started = false;
            }
            keyword if keyword.eq_ignore_ascii_case(b"usemtl") => {
                self.current.material = words.remainder().trim_ascii_end().into();
                self.run_started = false;
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn face(&mut self, mut rest: &[u8], span: Span) -> Option<()> {
        let obj = &mut self.obj;
        let (start, mut needs) = (obj.corners.len(), [0; 2]);
        while !matches!(rest, [] | [b'#', ..]) && obj.corners.len() <= MAX_ELEMENTS {
            let vertex = index(&mut rest, obj.positions.len())?;
            let mut uv = None;
            if let [b'/', more @ ..] = rest {
                rest = more;
                if matches!(rest, [b'-' | b'0'..=b'9', ..]) {
                    uv = Some(index(&mut rest, obj.uvs.len())?);
                }
            }
            while let [b'/' | b'-' | b'0'..=b'9', more @ ..] = rest {
                rest = more;
            }
            rest.first().is_none_or(|&byte| is_blank(byte)).then_some(())?;
            rest = rest.trim_ascii_start();
            needs = [
                needs[0].max(vertex as usize + 1),
                needs[1].max(uv.map_or(0, |uv| uv as usize + 1)),
            ];
            obj.corners.push(Corner { vertex, uv });
        }
        for (highest, need) in self.highest.iter_mut().zip(needs) {
            if need > highest.0 {
                *highest = (need, span.clone());
            }
        }
        if obj.corners.len() < start + 3 {
            obj.corners.truncate(start);
            return Some(());
        }
        let face = obj.faces.len() as u32;
        obj.faces.push(start as u32..obj.corners.len() as u32);
        match obj.runs.last_mut() {
            Some(run) if self.run_started => run.faces.end += 1,
            _ => {
                let Run { groups, material, .. } = &self.current;
                self.name_bytes +=
                    material.len() + groups.iter().map(|name| name.len() + 1).sum::<usize>();
                obj.runs.push(Run { faces: face..face + 1, ..self.current.clone() });
            }
        }
        self.run_started = true;
        Some(())
    }
}

/// Reads an index that counts from 1, or back from `count` if it is negative.
#[inline]
fn index(rest: &mut &[u8], count: usize) -> Option<u32> {
    let backward = rest.first() == Some(&b'-');
    *rest = &rest[usize::from(backward)..];
    let mut value = 0u32;
    while let [digit @ b'0'..=b'9', more @ ..] = *rest {
        value = value.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?;
        *rest = more;
    }
    let forward = value.checked_sub(1)?;
    if backward { (count as u32).checked_sub(value) } else { Some(forward) }
}
