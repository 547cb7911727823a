//! `crosstab lsp`, at the level of its messages. `tests/ship/editor.lua` uses it from a real Neovim.
#![cfg(unix)]

use std::fs;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::{Scratch, project, with_program};

struct Editor {
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
}

impl Editor {
    fn start(root: Option<&str>) -> Self {
        Self::start_with(root, json!({}))
    }

    fn start_with(root: Option<&str>, capabilities: Value) -> Self {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_crosstab"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(json!(message));
            }
        });
        let mut editor = Self { input: server.stdin.take(), server, messages };
        editor.ask("initialize", json!({ "rootUri": root, "capabilities": capabilities }));
        editor.tell("initialized", json!({}));
        editor
    }

    fn send(&mut self, message: Value) {
        let message: Message = serde_json::from_value(message).unwrap();
        message.write(self.input.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "rust", "version": 1, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn next(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || Some(self.messages.recv_timeout(Duration::from_secs(60)).unwrap());
        std::iter::from_fn(next).find(wanted).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        self.next(|message| message["id"] == 1 && message["method"].is_null())
    }

    fn heard(&self, method: &str) -> Value {
        self.next(|message| message["method"] == method)["params"].take()
    }

    fn marks(&self) -> Value {
        self.heard("textDocument/publishDiagnostics")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// A folder whose last run failed at line 3 of `program.rs`. Each test adds its name to `ran`.
fn failing(options: &[&str]) -> Scratch {
    let folder = with_program();
    folder.write("names", "good\nbad\n");
    let tests = ["why", "--list", "cat names", "--each", "echo {test} >> ran; ./program {test}"];
    folder.crosstab(&[&tests, options].concat()).exits(1);
    fs::remove_file(folder.path("ran")).unwrap();
    folder
}

#[test]
fn marks_go_by_the_editor_s_own_names_and_count_in_utf_16() {
    let (folder, links) = (failing(&[]), Scratch::new());
    std::os::unix::fs::symlink(folder.path(""), links.path("my é")).unwrap();
    let root = format!("file://{}my%20%c3%a9", links.path("").display());
    let (mut editor, uri) = (Editor::start(Some(&root)), format!("{root}/program.rs"));
    let marks = editor.marks();
    assert_eq!(
        (&marks["uri"], &marks["diagnostics"][0]["range"]["start"]["line"]),
        (&json!(uri), &json!(2))
    );

    let text = fs::read_to_string(folder.path("program.rs")).unwrap();
    let text = format!("\n{text}").replace("exit(1);", "exit(1); // 😀").replace('\n', "\r\n");
    editor.open(&uri, &text);
    let (start, end) =
        (json!({ "line": 3, "character": 8 }), json!({ "line": 3, "character": 36 }));
    assert_eq!(editor.marks()["diagnostics"][0]["range"], json!({ "start": start, "end": end }));
    let hover = editor
        .ask("textDocument/hover", json!({ "textDocument": { "uri": uri }, "position": start }));
    assert_eq!(hover["result"]["contents"]["kind"], "plaintext");
    assert!(
        hover["result"]["contents"]["value"].as_str().unwrap().contains("failed       1        0")
    );

    let range = json!({ "start": start, "end": end });
    let asked =
        json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    let actions = editor.ask("textDocument/codeAction", asked)["result"].take();
    assert_eq!(actions[0]["title"], "Clear the suspect on line 4");
    assert_eq!(actions[0]["command"], "crosstab.clear");
    assert_eq!(actions[0]["arguments"], json!([root, "program.rs", 3]));

    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(editor.marks()["diagnostics"][0]["range"]["start"]["line"], 2);
    fs::remove_dir_all(folder.path(".crosstab")).unwrap();
    assert_eq!(editor.marks()["diagnostics"], json!([]));
    assert!(!folder.path("ran").exists());
}

#[test]
fn an_editor_may_take_whole_actions_and_write_addresses_with_one_slash() {
    let folder = failing(&[]);
    let literals = json!({ "codeActionKind": { "valueSet": ["quickfix"] } });
    let capabilities =
        json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": literals } } });
    let root = format!("file:{}", folder.path("").display());
    let mut editor = Editor::start_with(Some(&root), capabilities);
    let range = editor.marks()["diagnostics"][0]["range"].take();
    let document = json!({ "uri": format!("{root}program.rs") });
    let asked =
        json!({ "textDocument": document, "range": range, "context": { "diagnostics": [] } });
    let action = editor.ask("textDocument/codeAction", asked)["result"][0].take();
    assert_eq!(action["kind"], "quickfix");
    assert_eq!(action["command"]["command"], "crosstab.clear");
}

#[test]
fn a_run_is_found_above_an_open_file_and_ranked_as_the_terminal_ranked_it() {
    let folder = failing(&["--by", "function"]);
    let mut editor = Editor::start(None);
    let uri = format!("file://{}", folder.path("src/new.rs").display());
    editor.open(&uri, "");
    // The function starts before line 3, which is the first suspect among the lines.
    assert!(editor.marks()["diagnostics"][0]["range"]["start"]["line"].as_u64().unwrap() < 2);
}

#[test]
fn trouble_is_told_and_the_server_goes_on() {
    let folder = failing(&[]);
    let mut editor = Editor::start(Some(&format!("file://{}", folder.path("").display())));
    editor.marks();
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(
        editor.ask("textDocument/hover", json!({ "position": { "line": -1 } }))["error"]["code"],
        -32602
    );
    editor.tell("textDocument/didChange", json!([]));

    folder.write("names", "");
    editor.ask("workspace/executeCommand", json!({ "command": "crosstab.run" }));
    let told = editor.next(|message| message["params"]["type"] == 1);
    assert!(told["params"]["message"].as_str().unwrap().contains("could not be run: no test ran"));

    folder.write(".crosstab/last.json", "{");
    assert!(editor.heard("window/showMessage")["message"].as_str().unwrap().contains("is damaged"));
    let refused = editor.ask("workspace/executeCommand", json!({ "command": "crosstab.run" }));
    assert!(refused["error"]["message"].as_str().unwrap().contains("no failing run"));

    editor.ask("shutdown", Value::Null);
    editor.open("file:///late.rs", "");
    assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32600);
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn it_ends_when_the_editor_dies_or_sends_nonsense() {
    let mut editor = Editor::start(None);
    editor.input = None;
    assert_eq!(editor.server.wait().unwrap().code(), Some(1));

    let mut editor = Editor::start(None);
    editor.input.as_mut().unwrap().write_all(b"Content-Length: 2\r\n\r\n{]").unwrap();
    assert_eq!(editor.server.wait().unwrap().code(), Some(2));
}

#[test]
fn values_are_hints_that_follow_their_lines_until_those_are_edited() {
    // The sample's run takes the place of this one, which needs no Python.
    let (folder, pack) = (failing(&[]), fs::read(project("examples/fees.xtab")).unwrap());
    let notes = fs::read(folder.path(".crosstab/last.json")).unwrap();
    let mut notes: Value = serde_json::from_slice(&notes).unwrap();
    notes["checksum"] = json!(pack[pack.len() - 4..]);
    folder.write(".crosstab/last.xtab", pack);
    folder.write(".crosstab/last.json", notes.to_string());
    let text = fs::read_to_string(project("examples/fees/fees.py")).unwrap();
    folder.write("fees.py", &text);

    let root = format!("file://{}", folder.path("").display());
    let can_refresh = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let (mut editor, uri) =
        (Editor::start_with(Some(&root), can_refresh), format!("{root}fees.py"));
    editor.heard("workspace/inlayHint/refresh");
    let hints = |editor: &mut Editor| {
        let at = |line| json!({ "line": line, "character": 0 });
        let asked =
            json!({ "textDocument": { "uri": uri }, "range": { "start": at(0), "end": at(26) } });
        let all = editor.ask("textDocument/inlayHint", asked)["result"].take();
        let placed = |hint: &Value| {
            let (at, label) = (&hint["position"], hint["label"].as_str().unwrap());
            format!("{}:{} {label}", at["line"], at["character"])
        };
        Vec::from_iter(all.as_array().unwrap().iter().map(placed))
    };
    let all = hints(&mut editor);
    assert_eq!(all[0], "16:30 delivery_fee(code='FREE10', total=40)");
    assert_eq!((all.len(), &*all[2], &*all[5]), (6, "19:27 kind = 'free'", "24:19 returned 5"));

    editor.open(&uri, &format!("\n{}", text.replace("code[:4].lower()", "code[:5].lower()")));
    let all = hints(&mut editor);
    assert_eq!((all.len(), &*all[4]), (5, "25:19 returned 5"));

    fs::remove_dir_all(folder.path(".crosstab")).unwrap();
    editor.heard("workspace/inlayHint/refresh");
    assert!(hints(&mut editor).is_empty());
}
