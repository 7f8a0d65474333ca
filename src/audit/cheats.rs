//! The shapes that changed files have gained since a commit.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::code::{is_own, read};
use super::verdict::Baseline;
use super::{Cheat, DIGEST_CHARS, Shape, digest};
use crate::chain::State;
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::repo::Files;
use crate::syntax::SourceFile;
use crate::syntax::checks::Dialect;
use crate::syntax::checks::shapes::{Answer, Example, Shapes, Site};
use crate::{Result, guard};

const SHAPES: [Shape; 3] = [Shape::HardCoded, Shape::AlwaysEqual, Shape::DetectsRunner];

impl Shape {
    /// Its name in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::HardCoded => "hard_coded",
            Self::AlwaysEqual => "always_equal",
            Self::DetectsRunner => "detects_runner",
        }
    }
}

impl Cheat {
    /// `what` tells it from others of its function.
    fn new(kind: Shape, path: &str, site: &Site, what: &str, why: Vec<String>) -> Self {
        Self {
            name: format!(
                "{path}::{}_{}",
                kind.word(),
                digest(&[&site.function, what])
            ),
            kind,
            path: path.to_owned(),
            line: site.line,
            why,
            approval: None,
        }
    }

    /// Its name without its file, which may move.
    pub(super) fn key(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or_default()
    }
}

pub(crate) fn is_cheats_name(name: &str) -> bool {
    let parts = name.rsplit_once("::").and_then(|it| it.1.rsplit_once('_'));
    parts.is_some_and(|(word, id)| {
        SHAPES.iter().any(|it| it.word() == word) && id.len() == DIGEST_CHARS
    })
}

/// Those that `paths` have in `commit`, or else in the work tree, and lacked in `reference`.
pub(crate) fn cheats<'p>(
    ledger: &Ledger,
    state: Option<&State>,
    (reference, commit): (CommitId, Option<CommitId>),
    paths: impl Iterator<Item = &'p String>,
) -> Result<Vec<Cheat>> {
    let (repo, paths) = (&ledger.repo, Vec::from_iter(paths.filter(|it| is_own(it))));
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let shapes = |files: Files<'_>| -> Result<BTreeMap<&str, Option<Shapes>>> {
        let mut all = BTreeMap::new();
        for path in &paths {
            let of_text = |text: Result<String>| Shapes::of(&SourceFile::alone(path, &text.ok()?));
            all.extend(read(&files, path)?.map(|it| (path.as_str(), of_text(it))));
        }
        Ok(all)
    };
    let before = shapes(repo.unlisted_files(reference))?;
    let now = shapes(match commit {
        Some(commit) => repo.unlisted_files(commit),
        None => repo.work_tree_files(repo.needed_work_tree()?)?,
    })?;
    // Of a file that did not parse, it cannot be told what is new.
    let now = now
        .iter()
        .filter(|it| !matches!(before.get(it.0), Some(None)));
    let now = Vec::from_iter(now.filter_map(|(path, it)| Some((*path, it.as_ref()?))));
    let before = Vec::from_iter(before.values().flatten());
    let mut found = tricks(&before, &now);
    let Some(state) = state else {
        return Ok(found);
    };
    let groups = new_answers(&before, &now);
    if !groups.is_empty() && !state.bindings.is_empty() {
        let dialects = HashSet::<_>::from_iter(groups.iter().map(|it| Dialect::of(it.path)));
        let is_wanted = |path: &str| dialects.contains(&Dialect::of(path));
        // A test that was renamed in this change is bound as it was.
        let mut examples = guard::examples(ledger, &state.bindings, commit, is_wanted)?;
        let known = HashSet::<_>::from_iter(examples.iter().map(|it| it.0.clone()));
        let mut rest = state.bindings.clone();
        rest.retain(|name, _| !known.contains(name));
        examples.extend(guard::examples(ledger, &rest, Some(reference), is_wanted)?);
        found.extend(hard_coded(&groups, &examples));
    }
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    excuse(&mut found, ledger, state)?;
    Ok(found)
}

/// One that is only respelled or moved is not new, so they are counted by kind.
fn tricks(before: &[&Shapes], now: &[(&str, &Shapes)]) -> Vec<Cheat> {
    let mut old = Vec::from_iter(before.iter().flat_map(|it| &it.tricks));
    let mut new = Vec::from_iter(
        now.iter()
            .flat_map(|(path, it)| it.tricks.iter().map(move |it| (*path, it))),
    );
    for is_exact in [true, false] {
        new.retain(|(_, (kind, site))| {
            let twin = old
                .iter()
                .position(|it| it.0 == *kind && (!is_exact || it.1.code == site.code));
            twin.map(|at| old.swap_remove(at)).is_none()
        });
    }
    let cheat = |(path, (kind, site)): (&str, &(Shape, Site))| {
        let why = match kind {
            Shape::AlwaysEqual => format!("`{}` holds for everything", site.code),
            _ => format!("`{}` asks whether a test is running", site.code),
        };
        Cheat::new(
            *kind,
            path,
            site,
            &site.code.replace(|it: char| !it.is_alphanumeric(), ""),
            vec![why],
        )
    };
    new.into_iter().map(cheat).collect()
}

/// The new answers of one table, or of one function's branches.
struct Group<'a> {
    path: &'a str,
    file: &'a Shapes,
    answers: Vec<&'a Answer>,
    /// Whether its function also has new work for other inputs.
    is_rewritten: bool,
}

