//! The values that each runner records of JavaScript's and TypeScript's calls.

use crosstab_analysis::values::{Binding, Call, End, Recording, Target, Value};
use crosstab_runner::{Inspection, Plan};

use super::{driver, installed, words};
use crate::support::project::Project;

/// `runner` names the file of `runners/` that gives the tests that runner's functions.
fn shop(runner: &str) -> Project {
    let project = installed(Project::hazards("javascript-values"));
    project.write("runner.js", project.read(&format!("runners/{runner}.js")));
    project
}

/// The same as TypeScript, whose compiler moves every line.
fn typed_shop(runner: &str, extension: &str) -> Project {
    let project = shop(runner);
    for name in ["shop", "shop.test", "runner"] {
        let text = project.read(&format!("{name}.js")).replace(".js'", &format!("{extension}'"));
        let text =
            text.replace("const FLAT = 5;", "enum Fee { Flat = 5 } const FLAT: number = Fee.Flat;");
        project.write(format!("{name}.ts"), text.replace("(code, {", "(code: string, {"));
        std::fs::remove_file(project.path(format!("{name}.js"))).unwrap();
    }
    project
}

fn text(value: &Value) -> String {
    match value {
        Value::Text(text) => text.clone(),
        Value::Parts(parts) => {
            let more = if parts.more > 0 { "…" } else { "" };
            format!("{}{}{more}{}", parts.open, list(&parts.items, &parts.separator), parts.close)
        }
    }
}

fn list(bindings: &[Binding], separator: &str) -> String {
    let one = |Binding { name, value }: &Binding| match name.is_empty() {
        true => text(value),
        false => format!("{name}{separator}{}", text(value)),
    };
    Vec::from_iter(bindings.iter().map(one)).join(", ")
}

/// The lines of its callers, its arguments, its last steps and its end.
fn summary(call: &Call) -> String {
    let callers = String::from_iter(call.stack.iter().map(|frame| format!("{} > ", frame.line)));
    let given = [&call.arguments[..], &call.outer].concat();
    let mut words = vec![format!("{callers}({})", list(&given, "="))];
    let shown = if call.steps.iter().any(|step| step.skipped > 0) { 3 } else { call.steps.len() };
    for step in &call.steps[call.steps.len() - shown..] {
        let condition = step.condition.map(|it| format!(" {it}")).unwrap_or_default();
        words.push(format!("{}{condition} {}", step.line, list(&step.changed, "=")).trim().into());
    }
    words.extend(call.end.iter().map(|end| match end {
        End::Returned(value) => format!("returned {}", text(value)).trim().into(),
        End::Raised(value) => format!("raised {}", text(value)),
    }));
    words.join("; ")
}

