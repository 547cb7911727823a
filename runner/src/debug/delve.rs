//! Delve, through its JSON-RPC API: `Documentation/api/json-rpc` in its repository. Its DAP gives
//! values only as text, and has no way to read a function's results as it returns.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use crosstab_analysis::values::Frame;
use serde_json::{Value, json};

use super::debugger::{
    Debugger, Function, Processes, Scope, Shape, Stop, Variable, What, time_used_by,
};
use super::go_values::{FUNCTION, all, results, show, text};
use crate::model::Inspection;

const MOST_FRAMES: usize = 60;
/// Among a variable's flags.
const CONSTANT: u64 = 4;
const ARGUMENT: u64 = 8;
const RESULT: u64 = 16;

/// What a breakpoint stands for.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    Entry,
    /// The first line of the body.
    First(u32),
    Line(u32),
    Return,
    Panic,
}

/// Delve serves one process, so each has its own.
pub(super) struct Delve {
    processes: Processes,
    program: PathBuf,
    /// Where it may keep its settings.
    home: PathBuf,
    limits: Inspection,
    id: u32,
    server: Option<BufReader<TcpStream>>,
    /// By Delve's numbers, each with its function's index.
    points: HashMap<i64, (usize, Point)>,
    /// By function, how many more of its calls are to be passed over.
    passing: HashMap<usize, u64>,
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

fn has_flag(variable: &Value, flag: u64) -> bool {
    variable["flags"].as_u64().is_some_and(|flags| flags & flag != 0)
}

/// The places to stop at among a function's instructions, each with its address.
fn points_in(code: &[Value], function: &Function) -> Vec<(i64, Point)> {
    let line = |it: &Value| number(&it["Loc"]["line"]) as u32;
    let is_own = |it: &Value| {
        (function.body..=function.last).contains(&line(it))
            && function.file.as_os_str() == text(&it["Loc"]["file"])
    };
    // The jump that ends a block carries the line of some other statement. `break` is only a jump.
    let is_jump = |it: &Value| ["JMP", "NOP"].iter().any(|op| text(&it["Text"]).starts_with(op));
    let working: BTreeSet<u32> = code.iter().filter(|it| !is_jump(it)).map(line).collect();
    // A function that finds its stack too small starts again from the top.
    let checks = code.iter().any(|it| text(&it["Text"]).contains("runtime.morestack"));
    let is_check =
        |it: &Value| ["JBE", "JLS", "BLS"].iter().any(|op| text(&it["Text"]).starts_with(op));
    let checked = code.iter().position(is_check).filter(|_| checks).map_or(0, |at| at + 1);
    let Some((entry, code)) = code[checked..].split_first() else { return Vec::new() };
    let mut points = vec![(number(&entry["Loc"]["pc"]), Point::Entry)];
    let is_op = |it: &Value, op: &str| text(&it["Text"]).starts_with(op);
    let runs = code.chunk_by(|a, b| line(a) == line(b) && !is_op(a, "JMP"));
    for run in runs.filter(|it| is_own(&it[0]) && !is_op(&it[0], "RET")) {
        let (address, line) = (number(&run[0]["Loc"]["pc"]), line(&run[0]));
        if !run.iter().all(is_jump) || !working.contains(&line) {
            points
                .push((address, if points.len() == 1 { Point::First } else { Point::Line }(line)));
        }
    }
    let returns = code.iter().filter(|it| is_op(it, "RET"));
    points.extend(returns.map(|it| (number(&it["Loc"]["pc"]), Point::Return)));
    points
}

impl Delve {
    pub(super) fn new(
        processes: Processes,
        program: PathBuf,
        home: PathBuf,
        limits: Inspection,
    ) -> Self {
        let (id, server, points, passing) = Default::default();
        Self { processes, program, home, limits, id, server, points, passing }
    }

    /// The inner result is an error if Delve has refused.
    fn try_to(&mut self, method: &str, given: Value) -> io::Result<Result<Value, String>> {
        let server = self.server.as_mut().ok_or_else(|| io::Error::other("it is not running"))?;
        let request = json!({"method": format!("RPCServer.{method}"), "params": [given], "id": 0});
        server.get_mut().write_all(request.to_string().as_bytes())?;
        let mut line = Vec::new();
        server.read_until(b'\n', &mut line)?;
        let mut answer: Value = serde_json::from_slice(&line)?;
        let error = answer["error"].as_str().map(String::from);
        Ok(error.map_or_else(|| Ok(answer["result"].take()), Err))
    }

    fn ask(&mut self, method: &str, given: Value) -> io::Result<Value> {
        self.try_to(method, given)?.map_err(io::Error::other)
    }

