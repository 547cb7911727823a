//! A shim for rustc that adds the flags for coverage, and links `panic.c` into test programs.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use crate::process::words::option;
use crate::shims::pass_on;

/// `crosstab-rustc RUSTC ARGUMENT...`
pub(crate) const SHIM: &str = "crosstab-rustc";
/// Cargo builds afresh when the shim's path changes, so this must change with what it adds.
pub(super) const FOLDER: &str = "instrument-2";

/// The macros of `panic.c`, and a part of the symbol that each stands for.
const WRAPPED: [(&str, &str); 2] =
    [("PANIC", "rust_begin_unwind"), ("PRINT_ERROR", "attempt_print_to_stderr")];

/// The shim's whole job.
pub(crate) fn shim(rustc: &OsStr, arguments: &[OsString]) -> io::Result<ExitCode> {
    let mut command = Command::new(rustc);
    command.args(arguments).arg("-Cinstrument-coverage");
    // Relocatable counters are what LLVM's continuous mode needs, except on Apple's systems.
    if !cfg!(target_vendor = "apple") {
        command.arg("-Cllvm-args=-runtime-counter-relocation");
    }
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let folder = takes_hook(&words).then(tempfile::tempdir).transpose()?;
    let Some(linking) = folder.as_ref().and_then(|folder| hook(rustc, &words, folder.path()))
    else {
        drop(folder);
        return pass_on(&mut command);
    };
    command.args(linking.iter().map(|word| format!("-Clink-arg={word}")));
    Ok(ExitCode::from(u8::from(!command.status()?.success())))
}

/// Whether rustc is to link a test program for this machine, through a C compiler.
fn takes_hook(words: &[String]) -> bool {
    let is_ours = |target: &str| {
        target.starts_with(std::env::consts::ARCH) && target.contains("-unknown-linux-")
    };
    let is_bare_linker = |word: &String| {
        word.contains("linker-flavor") || word.contains("linker=") && word.ends_with("ld")
    };
    cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))
        && words.iter().any(|word| word == "--test")
        && option(words, &["--target"]).is_none_or(is_ours)
        && !words.iter().any(is_bare_linker)
}

/// Compiles the hook in `folder`, and gives the linker's arguments.
fn hook(rustc: &OsStr, words: &[String], folder: &Path) -> Option<Vec<String>> {
    let mut ask = Command::new(rustc);
    ask.args(option(words, &["--target"]).map(|target| format!("--target={target}")));
    let libraries =
        String::from_utf8(ask.arg("--print=target-libdir").output().ok()?.stdout).ok()?;
    let symbols = symbols_of_std(libraries.trim().as_ref())?;
    let (source, object) = (folder.join("panic.c"), folder.join("panic.o"));
    fs::write(&source, include_str!("../../../plugins/native/panic.c")).ok()?;
    let mut cc = Command::new("cc");
    cc.args(["-c", "-O2", "-fPIC", "-fexceptions", "-U_FORTIFY_SOURCE", "-o"]);
    cc.arg(&object).arg(source);
    let mut linking = vec![object.to_str()?.to_owned()];
    for (name, part) in WRAPPED {
        let Some(symbol) = symbols.split('\0').find(|symbol| symbol.contains(part)) else {
            continue;
        };
        cc.arg(format!("-D{name}=\"{symbol}\""));
        linking.push(format!("-Wl,--wrap={symbol}"));
    }
    cc.stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?.success().then_some(linking)
}

/// The names in the index of the standard library's archive, each ended by a zero. They differ
/// from one version of rustc to the next.
fn symbols_of_std(libraries: &Path) -> Option<String> {
    let is_std = |name: &str| name.starts_with("libstd-") && name.ends_with(".rlib");
    let mut entries = fs::read_dir(libraries).ok()?.flatten();
    let archive = entries.find(|entry| entry.file_name().to_str().is_some_and(is_std))?;
    let (mut archive, mut head) = (File::open(archive.path()).ok()?, [0; 72]);
    // The archive's magic, the first member's header, and the number of symbols in that member.
    archive.read_exact(&mut head).ok()?;
    head.starts_with(b"!<arch>\n/ ").then_some(())?;
    let size: u64 = str::from_utf8(&head[56..66]).ok()?.trim().parse().ok()?;
    let count = u32::from_be_bytes(head[68..].try_into().ok()?) as usize;
    let mut index = Vec::new();
    archive.take(size.checked_sub(4)?).read_to_end(&mut index).ok()?;
    Some(String::from_utf8_lossy(index.get(4 * count..)?).into_owned())
}
