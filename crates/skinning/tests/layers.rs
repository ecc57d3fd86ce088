//! Each layer of the crate uses only those before it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 3] = ["data", "geometry", "steps"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|it| !it.is_empty())
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    // What `crate::NAME` can stand for: a layer, or something that the root passes on from one.
    let mut layer_of: HashMap<_, _> = LAYERS.into_iter().zip(0..).collect();
    for export in lib.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        if let Some(layer) = LAYERS.iter().position(|layer| export.starts_with(layer)) {
            layer_of.extend(words(export.rsplit("::").next().unwrap()).map(|name| (name, layer)));
        }
    }
    assert_eq!((layer_of["Mesh"], layer_of["Deformer"], layer_of["fit"]), (0, 1, 2));
    let mut upward = Vec::new();
    for (own, layer) in LAYERS.into_iter().enumerate() {
        for path in sources(&root.join(layer)) {
            let text = std::fs::read_to_string(&path).unwrap();
            let code: String = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
            for rest in code.split("crate::").skip(1) {
                let names = match rest.strip_prefix('{') {
                    Some(list) => words(list.split('}').next().unwrap()).collect(),
                    None => Vec::from_iter(words(rest).next()),
                };
                let later = names.into_iter().filter(|name| layer_of.get(name) > Some(&own));
                upward.extend(later.map(|name| format!("{}: {name}", path.display())));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
