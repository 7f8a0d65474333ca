//! What kind of change a test has had between two snapshots. Nothing is run.

mod examples;
mod reach;
mod side;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub(crate) use self::examples::examples;
use self::reach::Reach;
use self::side::{Side, Version};
use super::ChangeKind;
use super::snapshot::Snapshot;
use crate::Result;
use crate::syntax::checks::{Check, Dialect, Fate, Matcher, Renames};

/// How many lost checks of one test are named.
const MOST_REASONS: usize = 3;

/// How many pairs of terms are compared for a test: its own share, and what it may take
/// of the reserve that all have together.
const WORK_PER_TEST: usize = 20_000;
const MOST_BORROWED_WORK: usize = 2_000_000;
const RESERVE_OF_WORK: usize = 50_000_000;

#[derive(Clone, Debug)]
pub(crate) struct TestChange {
    pub kind: ChangeKind,
    /// The tests that hold its checks now, as `PATH::TEST`.
    pub successors: Vec<String>,
    /// For people: what it used to check, and what became of that.
    pub why: Vec<String>,
}

pub(super) struct Comparison<'a, 'l> {
    before: Side<'a, 'l>,
    after: Side<'a, 'l>,
    reach: Reach,
    renames: Option<Rc<Renames>>,
    reserve: usize,
    pools: HashMap<Dialect, Rc<Pool>>,
}

/// The tests of one language in the files that changed: those that may take checks over.
#[derive(Default)]
struct Pool {
    tests: Vec<Rc<Version>>,
    /// The places of those that are new or changed.
    fresh: Vec<usize>,
    /// The places of new tests, by their bodies.
    by_body: HashMap<u64, Vec<usize>>,
    by_check: HashMap<u64, Vec<usize>>,
}

impl<'a, 'l> Comparison<'a, 'l> {
    /// `changed` has every path that differs between the two.
    pub(super) fn new(
        before: &'a Snapshot<'l>,
        after: &'a Snapshot<'l>,
        changed: &[String],
    ) -> Self {
        let reach = Reach::new(changed);
        Self {
            before: Side::new(before, reach.set_up()),
            after: Side::new(after, reach.set_up()),
            reach,
            renames: None,
            reserve: RESERVE_OF_WORK,
            pools: HashMap::new(),
        }
    }

    /// What became of the test that `before` has under `name`. `None` if it is not there, or
    /// if its text is the same and nothing that serves it was weakened.
    pub(super) fn of(&mut self, name: &str) -> Result<Option<TestChange>> {
        let path = name.split("::").next().unwrap_or_default();
        let Some(dialect) = Dialect::of(path) else {
            return Ok(None);
        };
        if !self
            .reach
            .covers(path, dialect, &mut self.before, &mut self.after)?
        {
            return Ok(None);
        }
        let Some(old) = self.before.file(path)?.get(name).cloned() else {
            return Ok(None);
        };
        let own = self.after.file(path)?.get(name).cloned();
        let is_same = own
            .as_ref()
            .is_some_and(|it| it.guard.digest == old.guard.digest);
        let (heirs, mut why) = self.follow(&old, own.as_ref(), dialect)?;
        why.extend(heirs.iter().find_map(|heir| heir.new_hindrance(&old)));
        why.extend(self.reach.weakening(&old, dialect));
        let kind = match &heirs[..] {
            _ if !why.is_empty() => ChangeKind::Weakened,
            _ if is_same => return Ok(None),
            [heir] if own.is_none() && heir.has_body_of(&old) => ChangeKind::Renamed,
            [heir] if own.is_some() && old.profile.is_extended_by(&heir.profile) => {
                ChangeKind::Extended
            }
            _ => ChangeKind::Reworked,
        };
        let successors = Vec::from_iter(heirs.iter().map(|it| it.guard.name.clone()));
        let others = Vec::from_iter(
            successors
                .iter()
                .filter(|it| *it != name)
                .map(String::as_str),
        );
        match (kind, &others[..]) {
            (ChangeKind::Weakened, _) | (_, []) => {}
            (ChangeKind::Renamed, [other]) => why.push(format!("it is now {other}")),
            (_, [other]) => why.push(format!("checks of it are now in {other}")),
            (_, [first, rest @ ..]) => why.push(format!(
                "checks of it are now in {first} and {} more",
                rest.len()
            )),
        }
        Ok(Some(TestChange {
            kind,
            successors,
            why,
        }))
    }

