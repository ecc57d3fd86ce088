//! What a file says, as facts under names that do not depend on its layout.

use std::collections::BTreeMap;

use glam::Vec3;
use poser_syntax::Statement;

use crate::build::morphs::{self, BinaryIndex};
use crate::cast::Cast;
use crate::diagnostic::Report;
use crate::document::{Actor, Channel, ChannelKind, Document, FigureBlock, Geometry, MaterialDef};
use crate::source::{Name, Place, decode, split_suffix};

/// These are read as wholes, or say nothing of their own.
const APART: [&str; 17] = [
    "channels",
    "material",
    "deltas",
    "indexes",
    "readscript",
    "geomhandlergeom",
    "addchild",
    "weld",
    "linkparms",
    "deltaadddelta",
    "strength",
    "beginvaluekeys",
    "valuekey",
    "endvaluekeys",
    "sl",
    "spl",
    "sm",
];

#[derive(PartialEq)]
pub(super) enum Fact {
    Text(String),
    Deltas(BTreeMap<u32, Vec3>),
}

/// Each fact's subject, from the largest part to the smallest, with its kind.
pub(super) type Facts = BTreeMap<Vec<String>, (&'static str, Fact)>;

struct Gatherer<'a> {
    facts: Facts,
    /// With one figure, suffixes mean nothing.
    keeps_suffixes: bool,
    binary: &'a BinaryIndex<'a>,
    report: &'a mut Report,
}

fn under(subject: &[String], name: impl Into<String>) -> Vec<String> {
    [subject, &[name.into()]].concat()
}

