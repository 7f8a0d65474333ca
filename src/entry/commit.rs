//! An entry as the bytes of a git commit, and back.

use std::io::Write;

use super::Entry;

/// A name and an e-mail address, as they stand in a commit header.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(pub String);

impl Identity {
    pub(crate) fn fallback() -> Self {
        Self("git-meta <git-meta@localhost>".to_owned())
    }

    /// Drops what would break the header, as git does. `None` without a name.
    pub(crate) fn new(name: &str, email: &str) -> Option<Self> {
        let clean = |text: &str| text.replace(['<', '>', '\n', '\0'], "").trim().to_owned();
        let name = clean(name);
        (!name.is_empty()).then(|| Self(format!("{name} <{}>", clean(email))))
    }
}

/// A commit's author and committer.
#[derive(Clone, Debug)]
pub(crate) struct People {
    pub author: Identity,
    pub committer: Identity,
}

impl People {
    pub(crate) fn fallback() -> Self {
        Self {
            author: Identity::fallback(),
            committer: Identity::fallback(),
        }
    }
}

/// What differs between SHA-1 and SHA-256 repositories.
#[derive(Debug)]
pub(crate) struct Dialect {
    pub empty_tree: &'static str,
    pub signature_header: &'static str,
}

impl Dialect {
    pub(crate) const SHA1: Self = Self {
        empty_tree: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
        signature_header: "gpgsig",
    };
    pub(crate) const SHA256: Self = Self {
        empty_tree: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
        signature_header: "gpgsig-sha256",
    };
}

/// The commit that holds `entry`, without a signature.
pub(crate) fn encode(
    entry: &Entry,
    parent: Option<impl std::fmt::Display>,
    people: &People,
    dialect: &Dialect,
) -> Vec<u8> {
    let mut commit = Vec::with_capacity(entry.json().len() + 448);
    let seconds = entry.timestamp().unix_seconds();
    // Writing to memory cannot fail.
    let _ = writeln!(commit, "tree {}", dialect.empty_tree);
    if let Some(parent) = parent {
        let _ = writeln!(commit, "parent {parent}");
    }
    let _ = writeln!(commit, "author {} {seconds} +0000", people.author.0);
    let _ = writeln!(commit, "committer {} {seconds} +0000", people.committer.0);
    let _ = writeln!(commit, "\n{}\n\n{}", entry.subject(), entry.json());
    commit
}

/// The hex id of a commit's first parent. Like git, this looks only right
/// after the tree.
pub(crate) fn first_parent(commit: &[u8]) -> Option<&[u8]> {
    let mut headers = Headers(commit);
    headers.take("tree")?;
    headers.take("parent")
}

/// The author of a commit, without the date.
pub(crate) fn author(commit: &[u8]) -> Option<Identity> {
    let mut headers = Headers(commit);
    headers.take("tree")?;
    while headers.take("parent").is_some() {}
    let (identity, _) = split_person(headers.take("author")?)?;
    Some(Identity(String::from_utf8_lossy(identity).into_owned()))
}

/// What a commit holds.
pub(crate) struct Decoded {
    pub entry: Entry,
    /// Every way in which the commit is not the one that its entry calls for.
    pub flaws: Vec<String>,
    pub has_signature: bool,
}

/// Reads a commit. The error says why it holds no entry.
pub(crate) fn decode(commit: &[u8], dialect: &Dialect) -> Result<Decoded, String> {
    let end = blank_line(commit).ok_or("the commit has no message")?;
    let (headers, message) = (&commit[..=end], &commit[end + 2..]);
    let text = str::from_utf8(message).map_err(|_| "the message is not UTF-8")?;
    let end = blank_line(message).ok_or("the message has no entry after its subject")?;
    let (subject, body) = (&text[..end], &text[end + 2..]);
    let json = body.strip_suffix('\n');
    let entry = Entry::parse(json.unwrap_or(body))
        .map_err(|error| format!("the message holds no readable entry: {error}"))?;

    let mut flaws = Vec::new();
    let has_signature = check_headers(Headers(headers), &entry, dialect, &mut flaws);
    let expected = entry.subject();
    if subject != expected {
        let subject = crate::text::excerpt(subject, 200);
        flaws.push(format!(
            "the subject is {subject:?}, but the entry's is {expected:?}"
        ));
    }
    if json != Some(entry.json()) {
        flaws.push("the entry is not canonical JSON followed by one newline".to_owned());
    }
    Ok(Decoded {
        entry,
        flaws,
        has_signature,
    })
}

fn blank_line(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'\n', bytes).find(|at| bytes.get(at + 1) == Some(&b'\n'))
}

/// Returns whether one of the headers is a signature.
fn check_headers(
    mut headers: Headers<'_>,
    entry: &Entry,
    dialect: &Dialect,
    flaws: &mut Vec<String>,
) -> bool {
    if headers.take("tree") != Some(dialect.empty_tree.as_bytes()) {
        flaws.push("its tree is not the empty tree".to_owned());
    }
    if let Some(parent) = headers.take("parent") {
        let is_id = parent.len() == dialect.empty_tree.len()
            && faster_hex::hex_check_with_case(parent, faster_hex::CheckCase::Lower);
        if !is_id {
            flaws.push("its parent is not a commit id".to_owned());
        }
    }
    let more_parents = std::iter::from_fn(|| headers.take("parent")).count();
    if more_parents > 0 {
        flaws.push(format!("it is a merge of {} parents", more_parents + 1));
    }
    for role in ["author", "committer"] {
        match headers.take(role).and_then(split_person) {
            None => flaws.push(format!("it has no well-formed {role}")),
            Some((_, date)) if seconds_at_utc(date) != Some(entry.timestamp().unix_seconds()) => {
                flaws.push(format!(
                    "its {role} date is not the entry's timestamp at +0000"
                ));
            }
            Some(_) => {}
        }
    }
    let has_signature = headers.take(dialect.signature_header).is_some();
    if has_signature {
        while headers.take("").is_some() {}
    }
    if let Some(name) = headers
        .0
        .split(|byte| b" \n".contains(byte))
        .next()
        .filter(|_| !headers.0.is_empty())
    {
        let name = String::from_utf8_lossy(name);
        flaws.push(format!(
            "it has the header {:?}",
            crate::text::excerpt(&name, 40)
        ));
    }
    has_signature
}

/// Splits `Name <email> date`.
fn split_person(header: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut special = memchr::memchr3_iter(b'<', b'>', 0, header);
    let (open, close) = (special.next()?, special.next()?);
    let well_formed =
        header[..=open].ends_with(b" <") && header[close] == b'>' && special.next().is_none();
    let date = header[close + 1..].strip_prefix(b" ")?;
    well_formed.then_some((&header[..=close], date))
}

fn seconds_at_utc(date: &[u8]) -> Option<i64> {
    match date.strip_suffix(b" +0000")? {
        digits @ ([b'0'] | [b'1'..=b'9', ..]) => str::from_utf8(digits).ok()?.parse().ok(),
        _ => None,
    }
}

/// The header lines that are still to be read.
struct Headers<'a>(&'a [u8]);

impl<'a> Headers<'a> {
    /// The value of the next line, if it has this name. A line without a name
    /// continues the header before it.
    #[inline]
    fn take(&mut self, name: &str) -> Option<&'a [u8]> {
        let rest = self.0.strip_prefix(name.as_bytes())?.strip_prefix(b" ")?;
        let end = memchr::memchr(b'\n', rest)?;
        self.0 = &rest[end + 1..];
        Some(&rest[..end])
    }
}
