//! `go test`: the real command runs, with coverage of the whole module and a hook in Go's testing
//! package that notes the counters as each test starts, fails and ends.

mod blocks;
mod journal;
mod overlay;
mod package;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crosstab_analysis::Problem;

use self::blocks::Blocks;
use self::package::Package;
use super::{Attach, Runner};
use crate::driver::{Driver, command, cores, lock, typed};
use crate::launch::{self, Launch, Orders, Then};
use crate::plan::Plan;
use crate::process::Limit;
use crate::stop::{At, Result, refuse};
use crate::suite::{Round, Suite};
use crate::words::{exactly, option, program, subcommand, without};

pub(crate) const RUNNER: Runner = Runner {
    name: "go test",
    language: "Go",
    example: "go test ./...",
    recognise: |words, _| subcommand(words, &["test"]).filter(|_| program(words) == "go"),
    detect: |root| root.join("go.mod").exists().then(|| "go test ./...".into()),
    build: |driver, head, arguments| Ok(Box::new(Go::new(driver, head, arguments)?)),
    attach: Attach::Program("go"),
    traces: false,
    needs: |driver, _| {
        let (mut go, cure) = (Command::new("go"), "Put Go 1.20 or later on the PATH.");
        // Asked for another toolchain by go.mod, Go would download it.
        vec![driver.tool("Go", go.arg("version").env("GOTOOLCHAIN", "local"), [1, 20], cure)]
    },
    install: &[("go", "Install Go 1.20 or later, as with `apt-get install golang`.")],
};

/// The options that we give ourselves, and fuzzing, which has no end.
const OUR_OPTIONS: [&str; 4] = ["-exec", "-overlay", "-covermode", "-fuzz"];
/// The options of `go test` that take a value, as far as they are usual.
const WITH_VALUE: &str = "-C -asmflags -bench -benchtime -count -covermode -coverpkg -coverprofile \
    -cpu -exec -gcflags -ldflags -mod -modfile -o -overlay -p -parallel -run -shuffle -skip -tags \
    -timeout -vet";

#[derive(Clone, Copy, PartialEq)]
enum Build {
    Covered,
    /// Without coverage, whose atomic counters would hide races from `-race`.
    Plain,
}

/// Each package's import path, and how its program is started.
type Programs = Vec<(String, Launch)>;

pub(super) struct Go<'a> {
    driver: &'a Driver,
    /// The words up to `go`, and those after `test`, as the user gave them.
    go: Vec<String>,
    arguments: Vec<String>,
    /// The user's options, from `GOFLAGS` too, each with one dash.
    options: Vec<String>,
    /// A link to Go's root, where the root itself cannot be overlaid.
    linked_root: Option<PathBuf>,
    overlay: PathBuf,
    modules: Vec<String>,
    blocks: Blocks,
    descriptions: PathBuf,
    /// For each kind of build, once it has been made.
    programs: [Mutex<Option<Programs>>; 2],
}

/// `-C`, which has to come first, and the other arguments.
fn change_of_folder(arguments: &[String]) -> (&[String], &[String]) {
    let first = arguments.first().map_or("", String::as_str);
    let length = if first == "-C" { 2 } else { usize::from(first.starts_with("-C=")) };
    arguments.split_at(length.min(arguments.len()))
}

/// The arguments of `go test` itself with one dash each, and those from `-args` on.
fn own_and_passed_on(arguments: &[String]) -> (Vec<String>, &[String]) {
    let end = arguments.iter().position(|word| ["-args", "--args", "--"].contains(&&**word));
    let (own, passed_on) = arguments.split_at(end.unwrap_or(arguments.len()));
    let single = |word: &String| word[usize::from(word.starts_with("--"))..].to_owned();
    (own.iter().map(single).collect(), passed_on)
}

