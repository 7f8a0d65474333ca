//! Users' text on its way in (encodings, lines) and out (terminals, shells).

mod age;
mod count;
mod decode;
mod escape;
mod lines;
mod suggest;
mod words;

pub(crate) use age::age_millis;
pub use count::{counted, grouped};
pub(crate) use decode::{read_file, read_regular_file, read_text, starts_with_nul, to_utf8, uncut};
pub use escape::{excerpt, printable, shell_word};
pub(crate) use escape::{hide_paths, without_colours, without_paths};
pub(crate) use lines::Lines;
pub(crate) use suggest::nearest;
pub(crate) use words::among;
