//! Which values in a registry are secret.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::check::source::Template;
use crate::secrets::names::{embedded_credentials, is_credential, login};
use crate::secrets::{Secret, add, given_to, words};
use crate::text::excerpt;
use crate::yaml::Node;

/// These keys say where data is, which an error has to be able to show.
const PLACE_KEYS: &[&str] = &["ca_file", "command", "cwd", "path", "table", "tool"];
/// Stands for a credential that no variable holds.
const NAMELESS: &str = "***";

/// A text in a source's `config`.
struct Setting<'a> {
    /// The key of `config` that it is under.
    section: &'a str,
    /// The nearest key, such as a header's name.
    key: &'a str,
    text: &'a str,
    line: usize,
    /// The credentials in it that a program is given, as written.
    passed: Vec<String>,
}

pub(super) fn secrets(sources: &[Node]) -> BTreeSet<Secret> {
    let mut found = BTreeSet::new();
    for setting in sources.iter().flat_map(settings) {
        add_variables(&mut found, &setting);
        add_credentials(&mut found, &setting);
    }
    found
}

fn add_variables(found: &mut BTreeSet<Secret>, setting: &Setting) {
    for name in Template::new(setting.text).variables() {
        let value = std::env::var(name).unwrap_or_default();
        let label = format!("${{{name}}}");
        let credential = is_credential(name) || is_credential(setting.key);
        if credential || !PLACE_KEYS.contains(&setting.section) {
            add(found, &value, &label, credential);
        }
        for inner in embedded_credentials(&value) {
            add(found, inner, &label, true);
        }
    }
}

/// Those that are known by where they stand, with or without a variable.
fn add_credentials(found: &mut BTreeSet<Secret>, setting: &Setting) {
    let whole = ["password", "headers"].contains(&setting.section);
    let whole = (whole && setting.is_literal_credential()).then_some(setting.text);
    let passed = setting.passed.iter().map(String::as_str);
    for text in embedded_credentials(setting.text)
        .chain(whole)
        .chain(passed)
    {
        let template = Template::new(text);
        let name = template.variables().next();
        let label = name.map_or(NAMELESS.to_owned(), |name| format!("${{{name}}}"));
        add(found, &template.expand().unwrap_or_default(), &label, true);
    }
    // Over HTTP, a URL's user and password travel in Base64.
    let url = Template::new(setting.text).expand().unwrap_or_default();
    if let Some(login) = login(&url) {
        let mut pair: Vec<u8> = percent_decode_str(login).collect();
        pair.extend((!login.contains(':')).then_some(b':'));
        add(found, &STANDARD_NO_PAD.encode(pair), NAMELESS, true);
    }
}

/// A warning for each credential that the source `name` spells out.
pub(crate) fn written_out(source: &Node, name: &str) -> Vec<String> {
    let warning = |Setting { key, line, .. }| {
        format!(
            "line {line}: '{}' of source '{name}' holds a password or token; \
             put it in a variable, and write ${{NAME}} here",
            excerpt(key, 80)
        )
    };
    let settings = settings(source).into_iter();
    let mut warnings = Vec::from_iter(settings.filter(Setting::is_literal_credential).map(warning));
    warnings.dedup();
    warnings
}

impl Setting<'_> {
    fn is_literal_credential(&self) -> bool {
        let literal = |text: &str| !text.is_empty() && Template::new(text).variables().count() == 0;
        match self.section {
            "url" => embedded_credentials(self.text).any(literal),
            "password" | "headers" => is_credential(self.key) && literal(self.text),
            // A shell fills in `$NAME`, `$(…)` and backticks.
            _ => self.passed.iter().any(|text| {
                let from_shell = |word: &str| word.starts_with(['$', '`']);
                literal(text) && !text.split([' ', '=']).any(from_shell)
            }),
        }
    }
}

fn settings(source: &Node) -> Vec<Setting<'_>> {
    let members = source.as_map().unwrap_or_default();
    let config = members.iter().find(|member| member.key == "config");
    let mut found = Vec::new();
    for member in config
        .and_then(|config| config.value.as_map())
        .unwrap_or_default()
    {
        collect(&member.key, &member.key, &member.value, &mut found);
    }
    let texts = |section| found.iter().filter(move |it| it.section == section);
    let line = Vec::from_iter(texts("command").chain(texts("args")).map(|it| it.text));
    let mut place = texts("command").count();
    for setting in &mut found {
        setting.passed = match setting.section {
            "args" => {
                place += 1;
                words::credentials(&line[..place - 1], setting.text)
            }
            "env" | "tool_args" => given_to(setting.key, setting.text),
            _ => continue,
        };
    }
    found
}

fn collect<'a>(section: &'a str, key: &'a str, node: &'a Node, found: &mut Vec<Setting<'a>>) {
    if let Some(text) = node.as_text().filter(|_| !node.is_null()) {
        let line = node.line;
        found.push(Setting {
            section,
            key,
            text,
            line,
            passed: Vec::new(),
        });
    }
    for item in node.as_list().unwrap_or_default() {
        collect(section, key, item, found);
    }
    for member in node.as_map().unwrap_or_default() {
        collect(section, &member.key, &member.value, found);
    }
}
