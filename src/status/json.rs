//! An overview as JSON, without its verification, whose hints the caller words.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::timeline::Aside;
use super::{Overview, Row, Run};
use crate::Outcome;

impl Serialize for Overview {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let outcome = self.outcome();
        let objects: Vec<_> = self.objects.iter().map(|row| self.object(row)).collect();
        let runs: Vec<_> = self.runs.iter().map(run).collect();
        let whole = json!({
            "ok": outcome == Outcome::Holds,
            "outcome": outcome,
            "now": self.now,
            "remote": self.remote,
            "witnessed": self.witnessed.coverage(),
            "registry": self.registry,
            "objects": objects,
            "runs": runs,
            "suites": self.suites,
            "audits": self.timeline.audits,
            "unverified": self.blind_spots(),
        });
        whole.serialize(serializer)
    }
}

impl Overview {
    fn object(&self, row: &Row) -> Value {
        let verdict = row.track.as_ref().map(|track| {
            let last = track.deciding.verdict();
            json!({
                "seq": last.seq,
                "status": last.status,
                "summary": last.summary,
                "timestamp": last.at,
                "ageSeconds": last.age(self.now) / 1000,
                "since": track.since(),
                "recordCounts": track.counts,
            })
        });
        json!({
            "object": row.object,
            "env": row.env,
            "outcome": row.standing.outcome,
            "doubts": row.standing.doubts,
            "elsewhere": row.aside.elsewhere,
            "retracted": retracted(&row.aside),
            "maxAge": row.max_age,
            "verdict": verdict,
        })
    }
}

fn retracted(aside: &Aside) -> Option<Value> {
    let (finding, reason) = aside.retracted.as_ref()?;
    Some(json!({"seq": finding.seq, "reason": reason}))
}

fn run(
    Run {
        name,
        verdict,
        standing,
        aside,
    }: &Run,
) -> Value {
    json!({
        "name": name,
        "outcome": standing.outcome,
        "doubts": standing.doubts,
        "elsewhere": aside.elsewhere,
        "retracted": retracted(aside),
        "verdict": {"seq": verdict.seq, "status": verdict.status, "timestamp": verdict.at},
    })
}