/// By test, a function with its lines, how many calls it has, and the number and summary of one.
type Case = (&'static str, &'static str, [u32; 2], u64, u64, &'static str);

#[rustfmt::skip]
const CASES: [Case; 15] = [
    ("rename", "rename", [93, 95], 1, 1,
        "55 > (shop={town: {carts: [{…}]}}, at=0); 94 shop.town.carts[at].owner='Bea'; returned undefined"),
    ("fee", "fee", [3, 8], 1, 1,
        "8 > 10 > (code='FREE10', total=40, tags=['web'], FLAT=5); 4 kind='free'; 5 false; \
         6 tags=['web', 'free']; 7 false; returned 5"),
    ("fee", "checkout", [10, 10], 1, 1, "8 > (cart={code: 'FREE10', total: 40}); 10; returned 5"),
    ("cart", "Cart.constructor", [14, 17], 1, 1,
        "10 > (owner='Ann'); 15 this=Cart {owner: 'Ann'}; 16 this=Cart {owner: 'Ann', items: []}; returned"),
    ("cart", "Cart.add", [18, 21], 1, 1,
        "10 > (this=Cart {owner: 'Ann', items: []}, item='tea'); \
         19 this=Cart {owner: 'Ann', items: ['tea']}; 20 this.#secret=2; returned undefined"),
    ("sum", "sum", [24, 34], 1, 1,
        "11 > (prices=[2, 4]); 25 total=0; 26 price=2; 26 total=2; 26 price=4; 26 total=6; 27 true i=0; \
         28 total=12; 27 false i=1; 30 price=2; 31 return=1; 30 price=4; 31 return=2; 30 halves=[1, 2]; \
         33; returned [12, [1, 2]]"),
    ("count", "count", [41, 44], 1, 1, "12 > (last=2); 42 yield=1; 43 yield=2; returned undefined"),
    ("factorial", "factorial", [46, 49], 2, 2, "13 > 48 > (n=1); 47 true; 47; returned 1"),
    ("early", "early", [51, 59], 1, 1,
        "14 > (flag=true); 53; 54 error=ReferenceError(\"Cannot access 'dead' before initialization\"); \
         55 flag=false; 57 dead=1; 58; raised RangeError('late')"),
    ("adder", "adder", [61, 65], 1, 1, "15 > (n=1); 63; returned 3"),
    ("spin", "spin", [80, 86], 1, 1,
        "17 > (rounds=1000000); 83 at=1000000; 82 false; 85; returned 1000000"),
    ("tick", "tick", [72, 78], 1_000_001, 1_000_001, "20 > (n=-7); 73 next=-6; 74 false; 77; returned -6"),
    ("tick", "tick", [72, 78], 1_000_001, 500_001, "19 > (n=500000); 73; 74 true; 75; returned -1"),
    ("slow", "later", [36, 39], 2, 2, "49 > (label='again', wait=3); 37 got=3; 38; returned 'again3'"),
    ("quick", "later", [36, 39], 1, 1,
        "52 > (label='quick', wait=Promise {…}); 37 got=2; 38; returned 'quick2'"),
];

/// The test `look` fails if anything of this runs.
const SLY: &str = "{list: [1, [Getter]], error: TypeError('odd', code: 7), map: Sly {'a' => 1}, \
    date: Date(1970-01-01T00:00:00.000Z), proxy: Proxy {…}, heir: {}, text: \"it's\\n\\ud800\", lazy: [Getter]}";

/// Records all the functions in all the tests, and checks every case but those of the test `skipped`.
#[track_caller]
fn records(project: &Project, command: &str, file: &str, skipped: Option<&str>) {
    let driver = driver(project);
    let suite = words(command).build(&driver).unwrap();
    let mut data = suite.run(&Plan::default()).unwrap().into_dataset().unwrap();
    let functions = CASES.iter().map(|case| (case.1, case.2));
    let mut targets =
        Vec::from_iter(functions.chain([("look", [67, 70]), ("endless", [88, 91])]).map(
            |(name, [first, last])| Target {
                file: file.into(),
                function: name.into(),
                first,
                last,
                lines: vec![],
            },
        ));
    targets.dedup();
    let tests = Vec::from_iter(data.tests().map(|test| test.name));
    let unlike = suite.record(&mut data, &tests, Inspection::brief(targets), None).unwrap();
    assert_eq!(unlike, [""; 0], "{command}");

    let recording = |test: &str, function: &str| -> Recording {
        let name = tests.iter().find(|name| name.ends_with(test)).unwrap();
        data.recordings()
            .find(|(test, _, it)| test == name && it.function == function)
            .unwrap()
            .2
            .clone()
    };
    for (test, function, _, count, number, expected) in CASES {
        let Recording { count: seen, calls, .. } = recording(test, function);
        let call = calls.iter().find(|call| call.number == number).unwrap();
        assert_eq!((seen, &call.stack[0].file), (count, &file.replace("shop", "shop.test")));
        if skipped != Some(test) {
            assert_eq!(summary(call), expected, "{command}");
        }
    }
    assert_eq!(text(&recording("look", "look").calls[0].arguments[0].value), SLY);
    assert!(recording("endless", "endless").count > 1000);
}

#[test]
fn under_vitest() {
    records(&shop("vitest"), "node_modules/.bin/vitest run --bail 9", "shop.js", None);
}

#[test]
fn under_jest() {
    let command = "node --experimental-vm-modules node_modules/.bin/jest";
    let project = shop("jest");
    project.write(
        "package.json",
        format!(r#"{{"type": "module", "scripts": {{"test": "{command}"}}}}"#),
    );
    records(&project, "npm test", "shop.js", None);
}

#[test]
fn under_mocha() {
    records(&shop("mocha"), "node_modules/.bin/mocha shop.test.js", "shop.js", None);
}

#[test]
fn under_node() {
    records(&shop("node"), "node --test shop.test.js", "shop.js", None);
}

#[test]
fn of_typescript_under_vitest_and_tsx() {
    records(&typed_shop("vitest", ""), "node_modules/.bin/vitest run", "shop.ts", None);
    records(&typed_shop("node", ".ts"), "node --import tsx --test shop.test.ts", "shop.ts", None);
}

#[test]
fn of_typescript_whose_async_functions_are_compiled_to_generators() {
    let project = typed_shop("jest", "");
    project.write("package.json", "{}");
    let settings = r#"{ "transform": { "ts$": ["ts-jest", { "isolatedModules": true, "diagnostics": false,
        "tsconfig": { "target": "es2015", "esModuleInterop": true } }] } }"#;
    project.write("jest.config.json", settings);
    // For that target, a private field becomes a WeakMap.
    records(&project, "node_modules/.bin/jest", "shop.ts", Some("cart"));
}

