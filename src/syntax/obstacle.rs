//! What may keep a runner from running a test, and is no part of the test's digest.
//!
//! Many projects have had such things all along, for good reasons. So a binding
//! lists those that were there, and only a new one counts.

use std::rc::Rc;

use super::Tokens;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Obstacle {
    /// Bindings store it. It changes with the code that is in the way, not with its place.
    pub id: Rc<str>,
    /// One line, for people.
    pub text: Rc<str>,
}

impl Obstacle {
    pub(crate) fn ids(all: &[Self]) -> Vec<String> {
        all.iter().map(|it| it.id.to_string()).collect()
    }

    pub(super) fn code(tokens: &Tokens, text: &str) -> Self {
        Self {
            id: tokens.digest().to_string()[..16].into(),
            text: crate::text::excerpt(text, 300).into(),
        }
    }

    /// One that no single piece of code states. Only `word` decides its id.
    pub(super) fn fact(word: &str, text: &str) -> Self {
        let mut tokens = Tokens::default();
        tokens.word(word);
        Self::code(&tokens, text)
    }
}
