//! Gives each vertex the cheapest part that meets the tolerance, or else the one that fits best.
//!
//! Each region draws up a short menu of node sets, which keeps the parts few. Its vertices choose
//! from that, leaning toward their neighbours' choices so that the surface does not ripple.

use glam::Vec3;
use rayon::prelude::*;

use super::Job;
use super::hinge::Hinge;
use super::region::{Area, Region, Trace, follow};
use super::skeleton::Skeleton;
use super::solve::{Set, Solution, Solver, allowed};
use super::targets::Features;
use crate::mesh::Grouped;

/// How many of a region's vertices propose node sets, and how many more for being far off.
const PROPOSERS: usize = 24;
const OUTLIERS: usize = 4;
/// A set joins the menu if it removes this share of the region's error.
const MENU_GAIN: f64 = 0.02;
const MENU_LENGTH: usize = 16;
/// What one more node costs, as a share of the squared error.
const NODE_COST: f64 = 0.02;
/// What it costs to differ from all neighbours, in the same terms.
const RIPPLE_COST: f64 = 0.6;

/// How one vertex is moved.
#[derive(Clone, Default)]
pub(super) struct Binding {
    /// In rising order. Empty if it is in a table.
    pub copies: Vec<Share>,
    pub hinge: Option<usize>,
    /// Its mean squared error in training.
    pub error: f64,
    /// Offsets for some of the [`Features`].
    pub offsets: Vec<(usize, Vec3)>,
}

/// One node's copy of a vertex.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub node: u32,
    pub weight: f32,
    /// From the vertex's rest position to this copy's.
    pub offset: Vec3,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Choice {
    Nodes(Set),
    Table(usize),
}

/// One vertex, while it chooses.
struct Chooser {
    vertex: u32,
    trace: Trace,
    allowed: Vec<usize>,
    table_errors: Vec<(usize, f64)>,
}

struct Assigner<'a> {
    job: &'a Job<'a>,
    solver: Solver,
    region: Region,
}

/// One binding for each vertex of the mesh.
pub(super) fn assign(
    job: &Job,
    areas: &[Area],
    skeleton: &Skeleton,
    hinges: &[Hinge],
    features: &Features,
) -> Vec<Binding> {
    let (mesh, batches) = (&job.deformer.rig().mesh, job.training.batches.len());
    let tracks: Vec<_> = skeleton
        .nodes
        .par_iter()
        .map(|&node| skeleton.track(node, &job.training, batches))
        .collect();
    let edges = mesh.triangles.iter().flat_map(|triangle| {
        [0, 1, 2].map(|at| (triangle.vertices[at], triangle.vertices[(at + 1) % 3]))
    });
    let neighbours = Grouped::new(mesh.vertex_count, edges);
    let assign_area = |area: &Area| {
        let assigner = Assigner {
            job,
            solver: Solver::new(job.options),
            region: Region::new(job, area, skeleton, &tracks),
        };
        let choosers: Vec<_> = area
            .vertices
            .par_iter()
            .map(|(vertex, joints)| assigner.chooser(*vertex, joints, hinges))
            .collect();
        let menu = assigner.menu(&choosers);
        let errors: Vec<Vec<_>> =
            choosers.par_iter().map(|chooser| assigner.errors(chooser, &menu)).collect();
        let chosen = assigner.choose(&choosers, &menu, &errors, &neighbours);
        let bind = |at: usize| {
            assigner.bind(
                &choosers[at],
                &area.vertices[at].1,
                &menu[chosen[at]],
                errors[at][chosen[at]],
                features,
            )
        };
        (0..choosers.len()).into_par_iter().map(bind).collect::<Vec<_>>()
    };
    let found: Vec<_> = areas.par_iter().with_max_len(1).map(assign_area).collect();

    let rigid = |vertex| {
        let node = skeleton.node_of(job.deformer.owner(vertex));
        Binding {
            copies: vec![Share { node, weight: 1.0, offset: Vec3::ZERO }],
            ..Binding::default()
        }
    };
    let mut bindings: Vec<_> = (0..mesh.vertex_count as u32).map(rigid).collect();
    for ((vertex, _), binding) in
        areas.iter().flat_map(|area| &area.vertices).zip(found.into_iter().flatten())
    {
        bindings[*vertex as usize] = binding;
    }
    bindings
}

