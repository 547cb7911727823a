//! `crosstab lsp`: shows the last run of `why` in an editor.
//!
//! This file speaks the protocol. `server` decides what to show, `marks` asks the session for it,
//! and `rerun` is the only part that starts a process.

mod documents;
mod hints;
mod marks;
mod project;
mod rerun;
mod server;
mod words;

use std::error::Error;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crosstab_analysis::Problem;
use lsp_server::{Connection, ErrorCode, Message, Notification, ProtocolError, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, Exit, Notification as _,
};
use lsp_types::request::{
    CodeActionRequest, ExecuteCommand, HoverRequest, InlayHintRequest, Request as _, Shutdown,
};
use lsp_types::{
    ExecuteCommandOptions, InitializeResult, OneOf, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::{Value, json};

use self::server::Server;

/// How often the kept runs are looked at. Not every editor can watch a file for a server.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use standard input and output, which is the default
    #[arg(long, hide = true)]
    stdio: bool,
}

fn broken(error: impl std::fmt::Display) -> Problem {
    Problem::new(
        format!("the editor's messages cannot be read: {error}"),
        "This command is for an editor to start. docs/guides/editor.md has the set-up.",
    )
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        ..Default::default()
    };
    let commands = server::COMMANDS.map(String::from).into();
    InitializeResult {
        server_info: Some(ServerInfo {
            name: "crosstab".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(true.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands,
                ..Default::default()
            }),
            ..Default::default()
        },
    }
}

pub(crate) fn run(_: &Args) -> Result<ExitCode, Problem> {
    if std::io::stdin().is_terminal() {
        return Err(broken("standard input is a terminal"));
    }
    let (connection, threads) = Connection::stdio();
    let served = serve(&connection);
    drop(connection);
    // Only the reading thread knows why the messages stopped. After an error it may still be waiting.
    match served {
        Ok(is_shut_down) => {
            threads.join().map_err(broken)?;
            Ok(if is_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
        Err(error) if error.downcast_ref().is_some_and(ProtocolError::channel_is_disconnected) => {
            Err(threads.join().map_or_else(broken, |()| {
                broken("the editor left before it had initialised the server")
            }))
        }
        Err(error) => Err(broken(error)),
    }
}

/// Serves until the editor leaves, and says whether it asked for a shutdown first.
fn serve(connection: &Connection) -> Result<bool, Box<dyn Error>> {
    let (id, parameters) = connection.initialize_start()?;
    let parameters = serde_json::from_value(parameters)?;
    connection.initialize_finish(id, json!(introduction()))?;
    let (mut server, mut looked) = (Server::new(&parameters), Instant::now());
    loop {
        // Marks are placed once for a burst of changes.
        if connection.receiver.is_empty() {
            server.publish();
        }
        // An editor that has gone is noticed on the other channel.
        server.outbox.drain(..).for_each(|message| drop(connection.sender.send(message)));
        match connection.receiver.recv_timeout(PAUSE) {
            Ok(Message::Request(request)) if request.method == Shutdown::METHOD => {
                drop(connection.sender.send(Response::new_ok(request.id, ()).into()));
                refuse_until_exit(connection);
                return Ok(true);
            }
            Ok(Message::Request(request)) => {
                let response = answer(&mut server, request);
                server.outbox.push(response.into());
            }
            Ok(Message::Notification(news)) if news.method == Exit::METHOD => return Ok(false),
            Ok(Message::Notification(news)) => _ = notify(&mut server, news),
            Ok(Message::Response(_)) => {}
            Err(error) if error.is_disconnected() => return Ok(false),
            Err(_) => {}
        }
        if looked.elapsed() >= PAUSE {
            server.look_again();
            looked = Instant::now();
        }
    }
}

/// After a shutdown, the protocol has each request answered with an error. The messages end with `exit`.
fn refuse_until_exit(connection: &Connection) {
    for message in &connection.receiver {
        if let Message::Request(Request { id, .. }) = message {
            let said = "Crosstab has been shut down.".to_owned();
            let refusal = Response::new_err(id, ErrorCode::InvalidRequest as i32, said);
            drop(connection.sender.send(refusal.into()));
        }
    }
}

fn answer(server: &mut Server, request: Request) -> Response {
    server.publish();
    match &*request.method {
        HoverRequest::METHOD => respond::<HoverRequest>(request, |it| Ok(server.hover(&it))),
        InlayHintRequest::METHOD => {
            respond::<InlayHintRequest>(request, |it| Ok(server.hints(&it)))
        }
        CodeActionRequest::METHOD => {
            respond::<CodeActionRequest>(request, |it| Ok(server.actions(&it).or(Some(Vec::new()))))
        }
        ExecuteCommand::METHOD => {
            respond::<ExecuteCommand>(request, |it| server.execute(&it).map(|()| None))
        }
        method => {
            let message = format!("Crosstab does not answer {method}.");
            Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
        }
    }
}

fn respond<R: lsp_types::request::Request>(
    Request { id, params, .. }: Request,
    handle: impl FnOnce(R::Params) -> Result<R::Result, Problem>,
) -> Response {
    match serde_json::from_value(params).map(handle) {
        Ok(Ok(result)) => Response::new_ok(id, result),
        Ok(Err(problem)) => {
            Response::new_err(id, ErrorCode::RequestFailed as i32, problem.to_string())
        }
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

/// A notification gets no reply, so one that is unknown or malformed is dropped.
fn notify(server: &mut Server, Notification { method, params }: Notification) -> Option<()> {
    fn parse<N: lsp_types::notification::Notification>(params: Value) -> Option<N::Params> {
        serde_json::from_value(params).ok()
    }
    match &*method {
        DidOpenTextDocument::METHOD => {
            let document = parse::<DidOpenTextDocument>(params)?.text_document;
            server.open(&document.uri, &document.text);
        }
        DidChangeTextDocument::METHOD => {
            let change = parse::<DidChangeTextDocument>(params)?;
            server.set_text(&change.text_document.uri, Some(&change.content_changes.last()?.text));
        }
        DidCloseTextDocument::METHOD => {
            server.set_text(&parse::<DidCloseTextDocument>(params)?.text_document.uri, None);
        }
        _ => {}
    }
    Some(())
}
