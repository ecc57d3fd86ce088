//! Rules for nodes: the scene, objs, chains and their animation.

use std::collections::BTreeSet;

use super::Checker;
use crate::{Anim, AnimGroup, FaultKind, Joint, NONE, Word};

impl Checker<'_> {
    pub(super) fn scene(&mut self) {
        let file = self.file;
        let scene = &file.scene;
        self.record(("scene_list", None), scene, |c| {
            c.name(scene.scene_name_index);
            c.links("scene_obj_link", &scene.scene_obj_link, file.objs.len());
            c.links("scene_env_link", &scene.scene_env_link, file.envs.len());
            c.links("scene_cam_link", &scene.scene_cam_link, file.cams.len());
            c.links("scene_light_link", &scene.scene_light_link, file.lights.len());
            for link in scene.chain_root_links() {
                c.required("a chain root link", link, file.chain_roots.len());
            }
        });
        self.each("env_list", &file.envs, |c, env| c.name(env.env_name_index));
        self.each("light_list", &file.lights, |c, light| c.name(light.light_name_index));
        self.each("cam_list", &file.cams, |c, cam| {
            c.name(cam.cam_name_index);
            c.optional("cam_lookat_obj", cam.cam_lookat_obj, file.objs.len());
            c.optional("cam_eye_obj", cam.cam_eye_obj, file.objs.len());
            c.optional("cam_up_obj", cam.cam_up_obj, file.objs.len());
        });
    }

    pub(super) fn objs(&mut self) {
        let file = self.file;
        let mut listed = BTreeSet::new();
        for (obj, parent) in file.objs.iter().zip(0u32..) {
            listed.extend(
                obj.obj_child_link
                    .iter()
                    .chain(&*obj.obj_lod_link)
                    .map(|child| (parent, child.get())),
            );
        }
        self.each("obj_list", &file.objs, |c, obj| {
            c.name(obj.obj_name_index);
            c.optional("obj_parent_link", obj.obj_parent_link, file.objs.len());
            c.optional("obj_shape_link", obj.obj_shape_link, file.shapes.len());
            c.optional("obj_mat_link", obj.obj_mat_link, file.mats.len());
            c.optional("obj_anim_link", obj.obj_anim_link, file.anim_groups.len());
            c.optional("obj_coll_link", obj.obj_coll_link, file.colls.len());
            c.links("obj_lod_link", &obj.obj_lod_link, file.objs.len());
            c.links("obj_child_link", &obj.obj_child_link, file.objs.len());
            for link in obj.chain_root_links() {
                c.required("a chain root link", link, file.chain_roots.len());
            }
            let parent = obj.obj_parent_link;
            if file.objs.get(parent as usize).is_some_and(|obj| !obj.framing.damaged)
                && !listed.contains(&(parent, c.this()))
            {
                c.fault(
                    FaultKind::Reference,
                    format_args!("obj_parent_link is {parent}, which does not list it as a child"),
                );
            }
        });
    }

    pub(super) fn chains(&mut self) {
        let file = self.file;
        let is_second = |index: u32| {
            file.joints.get(index as usize).map(|joint| joint.joint_type & Joint::SECOND != 0)
        };
        self.each("chain_root_list", &file.chain_roots, |c, root| {
            let external = [&*root.external_obj_file_name_index, &*root.external_obj_name_index];
            c.chain_node(root.chain_root_name_index, root.anim_index, &root.obj_index, external);
            c.required("joint_index", root.joint_index, file.joints.len());
            c.rule(
                is_second(root.joint_index) != Some(true),
                "joint_index must name a first joint",
            );
        });
        self.each("joint_list", &file.joints, |c, joint| {
            let external = [&*joint.external_obj_file_name_index, &*joint.external_obj_name_index];
            c.chain_node(joint.joint_name_index, joint.anim_index, &joint.obj_index, external);
            c.rule(joint.joint_length >= 0.0, "joint_length is negative");
            if joint.joint_type & Joint::SECOND == 0 {
                c.required("joint_index", joint.joint_index, file.joints.len());
                c.rule(
                    is_second(joint.joint_index) != Some(false),
                    "joint_index must name a second joint",
                );
            } else {
                c.required("effector_index", joint.effector_index, file.effectors.len());
            }
        });
        self.each("effector_list", &file.effectors, |c, effector| {
            let external =
                [&*effector.external_obj_file_name_index, &*effector.external_obj_name_index];
            c.chain_node(
                effector.effector_name_index,
                effector.anim_index,
                &effector.obj_index,
                external,
            );
        });
    }

    fn chain_node(&mut self, name: u32, anim: u32, objs: &[Word], [files, names]: [&[Word]; 2]) {
        self.name(name);
        self.optional("anim_index", anim, self.file.anim_groups.len());
        self.links("obj_index", objs, self.file.objs.len());
        for (file, name) in files.iter().zip(names) {
            self.external(file.get(), name.get());
        }
    }

    /// Strips nodes that nothing holds, again and again. What remains is in a loop or hangs from
    /// one.
    pub(super) fn loops(&mut self) {
        let file = self.file;
        let counts =
            [file.objs.len(), file.chain_roots.len(), file.joints.len(), file.effectors.len()];
        let node = |list: usize, index: u32| {
            ((index as usize) < counts[list])
                .then(|| counts[..list].iter().sum::<usize>() + index as usize)
        };
        let objs = |links: &[Word]| {
            links.iter().filter_map(|link| node(0, link.get())).collect::<Vec<_>>()
        };
        let with = |mut children: Vec<usize>, more: &mut dyn Iterator<Item = Option<usize>>| {
            children.extend(more.flatten());
            children
        };
        let mut children = Vec::new();
        for obj in file.objs.iter() {
            let held = [objs(&obj.obj_child_link), objs(&obj.obj_lod_link)].concat();
            children.push(with(held, &mut obj.chain_root_links().map(|link| node(1, link))));
        }
        for root in file.chain_roots.iter() {
            children
                .push(with(objs(&root.obj_index), &mut [node(2, root.joint_index)].into_iter()));
        }
        for joint in file.joints.iter() {
            let second = joint.joint_type & Joint::SECOND != 0;
            let next =
                if second { node(3, joint.effector_index) } else { node(2, joint.joint_index) };
            children.push(with(objs(&joint.obj_index), &mut [next].into_iter()));
        }
        children.extend(file.effectors.iter().map(|effector| objs(&effector.obj_index)));

        let mut holders = vec![0usize; children.len()];
        for &child in children.iter().flatten() {
            holders[child] += 1;
        }
        let mut free: Vec<_> = (0..children.len()).filter(|&node| holders[node] == 0).collect();
        while let Some(node) = free.pop() {
            for &child in &children[node] {
                holders[child] -= 1;
                free.extend((holders[child] == 0).then_some(child));
            }
        }
        if let Some((index, obj)) =
            file.objs.iter().enumerate().find(|&(index, _)| holders[index] > 0)
        {
            let report = |c: &mut Self| {
                c.fault(FaultKind::Reference, "it is in a loop of child links, or hangs from one")
            };
            self.record(("obj_list", Some(index)), obj, report);
        }
    }

    pub(super) fn animation(&mut self) {
        self.each("anim_list", &self.file.anim_groups, |c, group| {
            c.name(group.anim_name_index);
            c.rule(group.axis_order().is_some(), "anim_rot_mtx_order is not one of the six orders");
            let mut last_key = NONE;
            c.each_packed("anims", group.anims(), |c, anim| {
                let expected = match anim {
                    Anim::Static(_) => AnimGroup::STATIC,
                    Anim::Full(_) => AnimGroup::FULL,
                    Anim::Key(key) => {
                        c.rule(last_key == NONE || key.key > last_key, "keys must rise");
                        last_key = key.key;
                        AnimGroup::KEY
                    }
                };
                // Later types, such as billboards, are not ours to judge.
                c.rule(
                    group.anim_type == expected || group.anim_type > AnimGroup::KEY,
                    "its tag is at odds with anim_type",
                );
            });
        });
    }
}
