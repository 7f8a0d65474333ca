//! Vitest, Mocha and node:test, through a reporter each.

use super::session::{Session, conclude, pass, prepend, variable};
use super::{Results, events, titles};
use crate::process::{Failure, Launch};

pub(super) fn vitest(session: &Session) -> Result<Results, Failure> {
    let reporter = install(session, "vitest.mjs", include_str!("plugins/vitest.mjs"))?;
    let mut launch = session.launch();
    pass(&mut launch, &["--run", &format!("--reporter={reporter}")]);
    run(session, &launch)
}

pub(super) fn mocha(session: &Session) -> Result<Results, Failure> {
    let plugin = install(session, "mocha.cjs", include_str!("plugins/mocha.cjs"))?;
    let mut launch = session.launch();
    pass(&mut launch, &["--require", &plugin]);
    run(session, &launch)
}

/// Node takes no option after a file's name, so ours go through the environment.
pub(super) fn node(session: &Session) -> Result<Results, Failure> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let reporter = install(session, "node.cjs", include_str!("plugins/node.cjs"))?;
    let reporter = if cfg!(windows) {
        format!("file:///{reporter}")
    } else {
        reporter
    };
    let preload = session.write("node_file.cjs", include_str!("plugins/node_file.cjs"))?;
    let options = format!(
        "--require={} --test-reporter={} --test-reporter-destination=stdout",
        quoted(&preload),
        quoted(&reporter)
    );
    let mut launch = session.launch();
    launch.args.retain(|it| it != "--test-update-snapshots");
    let given = launch.args.join(" ") + &variable(&launch, "NODE_OPTIONS").unwrap_or_default();
    // A lone reporter needs no destination. Beside ours, it does.
    let lacks_destination =
        given.contains("--test-reporter") && !given.contains("--test-reporter-destination");
    let attempt = |adds_destination: bool| {
        let mut launch = launch.clone();
        let extra = if adds_destination {
            " --test-reporter-destination=stdout"
        } else {
            ""
        };
        prepend(
            &mut launch,
            "NODE_OPTIONS",
            &format!("{options}{extra}"),
            " ",
        );
        run(session, &launch)
    };
    match attempt(lacks_destination) {
        // The reporter is named inside a script.
        Err(Failure {
            detail: Some(said), ..
        }) if !lacks_destination && said.contains("must match the number of specified") => {
            attempt(true)
        }
        other => other,
    }
}

fn install(session: &Session, name: &str, content: &str) -> Result<String, Failure> {
    session.write("events.cjs", include_str!("plugins/events.cjs"))?;
    session.write(name, content)
}

fn run(session: &Session, launch: &Launch) -> Result<Results, Failure> {
    let (finished, cases) = events::collect(session, launch)?;
    conclude(&finished, cases.map(|it| titles::results(session, it)), &[])
}
