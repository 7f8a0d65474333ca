//! Users' text on its way in (encodings, lines) and out (terminals, shells).

mod decode;
mod escape;
mod suggest;

pub(crate) use decode::{Lines, read_file, read_text, to_utf8, uncut};
pub use escape::printable;
pub(crate) use escape::{excerpt, hide_paths, shell_word, without_paths};
pub(crate) use suggest::nearest;
