//! Two-bone inverse kinematics: ChainRoot → Joint → Joint → Effector.
//!
//! Where the extension sizes stand in these records is our reading.

use crate::{NONE, Words};

record! {
    /// The fixed end of a chain.
    ChainRoot "chain_root" 0x0024_0100 frame { extensible: true }
    head {
        chain_root_name_index: u32 = NONE;
        chain_root_type: u32 = 0;
        [obj_num = obj_index.len()];
        [external_obj_num = external_obj_name_index.len()];
        anim_index: u32 = NONE;
        joint_index: u32 = NONE
    }
    arrays {
        obj_index: Words<'a> = [obj_num];
        external_obj_file_name_index: Words<'a> = [external_obj_num];
        external_obj_name_index: Words<'a> = [external_obj_num]
    }
}

record! {
    /// One of a chain's two bones. The order of the words after `joint_index` is our reading.
    Joint "joint" 0x0025_0100 frame { extensible: true }
    head {
        joint_name_index: u32 = NONE;
        /// [`Joint::SECOND`] and [`Joint::DOWN`], or 0.
        joint_type: u32 = 0;
        joint_length: f32 = 1.0;
        /// The normal of the plane that the chain bends in.
        resplane_axis: [f32; 3] = [0.0, 0.0, 1.0];
        [obj_num = obj_index.len()];
        [external_obj_num = external_obj_name_index.len()];
        /// The second bone, in the first.
        joint_index: u32 = NONE;
        /// The chain's end, in the second bone.
        effector_index: u32 = NONE;
        anim_index: u32 = NONE
    }
    arrays {
        obj_index: Words<'a> = [obj_num];
        external_obj_file_name_index: Words<'a> = [external_obj_num];
        external_obj_name_index: Words<'a> = [external_obj_num]
    }
}

impl Joint<'_> {
    /// In `joint_type`: this is the second bone.
    pub const SECOND: u32 = 1;
    /// In `joint_type`: the chain bends as its effector moves to the first bone's −Y, not its +Y.
    pub const DOWN: u32 = 0x1_0000;
}

record! {
    /// The place that a chain reaches for.
    Effector "effector" 0x0026_0100 frame { extensible: true }
    head {
        effector_name_index: u32 = NONE;
        effector_type: u32 = 0;
        [obj_num = obj_index.len()];
        [external_obj_num = external_obj_name_index.len()];
        anim_index: u32 = NONE
    }
    arrays {
        obj_index: Words<'a> = [obj_num];
        external_obj_file_name_index: Words<'a> = [external_obj_num];
        external_obj_name_index: Words<'a> = [external_obj_num]
    }
}
