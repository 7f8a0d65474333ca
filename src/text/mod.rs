//! Users' text on its way in (encodings, lines) and out (terminals, shells).

mod decode;
mod escape;
mod lines;
mod suggest;

pub(crate) use decode::{read_file, read_text, starts_with_nul, to_utf8, uncut};
pub use escape::printable;
pub(crate) use escape::{excerpt, hide_paths, shell_word, without_paths};
pub(crate) use lines::{Lines, read_line};
pub(crate) use suggest::nearest;
