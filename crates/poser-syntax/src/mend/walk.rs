//! Reads an outline by the grammar, line by line, up to the first fault.

use super::outline::Outline;
use super::{BlockKind, Fault, Placement};
use crate::MAX_NESTING;
use crate::tree::Mark;

/// Where a walk could not go on.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub fault: Fault,
    /// The line that could not be taken, or the number of lines at the end of the file.
    pub at: usize,
    /// The line to blame.
    pub culprit: usize,
}

/// What speaks against a reading, short of a fault.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Doubts {
    /// Plain lines that the grammar has elsewhere, though they are indented as if they belong.
    pub misplaced: u32,
    /// Lines that are not indented as their neighbours are.
    pub uneven: u32,
}

#[derive(Clone)]
struct Block {
    kind: BlockKind,
    /// Its `{`, or the line that an added one is indented like.
    brace: Option<usize>,
    owner: Option<usize>,
    /// The indentation of its first statement and of its latest.
    widths: Option<[usize; 2]>,
    /// Whether Poser may write it with nothing inside.
    may_stay_empty: bool,
}

#[derive(Clone)]
pub(super) struct Walk {
    blocks: Vec<Block>,
    /// The last line, if it is a statement and so may get a block.
    statement: Option<(usize, Placement)>,
    name_lines: u8,
    /// Whether a plain line can be a fault.
    is_strict: bool,
    pub doubts: Doubts,
}

impl Walk {
    pub fn strict() -> Self {
        Self { is_strict: true, ..Self::of_blocks() }
    }

    pub fn of_blocks() -> Self {
        let doubts = Doubts::default();
        Self { blocks: Vec::new(), statement: None, name_lines: 0, is_strict: false, doubts }
    }

    /// Walks on from a line to the end of the file.
    pub fn run(mut self, outline: &Outline, from: usize) -> Result<Doubts, Stop> {
        let end = outline.lines.len();
        (from..end).try_for_each(|line| self.step(outline, line))?;
        self.end_statement(end)?;
        if self.blocks.is_empty() {
            Ok(self.doubts)
        } else {
            Err(Stop { fault: Fault::Unclosed, at: end, culprit: end - 1 })
        }
    }

    pub fn step(&mut self, outline: &Outline, at: usize) -> Result<(), Stop> {
        let line = &outline.lines[at];
        match line.mark {
            Mark::Statement => self.take_statement(outline, at),
            Mark::Open => self.open(outline, at, Some(at)),
            Mark::Close => {
                let block = self.close(at)?;
                let opened_at = block.brace.map_or(0, |brace| outline.lines[brace].width);
                self.doubts.uneven += u32::from(line.starts_its_line() && line.width != opened_at);
                Ok(())
            }
        }
    }

    /// Takes a `{` that the text lacks before a line, if one can have been there. Returns the line
    /// that it is indented like.
    pub fn add_open(&mut self, outline: &Outline, before: usize) -> Option<Option<usize>> {
        let next = outline.lines.get(before)?;
        let model = match self.statement {
            None if before == 0 => None,
            Some((owner, placement)) if !self.blocks.is_empty() => {
                let is_deeper =
                    next.mark == Mark::Statement && next.width > outline.lines[owner].width;
                if !matches!(
                    (placement, is_deeper),
                    (Placement::Block(_), _) | (Placement::Either(_), true)
                ) {
                    return None;
                }
                Some(if outline.braces_are_inset { before } else { owner })
            }
            _ => return None,
        };
        self.open(outline, before, model).ok()?;
        // A keyword that has lost its whole block is not mended with an empty one.
        self.blocks.last_mut()?.may_stay_empty = false;
        Some(model)
    }

    /// The same for a `}`.
    pub fn add_close(&mut self, before: usize) -> Option<Option<usize>> {
        let block = self.close(before).ok()?;
        (block.widths.is_some() || block.may_stay_empty).then_some(block.brace)
    }

    fn end_statement(&mut self, at: usize) -> Result<(), Stop> {
        match self.statement.take() {
            Some((culprit, Placement::Block(_))) if !self.blocks.is_empty() => {
                Err(Stop { fault: Fault::NoBlock, at, culprit })
            }
            _ => Ok(()),
        }
    }

    fn take_statement(&mut self, outline: &Outline, at: usize) -> Result<(), Stop> {
        self.end_statement(at)?;
        if self.name_lines > 0 {
            self.name_lines -= 1;
            self.statement = Some((at, Placement::Line));
            return Ok(());
        }
        self.name_lines = outline.name_lines(at);
        let Some(block) = self.blocks.last_mut() else {
            // Prose may stand outside the outer block.
            self.doubts.misplaced += 1;
            self.statement = Some((at, outline.placement(BlockKind::OUTER, at)));
            return Ok(());
        };
        let (line, placement) = (&outline.lines[at], outline.placement(block.kind, at));
        let is_inside = match block.owner {
            Some(owner) => line.width > outline.lines[owner].width,
            None => outline.is_indented,
        };
        let [first, latest] = block.widths.unwrap_or([line.width; 2]);
        block.widths = Some([first, line.width]);
        self.doubts.uneven += u32::from(
            line.starts_its_line() && outline.is_indented && !(is_inside && line.width == latest),
        );
        self.statement = Some((at, placement));
        if placement == Placement::Misplaced {
            self.doubts.misplaced += 1;
            if self.is_strict && !(is_inside && line.width == first) {
                return Err(Stop { fault: Fault::Misplaced, at, culprit: at });
            }
        }
        Ok(())
    }

    fn open(&mut self, outline: &Outline, at: usize, brace: Option<usize>) -> Result<(), Stop> {
        let is_outer = self.blocks.is_empty();
        self.name_lines = 0;
        let (kind, owner, may_stay_empty) = match self.statement.take() {
            Some((culprit, Placement::Block(_))) if is_outer => {
                return Err(Stop { fault: Fault::Misplaced, at, culprit });
            }
            _ if is_outer => (BlockKind::OUTER, None, false),
            Some((owner, Placement::Block(kind))) => (kind, Some(owner), true),
            Some((owner, Placement::Either(kind))) => (kind, Some(owner), false),
            Some((culprit, Placement::Misplaced)) => {
                return Err(Stop { fault: Fault::Misplaced, at, culprit });
            }
            _ => return Err(Stop { fault: Fault::StrayBlock, at, culprit: at }),
        };
        if self.blocks.len() == MAX_NESTING {
            return Err(Stop { fault: Fault::StrayBlock, at, culprit: at });
        }
        if let Some((owner, brace)) = owner.zip(brace) {
            let [owner, brace] = [owner, brace].map(|line| &outline.lines[line]);
            let is_inset = brace.width > owner.width;
            self.doubts.uneven +=
                u32::from(brace.starts_its_line() && is_inset != outline.braces_are_inset);
        }
        self.blocks.push(Block { kind, brace, owner, widths: None, may_stay_empty });
        Ok(())
    }

    fn close(&mut self, at: usize) -> Result<Block, Stop> {
        self.end_statement(at)?;
        self.name_lines = 0;
        self.blocks.pop().ok_or(Stop { fault: Fault::Unopened, at, culprit: at })
    }
}
