//! From the parser's events to a tree.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

use super::pasted::{join_surrogates, syntax_hint};
use super::{Content, Member, Node, error_at};
use crate::Result;
use crate::text::excerpt;

/// Leaves room for a few wrappers within the nesting that JSON payloads allow.
const MAX_DEPTH: usize = 56;
/// The most that a document may hold with every alias written out, in bytes.
const MAX_SIZE: usize = 16 << 20;
/// What a value counts for beside its text.
const NODE_SIZE: usize = 32;
/// The parser may hold every token inside brackets before it gives the first.
const MAX_MARKS: usize = 500_000;

/// Reads a text that holds one document. An empty text is null.
pub(crate) fn parse(text: &str) -> Result<Node> {
    // The parser takes a NUL for the end, and would drop the rest in silence.
    if let Some((before, _)) = text.split_once('\0') {
        let line = before.matches('\n').count() + 1;
        return Err(error_at(line, "a NUL character is not YAML").with_hint("save it as UTF-8"));
    }
    check_marks(text)?;
    let text = &*join_surrogates(text);
    let mut reader = Reader {
        text,
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        size: 0,
    };
    let (text, plain) = (String::new(), true);
    let mut root = Node::new(1, Content::Scalar { text, plain });
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(root),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, line) => match reader.node(event, line, 0)?.0 {
                document if document.is_null() => {}
                document if root.is_null() => root = document,
                _ => {
                    return Err(error_at(line, "a second document starts here")
                        .with_hint("keep one document in a file: remove the `---` line"));
                }
            },
        }
    }
}

fn check_marks(text: &str) -> Result<()> {
    let is_mark = |(_, byte): &(usize, u8)| b",:?[]{}&*!\"'".contains(byte);
    let Some((at, _)) = text.bytes().enumerate().filter(is_mark).nth(MAX_MARKS) else {
        return Ok(());
    };
    let problem = format!("the document passes the limit of {MAX_MARKS} punctuation marks");
    let line = text[..at].matches('\n').count() + 1;
    Err(error_at(line, problem).with_hint("make the document simpler"))
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    size: usize,
}

#[derive(Clone)]
struct Anchored {
    node: Node,
    height: usize,
    size: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => {
                let problem = format!("not valid YAML: {}", error.info());
                let line = error.marker().line();
                Err(error_at(line, problem).with_hint(syntax_hint(self.text, line)))
            }
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    /// The value that `event` starts, and how many levels it nests.
    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<(Node, usize)> {
        let size_before = self.size;
        self.grow(NODE_SIZE, depth, line)?;
        let (content, height, anchor) = match event {
            Event::Alias(anchor) => return self.alias(anchor, line, depth),
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(text.len(), depth, line)?;
                let plain = match core_tag(tag.as_deref(), line)? {
                    Some(name) => name != "str",
                    None => style == ScalarStyle::Plain,
                };
                let text = text.into_owned();
                (Content::Scalar { text, plain }, 0, anchor)
            }
            Event::SequenceStart(anchor, tag) => {
                core_tag(tag.as_deref(), line)?;
                let (items, height) = self.children(depth)?;
                (Content::List(items), height, anchor)
            }
            Event::MappingStart(anchor, tag) => {
                core_tag(tag.as_deref(), line)?;
                let (items, height) = self.children(depth)?;
                (Content::Map(members(&items)?), height, anchor)
            }
            _ => return Err(error_at(line, "not valid YAML: a value is missing")),
        };
        let node = Node::new(line, content);
        if anchor != 0 {
            let (node, size) = (node.clone(), self.size - size_before);
            self.anchors.insert(anchor, Anchored { node, height, size });
        }
        Ok((node, height))
    }

    fn children(&mut self, depth: usize) -> Result<(Vec<Node>, usize)> {
        let (mut items, mut height) = (Vec::new(), 1);
        loop {
            let (event, line) = self.next()?;
            if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                return Ok((items, height));
            }
            let (item, below) = self.node(event, line, depth + 1)?;
            height = height.max(below + 1);
            items.push(item);
        }
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<(Node, usize)> {
        let Some(Anchored { node, height, size }) = self.anchors.get(&anchor).cloned() else {
            return Err(
                error_at(line, "this alias is inside the value that it names")
                    .with_hint("write the value out"),
            );
        };
        self.grow(size, depth + height, line)?;
        Ok((Node { line, ..node }, height))
    }

    fn grow(&mut self, size: usize, depth: usize, line: usize) -> Result<()> {
        self.size += size;
        let problem = if depth > MAX_DEPTH {
            format!("values are nested deeper than the limit of {MAX_DEPTH}")
        } else if self.size > MAX_SIZE {
            let limit = MAX_SIZE >> 20;
            format!("with its aliases written out, the document passes the limit of {limit} MiB")
        } else {
            return Ok(());
        };
        Err(error_at(line, problem).with_hint("make the document simpler"))
    }
}

/// Refuses any other tag: one such as `!include` would be ignored silently.
fn core_tag(tag: Option<&Tag>, line: usize) -> Result<Option<&str>> {
    let Some(tag) = tag else { return Ok(None) };
    let name = tag.suffix.as_str();
    let known = matches!(
        name,
        "str" | "int" | "float" | "bool" | "null" | "seq" | "map"
    );
    if known && tag.is_yaml_core_schema() {
        return Ok(Some(name));
    }
    let problem = format!("the tag '{}' is not supported", excerpt(name, 40));
    Err(error_at(line, problem).with_hint("remove it, or quote the text"))
}

/// Pairs keys with values. A map's own keys win over merged ones, and an
/// earlier merged map over a later one.
fn members(items: &[Node]) -> Result<Vec<Member>> {
    let mut lines = HashMap::new();
    let (mut members, mut merged) = (Vec::new(), Vec::new());
    for [name, value] in items.as_chunks().0 {
        let Content::Scalar { text: key, plain } = &*name.content else {
            return Err(name.mismatch("a key", "text"));
        };
        if let Some(first) = lines.insert(key, name.line) {
            let key = excerpt(key, 80);
            let problem = format!("duplicate key '{key}', first given on line {first}");
            return Err(name.error(problem).with_hint("keep one of the two"));
        }
        if *plain && key == "<<" {
            for map in value.as_list().unwrap_or(std::slice::from_ref(value)) {
                let wrong = || map.mismatch("what `<<` merges", "a map");
                merged.extend(map.as_map().ok_or_else(wrong)?);
            }
        } else {
            let (key, line, value) = (key.clone(), name.line, value.clone());
            members.push(Member { key, line, value });
        }
    }
    merged.retain(|member| lines.insert(&member.key, member.line).is_none());
    members.extend(merged.into_iter().cloned());
    Ok(members)
}
