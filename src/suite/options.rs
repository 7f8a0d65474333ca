/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The suites. None is all.
    pub suites: Vec<String>,
    /// Hold the tests against the merge base with this commit.
    pub base: Option<String>,
    /// The label of this environment.
    pub env: Option<String>,
    /// Record a receipt for each suite.
    pub record: bool,
    /// After a pass, accept the cleared changes, and bind the new tests.
    pub bind: bool,
}
