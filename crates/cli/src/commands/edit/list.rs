//! `sinew edit list`.

use std::collections::{HashMap, HashSet};

use poser_figure::edit::{ChannelInfo, Editor, Pattern};
use serde_json::{Value, json};
use sinew::summary::rounded;

use crate::console::Console;
use crate::failure::Failure;

/// With no `patterns`, actors that have no channels are listed too.
pub fn run(editor: &Editor, patterns: &[Pattern], console: &Console) -> Result<(), Failure> {
    editor.check_patterns(patterns)?;
    let channels = by_actor(editor, patterns);
    let mut text = String::new();
    let mut actors = Vec::new();
    for (actor, label) in editor.actors().zip(editor.actor_labels()) {
        let own = channels.get(actor).map_or(&[][..], Vec::as_slice);
        if own.is_empty() && !patterns.is_empty() {
            continue;
        }
        text += &format!("{}\n", labelled(actor, label));
        text.extend(own.iter().map(line));
        let each: Vec<_> = own.iter().map(fields).collect();
        actors.push(json!({ "name": actor, "label": label, "channels": each }));
    }
    console.result(json!({ "actors": actors }), &text)
}

/// The channels that match, or all if there are no patterns. One that several match comes once.
fn by_actor(editor: &Editor, patterns: &[Pattern]) -> HashMap<String, Vec<ChannelInfo>> {
    let all = [Pattern::new("*")];
    let patterns = if patterns.is_empty() { &all } else { patterns };
    let key = |channel: &ChannelInfo| (channel.actor.clone(), channel.name.clone());
    let (mut channels, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    for pattern in patterns {
        let mut new = editor.list(pattern);
        new.retain(|channel| !seen.contains(&key(channel)));
        seen.extend(new.iter().map(key));
        for channel in new {
            channels.entry(channel.actor.clone()).or_default().push(channel);
        }
    }
    channels
}

/// A name, and its label if that says more.
fn labelled(name: &str, label: Option<&str>) -> String {
    match label.filter(|&label| label != name) {
        Some(label) => format!("{name} \"{label}\""),
        None => name.into(),
    }
}

fn line(channel: &ChannelInfo) -> String {
    let name = labelled(&channel.name, channel.label.as_deref());
    let mut line = format!("  {name:<28} {:<18} {}", channel.kind, channel.value);
    if channel.deltas > 0 {
        line += &format!(", deltas: {}", channel.deltas);
    }
    if !channel.masters.is_empty() {
        line += &format!(", driven by {}", channel.masters.join(" and "));
    }
    line + "\n"
}

fn fields(channel: &ChannelInfo) -> Value {
    json!({
        "name": channel.name,
        "label": channel.label,
        "kind": channel.kind,
        "value": rounded(channel.value),
        "deltas": channel.deltas,
        "masters": channel.masters,
    })
}
