//! The C runtime: lint, then results against `Player` under sanitizers and on MIPS, then damage.

use std::path::Path;

use sinew::packed_format::Packed;
use sinew::skinning::Player;

use super::{Model, WARNINGS, folder, player, vectors};
use crate::Result;
use crate::shell::{self, command, root};

const SANITIZERS: [&str; 3] =
    ["-g", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"];

fn compile(compiler: &str, flags: &[&str], main: &Path, program: &Path) -> Result {
    let mut compile = command(compiler);
    compile.current_dir(folder()).args(["-std=c99", "-O2", "-Iruntime"]).args(WARNINGS).args(flags);
    shell::run(compile.arg("runtime/sinew.c").arg(main).arg("-o").arg(program))
}

fn lint(out: &Path) -> Result {
    let mut all = player::sources()?;
    all.extend([folder().join("runtime/example.c"), root().join("xtask/c/exercise.c")]);
    all.retain(|name| name.extension().is_some_and(|ending| ending == "c" || ending == "h"));
    shell::run(
        command("clang-format")
            .current_dir(folder())
            .args(["--dry-run", "-Werror", "--style=file:.clang-format"])
            .args(&all)
            .arg(root().join("xtask/c/random.c")),
    )?;
    all.retain(|name| name.extension().is_some_and(|ending| ending == "c"));
    let checks = [
        "--quiet",
        "--error-exitcode=1",
        "--enable=warning,performance,portability",
        "--inline-suppr",
        "-Iruntime",
    ];
    shell::run(command("cppcheck").current_dir(folder()).args(checks).args(&all))?;
    // Built alone, it must ask for nothing and own no variable.
    let object = out.join("sinew.o");
    let alone = [
        "-std=c99",
        "-O2",
        "-ffreestanding",
        "-fno-stack-protector",
        "-c",
        "runtime/sinew.c",
        "-o",
    ];
    shell::run(command("cc").current_dir(folder()).args(alone).arg(&object))?;
    let symbols = shell::output(command("nm").arg(&object))?;
    match symbols
        .lines()
        .find(|line| [" U ", " b ", " B ", " d ", " D "].iter().any(|kind| line.contains(kind)))
    {
        Some(symbol) => Err(format!("the runtime is not self-contained: {symbol}").into()),
        None => Ok(()),
    }
}

pub(super) fn check(models: &[Model], out: &Path) -> Result {
    lint(out)?;
    let [host, mips, exercise] = ["example", "example-mips", "exercise"].map(|name| out.join(name));
    let example = Path::new("runtime/example.c");
    compile("cc", &SANITIZERS, example, &host)?;
    compile("mips-linux-gnu-gcc", &["-static"], example, &mips)?;
    compile("cc", &SANITIZERS, &root().join("xtask/c/exercise.c"), &exercise)?;
    let file = out.join("model.snw");
    for model in models {
        std::fs::write(&file, &model.bytes)?;
        let mut worst = 0f32;
        for (frame, keyframe) in model.skin.timeline().enumerate() {
            let normals = Player::new(&model.skin).play(keyframe).normals;
            for (whose, program) in
                [("the host", &mut command(&host)), ("MIPS", command("qemu-mips").arg(&mips))]
            {
                let text = shell::output(program.arg(&file).arg(frame.to_string()))?;
                worst = worst.max(model.compare(whose, frame, &vectors(text.lines(), "v"))?);
                let misses = vectors(text.lines(), "vn")
                    .into_iter()
                    .zip(&normals)
                    .map(|(found, wanted)| found.distance_squared(*wanted));
                if (misses.sum::<f32>() / normals.len() as f32).sqrt() > 1f32.to_radians() {
                    return Err(format!(
                        "{}, frame {frame}: the normals of {whose} are off",
                        model.name
                    )
                    .into());
                }
            }
        }
        println!(
            "{}: the runtime is within {worst:.2} mm of Player, on the host and on MIPS",
            model.name
        );
    }
    // The last model is small. Both readers must judge each damaged copy of it alike.
    let bytes = std::fs::read(&file)?;
    let verdicts = shell::output(command(&exercise).arg(&file))?;
    let cuts = (0..bytes.len()).map(|length| Packed::parse(&bytes[..length]).is_ok());
    let flips = (0..bytes.len()).flat_map(|at| [0x01, 0x80, 0xff].map(|bits| (at, bits))).map(
        |(at, bits)| {
            let mut damaged = bytes.clone();
            damaged[at] ^= bits;
            Packed::parse(&damaged).is_ok()
        },
    );
    let ours: String = cuts.chain(flips).map(|opens| if opens { '1' } else { '0' }).collect();
    if ours != verdicts.trim() {
        let at = ours.bytes().zip(verdicts.bytes()).position(|(a, b)| a != b);
        return Err(format!("the C and Rust readers differ on damaged copy {at:?}").into());
    }
    println!("{} damaged copies: both readers agree, and none is read out of bounds", ours.len());
    Ok(())
}