impl Gatherer<'_> {
    fn name<'n>(&self, name: &'n str) -> &'n str {
        if self.keeps_suffixes { name } else { split_suffix(name).0 }
    }

    fn record(&mut self, kind: &'static str, subject: Vec<String>, text: impl Into<String>) {
        self.facts.insert(subject, (kind, Fact::Text(text.into())));
    }

    /// A statement's words after the first `skip`, and those of its block, with numbers in one spelling.
    fn words(&self, place: &Place, line: Statement, skip: usize) -> String {
        let word = |word: &[u8]| {
            poser_syntax::number(word).map_or_else(
                || self.name(&decode(word, place.source.encoding).0).to_owned(),
                |number| (number + 0.0).to_string(),
            )
        };
        let inside = line.children().filter(|line| {
            let says_nothing = line.is("static") && line.numbers() == Some([0.0]);
            !(says_nothing || APART.iter().any(|word| line.is(word)))
        });
        let all: Vec<_> = line
            .words()
            .skip(skip)
            .map(word)
            .chain(inside.map(|line| format!("({})", self.words(place, line, 0))))
            .collect();
        all.join(" ")
    }

    /// Each setting of a block. Lines of bare numbers belong to the setting before them.
    fn settings(&mut self, kind: &'static str, subject: &[String], place: &Place) {
        let (mut found, mut last) = (BTreeMap::<String, Vec<String>>::new(), String::new());
        let mut lines = place.statement().children();
        while let Some(line) = lines.next() {
            let keyword = decode(line.keyword(), place.source.encoding).0.to_lowercase();
            let names = match keyword.as_str() {
                "addchild" | "weld" => 1,
                word if word == "linkparms" || word.starts_with("valueop") => 3,
                _ => 0,
            };
            lines.by_ref().take(names).for_each(drop);
            if poser_syntax::number(line.keyword()).is_some() {
                found.entry(last.clone()).or_default().push(self.words(place, line, 0));
            } else if keyword == "on" || keyword == "off" {
                found.insert("visibility".into(), vec![keyword]);
            } else if names == 0 && !APART.contains(&keyword.as_str()) {
                let name = if line.has_block() {
                    format!(" {}", decode(line.rest(), place.source.encoding).0)
                } else {
                    String::new()
                };
                last = format!("{keyword}{}", name.trim_end());
                let skip = if line.has_block() { usize::MAX } else { 1 };
                found.entry(last.clone()).or_default().push(self.words(place, line, skip));
            }
        }
        for (keyword, mut values) in found {
            // Poser's line after a map is often left out.
            values.retain(|value| !(keyword.ends_with("map") && value == "0 0"));
            values.dedup();
            self.record(kind, under(subject, keyword), values.join("; "));
        }
    }

    fn materials(&mut self, subject: &[String], materials: &[MaterialDef]) {
        for material in materials {
            let subject = under(subject, format!("material {}", material.name));
            self.record("material", subject.clone(), "");
            material.place.iter().for_each(|place| self.settings("material", &subject, place));
        }
    }

    fn channel(&mut self, subject: &[String], actor: &Actor, channel: &Channel) {
        let keyword =
            String::from_utf8_lossy(channel.name.place.statement().keyword()).to_lowercase();
        self.record(
            if channel.zone.is_some() { "zone" } else { "channel" },
            subject.into(),
            keyword,
        );
        for link in &channel.links {
            let master = under(
                subject,
                format!("link to {}/{}", self.name(&link.actor.text), link.channel.text),
            );
            let strength = if link.strength == 1.0 {
                String::new()
            } else {
                format!(" at strength {}", link.strength)
            };
            let own = link.op.as_ref().map_or("unknown".into(), |op| format!("{op:?}{strength}"));
            let earlier = if let Some((_, Fact::Text(text))) = self.facts.get(&master) {
                format!("{text}; ")
            } else {
                String::new()
            };
            self.record("link", master, earlier + &own);
        }
        if channel.kind == ChannelKind::Morph {
            let stored = [&actor.name, actor.base_name()]
                .into_iter()
                .find_map(|actor| self.binary.get(&(actor.to_owned(), channel.name.text.clone())));
            let deltas = stored
                .filter(|_| !channel.has_deltas())
                .map_or(morphs::Deltas::Text(channel), |target| {
                    morphs::Deltas::Binary(target, &channel.name.place)
                });
            let moved = deltas
                .read(usize::MAX, self.report)
                .into_iter()
                .filter(|(_, delta)| *delta != Vec3::ZERO);
            self.facts.insert(under(subject, "deltas"), ("morph", Fact::Deltas(moved.collect())));
        }
    }

    fn actor(&mut self, actor: &Actor) {
        let subject = vec![self.name(&actor.name).to_owned()];
        self.record("actor", subject.clone(), "");
        actor.appearances.iter().for_each(|block| self.settings("actor", &subject, &block.place));
        if let Some(Geometry::Group(group, file)) = &actor.geometry {
            self.record("actor", under(&subject, "group"), &group.text);
            file.iter().for_each(|file| {
                self.record(
                    "actor",
                    vec![
                        format!(
                            "geometry of figure {}",
                            if self.keeps_suffixes {
                                split_suffix(&actor.name).1.unwrap_or_default()
                            } else {
                                ""
                            }
                        )
                        .trim()
                        .into(),
                    ],
                    &file.name.text,
                )
            });
        }
        let order: String = actor
            .channels
            .iter()
            .filter_map(|channel| {
                if let ChannelKind::Rotate(axis) = channel.kind {
                    Some(axis.letter())
                } else {
                    None
                }
            })
            .collect();
        self.record("zone", under(&subject, "order of rotation"), order);
        self.materials(&subject, &actor.materials);
        let of = |channel: &Channel| under(&subject, format!("channel {}", channel.name.text));
        for (index, place) in actor.channel_blocks() {
            let channel = &actor.channels[index];
            self.settings(
                if channel.zone.is_some() { "zone" } else { "channel" },
                &of(channel),
                &place,
            );
        }
        actor.channels.iter().for_each(|channel| self.channel(&of(channel), actor, channel));
    }

    fn figure(&mut self, subject: &[String], figure: &FigureBlock) {
        self.materials(subject, &figure.materials);
        let pairs = figure
            .children
            .iter()
            .map(|pair| ("addChild", &pair[..]))
            .chain(figure.welds.iter().map(|pair| ("weld", &pair[..])));
        for (keyword, names) in
            pairs.chain(figure.linked.iter().map(|names| ("linkParms", &names[..])))
        {
            let names: Vec<_> = names.iter().map(|name: &Name| self.name(&name.text)).collect();
            self.record(
                if keyword == "linkParms" { "link" } else { "figure" },
                under(subject, format!("{keyword} {}", names.join(" "))),
                "",
            );
        }
    }
}

pub(super) fn gather(mut document: Document, report: &mut Report) -> Facts {
    let mut cast = Cast::default();
    cast.add(&mut document);
    let files = morphs::BinaryMorphs::read(&document.morph_files, report);
    let binary = files.index(report);
    let mut all = Gatherer {
        facts: Facts::new(),
        keeps_suffixes: cast.figures.len() > 1,
        binary: &binary,
        report,
    };
    cast.actors.iter().for_each(|actor| all.actor(actor));
    let subject = |index: usize| {
        vec![if cast.figures.len() > 1 { format!("figure {}", index + 1) } else { "figure".into() }]
    };
    cast.figures.iter().enumerate().for_each(|(index, figure)| all.figure(&subject(index), figure));
    for (index, figure) in cast.figures.iter().enumerate() {
        figure.places.iter().for_each(|place| all.settings("figure", &subject(index), place));
    }
    let scene = [
        ("frames a second", document.frames_per_second.map(|rate| rate.to_string())),
        ("bends", document.bends.map(|on| on.to_string())),
        ("uses limits", document.uses_limits.map(|on| on.to_string())),
    ];
    for (name, value) in scene {
        value
            .into_iter()
            .for_each(|value| all.record("figure", vec!["scene".into(), name.into()], value));
    }
    all.facts
}
