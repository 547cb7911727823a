//! `crosstab methods`.

use crosstab_analysis::{Method, MethodInfo, Problem, write};

use crate::style::{BOLD, DIM};
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The output format
    #[arg(long, short, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Table,
    Json,
    Csv,
    Markdown,
}

const LEGEND: &str = "ef and ep are the failing and passing tests that ran an element, nf and np those that did not,\n\
                      and F and P all failing and all passing tests.\n";

pub(crate) fn run(args: &Args) -> Result<(), Problem> {
    let methods = Method::all();
    let each = |row: &dyn Fn(&MethodInfo) -> String| methods.iter().map(row).collect::<String>();
    terminal::print(&match args.format {
        Format::Table => {
            let width = methods.iter().map(|method| method.name.len()).max().unwrap_or(0);
            let row = |MethodInfo { name, definition, paper, .. }: &MethodInfo| {
                format!("{BOLD}{name:width$}{BOLD:#}  {definition}  {DIM}({paper}){DIM:#}\n")
            };
            format!("{}\n{LEGEND}", each(&row))
        }
        Format::Json => write::json(&serde_json::json!({ "version": 1, "methods": methods })),
        Format::Csv => write::methods_csv(&methods),
        Format::Markdown => {
            let row = |m: &MethodInfo| {
                format!("| `{}` | `{}` | {} |\n", m.name, m.definition.replace('|', "\\|"), m.paper)
            };
            format!("| Method | Definition | Paper |\n|---|---|---|\n{}\n{LEGEND}", each(&row))
        }
    })
}
