//! `why --watch`, on a harness whose tests are the lines of a file.
#![cfg(unix)]

use std::fs::{self, File};
use std::process::{Child, Command};

use crate::support::{Scratch, eventually, with_program};

struct Watching {
    folder: Scratch,
    /// Outside the project, as a terminal is.
    screen: Scratch,
    child: Child,
}

impl Watching {
    fn start(names: &str, each: &str) -> Self {
        let folder = with_program();
        folder.write("names", names);
        Self::start_in(folder, "", each, &[])
    }

    /// The tests run in the folder `below`, which has `names` and `program`.
    fn start_in(folder: Scratch, below: &str, each: &str, more: &[&str]) -> Self {
        let screen = Scratch::new();
        // A harness must fail on a name that it does not have.
        let each = &format!("{each}; grep -qx {{test}} names && ./program {{test}}");
        let log = File::create(screen.path("log")).unwrap();
        let mut command =
            folder.command(&["why", "--watch", "--list", "cat names", "--each", each]);
        command.args(more).current_dir(folder.path(below));
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        Self { folder, screen, child }
    }

    /// What the answer with this number, from 1, printed.
    fn answer(&self, number: usize) -> String {
        let answers = || {
            let log = fs::read_to_string(self.screen.path("log")).unwrap();
            Vec::from_iter(log.split("Waiting for a file").map(String::from))
        };
        eventually("an answer", || answers().len() > number);
        answers().swap_remove(number - 1)
    }

    /// Saves until the answer with this number has begun, since a data file that changes at the
    /// very end of a run counts as the tests' own output.
    fn save_for(&self, number: usize, names: &str) -> String {
        eventually("a new run", || {
            let log = fs::read_to_string(self.screen.path("log")).unwrap();
            let has_begun = log.matches(" changed.").count() + 1 >= number;
            if !has_begun {
                self.folder.write("names", names);
                std::thread::sleep(std::time::Duration::from_secs(1));
            }
            has_begun
        });
        self.answer(number)
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn answers_on_each_save_through_errors_until_it_is_interrupted() {
    let mut watching = Watching::start("good\nbad\n", "date > $$.log");
    assert!(watching.answer(1).contains("1. program.rs:3"));
    watching.folder.write("names~", "");
    let refused = watching.save_for(2, "");
    assert!(
        refused.contains("\nnames changed.") && refused.contains("error: no test ran"),
        "{refused}"
    );
    assert!(watching.save_for(3, "good\n").contains("The 1 test passed."));

    let pid = watching.child.id().to_string();
    assert!(Command::new("sh").args(["-c", "kill -INT $0", &pid]).status().unwrap().success());
    assert_eq!(watching.child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_source_that_the_tests_write_does_not_keep_them_running() {
    let watching = Watching::start("bad\n", "echo >> made.py");
    assert!(watching.answer(2).contains("made.py changed."));
    eventually("the note", || {
        fs::read_to_string(watching.screen.path("log")).unwrap().contains("seem to write made.py")
    });
    let next = watching.save_for(4, "good\n");
    assert!(next.contains("\nnames changed.") && next.contains("The 1 test passed."), "{next}");
}

#[test]
fn the_tests_that_failed_give_a_provisional_word_and_the_whole_run_decides() {
    for (more, is_first) in [(&[][..], true), (&["--fresh"], false)] {
        let folder = with_program();
        folder.write("names", "good\nbad\n");
        let watching = Watching::start_in(folder, "", "true", more);
        assert!(!watching.answer(1).contains("FAILED bad\n    exited"));
        let log = fs::read_to_string(watching.folder.path(".crosstab/watch.log")).unwrap();
        assert!(log.contains("FAILED bad\n    exited"), "{log}");
        let next = watching.save_for(2, "good\nbad\nmore\n");
        assert_eq!(
            next.contains("Provisional: of the tests that failed, 0 passed and 1 failed"),
            is_first
        );
        assert!(next.contains("1 test failed, 2 passed"), "{next}");
    }
}

#[test]
#[ignore = "needs git, so scripts/test runs it"]
fn a_save_anywhere_in_the_repository_counts_unless_git_ignores_it() {
    let folder = with_program();
    folder.write("app/names", "good\n");
    folder.write(".gitignore", "build\n");
    let set_up = "mv program* app; git init -q; git init -q app/vendor; mkdir shared build; \
                  touch shared/a.txt app/vendor/b.txt";
    assert!(
        Command::new("sh")
            .args(["-c", set_up])
            .current_dir(folder.path(""))
            .status()
            .unwrap()
            .success()
    );
    let watching = Watching::start_in(folder, "app", "true", &[]);
    let saves = [
        ("shared/a.txt", "../shared/a.txt"),
        ("app/vendor/b.txt", "vendor/b.txt"),
        ("new/deep/c.txt", "../new/deep/c.txt"),
    ];
    for (number, (path, shown)) in (1..).zip(saves) {
        watching.answer(number);
        watching.folder.write("build/out", "ignored");
        watching.folder.write(path, "saved");
        let next = watching.answer(number + 1);
        assert!(next.contains(&format!("\n{shown} changed.")), "{next}");
    }
}
