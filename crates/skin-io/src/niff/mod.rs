//! A skin to and from NIFF 2.0.

mod notes;
mod read;
mod write;

pub use read::{Loaded, MAX_NODE_FRAMES, MAX_VERTEX_COPIES, read};
pub use write::{Options, Written, shape_count, write};

/// NIFF has no unit of its own. We write millimetres unless told otherwise, and read others' files
/// so.
pub const UNITS_PER_METRE: f32 = 1000.0;

/// The order of Euler angles that turns about these axes, the first one first.
fn euler_order(axes: [usize; 3]) -> glam::EulerRot {
    use glam::EulerRot::{XYZEx, XZYEx, YXZEx, YZXEx, ZXYEx, ZYXEx};
    [XYZEx, XZYEx, YXZEx, YZXEx, ZXYEx, ZYXEx][2 * axes[0] + usize::from(axes[1] > axes[2])]
}
