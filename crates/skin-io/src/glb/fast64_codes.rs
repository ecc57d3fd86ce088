//! The numbers in Fast64's description of a material, for its reader and its writer.

use std::ops::RangeInclusive;

// The colour combiner computes (A − B) × C + D from inputs with these codes.
pub(super) const TEXEL: u64 = 1;
pub(super) const SECOND_TEXEL: u64 = 2;
pub(super) const PRIMITIVE: u64 = 3;
pub(super) const SHADE: u64 = 4;
pub(super) const ENVIRONMENT: u64 = 5;
pub(super) const ONE: u64 = 6;
/// Zero, as a colour's D or as any alpha.
pub(super) const ZERO: u64 = 7;
/// Zero, as a colour's A or B.
pub(super) const ZERO_AB: u64 = 8;
/// In a colour's C, this code and those after it are the alphas of the inputs.
pub(super) const FIRST_ALPHA: u64 = 7;

// Values of `g_mdsft_cycletype`.
pub(super) const ONE_CYCLE: u64 = 0;
pub(super) const TWO_CYCLES: u64 = 1;

// Values of `g_mdsft_text_filt`.
pub(super) const POINT_FILTER: u64 = 0;
pub(super) const BILINEAR_FILTER: u64 = 2;

// Render modes, which are numbered as Super Mario 64's layers are.
pub(super) const OPAQUE_MODE: u64 = 1;
pub(super) const CUT_OUT_MODE: u64 = 4;
pub(super) const TRANSLUCENT_MODE: u64 = 5;
pub(super) const TRANSLUCENT_MODES: RangeInclusive<u64> = TRANSLUCENT_MODE..=7;

// The layers of Ocarina of Time.
pub(super) const OPAQUE_LAYER: u64 = 0;
pub(super) const TRANSLUCENT_LAYER: u64 = 1;
