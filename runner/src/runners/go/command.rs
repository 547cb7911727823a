//! The user's `go test`, with their options from every source, and what we add to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::blocks::Blocks;
use super::overlay;
use crate::driver::Driver;
use crate::model::{At, Measure, Measured, Plan, Result, refuse};
use crate::process::words::{command, option, typed, without};
use crate::protocol::{Orders, ShimAction, ShimOrders};
use crate::shims::launch::{Build, Launches};

/// The options whose place we take, and whose work we do too.
const WRAPPED: [&str; 4] = ["-exec", "--exec", "-overlay", "--overlay"];
/// The options with which a build has coverage or a fuzzer's counters of the user's own.
const COVERING: [&str; 4] = ["-covermode", "-coverpkg", "-coverprofile", "-fuzz"];
/// The other options that write files, which only the whole run may do.
const WRITING: [&str; 7] =
    ["-blockprofile", "-cpuprofile", "-memprofile", "-mutexprofile", "-o", "-outputdir", "-trace"];
/// The options of `go test` that take a value, as far as they are usual.
const WITH_VALUE: &str = "-C -asmflags -bench -benchtime -count -covermode -coverpkg -coverprofile \
    -cpu -exec -fuzztime -gcflags -ldflags -mod -modfile -o -overlay -p -parallel -run -shuffle -skip -tags \
    -timeout -vet";

pub(super) struct GoTest<'a> {
    driver: &'a Driver,
    /// The words up to `go`, and those after `test`, as the user gave them.
    go: Vec<String>,
    arguments: Vec<String>,
    /// `GOFLAGS`, from the environment or from `go env -w`.
    flags: Vec<String>,
    /// The options of both, each with one dash.
    options: Vec<String>,
    /// A link to Go's root, where the root itself cannot be overlaid.
    linked_root: Option<PathBuf>,
    overlay: PathBuf,
    blocks: OnceLock<Blocks>,
}

/// `-C`, which has to come first, and the other arguments.
fn change_of_folder(arguments: &[String]) -> (&[String], &[String]) {
    let first = arguments.first().map_or("", String::as_str);
    let length = if first == "-C" { 2 } else { usize::from(first.starts_with("-C=")) };
    arguments.split_at(length.min(arguments.len()))
}

/// The arguments of `go test` itself, and those from `-args` on.
fn own_and_passed_on(arguments: &[String]) -> (&[String], &[String]) {
    let end = arguments.iter().position(|word| ["-args", "--args", "--"].contains(&&**word));
    arguments.split_at(end.unwrap_or(arguments.len()))
}

/// Go reads `--run` and `-test.run` as `-run`.
fn plainly(words: &[String]) -> Vec<String> {
    let single = |word: &String| word[usize::from(word.starts_with("--"))..].to_owned();
    let short =
        |word: String| word.strip_prefix("-test.").map_or(word.clone(), |it| format!("-{it}"));
    words.iter().map(single).map(short).collect()
}

