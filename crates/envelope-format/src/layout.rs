//! `record!`: one declaration of a record, in the manual's order, feeds the reader, the writer and
//! the dump.

/// Declares a record.
///
/// - `frame` lists which of [`Frame`](crate::framing::Frame)'s flags differ from a plain record's.
/// - In `head`, `name: type = default` is a public field. `[name = expression]` is a count, which
///   the file holds and the struct does not: it is read to size the arrays and written from them.
/// - `arrays` follow the head, each with its length. `packed` is a last array of small records.
/// - `extension` names the words of Nintendo's extension block, with their defaults.
/// - `form` is the [`Form`](crate::form::Form) of a new record, if that is not the default one.
macro_rules! record {
    (
        $(#[$doc:meta])*
        $Record:ident $name:literal $tag:literal $(frame { $($flag:ident: $set:expr),* })?
        head {
            $(
                $([$count:ident = $from:expr])?
                $($(#[$field_doc:meta])* $field:ident: $type:ty = $default:expr)?
            );+
        }
        $(arrays { $($(#[$array_doc:meta])* $array:ident: $array_type:ty = [$length:expr]);* })?
        $(packed { $packed:ident: $Packed:ident = [$packed_length:expr] })?
        $(extension { $($word:ident = $word_default:expr),* })?
        $(form $form:expr)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $Record<'a> {
            $($(
                #[doc = concat!("The word `", stringify!($field), "`.")]
                $(#[$field_doc])*
                pub $field: $type,
            )?)*
            $($(
                #[doc = concat!("The array `", stringify!($array), "`.")]
                $(#[$array_doc])*
                pub $array: $array_type,
            )*)?
            $(
                #[doc = concat!("[`", stringify!($Packed), "`] records; collect them into this.")]
                pub $packed: $crate::Packed<'a>,
            )?
            /// Extension blocks and place.
            pub framing: $crate::Framing<'a>,
        }

        const _: () = {
            use zerocopy::{FromBytes, Immutable, IntoBytes};
            #[allow(unused_imports, reason = "some records have no head")]
            use $crate::field::{Element, Native, Sequence};
            use $crate::framing::{Cursor, Frame, Layout};
            use $crate::{Fault, Framing, Value};

            #[derive(FromBytes, IntoBytes, Immutable)]
            #[repr(C)]
            struct Head {
                $( $($field: <$type as Native>::Stored,)? $($count: $crate::Word,)? )*
            }

            const EXTENSION: &[(&str, u32)] = &[$($((stringify!($word), $word_default)),*)?];

            impl Default for $Record<'_> {
                fn default() -> Self {
                    Self {
                        $($($field: $default,)?)*
                        $($($array: Default::default(),)*)?
                        $($packed: Default::default(),)?
                        framing: Framing { $(form: $form,)? ..Framing::with_words(EXTENSION) },
                    }
                }
            }

            impl $Record<'_> {
                /// The word that starts every record of this kind.
                pub const TAG: u32 = $tag;

                $(
                    /// Walks the packed records, stopping after the first that is damaged.
                    pub fn $packed(&self) -> impl Iterator<Item = Result<$Packed<'_>, Fault>> {
                        self.$packed.walk()
                    }
                )?

                $(
                    /// A word of Nintendo's extension block, if the block reaches it. The names
                    /// are:
                    #[doc = concat!($("`", stringify!($word), "` "),*)]
                    pub fn extension(&self, name: &str) -> Option<u32> {
                        let index = EXTENSION.iter().position(|(known, _)| *known == name)?;
                        self.framing.words(index).next()
                    }

                    /// Sets one of the words of [`Self::extension`].
                    ///
                    /// # Panics
                    /// If the name is not among them.
                    pub fn set_extension(&mut self, name: &str, word: u32) {
                        let index = EXTENSION.iter().position(|(known, _)| *known == name);
                        self.framing.set_word(index.expect("a word of this record's extension"), word);
                    }
                )?

                #[allow(unused_variables, reason = "only some arrays give a count")]
                fn head(&self) -> Head {
                    let Self { $($($array,)*)? $($packed,)? .. } = self;
                    Head { $( $($field: self.$field.store(),)? $($count: ($from as u32).into(),)? )* }
                }
            }

            impl<'a> Layout<'a> for $Record<'a> {
                const FRAME: Frame = Frame { $($($flag: $set,)*)? ..Frame::new($name, $tag) };

                #[allow(unused_mut, unused_variables, reason = "some records are only a head")]
                fn read(cursor: &mut Cursor<'a>, index: u32) -> Result<Self, Fault> {
                    let start = cursor.offset;
                    let mut read = || {
                        let (head, mut body, framing) = Self::FRAME.open::<Head>(cursor, index)?;
                        $($(let $field = Native::load(head.$field);)?)*
                        // No count may pass for `REST`.
                        $($(let $count = head.$count.get().min(1 << 30);)?)*
                        $($(
                            let count = $crate::field::Count::of($length, &body);
                            let $array = Sequence::read(&mut body, count, stringify!($array))?;
                        )*)?
                        $(let $packed = $crate::Packed::read(&mut body, $packed_length);)?
                        body.finish()?;
                        let record = Self { $($($field,)?)* $($($array,)*)? $($packed,)? framing };
                        // A size in bytes may hold a part of a word, which the array has dropped.
                        $($(
                            let [stated, found] = [&head, &record.head()].map(|it| it.$count.get());
                            $crate::framing::expect(start, stringify!($count), stated, found)?;
                        )?)*
                        Ok(record)
                    };
                    read().map_err(|fault: Fault| match fault.path.is_empty() {
                        true => Fault { byte_offset: start, ..fault },
                        false => fault,
                    })
                }

                #[allow(unused_variables, reason = "some records are only a head")]
                fn write(&self, index: u32, out: &mut Vec<u8>) {
                    Self::FRAME.write(index, self.head().as_bytes(), &self.framing, out, |out| {
                        $($(Sequence::write(&self.$array, out);)*)?
                        $(out.extend_from_slice(self.$packed.bytes());)?
                    });
                }

                #[allow(unused_variables, reason = "some records have no head")]
                fn describe(&self, index: u32) -> Value {
                    let head = self.head();
                    let mut entries = Self::FRAME.describe(index, size_of::<Head>(), &self.framing);
                    $(
                        $(entries.push((stringify!($field).into(), head.$field.describe()));)?
                        $(entries.push((stringify!($count).into(), head.$count.describe()));)?
                    )*
                    entries.extend(self.framing.form.describe());
                    if Self::FRAME.has_blocks(&self.framing) {
                        entries.extend(self.framing.describe_sizes());
                    }
                    $($(
                        let items = Sequence::describe(&self.$array);
                        entries.push($crate::dump::array_entry(stringify!($array), items));
                    )*)?
                    $(
                        let records = self.$packed().flatten().zip(0..);
                        let records = records.map(|(record, index)| record.describe(index));
                        entries.push((stringify!($packed).into(), Value::Array(records.collect())));
                    )?
                    self.framing.describe_blocks(EXTENSION, &mut entries);
                    Value::Record(entries)
                }

                fn framing(&self) -> &Framing<'a> {
                    &self.framing
                }

                fn damaged() -> Self {
                    Self { framing: Framing { damaged: true, ..Framing::default() }, ..Self::default() }
                }

                fn is_finite(&self) -> bool {
                    true $($(&& Element::is_finite(&self.$field.store()))?)*
                        $($(&& Sequence::is_finite(&self.$array))*)?
                }
            }
        };
    };
}
