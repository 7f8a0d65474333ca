use crate::chain::{Checkpoint, Policy};
use crate::witness::Reply;

const CHECKPOINT: &str = include_str!("../../tests/fixtures/checkpoint.txt");

/// Reads the bytes as a policy. No witness has signed the fixture, so it meets no quorum.
pub fn policy(data: &[u8]) {
    let checkpoint = Checkpoint::parse(CHECKPOINT).unwrap();
    if let Ok(policy) = Policy::read(data)
        && let Ok(witnessed) = policy.judge(&checkpoint)
        && witnessed.witnesses.is_empty()
    {
        let text = crate::text::read_text(data, usize::MAX - 1).unwrap();
        assert!(text.to_ascii_lowercase().contains("none"));
    }
}

/// Reads the bytes as a witness's reply, under each status that has a body.
pub fn reply(data: &[u8]) {
    for status in [200, 409, 500] {
        match Reply::read(status, data) {
            Reply::Signed(lines) => {
                let signed = Checkpoint::parse(CHECKPOINT).unwrap();
                for line in lines {
                    let cosigned = signed.clone().with(line);
                    let again = Checkpoint::parse(cosigned.text()).unwrap();
                    assert_eq!((again.size(), again.root), (signed.size(), signed.root));
                }
            }
            Reply::Conflict(size) => {
                assert_eq!(String::from_utf8_lossy(data).trim(), size.to_string())
            }
            Reply::Failed(why) => {
                assert!(why.chars().count() < 2 * Reply::QUOTED_CHARS && !why.contains('\n'))
            }
            _ => panic!("status {status} means something else"),
        }
    }
}
