//! Where our program goes when a build tool has called it as a shim.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::runners::board::probes;
use crate::runners::rust::instrument;
use crate::shims::launch;

/// Does the shim's job, if the program was called under the name of one. A program that
/// runs tests calls this first, and exits with the status if there is one.
pub fn act_as_shim() -> Option<ExitCode> {
    let mut words = env::args_os();
    let called = PathBuf::from(words.next()?);
    let result = match called.file_stem()?.to_str()? {
        instrument::SHIM => instrument::shim(&words.next()?, &Vec::from_iter(words)),
        launch::SHIM => {
            launch::shim(words.next()?.as_ref(), words.next()?.as_ref(), &Vec::from_iter(words))
        }
        name => match &Vec::from_iter(words)[..] {
            [rustc, rest @ ..] if name.starts_with("crosstab") && probes::is_rustc(rustc) => {
                probes::shim(rustc, rest)
            }
            words => super::nested::shim(name, words.into())?,
        },
    };
    Some(result.unwrap_or_else(|error| {
        eprintln!("error: {}: {error}", called.display());
        ExitCode::from(2)
    }))
}
