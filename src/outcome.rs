/// How a check ended. The order is by rank, so `max` combines outcomes: a
/// finding outranks what could not be established, which outranks a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Everything was checked, and holds.
    Holds,
    /// Something could not be checked.
    Unverified,
    /// Something was checked, and does not hold.
    Finding,
}

impl Outcome {
    /// The exit code that the command line gives this outcome.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Holds => 0,
            Self::Finding => 1,
            Self::Unverified => 3,
        }
    }
}
