//! The limit on names. Any number of a file's records may share one, and each gets a copy when read.

use crate::Error;

const MOST_MIB: u64 = 256;

/// Refuses a file whose names may take so many `bytes` in all.
pub(crate) fn check_copies(bytes: u64) -> Result<(), Error> {
    if bytes > MOST_MIB << 20 {
        return Err(Error::Limit(format!(
            "its names are too long: a copy for each use could be past the limit of {MOST_MIB} MiB"
        )));
    }
    Ok(())
}
