//! Builds the RSP's kernel as a C array, which is kept in the repository so that a program with no
//! SDK can include it.

use super::folder;
use crate::Result;
use crate::shell::{self, command};

const SOURCE: &str = "runtime/rsp/alone.S";
const KEPT: &str = "runtime/rsp/sinew_rsp_code.h";
/// The kernel has only relative branches, so it needs no linking. MIPS I has nearly the RSP's
/// scalar instructions.
const FLAGS: &str = "-c -march=mips1 -mabi=32 -mfp32 -mno-abicalls -fno-pic -Wa,--fatal-warnings";
const IMEM_BYTES: usize = 4096;

/// With `check`, changes nothing, and fails if the kept kernel is stale.
pub fn build(check: bool) -> Result {
    let code = assemble()?;
    if code.len() > IMEM_BYTES {
        return Err(format!("the kernel has {} bytes, and IMEM {IMEM_BYTES}", code.len()).into());
    }
    let (kept, header) = (folder().join(KEPT), as_header(&code));
    if !check {
        return Ok(std::fs::write(kept, header)?);
    }
    if std::fs::read_to_string(kept)? != header {
        return Err("the RSP's kernel is stale: run `cargo xtask player`".into());
    }
    Ok(())
}

fn assemble() -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let [object, flat] = ["kernel.o", "kernel.bin"].map(|name| scratch.path().join(name));
    let mut assemble = command("mips-linux-gnu-gcc");
    assemble.current_dir(folder()).args(FLAGS.split_whitespace());
    shell::run(assemble.arg(SOURCE).arg("-o").arg(&object))?;
    let mut flatten = command("mips-linux-gnu-objcopy");
    shell::run(flatten.args(["-O", "binary", "-j", ".text"]).arg(&object).arg(&flat))?;
    Ok(std::fs::read(flat)?)
}

fn as_header(code: &[u8]) -> String {
    let word = |bytes: &[u8]| {
        format!("0x{:08x},", bytes.iter().fold(0, |word, &byte| word << 8 | u32::from(byte)))
    };
    let line = |bytes: &[u8]| bytes.chunks(4).map(word).collect::<Vec<_>>().join(" ");
    let lines = code.chunks(32).map(line).collect::<Vec<_>>().join("\n    ");
    format!(
        "/* The kernel with the RSP to itself: see sinew_rsp.h. `cargo xtask player` builds this \
         from\n * alone.S. MIT or Apache-2.0, at your option. */\n\
         #ifndef SINEW_RSP_CODE_H\n#define SINEW_RSP_CODE_H\n\n#include <stdint.h>\n\n\
         /* clang-format off */\nstatic const uint32_t snw_rsp_code[] = {{\n    {lines}\n}};\n\
         /* clang-format on */\n\n#endif\n"
    )
}
