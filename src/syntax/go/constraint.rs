//! Build constraints, from a file's name and from the comments at its top.

use tree_sitter::Node;

use super::super::SyntaxError;
use super::super::tree::{error_at, text_of};
use super::Markers;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl \
    netbsd openbsd plan9 solaris wasip1 windows zos";

const ARCHITECTURES: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle \
    mips64 mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc \
    sparc64 wasm";

/// How many `(` and `!` a constraint may have, which bounds its depth.
const MAX_NESTING: usize = 100;

/// How long a constraint may be, in bytes.
const MAX_LENGTH: usize = 4000;

pub(super) fn of_file(name: &str, root: Node<'_>, source: &str) -> Result<Markers, SyntaxError> {
    let mut markers = Markers::default();
    for tag in tags_in_name(name) {
        markers.tokens.word(tag);
        markers.text += &format!("// the file's name limits it to {tag}\n");
    }
    let Some(written) = written(root, source) else {
        return Ok(markers);
    };
    if written.len() > MAX_LENGTH || written.matches(['(', '!']).count() > MAX_NESTING {
        let problem = format!(
            "the build constraint is past the limit of {MAX_LENGTH} bytes or {MAX_NESTING} groups"
        );
        return Err(error_at(root, &problem));
    }
    let mut rest = written.as_str();
    let expression = operation(&mut rest, "||").filter(|_| rest.trim().is_empty());
    let expression =
        expression.ok_or_else(|| error_at(root, "the build constraint is malformed"))?;
    let line = format!("//go:build {}", expression.text);
    markers.tokens.word(&line);
    markers.text += &format!("{line}\n");
    Ok(markers)
}

fn tags_in_name(name: &str) -> Vec<&str> {
    let stem = name.split('.').next().unwrap_or_default();
    let parts: Vec<_> = stem
        .strip_suffix("_test")
        .unwrap_or(stem)
        .split('_')
        .skip(1)
        .collect();
    let among = |list: &str, tag| list.split(' ').any(|known| known == tag);
    match parts[..] {
        [.., system, last] if among(SYSTEMS, system) && among(ARCHITECTURES, last) => {
            vec![system, last]
        }
        [.., last] if among(SYSTEMS, last) || among(ARCHITECTURES, last) => vec![last],
        _ => Vec::new(),
    }
}

/// The `//go:build` line, or else the one that gofmt makes from `// +build` lines.
fn written(root: Node<'_>, source: &str) -> Option<String> {
    let mut cursor = root.walk();
    let header = root.children(&mut cursor).take_while(Node::is_extra);
    let lines: Vec<_> = header
        .filter_map(|comment| text_of(comment, source).strip_prefix("//"))
        .collect();
    let modern = lines.iter().filter_map(|line| argument(line, "go:build"));
    let mut all: Vec<_> = modern.map(|line| format!("({line})")).collect();
    if all.is_empty() {
        for line in lines
            .iter()
            .filter_map(|line| argument(line.trim(), "+build"))
        {
            let options: Vec<_> = line.split_whitespace().collect();
            all.push(format!("({})", options.join("||").replace(',', "&&")));
        }
    }
    (!all.is_empty()).then(|| all.join("&&"))
}

fn argument<'t>(line: &'t str, directive: &str) -> Option<&'t str> {
    line.strip_prefix(directive)?.strip_prefix([' ', '\t'])
}

/// An expression in one spelling, with its outermost operator if it has one.
struct Expression {
    text: String,
    operator: Option<&'static str>,
}

impl Expression {
    fn under(self, operator: &str) -> String {
        match self.operator {
            Some(own) if own != operator => format!("({})", self.text),
            _ => self.text,
        }
    }
}

fn eat(rest: &mut &str, token: &str) -> bool {
    rest.trim_start()
        .strip_prefix(token)
        .map(|after| *rest = after)
        .is_some()
}

fn operation(rest: &mut &str, operator: &'static str) -> Option<Expression> {
    let next = |rest: &mut &str| match operator {
        "||" => operation(rest, "&&"),
        _ => operand(rest),
    };
    let mut left = next(rest)?;
    while eat(rest, operator) {
        left = Expression {
            text: format!(
                "{} {operator} {}",
                left.under(operator),
                next(rest)?.under(operator)
            ),
            operator: Some(operator),
        };
    }
    Some(left)
}

fn operand(rest: &mut &str) -> Option<Expression> {
    if eat(rest, "(") {
        return operation(rest, "||").filter(|_| eat(rest, ")"));
    }
    let text = if eat(rest, "!") {
        format!("!{}", operand(rest)?.under("!"))
    } else {
        let start = rest.trim_start();
        *rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '.');
        start[..start.len() - rest.len()].to_owned()
    };
    (!text.is_empty()).then_some(Expression {
        text,
        operator: None,
    })
}
