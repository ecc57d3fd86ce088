//! A file's nodes as a skin's: parents first, at rest in the pose that the mesh was bound in, and with
//! any even scale taken into the vertices, so that an exporter's centimetres leave no trace.

use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf::json::{self, Index};
use skinning::{Node, Transform};

use super::data::Data;
use super::faulty;
use crate::Error;

/// Everything is by the file's numbers, unless it says otherwise.
pub(super) struct Nodes {
    /// Parents first.
    pub order: Vec<usize>,
    parents: Vec<Option<usize>>,
    /// Each one's place in `order`, which is its number in the skin.
    pub numbers: Vec<u32>,
    /// Whether it is in the scene that is shown.
    pub shown: Vec<bool>,
    pub is_joint: Vec<bool>,
    /// As the file gives them.
    pub places: Vec<Transform>,
    rest: Vec<Transform>,
    /// At rest.
    pub world: Vec<Affine3A>,
    /// The even part of that one's scale.
    pub sizes: Vec<f32>,
}

pub(super) fn transform(matrix: Affine3A) -> Transform {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    Transform { translation, rotation: unit(rotation), scale }
}

pub(super) fn unit(rotation: Quat) -> Quat {
    Quat::from_vec4(glam::Vec4::from(rotation).normalize_or(glam::Vec4::W))
}

fn place(node: &json::Node) -> Transform {
    let parts = Transform {
        translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
        rotation: node
            .rotation
            .map_or(Quat::IDENTITY, |rotation| unit(Quat::from_array(rotation.0))),
        scale: node.scale.map_or(Vec3::ONE, Vec3::from),
    };
    node.matrix
        .map_or(parts, |matrix| transform(Affine3A::from_mat4(Mat4::from_cols_array(&matrix))))
}

/// Each joint of a skin, with its inverse bind matrix.
pub(super) fn joints(
    data: &Data,
    skin: Index<json::Skin>,
) -> Result<Vec<(usize, Affine3A)>, Error> {
    let skin = data.get(skin)?;
    let matrices =
        skin.inverse_bind_matrices.map(|matrices| data.rows::<16>(matrices)).transpose()?;
    let joint = |(at, &joint): (usize, &Index<json::Node>)| {
        data.get(joint)?;
        let matrix = matrices
            .as_ref()
            .map_or(Some(Mat4::IDENTITY), |all| all.get(at).map(Mat4::from_cols_array));
        Ok((
            joint.value(),
            Affine3A::from_mat4(
                matrix.ok_or_else(|| faulty("a skin has fewer bind matrices than joints"))?,
            ),
        ))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// The scene that the file names, or its first. If that has no mesh, the first that has one.
fn shown_scene<'d>(
    data: &'d Data,
    order: &[usize],
    parents: &[Option<usize>],
) -> Result<Option<&'d json::Scene>, Error> {
    let mut holds_mesh: Vec<_> = data.root.nodes.iter().map(|node| node.mesh.is_some()).collect();
    for &node in order.iter().rev() {
        if let Some(parent) = parents[node] {
            holds_mesh[parent] |= holds_mesh[node];
        }
    }
    let has_mesh = |scene: &&json::Scene| {
        scene.nodes.iter().any(|node| holds_mesh.get(node.value()) == Some(&true))
    };
    let named = data.root.scene.map(|scene| data.get(scene)).transpose()?;
    let mut scenes = named.into_iter().chain(&data.root.scenes);
    Ok(scenes.clone().find(has_mesh).or(scenes.next()))
}

impl Nodes {
    /// The nodes that come `last` have no children.
    pub fn new(data: &Data, last: &[usize]) -> Result<Self, Error> {
        let all = &data.root.nodes;
        let children = |node: usize| all[node].children.iter().flatten();
        let mut parents = vec![None; all.len()];
        for (parent, &child) in
            (0..all.len()).flat_map(|node| children(node).map(move |child| (node, child)))
        {
            data.get(child)?;
            if parents[child.value()].replace(parent).is_some() {
                return Err(faulty(format!("node {child} has two parents")));
            }
        }
        let (mut order, mut numbers) = (Vec::new(), vec![0; all.len()]);
        let mut pending: Vec<_> =
            (0..all.len()).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(node) = pending.pop() {
            order.push(node);
            pending.extend(children(node).rev().map(Index::value));
        }
        if order.len() < all.len() {
            return Err(faulty("a node is its own ancestor"));
        }
        let moved = std::collections::BTreeSet::from_iter(last);
        order.retain(|node| !moved.contains(node));
        order.extend(last);
        order.iter().zip(0..).for_each(|(&node, number)| numbers[node] = number);
        let scene = shown_scene(data, &order, &parents)?;
        let (mut shown, mut is_joint) = (vec![scene.is_none(); all.len()], vec![false; all.len()]);
        let mark = |marks: &mut [bool], node: Index<json::Node>| {
            data.get(node).map(|_| marks[node.value()] = true)
        };
        scene.iter().flat_map(|scene| &scene.nodes).try_for_each(|&node| mark(&mut shown, node))?;
        data.root
            .skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .try_for_each(|&node| mark(&mut is_joint, node))?;
        for &node in &order {
            shown[node] |= parents[node].is_some_and(|parent| shown[parent]);
        }
        let places: Vec<_> = all.iter().map(place).collect();
        let mut nodes = Self {
            order,
            parents,
            numbers,
            shown,
            is_joint,
            rest: places.clone(),
            places,
            world: vec![Affine3A::IDENTITY; all.len()],
            sizes: vec![1.0; all.len()],
        };
        nodes.settle(&vec![None; all.len()]);
        Ok(nodes)
    }

