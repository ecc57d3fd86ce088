//! A region's short menu of node sets and tables, drawn up from what some of its vertices want.

use rayon::prelude::*;

use super::{Assigner, Choice, Chooser};

/// How many of a region's vertices propose node sets, and how many more for being far off.
const PROPOSERS: usize = 24;
const OUTLIERS: usize = 4;
/// A set joins the menu if it removes this share of the region's error.
const MENU_GAIN: f64 = 0.02;
const MENU_LENGTH: usize = 16;

impl Assigner<'_> {
    /// The first item is the owner alone.
    pub(super) fn menu(&self, choosers: &[Chooser]) -> Vec<Choice> {
        let bending: Vec<_> = choosers
            .iter()
            .filter(|chooser| chooser.trace.energy > self.problem.tolerance)
            .collect();
        let offered = self.offers(&bending);
        let costs = |judge: &&Chooser| {
            let area = self.problem.areas[judge.vertex as usize].sqrt();
            let errors = self.errors(judge, &offered).into_iter().zip(&offered);
            errors.map(|(error, choice)| area * self.cost(choice, error)).collect::<Vec<_>>()
        };
        let costs: Vec<_> = panel(&bending, 3 * PROPOSERS).par_iter().map(costs).collect();

        let mut menu = vec![Choice::Nodes(vec![0])];
        let mut paid: Vec<_> = costs.iter().map(|costs| costs[0]).collect();
        while menu.len() < MENU_LENGTH {
            let gain = |at: usize| {
                let saved =
                    costs.iter().zip(&paid).map(|(costs, paid)| (paid - costs[at]).max(0.0));
                (saved.sum::<f64>(), at)
            };
            let least = self.thrift() * MENU_GAIN * paid.iter().sum::<f64>();
            let best = (0..offered.len()).map(gain).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, at)) = best.filter(|&(gain, _)| gain > least) else { break };
            for (paid, costs) in paid.iter_mut().zip(&costs) {
                *paid = paid.min(costs[at]);
            }
            menu.push(offered[at].clone());
        }
        menu
    }

    /// A coarse mesh has single vertices that need a set of their own, and proposers may pass them by.
    /// `errors` has each vertex's for each item, and grows with the menu.
    pub(super) fn serve_outliers(
        &self,
        choosers: &[Chooser],
        menu: &mut Vec<Choice>,
        errors: &mut [Vec<f64>],
    ) {
        let problem = self.problem;
        let least = |errors: &[f64]| {
            errors.iter().copied().fold(f64::INFINITY, f64::min).max(problem.tolerance)
        };
        let mut paid: Vec<_> = (0..choosers.len())
            .map(|at| (problem.areas[choosers[at].vertex as usize] * least(&errors[at]), at))
            .collect();
        let total: f64 = paid.iter().map(|(paid, _)| paid).sum();
        paid.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (paid, at) in
            paid.into_iter().take(OUTLIERS).filter(|(paid, _)| *paid > MENU_GAIN * total)
        {
            let (Chooser { trace, allowed, .. }, now) = (&choosers[at], least(&errors[at]));
            let sets = self.solver.search(
                trace,
                &self.region.columns,
                allowed,
                problem.influences(),
                problem.tolerance,
            );
            let best = sets.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, set)) = best.filter(|(error, _)| {
                paid * (1.0 - error.max(problem.tolerance) / now) > MENU_GAIN * total
            }) {
                menu.push(Choice::Nodes(set));
                let added = &menu[menu.len() - 1..];
                errors
                    .iter_mut()
                    .zip(choosers)
                    .for_each(|(errors, chooser)| errors.extend(self.errors(chooser, added)));
            }
        }
    }

    /// The proposers' best sets, every table and every single node, in order.
    fn offers(&self, bending: &[&Chooser]) -> Vec<Choice> {
        let (problem, columns) = (self.problem, &self.region.columns);
        let propose = |Chooser { trace, allowed, .. }: &Chooser| {
            let sets = self.solver.search(
                trace,
                columns,
                allowed,
                problem.influences(),
                problem.tolerance,
            );
            let rigid = sets.first().filter(|found| found.0 <= problem.tolerance);
            let best = sets.iter().min_by(|a, b| a.0.total_cmp(&b.0));
            rigid
                .into_iter()
                .chain(best)
                .map(|(_, set)| Choice::Nodes(set.clone()))
                .collect::<Vec<_>>()
        };
        let mut offered: Vec<_> =
            panel(bending, PROPOSERS).into_par_iter().flat_map_iter(propose).collect();
        let tables = bending.iter().flat_map(|chooser| &chooser.table_errors);
        offered.extend(tables.map(|&(hinge, _)| Choice::Table(hinge)));
        offered.extend((0..columns.len()).map(|index| Choice::Nodes(vec![index])));
        offered.sort_unstable();
        offered.dedup();
        offered
    }
}

/// About `count` vertices, evenly spread, and the few that are furthest off.
fn panel<'c>(bending: &[&'c Chooser], count: usize) -> Vec<&'c Chooser> {
    let mut outliers = bending.to_vec();
    outliers.sort_by(|a, b| b.trace.energy.total_cmp(&a.trace.energy));
    let spread = bending.iter().step_by(bending.len().div_ceil(count).max(1));
    spread.chain(outliers.iter().take(OUTLIERS)).copied().collect()
}
