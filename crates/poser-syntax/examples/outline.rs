//! Lists the top-level statements of a Poser file: `cargo run --example outline -- FILE`.

use poser_syntax::{Tree, gzip};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = match std::env::args_os().nth(1) {
        Some(path) => std::fs::read(path)?,
        None => b"{ version { number 4.01 }\nactor hip:1 { on }\n}".to_vec(),
    };
    let tree = Tree::parse(gzip::decompress(bytes)?);
    for statement in tree.body() {
        println!("{} ({} inside)", statement.text().escape_ascii(), statement.children().count());
    }
    tree.problems().first().map_or(Ok(()), |problem| Err(problem.clone().into()))
}
