//! `crosstab pack`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crosstab_analysis::write::plain;
use crosstab_analysis::{Case, Dataset, Keep, Pack, Problem, export};

use crate::files::{self, Output, unwritable};
use crate::inputs::{self, Reading, Verdicts};
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Coverage and test results: files, folders, archives, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write, or the folder for GZoltar's format
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The format to write [default: tcm for a file named *.tcm, else xtab]
    #[arg(long, short, value_enum)]
    format: Option<Format>,
    /// Include the covered source files from this folder
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Keep each folder, TCM file and pack as a case of its own. This is the default
    /// when several folders have a faults.txt
    #[arg(long, conflicts_with = "case")]
    cases: bool,
    /// If the inputs are a study, write only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    verdicts: Verdicts,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    Xtab,
    Tcm,
    Gzoltar,
}

pub(crate) fn run(mut args: Args) -> Result<(), Problem> {
    args.reading = args.reading.with_sources(args.source.as_deref());
    let is_tcm = args.output.extension().is_some_and(|extension| extension == "tcm");
    let format = args.format.unwrap_or(if is_tcm { Format::Tcm } else { Format::Xtab });
    if format == Format::Xtab && args.output.extension().is_none_or(|ending| ending != "xtab") {
        check_replaceable(&args.output)?;
    }
    let options = args.reading.options(Keep::Counts);
    // An earlier pack in the input folder is no input.
    let mut inputs = files::inputs(&args.inputs)?;
    let output = args.output.canonicalize().ok().filter(|_| !args.inputs.contains(&args.output));
    inputs
        .retain(|input| output.is_none() || Path::new(input.name()).canonicalize().ok() != output);

    let is_open = args.case.is_none() && format == Format::Xtab;
    let cases = if is_open { Case::find(inputs.clone(), &options)? } else { Vec::new() };
    if args.cases && is_open || cases.iter().filter(|case| case.is_marked()).count() > 1 {
        let mut pack = Pack::default();
        for case in &cases {
            pack.add(case.name(), &prepared(case.read(&options)?, &args)?);
        }
        files::write(&args.output, &pack.finish()?)?;
        terminal::say(&format!(
            "wrote {} cases to {}",
            cases.len(),
            plain(&args.output.to_string_lossy())
        ));
        return Ok(());
    }

    let data = prepared(args.reading.read(inputs, args.case.as_deref(), Keep::Counts)?, &args)?;
    let path = &args.output;
    match format {
        Format::Xtab => save(&data, path)?,
        Format::Tcm => {
            let mut output = Output::create(path)?;
            export::tcm(&data, &mut output.writer).map_err(|error| unwritable(path, error))?;
            Output::finish([output])?;
        }
        Format::Gzoltar => {
            std::fs::create_dir_all(path).map_err(|error| unwritable(path, error))?;
            let create = |name: &str| Output::create(&path.join(name));
            let [mut matrix, mut spectra, mut tests] =
                [create("matrix.txt")?, create("spectra.csv")?, create("tests.csv")?];
            export::gzoltar(&data, &mut matrix.writer, &mut spectra.writer, &mut tests.writer)
                .map_err(|error| unwritable(path, error))?;
            Output::finish([matrix, spectra, tests])?;
        }
    }
    terminal::say(&format!("wrote {}", plain(&path.to_string_lossy())));
    Ok(())
}

fn prepared(mut data: Dataset, args: &Args) -> Result<Dataset, Problem> {
    data.correct(&args.verdicts.corrections())?;
    if let Some(folder) = &args.source {
        inputs::attach_sources(&mut data, folder)?;
    }
    terminal::warn(data.warnings());
    Ok(data)
}

/// Writes one dataset as an `.xtab` file.
pub(crate) fn save(data: &Dataset, path: &Path) -> Result<(), Problem> {
    files::write(path, &Pack::of(data)?)
}

/// Refuses to put a pack in the place of any other file, which a slip of the hand may have named.
pub(crate) fn check_replaceable(path: &Path) -> Result<(), Problem> {
    let mut head = Vec::new();
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(8).read_to_end(&mut head));
        read.map_err(|error| files::unreadable(path, error))?;
    }
    if head.is_empty() || Pack::is_one(&head) {
        return Ok(());
    }
    let refused =
        Problem::new("it exists and is not a pack", "Name another file, or delete this one.");
    Err(refused.in_file(files::slashed(path)))
}