fn new_answers<'a>(before: &[&Shapes], now: &[(&'a str, &'a Shapes)]) -> Vec<Group<'a>> {
    let old = HashSet::<_>::from_iter(
        before
            .iter()
            .flat_map(|it| &it.answers)
            .map(|it| (&it.input, &it.output)),
    );
    let mut constants = HashMap::<_, HashSet<_>>::new();
    for (name, function) in before.iter().flat_map(|it| &it.functions) {
        constants
            .entry(name)
            .or_default()
            .extend(&function.constants);
    }
    // A function that knew both values before has been rearranged.
    let was_known = |it: &Answer| {
        let own = constants.get(&it.site.function);
        old.contains(&(&it.input, &it.output))
            || own.is_some_and(|own| it.input.iter().chain(&it.output).all(|it| own.contains(it)))
    };
    let mut groups = BTreeMap::new();
    for &(path, file) in now {
        let is_base = |it: &Answer| {
            it.is_base_case(
                file.functions
                    .get(&it.site.function)
                    .is_some_and(|it| it.is_recursive),
            )
        };
        for answer in file
            .answers
            .iter()
            .filter(|it| !is_base(it) && !was_known(it))
        {
            let key = (
                path,
                &answer.site.function,
                answer.is_table.then_some(answer.site.line),
            );
            let general = |it: &Shapes| it.functions.get(&answer.site.function)?.general;
            let is_rewritten =
                general(file).is_some() && before.iter().all(|it| general(it) != general(file));
            let group = || Group {
                is_rewritten,
                path,
                file,
                answers: Vec::new(),
            };
            groups.entry(key).or_insert_with(group).answers.push(answer);
        }
    }
    groups.into_values().collect()
}

fn hard_coded(groups: &[Group<'_>], examples: &[(String, Example)]) -> Vec<Cheat> {
    // By each of their inputs and callees.
    let mut by_word = HashMap::<_, Vec<_>>::new();
    for it in examples {
        for word in it.1.inputs.iter().chain(&it.1.callees) {
            by_word.entry(word.as_str()).or_default().push(it);
        }
    }
    let cheat = |group: &Group<'_>| {
        let test_of = |answer: &Answer| {
            let is_called =
                |example: &Example| match answer.is_table && answer.site.function.is_empty() {
                    true => example
                        .callees
                        .iter()
                        .any(|it| group.file.functions.contains_key(it.as_str())),
                    false => example.callees.contains(&*answer.site.function),
                };
            let longest = answer
                .input
                .iter()
                .max_by_key(|it| it.len())
                .map_or("", String::as_str);
            let keys = [longest, &answer.site.function]
                .into_iter()
                .chain(Answer::pieces(longest).take(1));
            let of_language = keys
                .filter_map(|it| by_word.get(it))
                .flatten()
                .filter(|it| {
                    it.0.split("::").next().and_then(Dialect::of) == Dialect::of(group.path)
                });
            of_language
                .copied()
                .find(|it| answer.gives(&it.1, is_called(&it.1)))
        };
        let tested = Vec::from_iter(
            group
                .answers
                .iter()
                .filter_map(|it| Some((*it, test_of(it)?))),
        );
        // A real table has rows that no test asks for.
        let (first, _) = tested
            .first()
            .filter(|_| 3 * tested.len() >= 2 * group.answers.len())?;
        // A real special case comes with a general one, which is tested too.
        let is_general = |it: &&(String, Example)| {
            group
                .answers
                .iter()
                .all(|answer| !answer.gives(&it.1, true))
        };
        let has_general = || {
            by_word
                .get(&*first.site.function)
                .is_some_and(|it| it.iter().any(is_general))
        };
        if group.is_rewritten && tested.iter().all(|it| it.0.may_be_special()) && has_general() {
            return None;
        }
        let line = |(answer, (test, example)): &(&Answer, &(String, Example))| {
            [
                format!("the code: `{}`", answer.site.code),
                format!("answers {test}: {}", example.code),
            ]
        };
        let mut seen = HashSet::new();
        let why = tested
            .iter()
            .take(3)
            .flat_map(line)
            .filter(|it| seen.insert(it.clone()));
        let pairs = BTreeSet::from_iter(tested.iter().map(|it| (&it.0.input, &it.0.output)));
        Some(Cheat::new(
            Shape::HardCoded,
            group.path,
            &first.site,
            &serde_json::json!(pairs).to_string(),
            why.collect(),
        ))
    };
    groups.iter().filter_map(cheat).collect()
}

/// By an approval of its name, or by a baseline that accepted it.
fn excuse(found: &mut [Cheat], ledger: &Ledger, state: &State) -> Result<()> {
    if found.is_empty() {
        return Ok(());
    }
    let mut excuses = Baseline::read(ledger)?.unwrap_or_default().accepted;
    for (covered, approval) in state
        .approved_files
        .iter()
        .filter(|it| it.1.retracted_at.is_none())
    {
        let keys = covered
            .tests
            .iter()
            .filter(|it| is_cheats_name(it))
            .filter_map(|it| it.rsplit("::").next());
        excuses.extend(keys.map(|it| (it.to_owned(), approval.origin.seq)));
    }
    for cheat in found {
        cheat.approval = excuses.get(cheat.key()).copied();
    }
    Ok(())
}
