//! Asks all the witnesses of a policy, in an order that spreads no false history.

use std::time::Duration;

use futures_util::future::join_all;

use super::call::Line;
use super::reply::Reply;
use crate::chain::Policy;
use crate::chain::proof::{SignatureLine, Witness};
use crate::ledger::Prover;
use crate::process::block_on;
use crate::{Error, Result};

/// How often another client may move a witness between two requests.
const MOST_CONFLICTS: usize = 5;

/// Where one witness stands. Each number is the size of the ledger that it has seen.
pub(super) enum Answer {
    Cosigned(SignatureLine),
    Behind(u64),
    Ahead(u64),
    Forked(u64),
    Stranger(&'static str),
    Failed(String),
    NoUrl,
}

/// One answer for each witness.
///
/// A witness takes any history that extends its own, and then refuses the true one for good.
/// So the first request only learns where each stands, and those that have seen the most are
/// shown the ledger before the others.
pub(super) fn ask_all(prover: &Prover, policy: &Policy, timeout: Duration) -> Result<Vec<Answer>> {
    let talk = |witness| Talk {
        prover,
        witness,
        line: Line::to(witness, timeout),
    };
    let round = async {
        let talks = Vec::from_iter(policy.witnesses.iter().map(talk));
        let size = prover.checkpoint().size();
        let mut answers = join_all(talks.iter().map(|talk| talk.ask(size))).await;
        let seen = |answer: &Answer| match answer {
            Answer::Behind(seen) => Some(*seen),
            _ => None,
        };
        let objects = |it: &Answer| matches!(it, Answer::Ahead(_) | Answer::Forked(_));
        while let Some(most) = answers.iter().filter_map(seen).max()
            && !answers.iter().any(objects)
        {
            let next = (answers.iter_mut().zip(&talks)).filter(|it| seen(it.0) == Some(most));
            join_all(next.map(async |(answer, talk)| *answer = talk.catch_up(most).await)).await;
        }
        Ok(answers)
    };
    block_on(round).map_err(|failure| Error::io("call the witnesses", failure.cause))
}

struct Talk<'a> {
    prover: &'a Prover,
    witness: &'a Witness,
    line: Option<Result<Line, String>>,
}

impl Talk<'_> {
    async fn catch_up(&self, mut seen: u64) -> Answer {
        for _ in 0..MOST_CONFLICTS {
            match self.ask(seen).await {
                Answer::Behind(now) => seen = now,
                answer => return answer,
            }
        }
        Answer::Failed("names another size each time".to_owned())
    }

    /// Offers the checkpoint, as an extension of the first `old` entries.
    async fn ask(&self, old: u64) -> Answer {
        let checkpoint = self.prover.checkpoint();
        let size = checkpoint.size();
        let mut reply = self.post(old).await;
        // Witnesses from before status 422 say so of another root. A race can look the same, once.
        let is_refusal =
            |it: &Reply| old == size && matches!(it, Reply::Conflict(it) if *it == size);
        if reply.as_ref().is_some_and(is_refusal) {
            reply = self.post(old).await;
        }
        match reply {
            None => Answer::NoUrl,
            Some(reply) if is_refusal(&reply) => Answer::Forked(size),
            Some(Reply::Conflict(seen)) if seen > size => Answer::Ahead(seen),
            Some(Reply::Conflict(seen)) => Answer::Behind(seen),
            Some(Reply::Inconsistent) if old > 0 => Answer::Forked(old),
            Some(Reply::Inconsistent) => Answer::Failed("refused a first checkpoint (422)".into()),
            Some(Reply::Signed(lines)) => (lines.into_iter())
                .find(|line| self.witness.key.check(line, checkpoint).is_some())
                .map_or_else(
                    || {
                        Answer::Failed(
                            "gave no cosignature that its key in the policy verifies".into(),
                        )
                    },
                    Answer::Cosigned,
                ),
            Some(Reply::UnknownLog) => {
                Answer::Stranger("does not know this ledger, or its URL is wrong (404)")
            }
            Some(Reply::UnknownKey) => Answer::Stranger("has another key for this ledger (403)"),
            Some(Reply::Failed(why)) => Answer::Failed(why),
        }
    }

    async fn post(&self, old: u64) -> Option<Reply> {
        Some(match (self.line.as_ref()?, self.request(old)) {
            (Ok(line), Ok(body)) => line.post(body).await,
            (Err(why), _) => Reply::Failed(why.clone()),
            (_, Err(error)) => Reply::Failed(error.to_string()),
        })
    }

    fn request(&self, old: u64) -> Result<String> {
        let hashes = (old > 0).then(|| self.prover.tree.consistency(old));
        let lines = hashes.transpose()?.into_iter().flatten();
        let proof = String::from_iter(lines.map(|hash| format!("{hash}\n")));
        Ok(format!(
            "old {old}\n{proof}\n{}",
            self.prover.checkpoint().text()
        ))
    }
}
