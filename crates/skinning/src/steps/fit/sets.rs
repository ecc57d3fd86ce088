//! The search for the few nodes that serve one vertex best.

use glam::DVec4;

use super::FitOptions;
use super::region::{Column, Trace};
use super::solve::{Member, Solution, Solver};
use crate::JointId;

/// A set of a region's columns, in rising order.
pub(super) type Set = Vec<usize>;

/// How often a full set may swap one node for another.
const SWAPS: usize = 2;

impl Solver {
    /// Solves for some of a region's columns and perhaps one more node.
    pub fn solve_set(
        &self,
        trace: &Trace,
        columns: &[Column],
        set: impl Iterator<Item = usize>,
        extra: Option<Member>,
    ) -> Solution {
        let mut members = [(&columns[0], DVec4::ZERO); FitOptions::MAX_INFLUENCES];
        let all = set.map(|index| (&columns[index], trace.moments[index])).chain(extra);
        let count = members.iter_mut().zip(all).map(|(slot, member)| *slot = member).count();
        self.solve(trace, &members[..count])
    }

    /// The error of `set` with `member`, and without the one at `out`.
    pub fn swap(
        &self,
        trace: &Trace,
        columns: &[Column],
        set: &[usize],
        out: Option<usize>,
        member: Member,
    ) -> f64 {
        self.solve_set(trace, columns, others(set, out), Some(member)).error
    }

    /// The best way to bring `member` into `set`: beside the rest if there is room, else in place
    /// of the one whose position is returned.
    pub fn bring_in(
        &self,
        trace: &Trace,
        columns: &[Column],
        set: &[usize],
        member: Member,
        most: usize,
    ) -> (f64, Option<usize>) {
        let without = |out: Option<usize>| (self.swap(trace, columns, set, out, member), out);
        if set.len() < most {
            return without(None);
        }
        (0..set.len())
            .map(|out| without(Some(out)))
            .fold((f64::INFINITY, None), |best, next| if next.0 < best.0 { next } else { best })
    }

    /// The best set, with its error, that one more of the `allowed` columns makes of `set`.
    pub fn best_addition(
        &self,
        trace: &Trace,
        columns: &[Column],
        set: &[usize],
        allowed: &[usize],
        most: usize,
    ) -> Option<(f64, Set)> {
        let judge = |&index: &usize| {
            let member = (&columns[index], trace.moments[index]);
            let (error, out) = self.bring_in(trace, columns, set, member, most);
            (error, out, index)
        };
        let tries = allowed.iter().filter(|index| !set.contains(index)).map(judge);
        let (error, out, index) = tries.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((error, swapped(set, out, index)))
    }

    /// Good sets of 1, 2 and more of the `allowed` columns, each with its error, until `enough`.
    pub fn search(
        &self,
        trace: &Trace,
        columns: &[Column],
        allowed: &[usize],
        most: usize,
        enough: f64,
    ) -> Vec<(f64, Set)> {
        let grown = |set: &[usize]| self.best_addition(trace, columns, set, allowed, most);
        let mut found: Vec<(f64, Set)> = Vec::new();
        while found.len() < most && found.last().is_none_or(|last| last.0 > enough) {
            let Some(mut best) = grown(found.last().map_or(&[], |last| &last.1)) else { break };
            for _ in (0..SWAPS).filter(|_| most > 1 && found.len() + 1 == most) {
                match grown(&best.1) {
                    Some(swapped) if swapped.0 < 0.99 * best.0 => best = swapped,
                    _ => break,
                }
            }
            found.push(best);
        }
        found
    }
}

/// `set` without the member at `out`.
fn others(set: &[usize], out: Option<usize>) -> impl Iterator<Item = usize> {
    set.iter().enumerate().filter(move |&(at, _)| Some(at) != out).map(|(_, &index)| index)
}

/// `set` without the member at `out`, and with `index`.
pub(super) fn swapped(set: &[usize], out: Option<usize>, index: usize) -> Set {
    let mut set: Set = others(set, out).chain([index]).collect();
    set.sort_unstable();
    set
}

/// The columns that are of use to a vertex that `joints` bend.
pub(super) fn allowed(columns: &[Column], joints: &[JointId]) -> Vec<usize> {
    let is_useful = |column: &&Column| column.joints.iter().any(|joint| joints.contains(joint));
    columns.iter().filter(is_useful).map(|column| column.index).collect()
}
