//! Lines, names and stack traces are those of the source, whatever compiles it.

use super::{installed, line_of, round};
use crate::support::project::Project;

fn typed() -> Project {
    installed(Project::hazards("typescript"))
}

#[track_caller]
fn finds_the_source(project: &Project, command: &str) {
    let round = round(project, command);
    let line = |mark| line_of(project, "src/sign.ts", mark);
    let [failing, passing] = ["sign -1", "sign 1"]
        .map(|end| round.tests.iter().find(|test| test.name.ends_with(end)).unwrap().clone());
    let frame = format!("(src/sign.ts:{}:", line("wrong"));
    assert!(failing.message.starts_with("RangeError: negative: -1\n"), "{}", failing.message);
    assert!(failing.message.lines().nth(1).unwrap().contains(&frame), "{}", failing.message);

    let data = round.into_dataset().unwrap();
    for (test, last) in [(failing, "wrong"), (passing, "right")] {
        let expected = [line("mapped"), line("wrong") - 1, line(last)];
        let lines = data.lines_run_by(&test.name).unwrap();
        let lines: Vec<_> = lines.into_iter().map(|(file, line, _)| (file, line)).collect();
        assert_eq!(lines, expected.map(|line| ("src/sign.ts", line)), "{command}");
    }
    assert!(data.lines().contains(&("src/sign.ts", line("never"))));
}

#[test]
fn through_vitest() {
    let project = typed();
    finds_the_source(&project, "node_modules/.bin/vitest run --globals");
    finds_the_source(&project, "node_modules/.bin/vitest run --globals --pool=vmThreads");
}

#[test]
fn through_ts_jest() {
    let project = typed();
    let settings = r#"{ "transform": { "\\.ts$": ["ts-jest", { "isolatedModules": true }] } }"#;
    project.write("jest.config.json", settings);
    finds_the_source(&project, "node_modules/.bin/jest");
}

#[test]
fn through_tsx() {
    let project = typed();
    finds_the_source(&project, "node_modules/.bin/mocha --require tsx/cjs src/sign.test.ts");
    project.write("package.json", r#"{ "type": "module" }"#);
    project.shell("sed -i \"1i import { it } from 'node:test';\" src/sign.test.ts");
    finds_the_source(&project, "node --import tsx --test src/sign.test.ts");
}

#[test]
fn through_files_compiled_beforehand_with_real_names() {
    let project = typed();
    project.shell("node_modules/.bin/tsc");
    finds_the_source(&project, "node_modules/.bin/mocha dist/sign.test.js");
    let ran = project.run("--by function -- node_modules/.bin/mocha dist/sign.test.js");
    let names: Vec<_> = ran.stdout.lines().skip(1).map(|row| row.split(',').nth(1)).collect();
    for name in ["Signs.of", "sign", "never"] {
        assert!(names.iter().flatten().any(|found| found.ends_with(name)), "{names:?}");
    }
    assert!(!ran.stdout.contains("anonymous"));
}

#[test]
fn a_compiler_that_moves_lines_and_leaves_no_map_is_named() {
    let project = installed(Project::hazards("javascript"));
    let compiler = "const load = require.extensions['.js'];\n\
        require.extensions['.js'] = (module, file) => {\n  const compile = module._compile;\n  \
        module._compile = (code) => compile.call(module, `;\\n${code}`, file);\n  load(module, file);\n};\n";
    project.write("compiler.js", compiler);
    project.write("test/a.js", "it('a', () => void require('../hazards').fine());\n");
    let ran = project.run("-- node_modules/.bin/mocha --require ./compiler.js");
    ran.exits(0).says("hazards.js is not measured: it was compiled without a source map");
}
