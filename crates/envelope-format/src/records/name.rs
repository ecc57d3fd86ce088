//! Names, of things in this file and in others.

use std::borrow::Cow;

use crate::List;
use crate::field::REST;

macro_rules! name_record {
    ($(#[$doc:meta])* $Record:ident $name:literal $tag:literal) => {
        record! {
            $(#[$doc])*
            $Record $name $tag frame { header_size: true }
            head {}
            arrays {
                /// The text, ended and padded with zeros to a word. Some writers leave the end out.
                name: Cow<'a, [u8]> = [REST]
            }
        }

        impl $Record<'_> {
            /// The name without its padding.
            pub fn text(&self) -> &[u8] {
                self.name.split(|&byte| byte == 0).next().unwrap_or_default()
            }
        }

        impl List<'_, $Record<'_>> {
            /// Appends a name and returns its index.
            pub fn add(&mut self, text: &[u8]) -> u32 {
                let mut name = text.to_vec();
                name.resize((text.len() + 1).next_multiple_of(4), 0);
                self.push($Record { name: name.into(), ..Default::default() })
            }

            /// The name at `index`, if there is one.
            pub fn text(&self, index: u32) -> Option<&[u8]> {
                self.get(index as usize).map($Record::text)
            }
        }
    };
}

name_record! {
    /// The name of something in this file. The manual allows only the bytes 0x21 to 0x7e.
    Name "name" 0x0011_0100
}

name_record! {
    /// The name of another file, or of something in it.
    ExternalName "external_name" 0x0027_0100
}
