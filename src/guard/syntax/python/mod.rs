use super::{Language, SyntaxError};

pub(super) const LANGUAGE: Language = Language {
    scheme: "python-1",
    extensions: &["py"],
    is_test_path: |_| false,
    tests: |_| {
        Err(SyntaxError {
            line: 1,
            problem: "this language cannot be read yet".to_owned(),
        })
    },
};
