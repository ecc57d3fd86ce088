#![doc = include_str!("../README.md")]

/// Declares an enum whose variants have names that scripts may rely on.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($variant:ident $name:literal $meaning:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $meaning] $variant,)*
        }

        impl $type {
            /// Every one.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Its name, which scripts may rely on.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

mod code;
mod diagnostic;
mod excerpt;
mod remedy;

pub use code::Code;
pub use diagnostic::{Diagnostic, Severity};
pub use excerpt::{Excerpt, line_after};
pub use remedy::{Action, Cure, Remedy, Setting, Tool};
