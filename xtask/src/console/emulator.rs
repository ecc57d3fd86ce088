//! Boots a ROM in mupen64plus, and compares what it prints and shows with our own playback.

use std::path::Path;

use image::{RgbImage, imageops};
use sinew::packed_format::rom;

use super::Model;
use crate::Result;
use crate::shell::{self, command};

const SIZE: [u32; 2] = [320, 240];
/// The mean difference from `render` on the character's pixels, of 255.
const MOST_DIFFERENCE: f32 = 20.0;

/// The video plugin takes no screenshots, so one is taken of the whole screen, once the ROM has
/// drawn its first frames.
const SCRIPT: &str = "
stdbuf -oL /usr/games/mupen64plus --emumode 0 --noosd --windowed --resolution 640x480 --configdir . \
    --gfx mupen64plus-video-z64 --rsp mupen64plus-rsp-z64 --audio dummy --input dummy test.z64 > log 2>&1 &
until grep -q 'sinew: cpu' log || ! kill -0 $!; do sleep 0.2; done
sleep 1
import -window root screen.png
kill $!";

/// Returns what the ROM printed, and its screen after some frames.
fn boot(model: &Model, report: u16) -> Result<(String, RgbImage)> {
    let mut options = rom::Options::default();
    (options.title, options.boot, options.report) = (model.name, rom::Boot::Plain, Some(report));
    let home = tempfile::tempdir()?;
    std::fs::write(home.path().join("test.z64"), rom::write(&model.bytes, &options)?)?;
    let screen = ["120", "xvfb-run", "-a", "-s", "-screen 0 640x480x24", "sh", "-c", SCRIPT];
    shell::output(
        command("timeout").current_dir(home.path()).env("HOME", home.path()).args(screen),
    )?;
    let log = std::fs::read_to_string(home.path().join("log"))?;
    Ok((log, image::open(home.path().join("screen.png"))?.into_rgb8()))
}

/// Writes the README's picture.
pub fn screenshot(to: &Path) -> Result {
    Ok(boot(&super::walking_pip()?, 4)?.1.save(to)?)
}

/// The mean difference where either picture has more than background, away from the labels.
fn difference(ours: &RgbImage, theirs: &RgbImage) -> f32 {
    const LABELS: u32 = 100;
    let is_drawn = |pixel: &image::Rgb<u8>| pixel.0.iter().any(|&part| part < 225);
    let pairs = ours
        .enumerate_pixels()
        .filter(|&(x, y, _)| x > LABELS || (30..200).contains(&y))
        .map(|(x, y, pixel)| (pixel, theirs.get_pixel(x, y)));
    let drawn: Vec<_> = pairs.filter(|(a, b)| is_drawn(a) || is_drawn(b)).collect();
    let sum: u32 = drawn
        .iter()
        .flat_map(|(a, b)| (0..3).map(|part| u32::from(a[part].abs_diff(b[part]))))
        .sum();
    sum as f32 / (3 * drawn.len()) as f32
}

pub(super) fn check(model: &Model, out: &Path) -> Result {
    let frame = model.skin.clips[0].frames.len() / 3;
    let (log, shot) = boot(model, frame as u16)?;
    let printed = log.lines().filter_map(|line| Some(line.split_once("IS64: ")?.1));
    let worst = model.compare_report("mupen64plus", frame, printed)?;

    let [packed, drawn, shown] =
        ["snw", "render.png", "rom.png"].map(|ending| out.join(format!("{}.{ending}", model.name)));
    std::fs::write(&packed, &model.bytes)?;
    shot.save(shown)?;
    shell::output(
        shell::sinew()?
            .arg("render")
            .arg(&packed)
            .args(["--size", "320x240", "--frame", &frame.to_string(), "-o"])
            .arg(&drawn),
    )?;
    let small = imageops::resize(&shot, SIZE[0], SIZE[1], imageops::FilterType::Triangle);
    let apart = difference(&image::open(&drawn)?.into_rgb8(), &small);

    println!(
        "{}: mupen64plus is within {worst:.2} mm of Player, and its picture {apart:.1} of 255 \
         from `render`",
        model.name
    );
    if apart < MOST_DIFFERENCE {
        Ok(())
    } else {
        Err(format!("the pictures differ; see {}", out.display()).into())
    }
}
