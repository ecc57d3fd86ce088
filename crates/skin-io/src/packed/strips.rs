//! Puts a batch's triangles in the order of strips, which tiny3d draws with one index for each.
//!
//! The file still has three corners to a triangle. One carries a strip on if it starts with the last two
//! corners of that, and every other one has them the other way round.

use std::collections::HashMap;

use packed_format::Triangle;

/// For each directed edge, the triangles that have it, each with its third corner.
type Edges = HashMap<[u8; 2], Vec<(usize, u8)>>;

fn rotations([a, b, c]: [u8; 3]) -> [[u8; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

/// The strip that starts with these corners of triangle `first`: each triangle's index and corners.
fn strip(first: usize, corners: [u8; 3], edges: &Edges, taken: &[bool]) -> Vec<(usize, [u8; 3])> {
    let mut strip = vec![(first, corners)];
    loop {
        let [a, b, c] = strip[strip.len() - 1].1;
        let [from, to] = if strip.len() % 2 == 1 { [c, b] } else { [a, c] };
        let is_free = |(at, _): &&(usize, u8)| !taken[*at] && strip.iter().all(|own| own.0 != *at);
        match edges.get(&[from, to]).into_iter().flatten().find(is_free) {
            Some(&(next, corner)) => strip.push((next, [from, to, corner])),
            None => return strip,
        }
    }
}

/// Each strip starts at the triangle with fewest neighbours left, so that few are left alone.
pub(super) fn in_strips(triangles: &[Triangle]) -> Vec<Triangle> {
    let mut edges = Edges::new();
    for (index, triangle) in triangles.iter().enumerate() {
        for [a, b, c] in rotations(triangle.corners) {
            edges.entry([a, b]).or_default().push((index, c));
        }
    }
    let beside = |triangle: &Triangle| {
        let across =
            rotations(triangle.corners).into_iter().filter_map(|[a, b, _]| edges.get(&[b, a]));
        Vec::from_iter(across.flatten().map(|&(other, _)| other))
    };
    let neighbours: Vec<_> = triangles.iter().map(beside).collect();
    let (mut taken, mut ordered) = (vec![false; triangles.len()], Vec::new());
    loop {
        let left = |&at: &usize| neighbours[at].iter().filter(|&&other| !taken[other]).count();
        let Some(first) = (0..taken.len()).filter(|&at| !taken[at]).min_by_key(left) else {
            return ordered;
        };
        let strips = rotations(triangles[first].corners).map(|it| strip(first, it, &edges, &taken));
        for (index, corners) in strips.into_iter().rev().max_by_key(Vec::len).unwrap_or_default() {
            taken[index] = true;
            ordered.push(Triangle { corners });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_ribbon_becomes_one_strip_with_its_windings() {
        let ribbon = [[4, 3, 5], [1, 2, 0], [4, 5, 6], [3, 2, 1], [2, 3, 4]];
        let ordered = in_strips(&ribbon.map(|corners| Triangle { corners }));
        let corners: Vec<_> = ordered.iter().map(|triangle| triangle.corners).collect();
        assert_eq!(corners, [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5], [4, 5, 6]]);
    }
}