    /// Nothing, if there is no such place.
    fn find(&mut self, place: &str) -> io::Result<Vec<Value>> {
        let found = self.try_to("FindLocation", json!({"Scope": scope(-1), "Loc": place}))?;
        Ok(found.map(|found| all(&found["Locations"]).to_vec()).unwrap_or_default())
    }

    fn set(&mut self, address: i64, target: usize, point: Point) -> io::Result<()> {
        let given = json!({"Breakpoint": {"addr": address, "stacktrace": 1}});
        // An address can have only one breakpoint.
        if let Ok(set) = self.try_to("CreateBreakpoint", given)? {
            self.points.insert(number(&set["Breakpoint"]["id"]), (target, point));
        }
        Ok(())
    }

    fn watch(&mut self, target: usize, function: &Function) -> io::Result<()> {
        let mut entries = BTreeSet::new();
        for line in BTreeSet::from_iter(
            [&function.first, &function.body].into_iter().chain(function.lines.first()),
        ) {
            let place = self.find(&format!("{}:{line}", function.file.display()))?;
            // A generic function has several copies, and a line may hold a closure too.
            for address in place.iter().flat_map(|it| all(&it["pcs"])).map(number) {
                if entries.iter().any(|&(start, end)| (start..=end).contains(&address)) {
                    continue;
                }
                let given =
                    json!({"Scope": scope(-1), "StartPC": address, "EndPC": 0, "Flavour": 2});
                let code = self.ask("Disassemble", given)?;
                let code = all(&code["Disassemble"]);
                let Some((start, end)) = code.first().zip(code.last()) else { continue };
                entries.insert((number(&start["Loc"]["pc"]), number(&end["Loc"]["pc"])));
                let is_wrapper = function.file.as_os_str() != text(&start["Loc"]["file"]);
                if !is_wrapper && number(&start["Loc"]["line"]) <= function.first.into() {
                    points_in(code, function)
                        .into_iter()
                        .try_for_each(|(at, it)| self.set(at, target, it))?;
                }
            }
        }
        Ok(())
    }

    /// Switches a function's breakpoints off or on again, but for those at its entry.
    fn toggle(&mut self, target: usize) -> io::Result<()> {
        let own = self.points.iter().filter(|(_, it)| it.0 == target);
        let inner = own.filter(|(_, it)| !matches!(it.1, Point::Entry | Point::Panic));
        let ids = Vec::from_iter(inner.map(|(&id, _)| id));
        ids.into_iter().try_for_each(|id| self.ask("ToggleBreakpoint", json!({"Id": id})).map(drop))
    }

    fn loading(&self) -> Value {
        let Inspection { depth, items, text, .. } = self.limits;
        json!({
            "FollowPointers": true, "MaxVariableRecurse": depth.saturating_sub(1),
            "MaxStringLen": text, "MaxArrayValues": items, "MaxStructFields": items,
        })
    }

    /// The arguments and the results.
    fn parameters(&mut self, thread: i64) -> io::Result<Vec<Value>> {
        let given = json!({"Scope": scope(thread), "Cfg": self.loading()});
        Ok(all(&self.ask("ListFunctionArgs", given)?["Args"]).to_vec())
    }
}

fn scope(goroutine: i64) -> Value {
    json!({"GoroutineID": goroutine})
}

impl Debugger for Delve {
    fn attach(&mut self, process: u32, functions: &[Function]) -> io::Result<bool> {
        let mut dlv = Command::new(&self.program);
        // It listens on a free port of this machine, and admits only this user.
        dlv.args(["attach", "--headless", "--api-version=2", "--check-go-version=false"]);
        dlv.arg(process.to_string()).env("XDG_CONFIG_HOME", &self.home).stderr(Stdio::piped());
        let (id, (output, mut errors)) =
            self.processes.start(&mut dlv, |it| it.stdout.take().zip(it.stderr.take()))?;
        self.id = id;
        let mut said = String::new();
        BufReader::new(output).read_line(&mut said)?;
        let connected = said.trim().rsplit_once(" at: ").map(|(_, at)| TcpStream::connect(at));
        let ready = connected.unwrap_or(Err(io::ErrorKind::NotConnected.into())).and_then(|it| {
            it.set_nodelay(true)?;
            self.server = Some(BufReader::new(it));
            self.ask("State", json!({}))
        });
        if ready.is_err() {
            said.clear();
            errors.read_to_string(&mut said)?;
            return Err(io::Error::other(said.trim()));
        }
        // It must not be left to fill the pipe, or to find it closed.
        std::thread::spawn(move || io::copy(&mut errors, &mut io::sink()));
        (self.points, self.passing) = Default::default();
        functions.iter().enumerate().try_for_each(|(at, function)| self.watch(at, function))?;
        let is_any = !self.points.is_empty();
        for place in self.find("runtime.gopanic")? {
            self.set(number(&place["pc"]), 0, Point::Panic)?;
        }
        Ok(is_any)
    }

