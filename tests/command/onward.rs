//! The ways onward from a ranking: the page, hyperlinks, and annotations for editors and GitHub.
//! The page here is a stand-in. `tests/page/open.test.js` opens the real one.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::support::{Done, Scratch, files_below, fixture, project};

const PAGE: &str = "<p>\n<script id=\"glue\"></script>\n";

/// The sources of `examples/shop.xtab` below `folder`, and a page.
fn shop(folder: &str) -> Scratch {
    let sources = files_below(fixture("tools/python/src"));
    let scratch =
        Scratch::with(sources.iter().map(|(path, text)| (format!("{folder}{path}"), text)));
    scratch.write("shop.xtab", fs::read(project("examples/shop.xtab")).unwrap());
    scratch.write("page.html", PAGE);
    scratch
}

fn with(scratch: &Scratch, variables: &[(&str, &str)], line: &str) -> Done {
    let mut command = scratch.command(&shlex::split(line).unwrap());
    Done::of(command.env("CROSSTAB_PAGE", "page.html").envs(variables.iter().copied()))
}

fn run(scratch: &Scratch, line: &str) -> Done {
    with(scratch, &[], line)
}

/// The data and the view inside a page.
fn inside(page: &str) -> (Vec<u8>, Value) {
    let held = |id: &str| {
        let [_, rest] = Vec::from_iter(page.split(&format!("id=\"{id}\">")))[..] else {
            panic!("the page must have one {id}")
        };
        STANDARD.decode(rest.split('<').next().unwrap()).unwrap()
    };
    (held("saved-data"), serde_json::from_slice(&held("saved-view")).unwrap())
}

#[test]
fn the_page_holds_the_run_and_the_command_s_choices() {
    let scratch = shop("");
    let page = run(&scratch, "why shop.xtab -f html --ignore '*capped' --exclude shop/cart.py");
    let (data, view) = inside(&page.exits(1).stdout);
    assert_eq!(view["fragment"], "#tab=locate&method=evidence&path=%21%7Bshop%2Fcart%2Epy%7D");
    assert_eq!(view["edits"]["verdicts"]["tests.test_pricing.test_größe_capped"], "skipped");
    scratch.write("inside.xtab", data);
    let rows = |pack| run(&scratch, &format!("locate {pack} --all -f csv")).rows();
    assert_eq!(rows("inside.xtab"), rows("shop.xtab"));
}

#[test]
fn a_saved_page_serves_as_the_page_and_gives_up_its_own_result() {
    let scratch = shop("");
    scratch.write("page.html", run(&scratch, "locate shop.xtab -f html").exits(0).stdout);
    let (_, view) = inside(&run(&scratch, "locate shop.xtab -f html -m op2").exits(0).stdout);
    assert_eq!(view["fragment"], "#tab=locate&method=op2");
}

#[test]
fn a_page_that_cannot_be_had_is_refused_before_any_test_runs() {
    let scratch = shop("");
    with(
        &scratch,
        &[("CROSSTAB_PAGE", "gone.html")],
        "why --open --list 'touch ran' --each {test}",
    )
    .exits(2)
    .says("gone.html: the page cannot be read")
    .says("scripts/build-page");
    assert!(!scratch.path("ran").exists());
    with(&scratch, &[("CROSSTAB_PAGE", "pytest.ini")], "locate shop.xtab --open")
        .exits(2)
        .says("pytest.ini: this is not Crosstab's page");
}

#[test]
#[cfg(unix)]
fn every_command_opens_its_result_and_still_prints_it() {
    let [before, after, study] = ["compare/before.xtab", "compare/after.xtab", "siemens.xtab"]
        .map(|name| project(&format!("examples/{name}")));
    let scratch = crate::support::with_program();
    scratch.write("page.html", PAGE);
    let tests = "--list 'echo good; echo bad' --each './program {test}'";
    for (line, status, tab) in [
        (format!("run {tests}"), 1, "locate&method=crosstab"),
        (format!("why {tests}"), 1, "locate&method=evidence"),
        ("why --last".into(), 1, "locate&method=evidence"),
        ("locate .crosstab/last.xtab".into(), 0, "locate&method=crosstab"),
        (format!("compare '{before}' '{after}'"), 0, "compare"),
        (format!("evaluate '{study}' -m op2 --no-times"), 0, "evaluate&methods=op2"),
    ] {
        let browser = [("BROWSER", "no-such-browser:cp %s opened.html")];
        let opened =
            with(&scratch, &browser, &format!("{line} --open")).exits(status).says("Opened /");
        let (_, view) = inside(&fs::read_to_string(scratch.path("opened.html")).unwrap());
        assert!(view["fragment"].as_str().unwrap().starts_with(&format!("#tab={tab}")), "{view}");
        assert!(opened.stdout.lines().count() > 3 && !opened.stderr.contains("Add --open"));
        fs::remove_file(scratch.path("opened.html")).unwrap();
    }
    with(&scratch, &[("BROWSER", "false")], "why --last --open")
        .exits(1)
        .says("no browser could be started")
        .says(".crosstab/page.html yourself");
    run(&scratch, "why --last").exits(1).says("`crosstab why --last --open` shows this");
    inside(
        &run(&scratch, "run -f html --list 'echo good' --each '[ {test} = good ] && ./program'")
            .exits(0)
            .stdout,
    );
}