impl Assigner<'_> {
    fn chooser(&self, vertex: u32, joints: &[crate::JointId], hinges: &[Hinge]) -> Chooser {
        let job = self.job;
        let posed = follow(job, vertex, job.training.batches.len());
        let mut trace = self.region.trace(job.deformer.rest()[vertex as usize], &posed);
        if !job.options.targets {
            trace.misses = Vec::new();
        }
        let near = hinges
            .iter()
            .enumerate()
            .filter(|(_, hinge)| trace.energy > job.tolerance && joints.contains(&hinge.joint));
        let table_errors = near
            .map(|(index, hinge)| (index, hinge.error(&hinge.positions(job, vertex), &posed)))
            .collect();
        Chooser { vertex, allowed: allowed(&self.region.columns, joints), trace, table_errors }
    }

    fn solve(&self, solver: Solver, chooser: &Chooser, set: &[usize]) -> Solution {
        solver.solve_set(&chooser.trace, &self.region.columns, set.iter().copied(), None)
    }

    /// A vertex that follows its owner closely enough looks no further.
    fn errors(&self, chooser: &Chooser, menu: &[Choice]) -> Vec<f64> {
        let error = |choice: &Choice| match choice {
            Choice::Nodes(set) if set == &[0] => chooser.trace.energy,
            _ if chooser.trace.energy <= self.job.tolerance => f64::INFINITY,
            Choice::Nodes(set) => self.solve(self.solver, chooser, set).error,
            Choice::Table(hinge) => chooser
                .table_errors
                .iter()
                .find(|(index, _)| index == hinge)
                .map_or(f64::INFINITY, |found| found.1),
        };
        menu.iter().map(error).collect()
    }

    /// A tolerance of zero asks for the least error, however many parts that takes.
    fn thrift(&self) -> f64 {
        if self.job.options.tolerance_percent == 0.0 { 0.02 } else { 1.0 }
    }

    /// Errors within the tolerance are all as good, so among them the fewest nodes win.
    fn cost(&self, choice: &Choice, error: f64) -> f64 {
        let nodes = if let Choice::Nodes(set) = choice {
            set.len() - 1
        } else {
            self.job.influences().min(2)
        };
        let rigid_enough = nodes == 0 && error <= self.job.tolerance;
        if rigid_enough {
            0.0
        } else {
            error.max(self.job.tolerance) * (1.0 + self.thrift() * NODE_COST * nodes as f64)
        }
    }

    fn menu(&self, choosers: &[Chooser]) -> Vec<Choice> {
        let job = self.job;
        let mut menu = vec![Choice::Nodes(vec![0])];
        let bending: Vec<_> =
            choosers.iter().filter(|chooser| chooser.trace.energy > job.tolerance).collect();
        let mut outliers = bending.clone();
        outliers.sort_by(|a, b| b.trace.energy.total_cmp(&a.trace.energy));
        let spread =
            |count: usize| bending.iter().copied().step_by(bending.len().div_ceil(count).max(1));
        let proposers: Vec<_> =
            spread(PROPOSERS).chain(outliers.iter().copied().take(OUTLIERS)).collect();
        let propose = |chooser: &&Chooser| {
            let sets = self.solver.search(
                &chooser.trace,
                &self.region.columns,
                &chooser.allowed,
                job.influences(),
                job.tolerance,
            );
            let (rigid, best) = (
                sets.first().filter(|found| found.0 <= job.tolerance),
                sets.iter().min_by(|a, b| a.0.total_cmp(&b.0)),
            );
            rigid
                .into_iter()
                .chain(best)
                .map(|(_, set)| Choice::Nodes(set.clone()))
                .collect::<Vec<_>>()
        };
        let mut offered: Vec<_> = proposers.par_iter().flat_map_iter(propose).collect();
        offered.extend(
            bending
                .iter()
                .flat_map(|chooser| &chooser.table_errors)
                .map(|&(hinge, _)| Choice::Table(hinge)),
        );
        offered.extend((0..self.region.columns.len()).map(|index| Choice::Nodes(vec![index])));
        offered.sort_unstable();
        offered.dedup();

        let judges: Vec<_> =
            spread(3 * PROPOSERS).chain(outliers.iter().copied().take(OUTLIERS)).collect();
        let costs = |judge: &&Chooser| {
            let area = job.areas[judge.vertex as usize].sqrt();
            self.errors(judge, &offered)
                .into_iter()
                .zip(&offered)
                .map(|(error, choice)| area * self.cost(choice, error))
                .collect::<Vec<_>>()
        };
        let costs: Vec<_> = judges.par_iter().map(costs).collect();
        let mut paid: Vec<_> = costs.iter().map(|costs| costs[0]).collect();
        while menu.len() < MENU_LENGTH {
            let gain = |at: usize| {
                costs
                    .iter()
                    .zip(&paid)
                    .map(|(costs, paid)| (paid - costs[at]).max(0.0))
                    .sum::<f64>()
            };
            let best =
                (0..offered.len()).map(|at| (gain(at), at)).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, at)) = best
                .filter(|&(gain, _)| gain > self.thrift() * MENU_GAIN * paid.iter().sum::<f64>())
            else {
                break;
            };
            paid.iter_mut().zip(&costs).for_each(|(paid, costs)| *paid = paid.min(costs[at]));
            menu.push(offered[at].clone());
        }
        menu
    }

    /// Each vertex's place on the menu.
    fn choose(
        &self,
        choosers: &[Chooser],
        menu: &[Choice],
        errors: &[Vec<f64>],
        neighbours: &Grouped<u32>,
    ) -> Vec<usize> {
        let mut chosen = vec![usize::MAX; choosers.len()];
        let place =
            |vertex: &u32| choosers.binary_search_by_key(vertex, |chooser| chooser.vertex).ok();
        for round in 0..4 {
            for (at, chooser) in choosers.iter().enumerate() {
                let near: Vec<_> = neighbours
                    .of(chooser.vertex)
                    .iter()
                    .filter(|_| round > 0)
                    .filter_map(place)
                    .map(|other| chosen[other])
                    .collect();
                let cost = |item: usize| {
                    let differing = near.iter().filter(|&&other| other != item).count() as f64
                        / near.len().max(1) as f64;
                    self.cost(&menu[item], errors[at][item])
                        * (1.0 + self.thrift() * RIPPLE_COST * differing)
                };
                chosen[at] = (0..menu.len())
                    .map(|item| (cost(item), item))
                    .fold(
                        (f64::INFINITY, 0),
                        |best, next| if next.0 < best.0 { next } else { best },
                    )
                    .1;
            }
        }
        chosen
    }

    fn bind(
        &self,
        chooser: &Chooser,
        joints: &[crate::JointId],
        choice: &Choice,
        error: f64,
        features: &Features,
    ) -> Binding {
        let set = match choice {
            &Choice::Table(hinge) => {
                return Binding { hinge: Some(hinge), error, ..Binding::default() };
            }
            Choice::Nodes(set) => set,
        };
        // Half of the reach is left for the way from a node to the vertex itself.
        let reach =
            f64::from(self.job.options.reach_metres / self.job.deformer.rig().metres_per_unit)
                .min(8.0 * f64::from(self.job.deformer.height()))
                / 2.0;
        let within = |found: &Solution| {
            found
                .shifts
                .iter()
                .zip(found.weights)
                .all(|(shift, weight)| shift.length() <= reach * weight.max(0.0))
        };
        let mut solutions =
            std::iter::successors(Some(self.solver), |solver| Some(solver.stiffer()))
                .take(12)
                .map(|solver| self.solve(solver, chooser, set));
        let mut rigid = Solution { error: chooser.trace.energy, ..Solution::default() };
        rigid.weights[0] = 1.0;
        let solution = solutions.find(within).unwrap_or(rigid);
        let copy = |(at, &index): (usize, &usize)| {
            let weight = solution.weights[at].max(0.0);
            let offset =
                if weight > 0.0 { (solution.shifts[at] / weight).as_vec3() } else { Vec3::ZERO };
            Share { node: self.region.columns[index].node, weight: weight as f32, offset }
        };
        let mut copies: Vec<_> = set.iter().enumerate().map(copy).collect();
        let mut offsets = Vec::new();
        if self.job.options.targets && solution.error > self.job.tolerance {
            let blend: Vec<_> = set
                .iter()
                .zip(&copies)
                .map(|(&index, copy)| (&self.region.columns[index], copy.weight))
                .collect();
            offsets = features.solve(self.job, chooser.vertex, joints, &chooser.trace, &blend);
        }
        copies.sort_by_key(|copy| copy.node);
        Binding { copies, hinge: None, error: solution.error, offsets }
    }
}
