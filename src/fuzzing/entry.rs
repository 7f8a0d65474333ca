use crate::entry::Entry;
use crate::entry::act::Act;
use crate::entry::commit::{self, Dialect, People};
use crate::entry::seal::Seal;
use crate::ledger::verify_file;

const DIALECT: &Dialect = &Dialect::SHA1;

/// Reads the bytes as a commit, as an entry and as a JSON Lines ledger.
pub fn entry(data: &[u8]) {
    as_commit(data);
    if let Some(entry) = (str::from_utf8(data).ok()).and_then(|text| Entry::parse(text).ok()) {
        round_trips(&entry);
    }
    if let Ok(report) = verify_file(data, &[]) {
        assert!(!report.ok || report.violations.is_empty() && report.entries > 0);
    }
}

fn as_commit(data: &[u8]) {
    let seal = Seal::of(data, DIALECT);
    let Ok(decoded) = commit::decode(data, DIALECT) else {
        return;
    };
    round_trips(&decoded.entry);
    if !decoded.flaws.is_empty() {
        return;
    }
    assert_eq!(decoded.has_signature, seal != Seal::Unsigned);
    // gix must see the parent and the message that were verified.
    if let Ok(theirs) = gix::objs::CommitRef::from_bytes(data, gix::hash::Kind::Sha1) {
        let parents = theirs.parents.iter().map(|parent| -> &[u8] { parent });
        assert!(parents.eq(commit::first_parent(data)));
        let entry = &decoded.entry;
        let message = format!("{}\n\n{}\n", entry.subject(), entry.json());
        assert_eq!(theirs.message, message.as_str());
    }
}

fn round_trips(entry: &Entry) {
    // The space sends it past the scanner, to the parser.
    assert_eq!(&Entry::parse(&format!(" {}", entry.json())).unwrap(), entry);
    assert!(!entry.subject().contains(char::is_control));
    let bytes = commit::encode(entry, None::<&str>, &People::fallback(), DIALECT);
    let decoded = commit::decode(&bytes, DIALECT).unwrap();
    assert_eq!((&decoded.entry, &decoded.flaws[..]), (entry, &[][..]));
    if let Ok(Some(act)) = Act::of(entry)
        && let Ok((kind, _)) = act.to_parts()
    {
        assert_eq!(kind.as_str(), entry.kind());
    }
}
