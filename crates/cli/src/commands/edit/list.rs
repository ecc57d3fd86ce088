//! `sinew edit list`.

use poser_figure::edit::{Editor, Pattern};
use serde_json::json;

use crate::console::Console;
use crate::failure::Failure;
use crate::summary::rounded;

/// With no `patterns`, actors that have no channels are listed too.
pub fn run(editor: &Editor, patterns: &[Pattern], console: &Console) -> Result<(), Failure> {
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
    for actor in editor.actors() {
        let own: Vec<_> = channels.iter().filter(|channel| channel.actor == actor).collect();
        if own.is_empty() && !patterns.is_empty() {
            continue;
        }
        text += &format!("{actor}\n");
        for channel in &own {
            let deltas = if channel.deltas > 0 {
                format!(", deltas: {}", channel.deltas)
            } else {
                String::new()
            };
            let masters = if channel.masters.is_empty() {
                String::new()
            } else {
                format!(", driven by {}", channel.masters.join(" and "))
            };
            text += &format!(
                "  {:<28} {:<18} {}{deltas}{masters}\n",
                channel.name, channel.kind, channel.value
            );
        }
        let each = own.iter().map(|channel| {
            json!({
                "name": channel.name,
                "kind": channel.kind,
                "value": rounded(channel.value),
                "deltas": channel.deltas,
                "masters": channel.masters,
            })
        });
        actors.push(json!({ "name": actor, "channels": each.collect::<Vec<_>>() }));
    }
    console.result(json!({ "actors": actors }), &text)
}
