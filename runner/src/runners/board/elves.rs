//! The firmware's files: finding them, telling whether they are out of date, and giving one to QEMU.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crosstab_analysis::Problem;

use crate::driver::Driver;
use crate::model::{At, Result, refuse};

/// Whether the bytes begin a linked, little-endian ELF of 32 bits.
fn is_firmware(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF\x01\x01") && bytes.get(16..18) == Some(&[2, 0])
}

fn head(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(18).read_to_end(&mut bytes));
    bytes
}

/// The files among `given`, and the firmware in its folders. The command may have just built them.
pub(super) fn find(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in given {
        let before = found.len();
        if path.is_dir() {
            let all = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().flatten();
            let files = all.filter(|file| file.file_type().is_file()).map(|file| file.into_path());
            found.extend(files.filter(|file| is_firmware(&head(file))));
        } else if head(path).starts_with(b"\x7fELF") {
            found.push(path.clone());
        }
        if found.len() == before {
            let fault = match (path.is_dir(), path.exists()) {
                (true, _) => "holds no firmware",
                (_, true) => "is not an ELF file",
                _ => "does not exist",
            };
            return refuse(
                format!("{} {fault}", path.display()),
                "Give --elf the file that the linker wrote, or a folder with such files.",
            );
        }
    }
    Ok(found)
}

/// A warning if a source is newer than all the firmware, as when the command only flashes it.
pub(super) fn stale<'a>(
    driver: &Driver,
    given: &[PathBuf],
    sources: impl Iterator<Item = &'a str>,
) -> Result<Option<Problem>> {
    let changed = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let built = find(given)?.iter().filter_map(|elf| changed(elf)).max();
    let mut sources = BTreeSet::from_iter(sources).into_iter();
    Ok(sources.find(|source| changed(&driver.root.join(source)) > built).map(|source| {
        Problem::new(
            format!(
                "{source} was changed after the firmware was built, so its lines may have moved"
            ),
            "Build the firmware again.",
        )
    }))
}

/// At every reset QEMU zeroes the RAM that an ELF's segments cover, as no board does, and the
/// recorder would lose its place. So `-kernel` gets a copy whose segments end with their bytes.
pub(super) fn keep_ram(driver: &Driver, words: &mut [String]) -> Result<()> {
    let Some(at) = words.iter().position(|word| word == "-kernel") else { return Ok(()) };
    let Some(word) = words.get_mut(at + 1) else { return Ok(()) };
    let bytes = fs::read(driver.root.join(&*word)).ok().filter(|bytes| is_firmware(bytes));
    if let Some(bytes) = bytes.and_then(without_zeros) {
        let copy = driver.scratch.path();
        fs::write(&copy, bytes).at(&copy)?;
        *word = copy.to_string_lossy().into_owned();
    }
    Ok(())
}

/// Sets each program header's `p_memsz` to its `p_filesz`.
fn without_zeros(mut elf: Vec<u8>) -> Option<Vec<u8>> {
    let half = |at: usize| Some(usize::from(u16::from_le_bytes(*elf.get(at..)?.first_chunk()?)));
    let (table, size, count) = (half(28)? | half(30)? << 16, half(42)?, half(44)?);
    for header in 0..count {
        elf.get_mut(table.checked_add(header * size)?..)?.get_mut(..24)?.copy_within(16..20, 20);
    }
    Some(elf)
}