#[test]
fn a_minified_bundle_has_the_names_and_statements_of_its_source() {
    let project = installed(Project::empty());
    let source = "export class Till {\n  open = true;\n  fee(code, log) {\n    const kind = code.trim();\n    \
        const size = kind.length;\n    if (!size) return;\n    log.push(kind);\n    log.push(size, this.open);\n  }\n}\n";
    project.write("till.js", source);
    project.shell("node_modules/.bin/esbuild till.js --bundle --minify --sourcemap --format=cjs --outfile=min.js");
    let tests = "const { Till } = require('../min');\n\
        it('fee', () => require('assert').equal(new Till().fee(' a', []), 1));\n";
    project.write("test/till.js", tests);
    let ran = project.crosstab("inspect Till.fee -- node_modules/.bin/mocha");
    ran.exits(0).prints("this=Till {open: true}").prints("code=' a'").prints("kind = 'a'");
    ran.prints("size = 1").prints("log = ['a']").prints("log = ['a', 1, true]");
    // The minifier has turned the condition round.
    assert!(
        !ran.stdout.to_lowercase().lines().any(|it| it.contains("!size") && it.contains("true"))
    );
}

#[test]
fn why_repeats_only_the_runner_of_a_script_and_inspect_records_later() {
    let project = installed(Project::empty());
    let script = "echo built >> $MARKER && FLAT=5 mocha --bail";
    project.write("package.json", format!(r#"{{"scripts": {{"test": "{script}"}}}}"#));
    let source = "const FLAT = Number(process.env.FLAT);\nexports.fee = (code) => {\n  \
        const kind = code.slice(0, 4).toLowerCase();\n  if (code.startsWith('free'))\n    return 0;\n  \
        return FLAT;\n};\nexports.other = (n) => n + 1;\n";
    project.write("fee.js", source);
    let tests = "const { equal } = require('assert');\nconst { fee, other } = require('../fee');\n\
        it('other', () => equal(other(1), 2));\nit('lower', () => equal(fee('free10'), 0));\n\
        it('upper', () => equal(fee('FREE10'), 0));\n";
    project.write("test/fee.js", tests);
    let ran = project.crosstab("why -- npm test");
    ran.exits(1).says("to record values").prints("test/fee.js:5 > fee(code='FREE10')");
    ran.prints("kind = 'free'").prints("returned 5").prints("passes with code='free10'");
    assert_eq!(project.take_marks(), ["built"]);
    project.crosstab("inspect other").exits(0).prints("other(n=1)").prints("returned 2");
}
