//! Lets a texture that several materials share be touched up once.

use std::sync::Arc;

use skinning::Mesh;

/// What [`SharedTextures::gather`] took from a mesh.
pub(super) struct SharedTextures {
    /// For each material, the first that has its texture.
    owners: Vec<usize>,
    /// For each triangle.
    materials: Vec<u32>,
}

impl SharedTextures {
    /// Leaves each texture to the first material that has it, with all the triangles that show it.
    pub fn gather(mesh: &mut Mesh) -> Self {
        let textures =
            Vec::from_iter(mesh.materials.iter().map(|it| it.texture.as_ref().map(Arc::as_ptr)));
        let owner = |index: usize| {
            let first = textures.iter().position(|it| it.is_some() && *it == textures[index]);
            first.unwrap_or(index)
        };
        let owners: Vec<_> = (0..textures.len()).map(owner).collect();
        let materials = mesh.triangles.iter().map(|triangle| triangle.material).collect();
        for triangle in &mut mesh.triangles {
            triangle.material = owners[triangle.material as usize] as u32;
        }
        for (index, material) in mesh.materials.iter_mut().enumerate() {
            if owners[index] != index {
                (material.texture, material.expressions) = (None, Vec::new());
            }
        }
        Self { owners, materials }
    }

    /// Gives the materials their triangles back, and the textures as they are now.
    pub fn share(self, mesh: &mut Mesh) {
        for (triangle, material) in mesh.triangles.iter_mut().zip(self.materials) {
            triangle.material = material;
        }
        for (index, owner) in self.owners.into_iter().enumerate() {
            let (owner, own) = (mesh.materials[owner].clone(), &mut mesh.materials[index]);
            (own.texture, own.expressions) = (owner.texture, owner.expressions);
        }
    }
}

#[cfg(test)]
mod tests {
    use skinning::{Material, Texture, Triangle};

    use super::*;

    #[test]
    fn a_shared_texture_is_painted_once_and_is_still_shared() {
        let grey = |level: u8| Arc::new(Texture { width: 1, height: 1, rgba: vec![level; 4] });
        let mut body = Material::new("body");
        body.texture = Some(grey(1));
        let mut mesh = Mesh::default();
        mesh.materials = vec![body.clone(), Material::new("flat"), body];
        mesh.triangles = (0..3).map(|at| Triangle::new([0; 3], [0; 3], at, at)).collect();
        let used = |mesh: &Mesh| Vec::from_iter(mesh.triangles.iter().map(|it| it.material));

        let shared = SharedTextures::gather(&mut mesh);
        assert_eq!(used(&mesh), [0, 1, 0]);
        assert!(mesh.materials[2].texture.is_none());
        let painted = grey(2);
        mesh.materials[0].texture = Some(Arc::clone(&painted));
        shared.share(&mut mesh);
        assert_eq!(used(&mesh), [0, 1, 2]);
        assert!(Arc::ptr_eq(mesh.materials[2].texture.as_ref().unwrap(), &painted));
    }
}
