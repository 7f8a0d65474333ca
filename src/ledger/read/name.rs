use crate::entry::Seq;
use crate::ledger::history::Record;
use crate::text::excerpt;
use crate::{Error, Hint, Result};

const SHORTEST_PREFIX: usize = 4;

/// How a user names an entry. Digits alone are a seq, if the ledger has that one.
pub(super) struct EntryName {
    pub text: String,
    pub seq: Option<Seq>,
    pub is_prefix: bool,
}

impl EntryName {
    pub(super) fn parse(name: &str) -> Result<Self> {
        let text = name.to_ascii_lowercase();
        let seq = text
            .parse()
            .ok()
            .filter(|seq: &Seq| seq.to_string() == text);
        let is_prefix = (SHORTEST_PREFIX..=64).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if seq.is_none() && !is_prefix {
            return Err(
                Error::input(format!("'{}' does not name an entry", excerpt(name, 70)))
                    .with_hint(Hint::NameAnEntry),
            );
        }
        Ok(Self {
            text,
            seq,
            is_prefix,
        })
    }

    pub(super) fn is_prefix_for(&self, record: &Record) -> bool {
        self.is_prefix
            && (record.entry.hash().hex().starts_with(&self.text)
                || record.entry.claim_id().hex().starts_with(&self.text)
                || record.commit.to_string().starts_with(&self.text))
    }

    /// The one entry among `matches`, which are newest first. Twins are one
    /// claim, and the oldest stands for it.
    pub(super) fn choose(&self, mut matches: Vec<Record>) -> Result<Record> {
        let Some(oldest) = matches.pop() else {
            return Err(Error::input(format!("no entry matches '{}'", self.text))
                .with_hint(Hint::NameAnEntry));
        };
        match matches
            .iter()
            .find(|other| other.entry.claim_id() != oldest.entry.claim_id())
        {
            None => Ok(oldest),
            Some(other) => Err(Error::input(format!(
                "'{}' is ambiguous: it matches seq {} and seq {}",
                self.text,
                oldest.entry.seq(),
                other.entry.seq()
            ))
            .with_hint("give more digits, or the seq")),
        }
    }
}
