//! Triangles that hang together.

use std::collections::BTreeMap;

/// Groups numbered triangles by the vertices that they share, each of which is below `vertex_count`.
pub(crate) fn components(
    vertex_count: usize,
    triangles: impl Iterator<Item = (usize, [u32; 3])> + Clone,
) -> Vec<Vec<usize>> {
    let mut joined: Vec<_> = (0..vertex_count as u32).collect();
    for (_, vertices) in triangles.clone() {
        let roots = vertices.map(|vertex| root(&mut joined, vertex));
        let first = roots[0].min(roots[1]).min(roots[2]);
        roots.iter().for_each(|&other| joined[other as usize] = first);
    }
    let mut components = BTreeMap::<_, Vec<_>>::new();
    for (index, vertices) in triangles {
        components.entry(root(&mut joined, vertices[0])).or_default().push(index);
    }
    components.into_values().collect()
}

/// For each of `count` things, the first that a chain of `pairs` joins it to.
pub(crate) fn classes(count: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Vec<u32> {
    let mut joined: Vec<_> = (0..count as u32).collect();
    for pair in pairs {
        let [one, other] = pair.map(|at| root(&mut joined, at as u32));
        joined[one.max(other) as usize] = one.min(other);
    }
    (0..count as u32).map(|at| root(&mut joined, at)).collect()
}

fn root(joined: &mut [u32], mut vertex: u32) -> u32 {
    while joined[vertex as usize] != vertex {
        joined[vertex as usize] = joined[joined[vertex as usize] as usize];
        vertex = joined[vertex as usize];
    }
    vertex
}
