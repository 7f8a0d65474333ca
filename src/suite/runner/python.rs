//! pytest and unittest, through a plugin each.

use super::events::{self, Cases};
use super::results::{Reach, Results};
use super::session::{Session, conclude, pass, prepend};
use crate::process::{Failure, Launch};

/// The exit code of both, when there is no test.
const NO_TESTS: i32 = 5;

pub(super) fn pytest(session: &Session) -> Result<Results, Failure> {
    session.write(
        "git_meta_pytest.py",
        include_str!("plugins/git_meta_pytest.py"),
    )?;
    let mut launch = session.launch();
    pass(&mut launch, &["-p", "git_meta_pytest"]);
    run(session, launch)
}

/// unittest has no plugins, but Python imports `sitecustomize` however it is started.
pub(super) fn unittest(session: &Session) -> Result<Results, Failure> {
    session.write(
        "git_meta_unittest.py",
        include_str!("plugins/git_meta_unittest.py"),
    )?;
    session.write("sitecustomize.py", include_str!("plugins/sitecustomize.py"))?;
    run(session, session.launch())
}

fn run(session: &Session, mut launch: Launch) -> Result<Results, Failure> {
    session.write(
        "git_meta_events.py",
        include_str!("plugins/git_meta_events.py"),
    )?;
    let separator = if cfg!(windows) { ";" } else { ":" };
    prepend(
        &mut launch,
        "PYTHONPATH",
        &session.file("").to_string_lossy(),
        separator,
    );
    let (finished, cases) = events::collect(session, &launch)?;
    conclude(&finished, cases.map(|it| results(session, it)), &[NO_TESTS])
}

fn results(session: &Session, cases: Cases) -> Results {
    let mut results = Results::default();
    for (verdict, case) in cases {
        let (path, name) = (session.name_of(&case.path), case.titles.join("::"));
        if name.is_empty() {
            results.add_whole(&path, Reach::All, verdict, &case.message);
            continue;
        }
        let row = results.add(
            &path,
            &name,
            &format!("{name}{}", case.suffix),
            verdict,
            &case.message,
        );
        for (file, name) in &case.origins {
            if let Some(file) = session.relative(file).filter(|it| *it != path) {
                results.assign(row, &file, name);
            }
        }
    }
    results
}
