//! Every fixture from a real tool, and every awkward one, through one common test.
//!
//! `NAME.expected.csv` beside a folder has its counts, and `NAME.says.txt` a pattern that standard
//! error must match. With only the pattern, the folder must be refused.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use crate::support::{Row, Scratch, crosstab, csv_rows, files_below, fixture};

const EVERYTHING: [&str; 4] = ["--all", "--keep-test-code", "--format", "csv"];

type Files = BTreeMap<String, Vec<u8>>;

struct Fixture {
    name: String,
    files: Files,
    counts: Option<Vec<Row>>,
    says: Option<String>,
}

fn fixtures() -> Vec<Fixture> {
    let mut fixtures = Vec::new();
    for group in ["tools", "awkward", "modelled", "reports", "writers"] {
        let all = files_below(fixture(group));
        let text = |path: String| {
            all.get(&path).map(|bytes| String::from_utf8_lossy(bytes).trim().to_string())
        };
        let names = all.keys().filter_map(|path| {
            path.strip_suffix(".expected.csv").or(path.strip_suffix(".says.txt"))
        });
        // The mended program has no failing test; it is there to be compared with.
        for name in names.filter(|name| !name.contains("/fixed-")).collect::<BTreeSet<_>>() {
            fixtures.push(Fixture {
                name: name.into(),
                files: files_below(fixture(&format!("{group}/{name}"))),
                counts: text(format!("{name}.expected.csv")).as_deref().map(csv_rows),
                says: text(format!("{name}.says.txt")),
            });
        }
    }
    assert!(fixtures.iter().filter(|fixture| fixture.counts.is_some()).count() > 40);
    assert!(fixtures.iter().any(|fixture| fixture.counts.is_none()));
    fixtures
}

fn sound_fixtures() -> impl Iterator<Item = Fixture> {
    fixtures().into_iter().filter(|fixture| fixture.counts.is_some())
}

fn ranking(scratch: &Scratch, input: &str, more: &[&str]) -> String {
    let empty = Scratch::new();
    let input = scratch.path(input).to_string_lossy().into_owned();
    empty.crosstab(&[&["locate", &input], &EVERYTHING[..], more].concat()).exits(0).stdout
}

/// The ranking of the files after `change` has had each.
fn ranking_of(files: &Files, change: impl Fn(usize, &str, &[u8]) -> (String, Vec<u8>)) -> String {
    ranking(
        &Scratch::with(files.iter().enumerate().map(|(at, (name, bytes))| change(at, name, bytes))),
        ".",
        &[],
    )
}

fn same_file(a: &str, b: &str) -> bool {
    let ends =
        |whole: &str, end: &str| !end.is_empty() && std::path::Path::new(whole).ends_with(end);
    a == b || ends(a, b) || ends(b, a)
}

fn unchanged(files: &Files) -> String {
    ranking(&Scratch::with(files), ".", &[])
}

#[test]
fn counts_and_messages_are_right() {
    for Fixture { name, files, counts, says } in fixtures() {
        let done = Scratch::with(&files).crosstab(&[&["locate", "."], &EVERYTHING[..]].concat());
        match says {
            Some(pattern) => assert!(
                regex_lite::Regex::new(&format!("(?i){pattern}")).unwrap().is_match(&done.stderr),
                "{name}: {}",
                done.stderr
            ),
            None => {
                for false_alarm in [
                    "COVERAGE_CORE",
                    "totals differ",
                    "failed outside",
                    "only outside",
                    "as two files",
                ] {
                    assert!(!done.stderr.contains(false_alarm), "{name}: {}", done.stderr);
                }
            }
        }
        let Some(counts) = counts else {
            done.exits(if name == "no-test-failed" { 3 } else { 2 });
            continue;
        };
        let mut rows = done.rows();
        for want in counts {
            let is_it = |row: &mut Row| {
                row["line"] == want["line"] && same_file(&row["file"], &want["file"])
            };
            let found: Vec<Row> = rows.extract_if(.., is_it).collect();
            assert_eq!(found.len(), 1, "{name}: {want:?}");
            assert!(
                want.iter().all(|(column, value)| column == "file" || found[0][column] == *value),
                "{name}: {want:?} {found:?}"
            );
        }
        assert!(rows.iter().all(|row| row["ef"] == "0" && row["ep"] == "0"), "{name}: {rows:?}");
    }
}

