//! Changes the settings of dials, actors and materials.

use poser_syntax::Statement;
use wildmatch::WildMatch;

use super::text::block;
use super::{Draft, Edited, Editor, Pattern};
use crate::cast::ChannelId;
use crate::diagnostic::{Report, Stopped};
use crate::document::MaterialDef;
use crate::{Code, Diagnostic, naming};

/// For [`Editor::set_dials`]. What is `None` stays.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DialSettings {
    /// Its own value.
    pub value: Option<f32>,
    /// Its lower limit.
    pub min: Option<f32>,
    /// Its upper limit.
    pub max: Option<f32>,
    /// Whether those always hold.
    pub force_limits: Option<bool>,
    /// The name that Poser shows.
    pub label: Option<String>,
    /// Whether Poser leaves it out of its lists.
    pub hidden: Option<bool>,
}

/// For [`Editor::set_actors`]. What is `None` stays.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ActorSettings {
    /// Whether joints bend it.
    pub bend: Option<bool>,
    /// Whether it shows.
    pub visible: Option<bool>,
    /// The actor that it hangs from.
    pub parent: Option<String>,
}

/// For [`Editor::set_materials`]. What is `None` stays.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MaterialSettings {
    /// Red, green and blue, from 0 to 1.
    pub color: Option<[f32; 3]>,
    /// The Poser path of its texture. The inner `None` takes the texture away.
    pub map: Option<Option<String>>,
}

fn flag(on: bool) -> String {
    u8::from(on).to_string()
}

/// The block of this keyword whose line ends in one of the `names`.
fn named<'t>(
    owner: Statement<'t>,
    keyword: &str,
    at: usize,
    names: &[&[u8]],
) -> Option<Statement<'t>> {
    owner.children().find(|line| {
        line.is(keyword) && line.words().nth(at).is_some_and(|name| names.contains(&name))
    })
}

/// Where a material's shader tree takes its colour.
fn diffuse_input(material: Statement) -> Option<Statement> {
    let root = named(material.child("shaderTree")?, "node", 1, &[b"poser", b"PhysicalSurface"])?;
    named(root, "nodeInput", 1, &[b"Diffuse_Color", b"Color"])
}

