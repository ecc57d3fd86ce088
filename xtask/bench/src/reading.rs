//! Reading Poser text, OBJ and NIFF.

use std::process::{Command, Stdio};

use envelope_format::Niff;
use poser_syntax::{Tree, obj::Obj};
use skinning::{Deformer, FitOptions};

use crate::{Result, Setting, mean, race, row, typical};

/// Parses, and reads every word that is a number. Returns their count and sum.
pub fn read_numbers(text: &[u8]) -> (usize, f32) {
    let tree = Tree::parse(text);
    let mut found = (0, 0.0);
    for statement in tree.all() {
        let mut words = statement.words();
        loop {
            match words.next_number() {
                Some(number) => found = (found.0 + 1, found.1 + number),
                None if words.next().is_none() => break,
                None => {}
            }
        }
    }
    found
}

pub fn parse(setting: &Setting) -> Result {
    // pypos3d takes only a path, but reading the file is under a hundredth of its time.
    let text = std::fs::read(&setting.figure)?;
    let round =
        || Ok([mean(50, || read_numbers(&text)), setting.python("parse", &setting.figure)?]);
    row("Parse the figure, every number read", "pypos3d", typical(15, round)?);
    Ok(())
}

pub fn check(setting: &Setting) -> Result {
    let check = || {
        let mut check = Command::new(&setting.sinew);
        check.args(["check", "--threads", "1"]).arg(&setting.figure);
        let status = check.stdout(Stdio::null()).stderr(Stdio::null()).status();
        assert!(status.is_ok_and(|status| status.success()));
    };
    let round = || Ok([mean(20, check), setting.python("parse", &setting.figure)?]);
    row("`sinew check`, as a whole process on one thread", "pypos3d's parse", typical(15, round)?);
    Ok(())
}

pub fn obj(setting: &Setting) -> Result {
    let inputs = setting.load(&[])?.inputs;
    let text = std::fs::read(
        inputs
            .iter()
            .find(|path| path.extension().is_some_and(|extension| extension == "obj"))
            .ok_or("no geometry")?,
    )?;
    let theirs = || {
        tobj::load_obj_buf(&mut text.as_slice(), &tobj::LoadOptions::default(), |_| {
            Ok(Default::default())
        })
        .expect("valid")
    };
    row("Read her OBJ", "tobj", race(50, || Obj::parse(&text).expect("valid"), theirs)?);
    Ok(())
}

pub fn open(setting: &Setting) -> Result {
    let rig = setting.load(&[])?.rig;
    let skin = skinning::fit(&Deformer::new(&rig)?, &FitOptions::default())?.skin;
    let bytes = skin_io::niff::write(&skin, &Default::default())?.bytes;
    let vertex = || Niff::parse(&bytes).expect("valid").vtx_groups.last().map(|group| group.vtx[0]);
    row("Open her `.nif` and reach one vertex", "a copy", race(200, vertex, || bytes.clone())?);
    let count = allocation_counter::measure(|| assert!(vertex().is_some())).count_total;
    let vertices = skin.mesh.vertex_count;
    let triangles = skin.mesh.triangles.len();
    println!(
        "| Allocations in that, for {vertices} vertices and {triangles} triangles | {count} | | |"
    );
    Ok(())
}