#[test]
fn formats_are_told_by_content() {
    for Fixture { name, files, .. } in sound_fixtures() {
        // With more files than this, their names are those of the tests.
        let names_are_free = files.len() <= 3;
        let renamed = ranking_of(&files, |at, path, bytes| {
            if [".js", ".ts", "package.json"].iter().any(|source| path.ends_with(source)) {
                return (path.into(), bytes.into());
            }
            let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            (if names_are_free { format!("file{at}") } else { format!("{stem}.dat") }, bytes.into())
        });
        assert_eq!(renamed, unchanged(&files), "{name}");
    }
}

#[test]
fn a_pack_ranks_as_its_inputs_do() {
    for Fixture { name, files, .. } in sound_fixtures() {
        let scratch =
            Scratch::with(files.iter().map(|(path, bytes)| (format!("in/{path}"), bytes)));
        scratch.crosstab(&["pack", "in", "-o", "run.xtab"]).exits(0);
        for by in ["line", "branch", "function", "file"] {
            let [direct, packed] = ["in", "run.xtab"].map(|input| {
                scratch.crosstab(&[&["locate", input, "--by", by], &EVERYTHING[..]].concat())
            });
            // Not every format has the other kinds, and then both must refuse alike.
            assert!(by != "line" || direct.status == Some(0), "{name}: {}", direct.stderr);
            assert_eq!(
                (direct.status, direct.stdout),
                (packed.status, packed.stdout),
                "{name} by {by}"
            );
        }
    }
}

#[test]
fn the_way_text_was_saved_changes_nothing() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver<'_>; 3] = [
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        &|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for Fixture { name, files, .. } in sound_fixtures() {
        let saved = ranking_of(&files, |at, path, bytes| match std::str::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => {
                let text =
                    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\n', "\r\n");
                (path.into(), savers[at % 3](&text))
            }
            _ => (path.into(), bytes.into()),
        });
        assert_eq!(saved, unchanged(&files), "{name}");
    }
}

#[test]
fn utf_16_without_its_mark_is_refused_by_name() {
    let (folder, table) =
        (Scratch::new(), "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n");
    folder.write("in/first.csv", table);
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("in/second.csv", Vec::from_iter(table.encode_utf16().flat_map(unit)));
        folder.crosstab(&["locate", "in"]).exits(2).says("in/second.csv: it is in UTF-16");
    }
}

#[test]
fn what_git_ignores_in_a_folder_is_read_and_installed_packages_are_not() {
    let folder = Scratch::new();
    folder.write(".git/HEAD", "");
    folder.write(".gitignore", "*\n");
    folder.write("target/.runs.csv", "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n");
    for other in ["node_modules/b/runs.csv", "env/site-packages/runs.csv", ".crosstab-partial-1"] {
        folder.write(other, "test,b.c:1,b.c:2,result\none,1,0,fail\ntwo,1,1,pass\n");
    }
    folder.crosstab(&["locate", "."]).exits(0).prints("1 test failed, 1 passed");
}