#[test]
fn quickfix_leads_from_the_current_folder_to_the_suspects_and_then_the_failures() {
    let scratch = shop("app/");
    let lines = run(&scratch, "why shop.xtab --source app -f quickfix").exits(1).stdout;
    let places = Vec::from_iter(lines.lines().map(|line| line.split(": ").next().unwrap()));
    assert_eq!(places[0], "app/shop/pricing.py:38:9");
    assert!(places.contains(&"app/shop/pricing.py:36:5"), "{lines}");
    assert!(lines.contains("app/tests/test_cart.py:21:1: error: tests.test_cart.TestCheckout"));
    assert!(lines.contains("share 'off'") && !lines.contains('"'));

    let ranking = run(&scratch, "locate shop.xtab --top 4 -f quickfix").exits(0).stdout;
    let said = "Lines 36-39 were run by 3 of 3 failing and 1 of 10 passing tests.";
    assert!(ranking.ends_with(&format!(":36:5: warning: Suspect #1-4 in apply_coupon: {said}\n")));
}

#[test]
fn github_s_annotations_are_obeyed_and_the_user_s_text_is_not() {
    let scratch = Scratch::with([
        (".git/HEAD", ""),
        ("app/a,b%.c", "one\ntwo\n"),
        (
            "runs.csv",
            "test,\"a,b%.c:1\",\"a,b%.c:2\",##[error]x,result\np,1,0,0,pass\nf,1,1,1,fail\n",
        ),
    ]);
    let done =
        with(&scratch, &[("GITHUB_ACTIONS", "true")], "locate runs.csv --source app -f github");
    let done = done.exits(0).says("suspects that are in no file are left out: 1");
    let first = "::warning file=app/a%2Cb%25.c,line=2,endLine=2,title=Suspect #1-2::Run by 1 of 1 ";
    assert!(done.stdout.starts_with(first), "{}", done.stdout);
    assert!(
        done.stdout.lines().nth(1).unwrap().starts_with("::notice file=app/a%2Cb%25.c,line=1,")
    );
    assert!(!done.stdout.contains("##["));
}

#[test]
#[cfg(unix)]
fn places_are_hyperlinks_only_where_a_terminal_has_them() {
    let scratch = shop("");
    let root = scratch.path("").canonicalize().unwrap();
    let plain = with(&scratch, &[("TERM", "xterm-kitty")], "why shop.xtab").exits(1).stdout;
    assert!(!plain.contains('\x1b'));

    let linked = with(&scratch, &[("FORCE_HYPERLINK", "1")], "why shop.xtab").exits(1).stdout;
    for (file, line) in [("shop/pricing.py", 38), ("tests/test_cart.py", 21)] {
        let link =
            format!("\x1b]8;;file://{}/{file}#{line}\x1b\\{file}:{line}\x1b]8;;", root.display());
        assert!(linked.contains(&link), "{linked:?}");
    }
    assert_eq!(anstream::adapter::strip_str(&linked).to_string(), plain);

    let own =
        [("FORCE_HYPERLINK", "1"), ("CLICOLOR_FORCE", "1"), ("CROSSTAB_LINK", "e:{path}:{line}")];
    with(&scratch, &own, "locate shop.xtab")
        .prints("/shop/pricing.py:36\x1b\\shop/pricing.py:36-39\x1b]8;;");
    assert!(!with(&scratch, &own, "locate shop.xtab -f csv").exits(0).stdout.contains('\x1b'));
}

#[test]
#[ignore = "needs git, so scripts/test runs it"]
fn the_page_has_no_output_of_a_passing_test_and_no_text_of_an_ignored_file() {
    let scratch = crate::support::with_program();
    scratch.write("page.html", PAGE);
    let packed = |line: &str| {
        let (pack, _) = inside(&run(&scratch, line).exits(1).stdout);
        let pack = crosstab_analysis::Input::from_bytes("page", pack);
        let data = crosstab_analysis::Dataset::read(vec![pack], &Default::default()).unwrap();
        (data.has_sources(), data.output_of("good").is_some())
    };
    let tests = "--list 'echo good; echo bad' --each 'echo said; ./program {test}'";
    assert_eq!(packed(&format!("why -f html -o all.xtab {tests}")), (true, false));
    scratch.write(".gitignore", "program.rs\n");
    std::process::Command::new("git").arg("init").arg(scratch.path("")).output().unwrap();
    for line in [&format!("run -f html {tests}"), "why --last -f html", "why all.xtab -f html"] {
        assert_eq!(packed(line), (false, false), "{line}");
    }
}
