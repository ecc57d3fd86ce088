//! Animation: a node's place, once, for every frame, or at keys.

use crate::framing::{Cursor, Frame, Layout};
use crate::{Fault, Framing, NONE, Value, Word};

record! {
    /// The animation of one node.
    AnimGroup "anim_group" 0x000c_0100
    frame { header_size: true, extensible: true, header_size_counts_extensions: true }
    head {
        anim_name_index: u32 = NONE;
        /// [`AnimGroup::STATIC`], [`AnimGroup::FULL`] or [`AnimGroup::KEY`].
        anim_type: u32 = AnimGroup::STATIC;
        frame_rate: u32 = 0;
        [anim_num = anims.len()];
        /// How often it plays; 0 is without end.
        anim_loop: u32 = 0;
        /// Three bytes: the places of X, Y and Z, from 1, in the order in which they turn.
        anim_rot_mtx_order: u32 = 0x01_0203
    }
    packed { anims: Anim = [anim_num] }
    extension {
        use_animation_channel = 0, rotate_axis_num = 0, rotate_x_num = 0, rotate_y_num = 0,
        rotate_z_num = 0, orientation_xy_num = 0, translation_num = 0, unique_scale_num = 0,
        classical_scale_num = 0, kind_of_orientation_constraint_node = NONE,
        orientation_constraint_node = NONE, kind_of_direction_constraint_node = NONE,
        direction_constraint_node = NONE, kind_of_up_vector_constraint_node = NONE,
        up_vector_constraint_node = NONE, kind_of_preferred_axis_constraint_node = NONE,
        preferred_axis_constraint_node = NONE, kind_of_position_constraint_node = NONE,
        position_constraint_node = NONE, kind_of_unique_scale_constraint_node = NONE,
        unique_scale_constraint_node = NONE, kind_of_classical_scale_constraint_node = NONE,
        classical_scale_constraint_node = NONE,
        external_orientation_constraint_file_name_index = NONE,
        external_orientation_constraint_obj_name_index = NONE,
        external_direction_constraint_file_name_index = NONE,
        external_direction_constraint_obj_name_index = NONE,
        external_up_vector_constraint_file_name_index = NONE,
        external_up_vector_constraint_obj_name_index = NONE,
        external_preferred_axis_constraint_file_name_index = NONE,
        external_preferred_axis_constraint_obj_name_index = NONE,
        external_position_constraint_file_name_index = NONE,
        external_position_constraint_obj_name_index = NONE,
        external_unique_scale_constraint_file_name_index = NONE,
        external_unique_scale_constraint_obj_name_index = NONE,
        external_classical_scale_constraint_file_name_index = NONE,
        external_classical_scale_constraint_obj_name_index = NONE
    }
}

impl AnimGroup<'_> {
    /// `anim_type` of a node that keeps still.
    pub const STATIC: u32 = 0;
    /// `anim_type` of a node with a record for every frame.
    pub const FULL: u32 = 2;
    /// `anim_type` of a node with records at some frames.
    pub const KEY: u32 = 3;

    /// The axes (X is 0) in the order in which they turn, if `anim_rot_mtx_order` is one of the
    /// six.
    pub fn axis_order(&self) -> Option<[usize; 3]> {
        let [0, places @ ..] = self.anim_rot_mtx_order.to_be_bytes() else { return None };
        let axis = |place| places.iter().position(|&own| own == place);
        Some([axis(1)?, axis(2)?, axis(3)?])
    }

    /// The `anim_rot_mtx_order` for axes (X is 0) that turn in this order.
    pub fn order_word(axes: [usize; 3]) -> u32 {
        let place = |axis| axes.iter().position(|&own| own == axis).map_or(0, |at| at as u8 + 1);
        u32::from_be_bytes([0, place(0), place(1), place(2)])
    }
}

macro_rules! anim_record {
    ($(#[$doc:meta])* $Record:ident $tag:literal $($field:ident)*) => {
        record! {
            $(#[$doc])*
            $Record "anim" $tag
            head {
                $($field: u32 = 0;)*
                translate: [f32; 3] = [0.0; 3];
                /// In radians.
                rotate_axis: [f32; 3] = [0.0; 3];
                rotate_expand_flag: u32 = 0;
                scale: [f32; 3] = [1.0; 3]
            }
        }
    };
}

anim_record! {
    /// The one place of a node that keeps still.
    StaticAnim 0x000c_0101
}

anim_record! {
    /// A node's place in one frame.
    FullAnim 0x000c_0103
}

anim_record! {
    /// A node's place at frame `key`.
    KeyAnim 0x000c_0104 key next_key interpolation
}

/// A record of an [`AnimGroup`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Anim<'a> {
    /// In a static group.
    Static(StaticAnim<'a>),
    /// In a full group.
    Full(FullAnim<'a>),
    /// In a key group.
    Key(KeyAnim<'a>),
}

macro_rules! each {
    ($anim:expr, $inner:ident => $value:expr) => {
        match $anim {
            Anim::Static($inner) => $value,
            Anim::Full($inner) => $value,
            Anim::Key($inner) => $value,
        }
    };
}

impl Anim<'_> {
    /// Translation, rotation in radians, and scale.
    pub fn place(&self) -> [[f32; 3]; 3] {
        each!(self, anim => [anim.translate, anim.rotate_axis, anim.scale])
    }
}

impl<'a> Layout<'a> for Anim<'a> {
    const FRAME: Frame = FullAnim::FRAME;

    fn read(cursor: &mut Cursor<'a>, index: u32) -> Result<Self, Fault> {
        match cursor.clone().array::<Word>(1, "anim")?[0].get() {
            StaticAnim::TAG => StaticAnim::read(cursor, index).map(Self::Static),
            KeyAnim::TAG => KeyAnim::read(cursor, index).map(Self::Key),
            _ => FullAnim::read(cursor, index).map(Self::Full),
        }
    }

    fn write(&self, index: u32, out: &mut Vec<u8>) {
        each!(self, anim => anim.write(index, out))
    }

    fn describe(&self, index: u32) -> Value {
        each!(self, anim => anim.describe(index))
    }

    fn framing(&self) -> &Framing<'a> {
        each!(self, anim => anim.framing())
    }

    fn damaged() -> Self {
        Self::Static(StaticAnim::damaged())
    }

    fn is_finite(&self) -> bool {
        each!(self, anim => anim.is_finite())
    }
}
