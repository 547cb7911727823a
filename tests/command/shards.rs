//! No shard is lost or doubled: one that cannot be read is refused, and a copy counts once.

use std::fs;
use std::io::Write;

use crate::support::{Scratch, fixture, project};

const TABLE: &str = "test,a.c:1,a.c:2,result\nsum,1,0,pass\nproduct,1,1,fail\n";
const NAMES: &str = "a.c:1\na.c:2\n";

fn tar() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for name in ["a.csv", "b.csv"] {
        let mut header = tar::Header::new_ustar();
        header.set_size(TABLE.len() as u64);
        archive.append_data(&mut header, name, TABLE.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_shard_that_cannot_be_read_is_refused_by_its_own_name_and_in_plain_words() {
    let zip = fs::read(fixture("awkward/zip-from-macos/artifacts.zip")).unwrap();
    let shards: [(&str, &[u8], &str); 14] = [
        ("shard2.zip", b"", "it is empty"),
        ("shard2.zip", b"<!DOCTYPE html>\n<title>Sign in</title>", "it is a web page"),
        ("shard2.zip", br#"{"message": "Not Found"}"#, "it is named like an archive, but is none"),
        ("shard2.zip", &zip[..zip.len() / 2], "the zip archive is cut short or damaged"),
        ("shard2.tar.zst", b"\x28\xb5\x2f\xfd\x00", "it is compressed with zstd"),
        ("download", b"BZh91AY&SY", "it is compressed with bzip2"),
        ("cut.tar.gz", &gzip(&tar())[..900], "its compressed data is cut short or damaged"),
        ("cut.tar", &tar()[..1100], "the tar archive is cut short or damaged"),
        ("cut.tar", &tar()[..1024], "the tar archive lacks its end"),
        ("cut.info.gz", &gzip(b"TN:a\nSF:a.c\nDA:1,1\n"), "it ends with no end_of_record"),
        ("shard2.xtab", b"", "it is empty"),
        ("2/matrix.txt", b"", "it is empty"),
        ("shard2.csv", b"", "it is empty, unlike ./shard1.csv"),
        ("shard2.csv", b"<html><h1>502 Bad Gateway</h1></html>", "it is a web page"),
    ];
    for (name, bytes, cause) in shards {
        let scratch = Scratch::with([("shard1.csv", TABLE.as_bytes()), (name, bytes)]);
        scratch.crosstab(&["locate", "."]).exits(2).says(&format!("{name}:")).says(cause);
    }
}

#[test]
fn a_member_goes_by_the_whole_name_of_its_archive() {
    let scratch = Scratch::with([("ci.tar.gz", gzip(&tar()))]);
    scratch.crosstab(&["locate", "ci.tar.gz", "--verbose"]).exits(0).says("ci.tar.gz/a.csv");
}

#[test]
fn a_log_and_a_pack_count_once_beside_their_copies() {
    let log = fs::read(project("examples/firmware-c/sample/serial.log")).unwrap();
    for (name, copy) in [("serial (1).log", &log[..]), ("first-try.txt", &log[..log.len() / 2])] {
        Scratch::with([("serial.log", &log[..]), (name, copy)])
            .crosstab(&["locate", "."])
            .prints("3 tests failed, 19 passed")
            .says(&format!("{name}: its tests are all in ./serial.log too"));
    }
    let scratch = Scratch::new();
    for pack in ["a.xtab", "b.xtab"] {
        scratch.crosstab(&["pack", &fixture("rig/by-hand-tally.log"), "-o", pack]).exits(0);
    }
    scratch.crosstab(&["locate", "."]).prints("1 test failed, 1 passed");
}

#[test]
fn rows_with_no_names_are_a_copy_if_they_are_many_or_named_like_one() {
    let totals = |folders: [&str; 2], rows: [&str; 2]| {
        let shard = |at: usize| {
            [("matrix.txt", rows[at]), ("spectra.csv", NAMES)]
                .map(|(name, text)| (format!("{}/{name}", folders[at]), text))
        };
        let scratch = Scratch::with([shard(0), shard(1)].concat());
        let report = scratch.crosstab(&["locate", ".", "--format", "json"]).json();
        ["failed", "passed"].map(|verdict| report["tests"][verdict].as_u64().unwrap())
    };
    let many = "1 1 -\n1 0 +\n0 0 +\n0 1 +\n";
    assert_eq!(totals(["a", "b"], [many, many]), [1, 3]);
    assert_eq!(totals(["a", "b"], [&many[..18], many]), [1, 3]);
    assert_eq!(totals(["a", "a (1)"], ["1 1 -\n"; 2]), [1, 0]);
    assert_eq!(totals(["a", "b"], ["1 1 -\n"; 2]), [2, 0]);
}

#[test]
fn tests_whose_files_are_equal_all_count() {
    let coverage = "SF:a.c\nDA:1,1\nend_of_record\n";
    let results = "1..3\nok 1 - sum\nok 2 - sum (1)\nnot ok 3 - half\n";
    let files = ["sum.info", "sum (1).info", "half.info"].map(|name| (name, coverage));
    let scratch =
        Scratch::with(files.into_iter().chain([("r.tap", results), ("r (1).tap", results)]));
    let rows = scratch.crosstab(&["locate", ".", "--format", "csv"]).rows();
    assert_eq!([&rows[0]["ef"], &rows[0]["ep"]], ["1", "2"]);
}