#[test]
fn archives_and_stray_files_change_nothing() {
    let strays: [(&str, &[u8]); 8] = [
        ("ranking.csv", b"rank,element,score,ef\n1,a.c:3,2.5,2\n2,a.c:4,0,1\n"),
        ("steps.txt", b"lint: ok\nbuild: ok\n"),
        ("jobs.csv", b"name,status,attempts,cores\nlint,ok,1,2\nbuild,ok,1,4\n"),
        (".DS_Store", b"\0\0\0\x01Bud1"),
        ("README.md", b"ok 1 - an example\n1..1\n"),
        ("build.log", b"checking gcc ... ok\nlinking\nall done\n"),
        ("timings.csv", b"step,status,seconds\nbuild,200,3\nlint,404,1\n"),
        ("package.json", b"{\"name\": \"x\", \"files\": []}"),
    ];
    for Fixture { name, files, .. } in sound_fixtures() {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        for (path, bytes) in files.iter().map(|(path, bytes)| (&**path, &**bytes)).chain(strays) {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, format!("artifacts/{path}"), bytes).unwrap();
        }
        let archive = tar.into_inner().unwrap().finish().unwrap();
        assert_eq!(
            ranking(&Scratch::with([("download", archive)]), "download", &[]),
            unchanged(&files),
            "{name}"
        );
    }
}

#[test]
fn an_archive_can_be_piped_in() {
    let zip = fixture("awkward/zip-from-macos/artifacts.zip");
    let scratch = Scratch::new();
    let mut command = scratch.command(&[&["locate", "-"], &EVERYTHING[..]].concat());
    let piped = std::process::Stdio::piped;
    let mut child = command.stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&std::fs::read(&zip).unwrap()).unwrap();
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(printed, ranking(&scratch, &zip, &[]));
}

#[test]
fn the_planted_fault_is_near_the_top_for_every_tool() {
    let planted: Vec<_> = sound_fixtures()
        .filter(|fixture| fixture.name.contains('/') && !fixture.name.contains("py314"))
        .collect();
    assert!(planted.len() > 15);
    for Fixture { name, files, .. } in planted {
        let language = name.split('/').next().unwrap();
        let fault =
            std::fs::read_to_string(fixture(&format!("tools/{language}/fault.txt"))).unwrap();
        let sources = fixture(&format!("tools/{language}/src"));
        let rows = Scratch::with(&files)
            .crosstab(&["locate", ".", "--all", "--source", &sources, "--format", "csv"])
            .rows();
        let row = rows
            .iter()
            .find(|row| Some(&*row["element"]) == fault.lines().next())
            .unwrap_or_else(|| panic!("{name}"));
        assert!(row["rank"].parse::<u32>().unwrap() <= 10, "{name}: {row:?}");
        assert!(rows.iter().all(|row| !row["file"].contains("tests/")), "{name}");
    }
}

#[test]
fn formats_of_one_run_agree_on_branches_and_functions() {
    let counts = |folder: &str, by: &str| -> BTreeSet<Vec<String>> {
        let rows = crosstab(&[
            "locate",
            &fixture(&format!("tools/{folder}")),
            "--by",
            by,
            "--all",
            "--format",
            "csv",
        ])
        .rows();
        rows.into_iter()
            .map(|row| ["element", "ef", "ep"].map(|column| row[column].clone()).into())
            .collect()
    };
    for by in ["branch", "function"] {
        let lcov = counts("c/lcov-per-test", by);
        assert!(lcov.len() > 3);
        assert_eq!(counts("c/gcov-json", by), lcov);
        assert_eq!(counts("c/gcov-text", by), lcov);
    }
    assert_eq!(counts("rust/llvm-json", "function"), counts("rust/lcov-per-test", "function"));
}

#[test]
fn a_template_counts_each_line_once() {
    for report in ["t.cpp.gcov", "t.gcov.json.gz"] {
        let bytes = std::fs::read(fixture(&format!("tools/c/extras/template/{report}"))).unwrap();
        let scratch = Scratch::with([
            (format!("only/{report}"), bytes),
            ("results.tap".into(), "1..1\nnot ok 1 only\n".into()),
        ]);
        scratch.crosstab(&["pack", ".", "-o", "out.tcm"]).exits(0);
        let tcm = std::fs::read_to_string(scratch.path("out.tcm")).unwrap();
        assert!(tcm.ends_with("#matrix\n0 2 1 2 2 1 3 1 4 1\n"), "{tcm}");
    }
}
