//! `sinew edit list`.

use poser_figure::edit::{ChannelInfo, Editor, Pattern};
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::Failure;
use crate::summary::rounded;

/// With no `patterns`, actors that have no channels are listed too.
pub fn run(editor: &Editor, patterns: &[Pattern], console: &Console) -> Result<(), Failure> {
    editor.check_patterns(patterns)?;
    let (all, mut seen) = ([Pattern::new("*")], std::collections::HashSet::new());
    let lists = if patterns.is_empty() { &all } else { patterns }
        .iter()
        .map(|pattern| editor.list(pattern));
    let mut channels = Vec::new();
    for list in lists {
        let new: Vec<_> = list
            .into_iter()
            .filter(|channel| !seen.contains(&(channel.actor.clone(), channel.name.clone())))
            .collect();
        seen.extend(new.iter().map(|channel| (channel.actor.clone(), channel.name.clone())));
        channels.extend(new);
    }
    let mut text = String::new();
    let mut actors = Vec::new();
    for (actor, label) in editor.actors().zip(editor.actor_labels()) {
        let own: Vec<_> = channels.iter().filter(|channel| channel.actor == actor).collect();
        if own.is_empty() && !patterns.is_empty() {
            continue;
        }
        text += &format!("{}\n", labelled(actor, label));
        text.extend(own.iter().copied().map(line));
        let each: Vec<_> = own.into_iter().map(fields).collect();
        actors.push(json!({ "name": actor, "label": label, "channels": each }));
    }
    console.result(json!({ "actors": actors }), &text)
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
