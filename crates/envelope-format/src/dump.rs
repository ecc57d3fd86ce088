//! A file as a tree of named values, for showing to people and scripts.

use std::fmt;

use crate::NONE;

/// A field or record, under the manual's name for it.
pub type Entry = (String, Value);

/// The value of an [`Entry`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A count, size, index or set of flags.
    Word(u32),
    /// A number.
    Float(f32),
    /// A name, as stored.
    Text(Vec<u8>),
    /// Bytes that are not interpreted.
    Bytes(Vec<u8>),
    /// An array.
    Array(Vec<Value>),
    /// A record or a list.
    Record(Vec<Entry>),
}

/// The bytes of a name record are shown as text.
pub(crate) fn array_entry(name: &str, value: Value) -> Entry {
    match value {
        Value::Bytes(bytes) if name == "name" => {
            (name.into(), Value::Text(bytes.into_iter().take_while(|&byte| byte != 0).collect()))
        }
        value => (name.into(), value),
    }
}

/// Text for people: a field to a line, and tags and flags in hexadecimal.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record(entries) => {
                entries.iter().try_for_each(|(name, value)| value.write_entry(f, name, 0))
            }
            _ => self.write_inline(f, false),
        }
    }
}

impl Value {
    fn write_entry(&self, f: &mut fmt::Formatter<'_>, name: &str, indent: usize) -> fmt::Result {
        match self {
            Self::Record(entries) => {
                writeln!(f, "{:indent$}{name}", "")?;
                entries.iter().try_for_each(|(name, value)| value.write_entry(f, name, indent + 2))
            }
            Self::Array(items)
                if matches!(items.first(), Some(Self::Record(_) | Self::Array(_))) =>
            {
                let mut items = items.iter().enumerate();
                items.try_for_each(|(index, item)| {
                    item.write_entry(f, &format!("{name}[{index}]"), indent)
                })
            }
            _ => {
                write!(f, "{:indent$}{name}:", "")?;
                let flags = ["_tag", "kind_of", "_type", "version", "_order", "_pri", "_cfg"];
                self.write_inline(f, flags.iter().any(|part| name.contains(part)))?;
                writeln!(f)
            }
        }
    }

    fn write_inline(&self, f: &mut fmt::Formatter<'_>, hex: bool) -> fmt::Result {
        match self {
            Self::Word(NONE) => write!(f, " none"),
            Self::Word(word) if hex => write!(f, " {word:#010x}"),
            Self::Word(word) => write!(f, " {word}"),
            Self::Float(value) => write!(f, " {value:.4}"),
            Self::Text(text) => write!(f, " \"{}\"", text.escape_ascii()),
            Self::Bytes(bytes) => bytes.chunks(4).try_for_each(|word| {
                write!(f, " ")?;
                word.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }),
            Self::Array(items) => items.iter().try_for_each(|item| item.write_inline(f, hex)),
            Self::Record(entries) => {
                entries.iter().try_for_each(|(_, value)| value.write_inline(f, hex))
            }
        }
    }
}