impl<'a> GoTest<'a> {
    pub(super) fn new(driver: &'a Driver, go: &[String], arguments: &[String]) -> Result<Self> {
        let (moved, _) = change_of_folder(arguments);
        let names = ["GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS"];
        let settings = driver.ask(command(go).arg("env").args(moved).args(names), "")?;
        let [version, goroot, module_cache, flags] =
            [0, 1, 2, 3].map(|at| settings.lines().nth(at).unwrap_or_default());
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < 20) {
            return refuse(
                format!("{version} is too old for crosstab"),
                "Put Go 1.20 or later on the PATH.",
            );
        }
        // Go refuses to overlay a toolchain that it has downloaded, unless it has another path.
        let downloaded = !module_cache.is_empty() && Path::new(goroot).starts_with(module_cache);
        let linked_root = downloaded.then(|| driver.scratch.path());
        if let Some(link) = &linked_root {
            crate::process::system::link(goroot.as_ref(), link).at(link)?;
        }
        let flags = plainly(&shlex::split(flags).unwrap_or_default());
        let options = [flags.clone(), plainly(own_and_passed_on(arguments).0)].concat();
        let folder = driver.root.join(option(moved, &["-C"]).unwrap_or_default());
        let users = option(&options, &["-overlay"]).map(|path| folder.join(path));
        let goroot = linked_root.as_deref().unwrap_or(goroot.as_ref());
        Ok(Self {
            overlay: overlay::write(driver, goroot, users)?,
            blocks: OnceLock::new(),
            go: go.to_vec(),
            arguments: arguments.to_vec(),
            driver,
            flags,
            options,
            linked_root,
        })
    }

    /// Whether the last mention of a switch turns it on.
    fn is_on(&self, switch: &str) -> bool {
        let mut words = self.options.iter().map(|it| it.split_once('=').unwrap_or((it, "true")));
        let last = words.rfind(|(name, _)| *name == switch);
        last.is_some_and(|(_, value)| value.starts_with(['t', 'T', '1']))
    }

    /// Whether the command names its packages by a pattern such as `./...`.
    pub(super) fn has_wildcard(&self) -> bool {
        own_and_passed_on(&self.arguments).0.iter().any(|word| word.ends_with("..."))
    }

    pub(super) fn detects_races(&self) -> bool {
        self.is_on("-race")
    }

    /// Whether our coverage would change what the command prints or writes.
    pub(super) fn has_own_coverage(&self) -> bool {
        self.is_on("-cover") || option(&self.options, &COVERING).is_some()
    }

    pub(super) fn packages_at_once(&self) -> Option<usize> {
        option(&self.options, &["-p"])?.parse().ok()
    }

    /// The reader of the module's counters.
    pub(super) fn blocks(&self) -> Result<&Blocks> {
        if let Some(known) = self.blocks.get() {
            return Ok(known);
        }
        let mut list = command(&self.go);
        list.arg("list").args(change_of_folder(&self.arguments).0);
        list.args(["-m", "-f", "{{.Path}}\t{{.Dir}}"]);
        let listed = self.driver.ask(&mut list, "Run it inside a Go module.")?;
        let modules = listed.lines().filter_map(|line| line.split_once('\t'));
        let modules = modules.map(|(path, at)| (path.to_owned(), at.into())).collect();
        let folder = self.driver.scratch.folder()?;
        Ok(self.blocks.get_or_init(|| Blocks::new(modules, &self.driver.root, folder)))
    }

    pub(super) fn outline(&self) -> Option<Measured> {
        self.blocks.get()?.outline()
    }

    /// The user's command with our hook and our shim. Any `packages` take the place of theirs.
    pub(super) fn command(
        &self,
        plan: &Plan,
        (build, action): (Build, ShimAction),
        packages: &[String],
    ) -> Result<(Command, Launches)> {
        let mut words = self.go.clone();
        if let Some((go, root)) = words.last_mut().zip(self.linked_root.as_ref()) {
            *go = root.join("bin/go").to_string_lossy().into_owned();
        }
        let mut go = command(&words);
        go.envs(self.linked_root.iter().map(|root| ("GOROOT", root)));
        let flags =
            self.driver.variable(&go, "GOFLAGS").map(|it| it.to_string_lossy().into_owned());
        let launcher = option(&self.options, &["-exec"]).and_then(shlex::split);
        let limit = Plan { timeout: plan.timeout, ..Plan::default() };
        let mut orders = Orders::new(self.driver, &limit, (0, 1), Vec::new());
        if build == Build::Covered {
            orders.packages = Some(self.blocks()?.folder.clone());
        }
        orders.shim = Some(ShimOrders {
            action,
            launcher: launcher.into_iter().flatten().map(Into::into).collect(),
            variables: vec![("GOFLAGS".into(), flags)],
            keep_program: true,
            // Go joins them too, but a measured test's output is to be kept without its errors.
            join_streams: build == Build::Plain,
            has_plugin: true,
        });
        let launches = Launches::new(self.driver, &orders)?;

        let (moved, arguments) = change_of_folder(&self.arguments);
        let (own, passed_on) = own_and_passed_on(arguments);
        let mut own = without(own, &[], &WRAPPED);
        go.arg("test").args(moved);
        if matches!(action, ShimAction::Skip) || plan.is_rerun {
            let dropped = [&COVERING[..], &WRITING, &["-vet"]].concat();
            let kept = |words: &[String]| without(words, &["-cover", "-json"], &dropped);
            own = kept(&plainly(&own));
            // Never empty, or Go would take the flags of `go env -w` again.
            let flags = kept(&self.flags).into_iter().chain(["-vet=off".into()]);
            let quoted = |word: String| if word.contains(' ') { format!("'{word}'") } else { word };
            go.env("GOFLAGS", Vec::from_iter(flags.map(quoted)).join(" "));
        }
        if build == Build::Covered {
            // Counters that are only set could not tell one test from the next.
            go.arg(if self.detects_races() { "-covermode=atomic" } else { "-covermode=count" });
            // Without this, calls into other packages would go unseen.
            let users = option(&self.options, &["-coverpkg"]).map(String::from);
            let patterns = Vec::from_iter(self.blocks()?.patterns().chain(users));
            go.arg(format!("-coverpkg={}", patterns.join(",")));
        }
        let [shim, orders] = &launches.shim;
        go.arg(format!("-exec='{}' '{}'", shim.display(), orders.display()));
        if !packages.is_empty() {
            own = [only_options(&own), packages.to_vec()].concat();
        }
        let mut overlay = self.overlay.clone();
        if build == Build::Covered && plan.measure != Measure::Nothing {
            overlay = overlay::with_loops(self.driver, &self.overlay, self.blocks()?.folders())?;
        } else if build == Build::Debug {
            overlay = overlay::with_hold(self.driver, &self.overlay)?;
            // Only the module is compiled again. `go test` would leave out the debugging information.
            own.extend(self.blocks()?.patterns().map(|it| format!("-gcflags={it}=-N -l")));
            let users = option(&self.options, &["-ldflags"]).unwrap_or_default();
            own.push(format!("-ldflags={users} -s=false -w=false -compressdwarf=false"));
            own.push("-trimpath=false".into());
        }
        go.arg(format!("-overlay={}", overlay.display()));
        go.args(own).args(passed_on);
        Ok((go, launches))
    }

    /// The user's command as it would be typed, for these tests of these packages.
    pub(super) fn typed_for<'s>(
        &'s self,
        filter: &str,
        packages: impl IntoIterator<Item = &'s str>,
    ) -> String {
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let options = only_options(&without(&plainly(own), &[], &["-run", "-fuzz"]));
        let go = self.go.iter().map(String::as_str).chain(["test"]);
        let mut words =
            Vec::from_iter(go.chain(options.iter().map(String::as_str)).chain(["-run", filter]));
        packages.into_iter().for_each(|package| words.push(package));
        typed(words.into_iter().chain(passed_on.iter().map(String::as_str)))
    }
}

/// The arguments without the packages.
fn only_options(arguments: &[String]) -> Vec<String> {
    let mut is_value = false;
    let mut kept = arguments.to_vec();
    kept.retain(|word| {
        let takes_value = WITH_VALUE.split(' ').any(|option| option == word);
        std::mem::replace(&mut is_value, takes_value) || word.starts_with('-')
    });
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    #[test]
    fn tells_options_from_packages_and_from_the_program_s_arguments() {
        let line = words("--tags slow ./a -v ./b/... -count=2 -args --x y");
        let (own, passed_on) = own_and_passed_on(&line);
        assert_eq!(only_options(&plainly(own)), words("-tags slow -v -count=2"));
        assert_eq!(passed_on, words("-args --x y"));
    }
}