impl Editor {
    /// Changes the matching channels. One whose keys are an animation keeps its value, with a warning.
    ///
    /// # Errors
    /// If a pattern matches nothing, limits would cross, or the label cannot stand in the file.
    pub fn set_dials(
        &self,
        patterns: &[Pattern],
        settings: &DialSettings,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            settings
                .label
                .iter()
                .try_for_each(|label| self.require_plain(label, &mut draft.report))?;
            let number = |value: f32| value.to_string();
            let lines = [
                ("name", settings.label.clone()),
                ("hidden", settings.hidden.map(flag)),
                ("forceLimits", settings.force_limits.map(flag)),
                ("min", settings.min.map(number)),
                ("max", settings.max.map(number)),
            ];
            for id in self.select(patterns, &mut draft.report)? {
                let channel = self.channel(id);
                let (min, max) = (
                    settings.min.or(channel.min).unwrap_or(f32::MIN),
                    settings.max.or(channel.max).unwrap_or(f32::MAX),
                );
                if min > max && settings.min.or(settings.max).is_some() {
                    return Err(draft.report.error(
                        Code::BadNumber,
                        &channel.name.place,
                        format!("its limits would be {min} to {max}"),
                        "give both limits",
                    ));
                }
                for (keyword, value) in
                    lines.iter().filter_map(|(keyword, value)| Some((keyword, value.as_ref()?)))
                {
                    if self.set_line(channel.name.place.statement(), keyword, value, draft) {
                        draft.changes.push(format!("{} has {keyword} {value}", self.label(id)));
                    }
                }
                if let Some(value) = settings.value {
                    self.set_value(id, value, draft);
                    if settings.force_limits.or(channel.forced) == Some(true)
                        && !(min..=max).contains(&value)
                    {
                        draft.report.warn(
                            Code::NoEffect,
                            &channel.name.place,
                            format!("its limits hold it within {min} to {max}"),
                            "widen them too",
                        );
                    }
                }
            }
            Ok(())
        })
    }

    fn set_value(&self, id: ChannelId, value: f32, draft: &mut Draft) {
        let (channel, own) = (self.channel(id), self.channel(id).name.place.statement());
        if channel.keys.is_animated() {
            return draft.report.warn(
                Code::Unsupported,
                &channel.name.place,
                "this dial is animated, so it keeps its keys",
                "apply a pose to change an animation",
            );
        } else if channel.value_at(0.0) == Some(value) {
            return;
        }
        let keys: Vec<_> = own
            .child("keys")
            .iter()
            .flat_map(Statement::children)
            .filter(|line| line.is("k"))
            .collect();
        for (line, skip) in
            keys.iter().map(|&key| (key, 2)).chain(own.child("staticValue").map(|line| (line, 1)))
        {
            self.set_numbers(line, skip, &[value], draft);
        }
        match own.child("keys") {
            Some(list) if keys.is_empty() => {
                self.add_lines(list, None, &format!("k 0 {value}"), draft)
            }
            Some(_) => {}
            None => {
                self.add_lines(own, None, &block("keys", &format!("static 0\nk 0 {value}")), draft)
            }
        }
        draft.changes.push(format!("{} is {value}", self.label(id)));
    }

    /// Changes the actors whose names match, or else whose labels do. `*` and `?` are wild.
    ///
    /// # Errors
    /// If a pattern matches nothing, or the parent is not there or hangs from the actor.
    pub fn set_actors(
        &self,
        patterns: &[String],
        settings: &ActorSettings,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            let mut chosen = std::collections::BTreeSet::new();
            for text in patterns {
                let found = naming::actors_matching(&self.cast, text);
                chosen.extend(if found.is_empty() {
                    vec![self.find_actor(text, &mut draft.report)?]
                } else {
                    found
                });
            }
            for actor in chosen {
                let of = &self.cast.actors[actor];
                let (own, name) = (
                    of.defined.as_ref().unwrap_or(&of.appearances[0].place).statement(),
                    of.base_name(),
                );
                if let Some(bend) = settings.bend
                    && self.set_line(own, "bend", &flag(bend), draft)
                {
                    draft.changes.push(format!("{name} has bend {}", flag(bend)));
                }
                if let Some(visible) =
                    settings.visible.filter(|&visible| of.visible != Some(visible))
                {
                    let word = if visible { "on" } else { "off" };
                    match own.children().filter(|line| line.is("on") || line.is("off")).last() {
                        Some(line) => draft.edits.replace(line.span(), word),
                        None => self.add_lines(own, own.children().next(), word, draft),
                    }
                    draft.changes.push(format!("{name} is {word}"));
                }
                settings
                    .parent
                    .iter()
                    .try_for_each(|parent| self.set_parent(actor, own, parent, draft))?;
            }
            Ok(())
        })
    }

    fn set_parent(
        &self,
        actor: usize,
        own: Statement,
        parent: &str,
        draft: &mut Draft,
    ) -> Result<(), Stopped> {
        let (of, parents) = (&self.cast.actors[actor], self.cast.parents(&mut draft.report)?);
        let found = naming::actor(&self.cast, parent, self.cast.scope(actor))
            .map_err(|doubt| self.refuse_doubt(&doubt, &mut draft.report))?;
        let new = match found {
            _ if parent == "UNIVERSE" => None,
            Some(found) => Some(found),
            // A prop on its own names an actor of the figure that it will be put on.
            None if self.cast.figures.is_empty() => None,
            None => Some(self.find_actor(parent, &mut draft.report)?),
        };
        if std::iter::successors(new, |&above| parents[above]).any(|above| above == actor) {
            return Err(self.refuse(
                Code::ParentLoop,
                format!("`{}` would be its own ancestor", of.base_name()),
                "give a parent that does not hang from it",
                &mut draft.report,
            ));
        }
        let name = new.map_or(parent, |new| &self.cast.actors[new].name);
        self.require_plain(name, &mut draft.report)?;
        // With IK on, a goal's `parent` is only the space that it is placed in.
        let is_reaching = of
            .non_inky_parent
            .as_ref()
            .zip(of.parent.as_ref())
            .is_some_and(|(real, space)| real.text != space.text);
        let listed = self.cast.listed_parents()[actor];
        let names =
            [of.parent.as_ref().filter(|_| !is_reaching), of.non_inky_parent.as_ref(), listed];
        let changed = names
            .into_iter()
            .flatten()
            .filter(|old| self.rewrite_name(old.span(), name, draft))
            .count()
            > 0;
        if changed | (of.parent.is_none() && self.set_line(own, "parent", name, draft)) {
            draft.changes.push(format!("{} hangs from {name}", of.base_name()));
            if let Some(zone) = of.channels.iter().find(|channel| channel.zone.is_some()) {
                draft.report.warn(
                    Code::Unsupported,
                    &zone.name.place,
                    "its joint zones and welds still name its old parent",
                    "remove them with `--kind joint`, or set them up again",
                );
            }
        }
        Ok(())
    }

    /// Changes the materials whose names match, in their old settings and in their shader trees.
    ///
    /// # Errors
    /// If a pattern matches nothing, or the path cannot stand in the file.
    pub fn set_materials(
        &self,
        patterns: &[String],
        settings: &MaterialSettings,
    ) -> Result<Edited, Vec<Diagnostic>> {
        self.edit(|draft| {
            if let Some(Some(path)) = &settings.map {
                self.require_plain(path, &mut draft.report)?;
            }
            for material in self.select_materials(patterns, &mut draft.report)? {
                let Some(place) = &material.place else { continue };
                let (own, name) = (place.statement(), &material.name);
                if let Some(color @ [red, green, blue]) = settings.color
                    && self.set_color(own, color, draft)
                {
                    draft.changes.push(format!("{name} has the colour {red} {green} {blue}"));
                }
                if let Some(map) = &settings.map
                    && self.set_texture(own, map.as_deref(), draft)
                {
                    let map = map.as_deref().unwrap_or("NO_MAP");
                    draft.changes.push(format!("{name} has the map {map}"));
                }
            }
            Ok(())
        })
    }

    /// The materials that any of the patterns match. Each must match some.
    fn select_materials(
        &self,
        patterns: &[String],
        report: &mut Report,
    ) -> Result<Vec<&MaterialDef>, Stopped> {
        let of_actors = self.cast.actors.iter().flat_map(|actor| &actor.materials);
        let of_figures = self.cast.figures.iter().flat_map(|figure| &figure.materials);
        let mut all: Vec<_> = of_actors.chain(of_figures).collect();
        let names: Vec<_> = all.iter().map(|material| material.name.as_str()).collect();
        let patterns: Vec<_> =
            patterns.iter().map(|text| WildMatch::new_case_insensitive(text)).collect();
        let is_idle = |pattern: &&WildMatch| !names.iter().any(|name| pattern.matches(name));
        if let Some(idle) = patterns.iter().find(is_idle) {
            let message = format!("no material matches `{idle}`");
            let hint = format!("it has: {}", names.join(", "));
            return Err(self.refuse(Code::NoMatch, message, &hint, report));
        }
        all.retain(|material| patterns.iter().any(|pattern| pattern.matches(&material.name)));
        Ok(all)
    }

    /// In the old settings and in the shader tree. True if either changed.
    fn set_color(&self, material: Statement, color: [f32; 3], draft: &mut Draft) -> bool {
        let [red, green, blue] = color;
        let in_tree = diffuse_input(material)
            .and_then(|input| input.child("value"))
            .is_some_and(|line| self.set_numbers(line, 1, &color, draft));
        let in_settings = match material.child("KdColor") {
            Some(line) => self.set_numbers(line, 1, &color, draft),
            None => self.set_line(material, "KdColor", &format!("{red} {green} {blue} 1"), draft),
        };
        in_tree || in_settings
    }

    /// The same for its texture.
    fn set_texture(&self, material: Statement, path: Option<&str>, draft: &mut Draft) -> bool {
        let quoted = path.map(|path| format!("\"{path}\""));
        let in_tree = material
            .child("shaderTree")
            .zip(diffuse_input(material))
            .is_some_and(|(tree, input)| self.set_image(tree, input, quoted.as_deref(), draft));
        let in_settings = self.set_map(material, quoted.as_deref(), draft);
        in_tree || in_settings
    }

    /// A line of two numbers follows a map, but not `NO_MAP`.
    fn set_map(&self, material: Statement, path: Option<&str>, draft: &mut Draft) -> bool {
        let mut lines = material.children().skip_while(|line| !line.is("textureMap"));
        let (Some(line), after) = (lines.next(), lines.next()) else {
            self.add_lines(
                material,
                None,
                &path.map_or("textureMap NO_MAP".into(), |path| format!("textureMap {path}\n0 0")),
                draft,
            );
            return true;
        };
        let changed = self.rewrite(line.span_after(1), path.unwrap_or("NO_MAP"), draft);
        match (path, after.filter(|next| poser_syntax::integer(next.keyword()).is_some())) {
            (Some(_), None) if changed => self.add_lines(material, after, "0 0", draft),
            (None, Some(numbers)) => draft.edits.replace(numbers.lines(), ""),
            _ => {}
        }
        changed
    }

    /// Gives a shader's input an image, in the node that it has or in a new one.
    fn set_image(
        &self,
        tree: Statement,
        input: Statement,
        path: Option<&str>,
        draft: &mut Draft,
    ) -> bool {
        let Some(path) = path else { return self.set_line(input, "node", "NO_NODE", draft) };
        let node = input.child("node").and_then(|link| named(tree, "node", 2, &[link.rest()]));
        if let Some(source) = node.and_then(|node| named(node, "nodeInput", 1, &[b"Image_Source"]))
        {
            return self.set_line(source, "file", path, draft);
        }
        let name = (1..)
            .map(|number| format!("Image_Map_{number}"))
            .find(|name| named(tree, "node", 2, &[name.as_bytes()]).is_none())
            .unwrap_or_default();
        let source = block(
            "nodeInput \"Image_Source\"",
            &format!("name \"Image_Source\"\nvalue 0 0 0\nnode NO_NODE\nfile {path}"),
        );
        self.add_lines(
            tree,
            None,
            &block(
                &format!("node \"image_map\" \"{name}\""),
                &format!("name \"{name}\"\npos 230 10\n{source}"),
            ),
            draft,
        );
        self.set_line(input, "node", &format!("\"{name}\""), draft)
    }
}