impl<'a> Go<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let go = head[..head.len() - 1].to_vec();
        let (moved, _) = change_of_folder(arguments);
        let ask = |subcommand: &str, rest: &[&str], cure: &str| {
            driver.ask(command(&go).arg(subcommand).args(moved).args(rest), cure)
        };
        let settings = ask("env", &["GOVERSION", "GOROOT", "GOMODCACHE", "GOFLAGS"], "")?;
        let [version, goroot, module_cache, flags] =
            [0, 1, 2, 3].map(|at| settings.lines().nth(at).unwrap_or_default());
        let minor = version.split('.').nth(1).and_then(|minor| minor.parse::<u32>().ok());
        if minor.is_some_and(|minor| minor < 20) {
            return refuse(
                format!("{version} is too old for crosstab"),
                "Put Go 1.20 or later on the PATH.",
            );
        }
        let listed =
            ask("list", &["-m", "-f", "{{.Path}}\t{{.Dir}}"], "Run it inside a Go module.")?;
        let modules = listed.lines().filter_map(|line| line.split_once('\t'));
        let modules: Vec<_> = modules.map(|(path, at)| (path.to_owned(), at.into())).collect();

        // Go refuses to overlay a toolchain that it has downloaded, unless it has another path.
        let downloaded = !module_cache.is_empty() && Path::new(goroot).starts_with(module_cache);
        let linked_root = downloaded.then(|| driver.path());
        if let Some(link) = &linked_root {
            crate::tree::link(goroot.as_ref(), link).at(link)?;
        }
        let options = [shlex::split(flags).unwrap_or_default(), arguments.to_vec()].concat();
        let (options, _) = own_and_passed_on(&options);
        let folder = driver.root.join(option(moved, &["-C"]).unwrap_or_default());
        let users = option(&options, &["-overlay"]).map(|path| folder.join(path));
        Ok(Self {
            overlay: overlay::write(
                driver,
                linked_root.as_deref().unwrap_or(goroot.as_ref()),
                users,
            )?,
            modules: modules.iter().map(|(path, _)| format!("{path}/...")).collect(),
            blocks: Blocks::new(modules, &driver.root),
            descriptions: driver.folder()?,
            programs: Default::default(),
            arguments: arguments.to_vec(),
            driver,
            go,
            options,
            linked_root,
        })
    }

    fn detects_races(&self) -> bool {
        self.options.iter().any(|word| word == "-race" || word == "-race=true")
    }

    /// The user's command with our hook, and the folder in which it records its programs.
    fn command(&self, build: Build, then: Then) -> Result<(Command, PathBuf)> {
        let launcher = option(&self.options, &["-exec"]).and_then(shlex::split);
        let variables = [
            (package::FOLDER, launch::RECORD.to_owned()),
            (package::PROGRAM, launch::PROGRAM.to_owned()),
            (package::PACKAGES, self.descriptions.to_string_lossy().into_owned()),
            (
                package::TIMEOUT,
                package::duration(self.driver.timeout().unwrap_or(std::time::Duration::MAX)),
            ),
        ];
        let orders = Orders {
            then,
            launcher: launcher.into_iter().flatten().map(Into::into).collect(),
            variables: variables.map(|(name, value)| (name.to_owned(), Some(value))).into(),
            keep_program: true,
        };
        let (stand_in, records) = orders.give(self.driver)?;

        let mut words = self.go.clone();
        if let Some((go, root)) = words.last_mut().zip(self.linked_root.as_ref()) {
            *go = root.join("bin/go").to_string_lossy().into_owned();
        }
        let mut go = command(&words);
        go.envs(self.linked_root.iter().map(|root| ("GOROOT", root)));
        let (moved, arguments) = change_of_folder(&self.arguments);
        // Later flags win, so the user's own -count and -coverpkg do.
        go.arg("test").args(moved).arg("-count=1");
        let users_mode = option(&self.options, &["-covermode"]);
        if build == Build::Covered {
            // Counters that are only set could not tell one test from the next.
            let atomic = self.detects_races() || users_mode == Some("atomic");
            go.arg(if atomic { "-covermode=atomic" } else { "-covermode=count" });
            // Without this, calls into other packages would go unseen.
            go.arg(format!("-coverpkg={}", self.modules.join(",")));
        } else {
            go.args(users_mode.map(|mode| format!("-covermode={mode}")));
        }
        go.arg(format!("-exec='{}' '{}'", stand_in.display(), records.display()));
        go.arg(format!("-overlay={}", self.overlay.display()));
        let (own, passed_on) = own_and_passed_on(arguments);
        go.args(without(&own, &[], &OUR_OPTIONS)).args(passed_on);
        Ok((go, records))
    }

    /// Runs `go test`. Gives its programs, and a failure if it failed though none of them did.
    fn go_test(&self, build: Build, then: Then, shown: bool) -> Result<(Programs, Vec<Problem>)> {
        let (mut go, records) = self.command(build, then)?;
        let finished = match shown {
            true => self.driver.relay(&mut go, || true)?,
            false => self.driver.read(&mut go, Limit::None)?,
        };
        let named = |launch: Launch| (self.blocks.import_path(&launch.folder), launch);
        let mut programs: Programs = Launch::recorded(&records)?.into_iter().map(named).collect();
        programs.sort_by(|a, b| a.0.cmp(&b.0));
        let has_failed = |launch: &Launch| launch.finished().is_some_and(|it| !it.succeeded());
        let unexplained =
            !finished.succeeded() && !programs.iter().any(|(_, launch)| has_failed(launch));
        let signs = [" [build failed]", " [setup failed]"];
        let unbuilt = signs.iter().any(|sign| finished.stdout.contains(sign));
        if !finished.succeeded() && (unbuilt || programs.is_empty()) {
            self.driver.echo(if shown { "" } else { &finished.stderr });
            return refuse(
                "the tests do not build, so nothing is ranked",
                "Go's errors are above.",
            );
        }
        *lock(&self.programs[build as usize]) = Some(programs.clone());
        let failure = unexplained.then(|| {
            let cause = format!("go test {} though none of its tests failed", finished.ending);
            Problem::new(cause, "Its output is above.")
        });
        Ok((programs, failure.into_iter().collect()))
    }

    /// The programs of a build, which is made if need be, and not run.
    fn programs(&self, build: Build) -> Result<Programs> {
        let known = lock(&self.programs[build as usize]).clone();
        known.map_or_else(|| Ok(self.go_test(build, Then::Skip, false)?.0), Ok)
    }

    fn jobs(&self) -> usize {
        self.driver.settings.jobs.unwrap_or_else(cores)
    }

    /// The package that has the test, by the longest path that fits, and the test's name there.
    fn split<'n>(programs: &Programs, name: &'n str) -> Option<(usize, &'n str)> {
        let fits = programs
            .iter()
            .enumerate()
            .filter_map(|(at, (path, _))| Some((at, name.strip_prefix(path)?.strip_prefix('.')?)));
        fits.min_by_key(|(_, inner)| inner.len())
    }

    /// Runs the named tests of these programs, one at a time in each package.
    fn run_named<'p>(
        &'p self,
        programs: &'p Programs,
        names: &BTreeSet<String>,
    ) -> Result<Vec<Package<'p>>> {
        let mut wanted = vec![Vec::new(); programs.len()];
        for (at, inner) in names.iter().filter_map(|name| Self::split(programs, name)) {
            // Any slash may be the one that parts a parent from its subtest.
            let parents = inner.match_indices('/').map(|(end, _)| inner[..end].to_owned());
            wanted[at].push((inner.to_owned(), parents.collect()));
        }
        let work: Vec<_> = programs.iter().zip(wanted).filter(|(_, it)| !it.is_empty()).collect();
        self.driver.each(self.jobs(), &work, |&((path, launch), ref wanted)| {
            let mut package = Package::new(self.driver, &self.blocks, (path, launch));
            package.serial = true;
            package.run(Some(wanted))?;
            Ok(package)
        })
    }

    /// Measures tests again, one at a time in each process, and changes nothing but their coverage:
    /// all of them in `other` programs, or else those that ran beside another.
    fn measure_apart(
        &self,
        packages: &mut [Package],
        other: Option<&Programs>,
        patience: Duration,
    ) -> Result<()> {
        let mut work = Vec::new();
        for (at, package) in packages.iter().enumerate() {
            let same = other.into_iter().flatten().find(|(path, _)| path == package.path);
            let launch = same.map_or(package.launch, |(_, launch)| launch);
            let unclear = package.tests.iter().filter(|(_, found)| found.shared || other.is_some());
            let unclear: Vec<_> =
                unclear.map(|(name, found)| (name.clone(), found.parents.clone())).collect();
            let shares = unclear.chunks(unclear.len().div_ceil(self.jobs()).max(1));
            work.extend(shares.map(|share| (at, (package.path, launch), share.to_vec())));
        }
        let measured = self.driver.each(self.jobs(), &work, |(_, program, share)| {
            let mut again = Package::new(self.driver, &self.blocks, *program);
            // Parallel tests that wait for each other would wait for ever.
            (again.serial, again.timeout) =
                (true, patience.min(self.driver.timeout().unwrap_or(std::time::Duration::MAX)));
            again.run(Some(share))?;
            Ok(again.tests)
        })?;
        for ((at, _, share), mut measured) in work.into_iter().zip(measured) {
            for (name, _) in share {
                let pair = packages[at].tests.get_mut(&name).zip(measured.remove(&name));
                let Some((first, again)) = pair else { continue };
                let agree = first.test.status.is_failure() == again.test.status.is_failure();
                if agree || other.is_some() {
                    first.test.coverage = again.test.coverage;
                    first.test.output = again.test.output;
                }
            }
        }
        Ok(())
    }
}