    /// Puts the joints at rest where the mesh was bound to them.
    pub fn rest_in_bind_pose(&mut self, data: &Data) -> Result<(), Error> {
        // With no clip, the nodes' own places are the only pose that the file shows.
        if !data.root.animations.is_empty() {
            self.settle(&self.bind_pose(data)?);
        }
        Ok(())
    }

    /// Works out the matrices at rest. Those that are `wanted` somewhere are put there.
    fn settle(&mut self, wanted: &[Option<Affine3A>]) {
        for &node in &self.order {
            let (outer, size) = self.parents[node].map_or((Affine3A::IDENTITY, 1.0), |parent| {
                (self.world[parent], self.sizes[parent])
            });
            if let Some(local) =
                wanted[node].map(|wanted| outer.inverse() * wanted).filter(Affine3A::is_finite)
            {
                self.rest[node] = transform(local);
            }
            self.world[node] = outer * self.rest[node].matrix();
            self.sizes[node] = Some(libm::cbrtf(self.world[node].matrix3.determinant().abs()))
                .filter(|size| size.is_normal())
                .unwrap_or(size);
        }
    }

    /// Where the joints were bound, for the skins that were saved in another pose.
    fn bind_pose(&self, data: &Data) -> Result<Vec<Option<Affine3A>>, Error> {
        let mut wanted = vec![None; self.order.len()];
        for (user, skin) in
            data.root.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.skin?)))
        {
            let joints = joints(data, skin)?;
            let Some(first) = joints.first().map(|&(joint, unbind)| self.world[joint] * unbind)
            else {
                continue;
            };
            let near = 1e-3 * (first.x_axis.length() + first.translation.length());
            if joints
                .iter()
                .all(|&(joint, unbind)| (self.world[joint] * unbind).abs_diff_eq(first, near))
            {
                continue;
            }
            // The mesh stands in the world, or in its own node. The first joint tells which.
            let is_like = |space: &Affine3A| {
                (space.matrix3 - first.matrix3)
                    .abs_diff_eq(glam::Mat3A::ZERO, 0.6 * first.x_axis.length())
            };
            let space =
                [Affine3A::IDENTITY, self.world[user]].into_iter().find(is_like).unwrap_or(first);
            for (joint, unbind) in joints {
                wanted[joint].get_or_insert(space * unbind.inverse());
            }
        }
        Ok(wanted)
    }

    /// A place of the file's, as the skin has it.
    pub fn evened(&self, node: usize, place: Transform) -> Transform {
        let outer = self.parents[node].map_or(1.0, |parent| self.sizes[parent]);
        Transform {
            translation: place.translation * outer,
            scale: place.scale * (outer / self.sizes[node]),
            ..place
        }
    }

    /// The node that a rigid mesh at `node` moves with, and the mesh's matrix in that one. A node that
    /// never moves in its parent need not be kept.
    pub fn holder(&self, mut node: usize, animated: &[bool]) -> (usize, Affine3A) {
        let mut matrix = Affine3A::IDENTITY;
        while let Some(parent) =
            self.parents[node].filter(|_| !self.is_joint[node] && !animated[node])
        {
            (matrix, node) = (self.places[node].matrix() * matrix, parent);
        }
        (node, matrix)
    }

    pub fn for_skin(&self, data: &Data) -> Vec<Node> {
        let node = |&node: &usize| {
            let name = data.root.nodes[node]
                .name
                .clone()
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("node {node}"));
            Node::new(
                name,
                self.parents[node].map(|parent| self.numbers[parent]),
                self.evened(node, self.rest[node]),
            )
        };
        self.order.iter().map(node).collect()
    }
}
