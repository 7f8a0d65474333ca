//! Takes a project from nothing to guarded.

mod ci;
mod files;
mod find;
mod found;
mod javascript;
mod project;
mod python;

pub use ci::Host;
pub use files::{Edit, File};

use self::project::Project;
use crate::agent::{self, Agent};
use crate::guard::Changes;
use crate::ledger::{Exchange, Init, Ledger, Reader, Writer};
use crate::suite::{self, Report, SUITES_PATH, Watch, Work};
use crate::{Error, ErrorKind, Outcome, Result};

/// What to set up, beside the suites and the ledger.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The agents that get the hook.
    pub agents: Vec<Agent>,
    /// The host that gets a CI recipe.
    pub ci: Option<Host>,
    /// What the recipe gives to pip, to install this program.
    pub package: Option<String>,
}

/// The files that a project needs. Making it changes nothing, and runs nothing.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plan {
    /// Each of them, also if it is there already.
    pub files: Vec<File>,
    /// The name and the command of each suite that was found, for a new list of suites.
    pub suites: Vec<(String, String)>,
    /// What is left for a person to do.
    pub left: Vec<Left>,
}

/// A step that setting up cannot take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Left {
    /// No runner was found, so the list of suites must be written.
    Suites,
    /// No runner was found for this test file, and for this many others.
    Runner(String, usize),
    /// This file is too large or is no text, so what it says of the tests is unknown.
    Unread(String),
    /// This recipe does not know where to get the program.
    Package(&'static str),
    /// GitLab's own file must include this recipe.
    Include(&'static str),
    /// GitLab's own file chooses its jobs by rules, which must cover merge requests.
    Rules,
}

/// Where the ledger came from.
#[derive(Debug)]
pub enum Origin {
    /// The clone had it.
    Kept,
    /// This remote had it.
    Joined(String),
    /// It is new. With an error, the remote could not be asked for its own.
    Started(Option<Error>),
}

/// What setting up did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Done {
    /// The ledger.
    pub origin: Origin,
    /// The bindings.
    pub bound: Result<Changes>,
    /// The run, if there is a suite.
    pub tested: Option<Result<Report>>,
    /// The files that were written, and that git does not ignore.
    pub to_commit: Vec<String>,
    /// Whether a remote has yet to get some of the ledger.
    pub is_unpushed: bool,
}

impl Done {
    /// The worst of its parts. What is not committed is not meant to be bound.
    pub fn outcome(&self) -> Outcome {
        let tested = match &self.tested {
            Some(Ok(report)) => report.outcome(),
            _ => Outcome::Unverified,
        };
        tested.max(if self.bound.is_ok() {
            Outcome::Holds
        } else {
            Outcome::Unverified
        })
    }
}

impl Plan {
    /// Reads the project's files.
    pub fn new(ledger: &Ledger, options: &Options) -> Result<Self> {
        let project = Project::of(&ledger.repo)?;
        let (found, missed) = find::suites(&project);
        let mut plan = Self {
            files: Vec::new(),
            suites: Vec::new(),
            left: Vec::new(),
        };
        let has_list = Work::of(ledger)?.has_suites() || project.root.join(SUITES_PATH).exists();
        if has_list || !found.is_empty() {
            let list =
                |old: Option<&str>| Ok(old.map_or_else(|| found::list(&found), str::to_owned));
            plan.files.push(File::new(project.root, SUITES_PATH, list)?);
        }
        match (has_list, missed.first()) {
            (true, _) => {}
            _ if found.is_empty() => plan.left.push(Left::Suites),
            (_, first) => plan
                .left
                .extend(first.map(|it| Left::Runner(it.clone(), missed.len() - 1))),
        }
        plan.left
            .extend(project.unread.take().into_iter().map(Left::Unread));
        if !has_list {
            plan.suites = Vec::from_iter(found.iter().map(|it| (it.name.clone(), it.command())));
        }
        let ledger_ref = Some(ledger.ref_name()).filter(|it| *it != crate::ledger::full_name(None));
        for agent in std::collections::BTreeSet::from_iter(&options.agents) {
            let hook = |old: Option<&str>| agent.with_hook(old.unwrap_or_default(), ledger_ref);
            plan.files
                .push(File::new(project.root, agent.settings_path(), hook)?);
        }
        if let Some(host) = options.ci {
            let main = crate::guard::main_branch(ledger)?.map(|it| it.0);
            let recipe = ci::Recipe {
                root: project.root,
                found: &found,
                has_suites: has_list || !found.is_empty(),
                main: main.as_deref().unwrap_or("main"),
                ledger_ref,
                package: options
                    .package
                    .as_deref()
                    .or(option_env!("GIT_META_PACKAGE")),
            };
            plan.files.extend(recipe.files(host, &mut plan.left)?);
        }
        let left_out = ledger.repo.left_out_files()?;
        if let Some(file) = plan.files.iter().find(|it| left_out.contains(it.path)) {
            let message = format!("{} is outside the sparse checkout", file.path);
            return Err(Error::input(message).with_hint("check its folder out, and run this again"));
        }
        Ok(plan)
    }

    /// Joins or starts the ledger, writes the files, binds the committed tests, and runs them.
    pub fn carry_out(&self, ledger: &Ledger, watch: Watch<'_>) -> Result<Done> {
        let origin = join(ledger)?;
        let written = Vec::from_iter(self.files.iter().filter(|it| it.edit != Edit::Kept));
        for file in &written {
            file.write()?;
        }
        let work = Work::of(ledger)?;
        let bound = work.bind_committed();
        let options = suite::Options {
            record: !written.is_empty() || bound.as_ref().is_ok_and(|it| !it.bound.is_empty()),
            ..Default::default()
        };
        let tested = work.has_suites().then(|| {
            let (report, recorded) = suite::test(ledger, &options, watch)?;
            recorded.map(|()| report)
        });
        agent::remember(
            ledger,
            &work,
            tested.as_ref().and_then(|it| it.as_ref().ok()),
        )?;
        let (project, (ours, theirs)) = (Project::of(&ledger.repo)?, Reader::of(ledger).tips()?);
        let paths = written.iter().map(|it| it.path.to_owned());
        Ok(Done {
            to_commit: paths.filter(|it| project.has(it)).collect(),
            is_unpushed: has_remote(ledger) && theirs != Some(ours),
            origin,
            bound,
            tested,
        })
    }
}

fn has_remote(ledger: &Ledger) -> bool {
    ledger.repo.remotes().contains(&ledger.usual_remote())
}

fn join(ledger: &Ledger) -> Result<Origin> {
    let is_here = ledger.repo.read_ref(ledger.ref_name())?.is_some();
    let fetched = (!is_here && has_remote(ledger)).then(|| Exchange::of(ledger).fetch(None));
    let unasked = match fetched {
        Some(Ok(fetched)) => return Ok(Origin::Joined(fetched.remote)),
        Some(Err(error)) if error.kind() == ErrorKind::Io => Some(error),
        Some(Err(error)) if error.kind() != ErrorKind::NoLedger => return Err(error),
        _ => None,
    };
    Ok(match Writer::of(ledger).init()? {
        Init::Created(_) => Origin::Started(unasked),
        Init::Exists(_) => Origin::Kept,
    })
}