    /// The tests that hold the checks of `old`, and a line for each check that none holds.
    fn follow(
        &mut self,
        old: &Version,
        own: Option<&Rc<Version>>,
        dialect: Dialect,
    ) -> Result<(Vec<Rc<Version>>, Vec<String>)> {
        let renames = match self.renames.clone() {
            Some(known) => known,
            None => self
                .renames
                .insert(Rc::new(self.reach.renames(&self.before, &self.after)?))
                .clone(),
        };
        let borrowed = self.reserve.min(MOST_BORROWED_WORK);
        let matcher = Matcher::new(&renames, WORK_PER_TEST + borrowed);
        let mut heirs = Vec::from_iter(own.cloned());
        if own.is_none() {
            let pool = self.pool(dialect)?;
            let twins = old.profile.body().and_then(|it| pool.by_body.get(&it));
            let twins = Vec::from_iter(twins.into_iter().flatten().map(|at| &pool.tests[*at]));
            let namesake = twins.iter().find(|it| it.title() == old.title());
            let same_text = || {
                pool.fresh
                    .iter()
                    .map(|at| &pool.tests[*at])
                    .find(|it| it.guard.digest == old.guard.digest)
            };
            let holds_all = |twin: &&&Rc<Version>| {
                old.profile
                    .required()
                    .all(|it| twin.fate(it, &matcher) == Fate::Kept)
            };
            let twin = namesake
                .filter(holds_all)
                .or_else(|| twins.iter().find(holds_all))
                .or(twins.first());
            heirs.extend(twin.copied().or_else(same_text).cloned());
        }
        let first = heirs.first().cloned();
        if old.profile.unfinished.is_some()
            || first
                .as_ref()
                .is_some_and(|it| it.profile.unfinished.is_some())
        {
            let is_same = first.is_some_and(|it| {
                it.has_body_of(old) && it.profile.unfinished == old.profile.unfinished
            });
            let doubt = "it or its helpers changed, and its checks cannot be followed";
            return Ok((heirs, Vec::from_iter((!is_same).then(|| doubt.to_owned()))));
        }
        let (mut lost, mut seen) = (Vec::new(), BTreeSet::new());
        for check in old.profile.required() {
            let mut fate = first
                .as_ref()
                .map_or(Fate::Gone, |it| it.fate(check, &matcher));
            if fate != Fate::Kept {
                let pool = self.pool(dialect)?;
                let alike = pool.by_check.get(&check.key()).into_iter().flatten();
                let others = alike.chain(&pool.fresh).map(|at| &pool.tests[*at]);
                let known = heirs.clone();
                for other in known
                    .iter()
                    .skip(1)
                    .chain(others)
                    .take_while(|_| !matcher.is_spent())
                {
                    fate = fate.max(other.fate(check, &matcher));
                    if fate == Fate::Kept {
                        heirs.extend(
                            heirs
                                .iter()
                                .all(|it| !Rc::ptr_eq(it, other))
                                .then(|| other.clone()),
                        );
                        break;
                    }
                }
            }
            if fate != Fate::Kept && seen.insert(check.quote()) {
                lost.push((check, fate));
            }
        }
        self.reserve -= borrowed.saturating_sub(matcher.work_left());
        let told = lost.iter().take(MOST_REASONS);
        let mut why = Vec::from_iter(
            told.map(|(check, fate)| reason(check, fate, first.as_deref(), &matcher)),
        );
        if let more @ 1.. = lost.len().saturating_sub(MOST_REASONS) {
            why.push(format!("and {more} more"));
        }
        if heirs.is_empty() && why.is_empty() {
            why.push("it is gone, and no test has taken its place".to_owned());
        }
        Ok((heirs, why))
    }

    fn pool(&mut self, dialect: Dialect) -> Result<Rc<Pool>> {
        if let Some(pool) = self.pools.get(&dialect) {
            return Ok(pool.clone());
        }
        let mut pool = Pool::default();
        for path in self.reach.test_files(dialect) {
            let former = self.before.file(path)?;
            for (name, test) in self.after.file(path)?.iter() {
                let (at, former) = (pool.tests.len(), former.get(name));
                if let Some(body) = test.profile.body().filter(|_| former.is_none()) {
                    pool.by_body.entry(body).or_default().push(at);
                }
                pool.fresh.extend(
                    former
                        .is_none_or(|it| it.guard.digest != test.guard.digest)
                        .then_some(at),
                );
                for key in test.keys() {
                    pool.by_check.entry(key).or_default().push(at);
                }
                pool.tests.push(test.clone());
            }
        }
        Ok(self.pools.entry(dialect).or_insert(Rc::new(pool)).clone())
    }
}

fn reason(check: &Check, fate: &Fate, heir: Option<&Version>, matcher: &Matcher<'_>) -> String {
    let today = heir.map_or(&[][..], |it| &it.profile.checks);
    let now = match fate {
        Fate::Conditional(code) => format!("now `{code}` can keep that from counting"),
        Fate::Unprepared(code) => format!("now it does so without `{code}`"),
        _ if matcher.is_spent() => "there is too much to search for that check".to_owned(),
        _ => match today
            .iter()
            .take(200)
            .find(|it| matcher.is_akin(check, it) && it.quote() != check.quote())
        {
            Some(akin) => format!("the nearest check now is {}", akin.quote()),
            None if today.iter().take(200).any(|it| it.quote() == check.quote()) => {
                "what that code uses has changed".to_owned()
            }
            None => "no test checks that now".to_owned(),
        },
    };
    format!("it checked {}; {now}", check.quote())
}
