//! What is known of each language, once: extensions, tokens, statements, functions, test code and
//! stack traces. It works on text, and knows nothing of coverage.

pub(crate) mod code;
pub(crate) mod imports;
pub mod libtest;
pub(crate) mod members;
pub mod message;
pub(crate) mod names;
pub(crate) mod outline;
pub(crate) mod shape;
pub(crate) mod source;
pub(crate) mod stack;
mod syntax;
pub(crate) mod test_files;
mod tokens;
pub(crate) mod words;

pub use source::{Piece, Source};
pub use stack::{innermost_first, is_same_failure, message_lines};
pub use syntax::{Language, is_source};
pub(crate) use syntax::{family, is_script};
pub use test_files::is_test_path;
pub(crate) use tokens::is_word;
pub use tokens::{Lexer, Token};
