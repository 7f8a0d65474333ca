//! A C2SP tlog-policy: the logs' keys, the witnesses, and how many of them must cosign.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use super::VerifierKey;
use super::verifier::KeyType;
use crate::text::{excerpt, read_text};
use crate::{Error, Result};

/// Of logs, of witnesses, and of groups.
const MOST_OF_EACH: usize = 64;

/// Whose signatures a checkpoint needs.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) logs: Vec<VerifierKey>,
    pub(crate) witnesses: Vec<Witness>,
    /// Each has only members from before it.
    pub(super) groups: Vec<Group>,
    /// `None` for `quorum none`.
    pub(super) quorum: Option<Member>,
}

#[derive(Clone, Debug)]
pub(crate) struct Witness {
    pub name: String,
    pub key: VerifierKey,
    pub url: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub threshold: usize,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Member {
    Witness(usize),
    Group(usize),
}

impl Policy {
    pub(crate) const MAX_BYTES: usize = 1 << 18;

    /// Reads a policy. An error names the line, and never quotes a key.
    pub fn read(input: impl Read) -> Result<Self> {
        let mut parser = Parser::default();
        let text = read_text(input, Self::MAX_BYTES)?;
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            (parser.line(line)).map_err(|why| Error::input(format!("line {number}: {why}")))?;
        }
        if !parser.has_quorum {
            return Err(Error::input("the policy has no quorum")
                .with_hint("end it with `quorum NAME`, which names a witness or a group"));
        }
        Ok(parser.policy)
    }
}

#[derive(Default)]
struct Parser {
    policy: Policy,
    names: HashMap<String, Member>,
    /// Those that are in a group.
    placed: HashSet<Member>,
    has_quorum: bool,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<(), String> {
        if line.contains(|c: char| c.is_ascii_control() && c != '\t') {
            return Err("it holds a control character".to_owned());
        }
        let mut words = line.split_ascii_whitespace();
        let Some(first) = words.next().filter(|word| !word.starts_with('#')) else {
            return Ok(());
        };
        let form = |form: &str| Err(format!("it should be `{form}`, with no comment after it"));
        match (&*first.to_ascii_lowercase(), &*Vec::from_iter(words)) {
            ("log", [key] | [key, _]) => self.log(key),
            ("log", _) => form("log KEY [URL]"),
            ("witness", [name, key, url @ ..]) if url.len() <= 1 => {
                self.witness(name, key, url.first().copied())
            }
            ("witness", _) => form("witness NAME KEY [URL]"),
            ("group", [name, threshold, members @ ..]) if !members.is_empty() => {
                self.group(name, threshold, members)
            }
            ("group", _) => form("group NAME all|any|NUMBER MEMBER…"),
            ("quorum", [name]) => self.quorum(name),
            ("quorum", _) => form("quorum NAME"),
            _ => Err("it starts with none of log, witness, group, quorum and #".to_owned()),
        }
    }

    /// A log that is its own witness, or a witness under two names, would count twice.
    fn key(&self, text: &str) -> Result<VerifierKey, String> {
        let key = VerifierKey::of_any_type(text)
            .ok_or("the key is not NAME+HASH+KEY, with the right hash, for Ed25519 or ML-DSA-44")?;
        let Policy {
            logs, witnesses, ..
        } = &self.policy;
        let mut known = logs.iter().chain(witnesses.iter().map(|it| &it.key));
        match known.any(|known| known.public == key.public) {
            true => Err("an earlier line has the same public key".to_owned()),
            false => Ok(key),
        }
    }

    fn log(&mut self, key: &str) -> Result<(), String> {
        let key = self.key(key)?;
        if key.kind != KeyType::Plain {
            return Err("that is a witness's key, and a log's is plain Ed25519".to_owned());
        }
        add(&mut self.policy.logs, key, "logs").map(drop)
    }

    fn witness(&mut self, name: &str, key: &str, url: Option<&str>) -> Result<(), String> {
        let witness = Witness {
            name: name.to_owned(),
            key: self.key(key)?,
            url: url.map(str::to_owned),
        };
        let index = add(&mut self.policy.witnesses, witness, "witnesses")?;
        self.define(name, Member::Witness(index))
    }

    fn group(&mut self, name: &str, threshold: &str, names: &[&str]) -> Result<(), String> {
        let mut members = Vec::new();
        for name in names {
            let member = self.find(name)?;
            if !self.placed.insert(member) {
                return Err(format!("{} is a member already", quoted(name)));
            }
            members.push(member);
        }
        let count = members.len();
        let threshold = match &*threshold.to_ascii_lowercase() {
            "all" => Some(count),
            "any" => Some(1),
            number => number.parse().ok().filter(|it| (1..=count).contains(it)),
        }
        .ok_or(format!(
            "the threshold is not all, any, or a number from 1 to {count}"
        ))?;
        let index = add(
            &mut self.policy.groups,
            Group { threshold, members },
            "groups",
        )?;
        self.define(name, Member::Group(index))
    }

    fn quorum(&mut self, name: &str) -> Result<(), String> {
        if std::mem::replace(&mut self.has_quorum, true) {
            return Err("there is a quorum already".to_owned());
        }
        if !name.eq_ignore_ascii_case("none") || self.names.contains_key(name) {
            self.policy.quorum = Some(self.find(name)?);
        }
        Ok(())
    }

    fn define(&mut self, name: &str, member: Member) -> Result<(), String> {
        match name == "none" || self.names.insert(name.to_owned(), member).is_some() {
            true => Err(format!("the name {} is taken", quoted(name))),
            false => Ok(()),
        }
    }

    fn find(&self, name: &str) -> Result<Member, String> {
        let unknown = || format!("no earlier line has a witness or a group {}", quoted(name));
        self.names.get(name).copied().ok_or_else(unknown)
    }
}

fn add<T>(list: &mut Vec<T>, item: T, plural: &str) -> Result<usize, String> {
    if list.len() == MOST_OF_EACH {
        return Err(format!("it is past the limit of {MOST_OF_EACH} {plural}"));
    }
    list.push(item);
    Ok(list.len() - 1)
}

/// Too short to show a key that was pasted in the wrong place.
fn quoted(name: &str) -> String {
    format!("'{}'", excerpt(name, 24))
}
