//! The sections of an ELF file: which hold its code, and reading one.

use std::borrow::Cow;
use std::io::Read;

use object::{CompressionFormat, File, Object, ObjectSection, SectionKind};

use crate::base::limits;
use crate::base::problem::{Problem, Result};

pub(super) const LINK: &str =
    "Link with firmware/crosstab.ld, and give the ELF as the linker wrote it, not stripped.";

/// The symbols between which the board reads its own code, and the sections that may lie there.
pub(super) const CODE: [&str; 2] = ["__crosstab_code_start", "__crosstab_code_end"];
pub(super) const LOADED: [SectionKind; 4] =
    [SectionKind::Text, SectionKind::ReadOnlyData, SectionKind::ReadOnlyString, SectionKind::Data];

/// A section's bytes, expanded if the linker compressed them.
pub(super) fn section<'a>(elf: &File<'a>, name: &str) -> Result<Option<Cow<'a, [u8]>>> {
    let Some(section) = elf.section_by_name(name) else { return Ok(None) };
    let stored = section.compressed_data().map_err(unsound)?;
    match stored.format {
        CompressionFormat::None => Ok(Some(stored.data.into())),
        CompressionFormat::Zlib if stored.uncompressed_size <= limits::WHOLE_FILE_BYTES => {
            let mut bytes = Vec::new();
            flate2::read::ZlibDecoder::new(stored.data)
                .take(stored.uncompressed_size)
                .read_to_end(&mut bytes)?;
            Ok(Some(bytes.into()))
        }
        _ => Err(Problem::new(
            format!(
                "its section {name} is compressed with something other than zlib, or exceeds 1 GiB"
            ),
            "Run objcopy --decompress-debug-sections on it.",
        )),
    }
}

pub(super) fn unsound(error: object::Error) -> Problem {
    Problem::damaged(format!("this is not a sound ELF: {error}"))
}