impl Suite for Go<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let (started, mut round) = (Instant::now(), Round::default());
        let build = if self.detects_races() { Build::Plain } else { Build::Covered };
        let programs;
        let mut packages = if let Some(names) = &plan.only {
            programs = self.programs(build)?;
            self.run_named(&programs, names)?
        } else {
            (programs, round.suite_failures) = self.go_test(build, Then::Watch(None), true)?;
            self.driver.each(
                self.jobs(),
                &programs.iter().collect::<Vec<_>>(),
                |&(path, launch)| {
                    let mut package = Package::new(self.driver, &self.blocks, (path, launch));
                    package.finish()?;
                    Ok(package)
                },
            )?
        };
        let mut tests = packages.iter().flat_map(|package| package.tests.values());
        if plan.needs_coverage(tests.any(|found| found.test.status.is_failure())) {
            let patience = started.elapsed() * 4 + Duration::from_secs(2);
            let other = (build == Build::Plain).then(|| self.programs(Build::Covered));
            self.measure_apart(&mut packages, other.transpose()?.as_ref(), patience)?;
        }
        for package in packages {
            round.suite_failures.extend(package.failures);
            let tests = package.tests.into_values().map(|found| found.test);
            round.tests.extend(tests.filter(|test| plan.wants(&test.name)));
        }
        self.driver.expect(round.tests.len());
        round.tests.iter().for_each(|test| self.driver.report(test));
        round.outline = self.blocks.outline();
        Ok(round)
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let programs = self.programs.iter().find_map(|known| lock(known).clone());
        let programs = programs.unwrap_or_default();
        let found = names.iter().filter_map(|name| Self::split(&programs, name));
        let pattern =
            |name: &str| Vec::from_iter(name.split('/').map(|it| exactly([it]))).join("/");
        let (packages, patterns): (BTreeSet<_>, Vec<_>) =
            found.map(|(at, inner)| (programs[at].0.as_str(), pattern(inner))).unzip();
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let (options, filter) = (only_options(&without(&own, &[], &["-run"])), patterns.join("|"));
        let go = self.go.iter().map(String::as_str).chain(["test"]);
        let words = go.chain(options.iter().map(String::as_str)).chain(["-run", &filter]);
        typed(words.chain(packages).chain(passed_on.iter().map(String::as_str)))
    }

    fn coverage_cure(&self) -> String {
        "Name the packages under test, as in `go test -coverpkg=./... ./...`.".to_owned()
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
    use crate::words::words;

    #[test]
    fn tells_options_from_packages_and_from_the_program_s_arguments() {
        let line = words("--tags slow ./a -v ./b/... -count=2 -args --x y");
        let (own, passed_on) = own_and_passed_on(&line);
        assert_eq!(only_options(&own), words("-tags slow -v -count=2"));
        assert_eq!(passed_on, words("-args --x y"));
    }
}
