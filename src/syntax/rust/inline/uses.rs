//! A `use` item, as the single names that it brings in.

use crate::syntax::rust::lex::TokenTree;

pub(super) struct Import {
    /// What would follow `use` if it stood alone.
    pub path: String,
    /// The name that it takes up. For `*` and `_`, which take none, the path again.
    pub name: String,
}

pub(super) fn imports(body: &[TokenTree]) -> Vec<Import> {
    let mut found = Vec::new();
    if let [word, tree @ .., _] = body
        && word.is("use")
    {
        expand(tree, "", &mut found);
    }
    found
}

fn expand(tree: &[TokenTree], prefix: &str, found: &mut Vec<Import>) {
    let Some(last) = tree.last() else {
        return;
    };
    let words = tree
        .iter()
        .map(|it| if it.is("as") { " as " } else { it.text() });
    let path = format!("{prefix}{}", String::from_iter(words));
    if let Some(list) = last.inside('{') {
        return (list.split(|it| it.is(","))).for_each(|part| expand(part, &path, found));
    }
    let path = if prefix.is_empty() {
        path
    } else {
        path.replace("::self", "")
    };
    let name = match path.rsplit([':', ' ']).next() {
        Some("*" | "_") | None => path.clone(),
        Some(name) => name.to_owned(),
    };
    found.push(Import { path, name });
}
