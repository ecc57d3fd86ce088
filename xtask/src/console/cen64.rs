//! Boots a ROM in cen64, which models caches and pipelines, and repeats its counts exactly.

use std::ops::Range;
use std::path::Path;

use crate::Result;
use crate::shell::{self, command};

const BOOT_BLOCK: Range<usize> = 0x40..0x1000;
/// Four bytes of the boot block that are only padding.
const PADDING: usize = 0xfe0;
/// cen64 starts only a boot block whose CRC-32 it knows.
const KNOWN_CRC: u32 = 0x90bb_6cb5;
const PIF_BYTES: usize = 2048;

/// cen64 never ends by itself.
const SCRIPT: &str = r#"
PATH=$PATH:/usr/games stdbuf -oL cen64 -noaudio -is-viewer pif.bin test.z64 > log 2>&1 &
until [ "$(grep -c "$1" log)" -ge "$2" ] || ! kill -0 $!; do sleep 0.2; done
kill $!"#;

/// What the ROM prints, until so many lines have held `last`.
pub(super) fn run(rom: &[u8], last: &str, times: usize) -> Result<String> {
    let home = tempfile::tempdir()?;
    build_pif(home.path())?;
    std::fs::write(home.path().join("test.z64"), with_known_crc(rom))?;
    std::fs::write(home.path().join("log"), "")?;
    let line = ["300", "xvfb-run", "-a", "sh", "-c", SCRIPT, "sh", last, &times.to_string()];
    let ran = shell::output(command("timeout").current_dir(home.path()).args(line));
    let log = String::from_utf8_lossy(&std::fs::read(home.path().join("log"))?).into_owned();
    ran.map_err(|error| format!("{error}\ncen64 printed:\n{log}"))?;
    Ok(log)
}

fn build_pif(folder: &Path) -> Result {
    let [object, flat] = ["pif.o", "pif.bin"].map(|name| folder.join(name));
    shell::run(
        command("mips-linux-gnu-as").args(["-march=vr4300", "xtask/c/pif.S", "-o"]).arg(&object),
    )?;
    let only_code = ["-O", "binary", "-j", ".text"];
    shell::run(command("mips-linux-gnu-objcopy").args(only_code).arg(&object).arg(&flat))?;
    let mut bytes = std::fs::read(&flat)?;
    bytes.resize(PIF_BYTES, 0);
    Ok(std::fs::write(flat, bytes)?)
}

/// A copy in which only the boot block's padding differs.
fn with_known_crc(rom: &[u8]) -> Vec<u8> {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    let forward = |state: u32, _| (state >> 1) ^ if state & 1 == 1 { POLYNOMIAL } else { 0 };
    let back =
        |state: u32, _| if state >> 31 == 1 { ((state ^ POLYNOMIAL) << 1) | 1 } else { state << 1 };
    let mut rom = rom.to_vec();
    rom[PADDING..PADDING + 4].fill(0);
    // The CRC's state is run up to the padding from the start, and back to it from the end.
    let (before, after) = (&rom[BOOT_BLOCK.start..PADDING], &rom[PADDING..BOOT_BLOCK.end]);
    let reached =
        before.iter().fold(!0, |state, &byte| (0..8).fold(state ^ u32::from(byte), forward));
    let needed =
        after.iter().rfold(!KNOWN_CRC, |state, &byte| (0..8).fold(state, back) ^ u32::from(byte));
    rom[PADDING..PADDING + 4].copy_from_slice(&(reached ^ needed).to_le_bytes());
    rom
}
