//! What Python's runners need: an interpreter that is new enough, with the runner in it.

use std::io::Read;
use std::path::Path;

use crate::driver::Driver;
use crate::process::system::{self, PYTHON};
use crate::process::words::{command, program, typed};
use crate::runners::Call;
use crate::runners::needs::{Need, version_in};

/// Prints the version, and then each of the modules named that is installed. It imports none.
const PROBE: &str = "import sys, importlib.util as u; \
    print('%d.%d.%d' % sys.version_info[:3], *[m for m in sys.argv[1:] if u.find_spec(m)])";

/// The interpreter that a script names in its first line, or else the one beside it.
fn behind(script: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(script).ok()?.take(1024).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let first = head.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let named = first.split_whitespace().rfind(|word| word.contains("python")).map(String::from);
    named.or_else(|| Some(system::program_at(&script.with_file_name(PYTHON))?.to_str()?.into()))
}

/// Nothing behind a launcher such as `uv run`, which may install packages when it is asked.
fn interpreter(driver: &Driver, head: &[String]) -> Option<String> {
    match program(head) {
        name if name.starts_with("python") || name.starts_with("pypy") || name == "py" => {
            Some(head[0].clone())
        }
        "pytest" | "pytest-3" | "py.test" | "django-admin" | "manage.py" | "coverage" => {
            behind(&driver.program(&head[0])?)
        }
        _ => None,
    }
}

/// `module` is the runner's, unless it comes with Python.
pub(super) fn of(driver: &Driver, call: &Call, module: Option<&str>) -> Vec<Need> {
    let Some(python) = interpreter(driver, &call.head) else {
        let finding = format!("only a run can tell which Python {} starts", program(&call.head));
        return vec![Need::doubtful(finding, "It must be 3.9 or later.")];
    };
    let mut ask = command(std::slice::from_ref(&python));
    let answer = driver.probe(ask.args(["-B", "-c", PROBE, "coverage"]).args(module));
    let Some((text, version)) = answer.as_deref().and_then(version_in) else {
        let cure = "Make the project's environment again, with Python 3.9 or later.";
        return vec![Need::missing(format!("{python} cannot be started"), cure)];
    };
    if version < [3, 9] {
        let cure = "Make the project's environment with Python 3.9 or later.";
        return vec![Need::missing(format!("Python {text} is older than 3.9"), cure)];
    }
    let has = |name: &str| answer.iter().flat_map(|all| all.split(' ')).any(|word| word == name);
    let install = |name: &str| format!("{} -m pip install {name}", typed([&*python]));
    let mut needs = vec![Need::met(format!("Python {text}"))];
    needs.extend(module.map(|name| match has(name) {
        true => Need::met(format!("the package {name}")),
        false => Need::missing(format!("{python} has no package {name}"), install(name)),
    }));
    if module == Some("pytest") && has("pytest") {
        let mut ask = command(std::slice::from_ref(&python));
        let ask =
            ask.args(["-B", "-c", "import importlib.metadata as m; print(m.version('pytest'))"]);
        let need = driver.tool("pytest", ask, [6, 2], &install("--upgrade pytest"));
        needs.extend((need.finding.contains("older")).then_some(need));
    }
    needs.extend((version < [3, 12]).then(|| match has("coverage") {
        true => Need::met("the package coverage"),
        false => Need::doubtful("without coverage.py, measuring is slower", install("coverage")),
    }));
    needs
}
