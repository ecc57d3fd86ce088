//! The rules that span records. Sizes and tags are checked while reading.

mod envelope;
mod hierarchy;
mod surface;

use std::fmt::{Display, Write};

use crate::framing::Record;
use crate::{Fault, FaultKind, MAX_FAULTS, NONE, Niff, Word};

impl Niff<'_> {
    /// Every index that points at nothing, loop, number that is not finite and broken rule.
    pub fn validate(&self) -> Vec<Fault> {
        let mut checker =
            Checker { file: self, path: Vec::new(), byte_offset: 0, faults: Vec::new() };
        checker.scene();
        checker.objs();
        checker.chains();
        checker.loops();
        checker.animation();
        checker.groups();
        checker.shapes();
        checker.tri_groups();
        checker.materials();
        checker.envelopes();
        checker.faults
    }
}

struct Checker<'f> {
    file: &'f Niff<'f>,
    /// The record being checked. It is spelled out only when there is a fault.
    path: Vec<(&'static str, Option<usize>)>,
    byte_offset: usize,
    faults: Vec<Fault>,
}

impl<'f> Checker<'f> {
    fn record<'a, R: Record<'a>>(
        &mut self,
        step: (&'static str, Option<usize>),
        record: &R,
        check: impl FnOnce(&mut Self),
    ) {
        if record.framing().damaged {
            return;
        }
        let outer = std::mem::replace(&mut self.byte_offset, record.framing().byte_offset);
        self.path.push(step);
        if !record.is_finite() && self.faults.len() < MAX_FAULTS {
            let fault = Fault::new(
                FaultKind::Value,
                self.byte_offset,
                "it holds a number that is not finite",
            );
            self.faults.push(Fault { not_finite: true, ..fault.within(self.path()) });
        }
        check(self);
        self.path.pop();
        self.byte_offset = outer;
    }

    fn each<'r, 'a, R: Record<'a>>(
        &mut self,
        name: &'static str,
        records: &'r [R],
        mut check: impl FnMut(&mut Self, &'r R),
    ) {
        for (index, record) in records.iter().enumerate() {
            self.record((name, Some(index)), record, |checker| check(checker, record));
        }
    }

    fn each_packed<'a, R: Record<'a>>(
        &mut self,
        name: &'static str,
        records: impl Iterator<Item = Result<R, Fault>>,
        mut check: impl FnMut(&mut Self, &R),
    ) {
        for (index, record) in records.enumerate() {
            match record {
                Ok(record) => {
                    self.record((name, Some(index)), &record, |checker| check(checker, &record))
                }
                Err(fault) => {
                    self.faults.push(fault.within(format_args!("{}.{name}[{index}]", self.path())))
                }
            }
        }
    }

    /// The index of the record being checked.
    fn this(&self) -> u32 {
        self.path.last().and_then(|(_, index)| *index).map_or(NONE, |index| index as u32)
    }

    fn path(&self) -> String {
        let mut path = String::new();
        for (name, index) in &self.path {
            let _ = write!(path, "{}{name}", if path.is_empty() { "" } else { "." });
            let _ = index.map(|index| write!(path, "[{index}]"));
        }
        path
    }

    fn fault(&mut self, kind: FaultKind, message: impl Display) {
        if self.faults.len() < MAX_FAULTS {
            self.faults
                .push(Fault::new(kind, self.byte_offset, message.to_string()).within(self.path()));
        }
    }

    fn rule(&mut self, kept: bool, message: impl Display) {
        if !kept {
            self.fault(FaultKind::Value, message);
        }
    }

    /// `index` must name one of `count` things.
    fn required(&mut self, field: &str, index: u32, count: usize) {
        match index {
            NONE => self.fault(
                FaultKind::Reference,
                format_args!("{field} is none, but must name one of {count}"),
            ),
            _ if index as usize >= count => {
                self.fault(
                    FaultKind::Reference,
                    format_args!("{field} is {index}, but there are only {count}"),
                );
            }
            _ => {}
        }
    }

    fn optional(&mut self, field: &str, index: u32, count: usize) {
        if index != NONE {
            self.required(field, index, count);
        }
    }

    fn links(&mut self, field: &str, links: &[Word], count: usize) {
        for link in links.iter() {
            self.required(field, link.get(), count);
        }
    }

    fn name(&mut self, index: u32) {
        self.optional("the name index", index, self.file.names.len());
    }

    fn external(&mut self, file: u32, name: u32) {
        let names = &self.file.external_names;
        self.required("the external file name index", file, names.len());
        self.required("the external obj name index", name, names.len());
        let has_directory =
            names.text(file).is_some_and(|text| text.iter().any(|byte| b"/\\:".contains(byte)));
        self.rule(!has_directory, "an external file name must not hold directories");
    }
}
