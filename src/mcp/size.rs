//! Keeps a result small enough for an agent to read: by pages, or by shortening it.

use std::collections::BTreeMap;

use git_meta_ledger::text::excerpt;
use serde_json::{Value, json};

/// The most JSON in a page of items, or in a shortened result.
pub(super) const MAX_BYTES: usize = 256 << 10;

/// How many items, from the start, fit one page. The first always does.
pub(super) fn page_length(items: impl Iterator<Item = Value>) -> usize {
    let mut bytes = 0;
    let fits = |(index, item): &(usize, Value)| {
        bytes += item.to_string().len();
        *index == 0 || bytes <= MAX_BYTES
    };
    items.enumerate().take_while(fits).count()
}

/// Shortens the lists and texts of an object that is too large, longest first.
///
/// Its new member `omitted` counts what each lost, in items or characters, by dotted
/// path. The lists at the paths in `whole` keep every item.
pub(super) fn shortened(result: Value, whole: &[&str]) -> Value {
    let mut short = result.clone();
    for most_items in [256, 64, 16, 4, 1] {
        if short.to_string().len() <= MAX_BYTES {
            break;
        }
        let mut cut = Cut {
            most_items,
            whole,
            omitted: BTreeMap::new(),
        };
        short = result.clone();
        cut.apply(&mut short, "");
        if !cut.omitted.is_empty() {
            short["omitted"] = json!(cut.omitted);
        }
    }
    short
}

struct Cut<'a> {
    most_items: usize,
    whole: &'a [&'a str],
    omitted: BTreeMap<String, usize>,
}

impl Cut<'_> {
    fn apply(&mut self, value: &mut Value, path: &str) {
        let mut lost = 0;
        match value {
            Value::String(text) => {
                // Even the lowest limit leaves a hash or a source's name whole.
                let most_chars = 200 * self.most_items;
                lost = text.chars().count().saturating_sub(most_chars);
                *text = excerpt(text, most_chars).into_owned();
            }
            Value::Array(items) => {
                if !self.whole.contains(&path) {
                    lost = items.len().saturating_sub(self.most_items);
                    items.truncate(self.most_items);
                }
                items.iter_mut().for_each(|item| self.apply(item, path));
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.apply(member, format!("{path}.{key}").trim_start_matches('.'));
                }
            }
            _ => {}
        }
        if lost > 0 {
            *self.omitted.entry(path.to_owned()).or_default() += lost;
        }
    }
}