    fn resume(&mut self) -> io::Result<Vec<Stop>> {
        let mut stops = Vec::new();
        while stops.is_empty() {
            let answer = self.ask("Command", json!({"name": "continue"}))?;
            if answer["State"]["exited"] == true {
                break;
            }
            for it in all(&answer["State"]["Threads"]) {
                let Some(&(target, point)) = self.points.get(&number(&it["breakPoint"]["id"]))
                else {
                    continue;
                };
                let thread = number(&it["goroutineID"]);
                let what = match point {
                    Point::Entry => {
                        if let Some(left @ 1..) = self.passing.get_mut(&target) {
                            *left -= 1;
                            continue;
                        } else if self.passing.remove(&target).is_some() {
                            self.toggle(target)?;
                        }
                        What::Entered
                    }
                    Point::First(line) | Point::Line(line) => What::Line(line),
                    Point::Panic => What::Raised("panic".into()),
                    Point::Return => {
                        let mut returned = self.parameters(thread)?;
                        returned.retain(|it| has_flag(it, RESULT));
                        What::Returned(results(&returned, &self.limits))
                    }
                };
                let frame = number(&it["breakPointInfo"]["stacktrace"][0]["FrameOffset"]);
                stops.push(Stop { thread, target, frame, what });
            }
        }
        Ok(stops)
    }

    fn stop_following(&mut self) -> io::Result<()> {
        let lines = self.points.extract_if(|_, (_, point)| matches!(point, Point::Line(_)));
        let ids = Vec::from_iter(lines.map(|(id, _)| id));
        ids.into_iter().try_for_each(|id| self.ask("ClearBreakpoint", json!({"Id": id})).map(drop))
    }

    fn pass_over(&mut self, target: usize, calls: u64) -> io::Result<()> {
        self.passing.insert(target, calls);
        self.toggle(target)
    }

    fn time_used(&self) -> Duration {
        time_used_by(self.id)
    }

    fn cost_of_passing(&self) -> Duration {
        Duration::from_millis(1)
    }

    fn variables(&mut self, thread: i64, names: Option<&[&str]>) -> io::Result<Vec<Variable>> {
        let mut found = if names.is_none() { self.parameters(thread)? } else { Vec::new() };
        found.retain(|it| !has_flag(it, RESULT));
        // A name is evaluated, but Delve calls a function only for the command `call`.
        for name in names.unwrap_or_default() {
            let given = json!({"Scope": scope(thread), "Expr": name, "Cfg": self.loading()});
            found.extend(self.try_to("Eval", given)?.map(|mut it| it["Variable"].take()));
        }
        let variable = |it: &Value| {
            let (name, line) = (text(&it["name"]), number(&it["DeclLine"]) as u32);
            let is_data = !has_flag(it, CONSTANT)
                && (line > 0 || number(&it["addr"]) != 0 && it["kind"] != FUNCTION);
            let is_named = name.starts_with(char::is_alphabetic);
            (is_data && is_named && text(&it["unreadable"]).is_empty()).then(|| Variable {
                name: name.rsplit('.').next().unwrap_or(name).to_owned(),
                value: show(it, &self.limits),
                scope: match line {
                    _ if has_flag(it, ARGUMENT) => Scope::Argument,
                    0 => Scope::Outer,
                    _ => Scope::Local,
                },
                line,
                shape: Shape::Constructed,
            })
        };
        Ok(found.iter().filter_map(variable).collect())
    }

    fn callers(&mut self, thread: i64) -> io::Result<Vec<Frame>> {
        let stack = self.ask("Stacktrace", json!({"Id": thread, "Depth": MOST_FRAMES}))?;
        let frame = |it: &Value| {
            let name = text(&it["function"]["name"]).split('[').next().unwrap_or_default();
            let is_literal = |part: &&str| {
                part.trim_start_matches("func").starts_with(|c: char| c.is_ascii_digit())
            };
            let function = name.rsplit('.').find(|part| !is_literal(part)).unwrap_or(name).into();
            Frame { file: text(&it["file"]).into(), line: number(&it["line"]) as u32, function }
        };
        Ok(all(&stack["Locations"]).iter().skip(1).map(frame).collect())
    }

    fn detach(&mut self) -> io::Result<()> {
        // It may have gone with its process, and it exits once it has detached.
        let _ = self.try_to("Detach", json!({"Kill": false}));
        (self.server, self.id) = (None, 0);
        Ok(())
    }
}
