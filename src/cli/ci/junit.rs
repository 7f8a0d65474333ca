//! Cases as a JUnit XML document.

use std::io;

use git_meta_ledger::text::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Case, Standing};
use crate::cli::Ui;

type Xml = Writer<Vec<u8>>;

pub(super) fn print(suite: &str, cases: &[Case], ui: &mut Ui) -> anyhow::Result<()> {
    let count = |standing| cases.iter().filter(|it| it.standing == standing).count();
    let totals = [
        ("name", format!("git meta {suite}")),
        ("tests", cases.len().to_string()),
        ("failures", count(Standing::Failed).to_string()),
        ("errors", count(Standing::NotChecked).to_string()),
        (
            "skipped",
            (count(Standing::Excused) + count(Standing::Skipped)).to_string(),
        ),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let write_suite = |xml: &mut Xml| {
        xml.create_element("testsuite")
            .with_attributes(totals())
            .write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(case, xml)))
            .map(drop)
    };
    xml.create_element("testsuites")
        .with_attributes(totals())
        .write_inner_content(write_suite)?;
    for line in String::from_utf8(xml.into_inner())?.lines() {
        ui.line(line);
    }
    Ok(())
}

fn write_case(case: &Case, xml: &mut Xml) -> io::Result<()> {
    let attributes = [
        ("classname", Some(case.class.to_owned())),
        ("name", Some(plain(&case.name))),
        ("file", case.file.as_deref().map(plain)),
        ("line", case.line.map(|line| line.to_string())),
    ];
    let attributes = attributes.iter();
    xml.create_element("testcase")
        .with_attributes(attributes.filter_map(|(key, value)| Some((*key, value.as_deref()?))))
        .write_inner_content(|xml| write_result(case, xml))
        .map(drop)
}

fn write_result(case: &Case, xml: &mut Xml) -> io::Result<()> {
    let lines: Vec<_> = case.lines.iter().map(|line| plain(line)).collect();
    let message = lines.first().map(|line| ("message", line.trim_start()));
    let (element, message) = match case.standing {
        Standing::Passed => ("system-out", None),
        Standing::Failed => ("failure", message),
        Standing::NotChecked => ("error", message),
        Standing::Excused | Standing::Skipped => ("skipped", message),
    };
    xml.create_element(element)
        .with_attributes(message)
        .write_text_content(BytesText::new(&lines.join("\n")))
        .map(drop)
}

/// XML 1.0 has no way to write most control characters, nor these two.
fn plain(text: &str) -> String {
    printable(text)
        .replace('\u{fffe}', r"\ufffe")
        .replace('\u{ffff}', r"\uffff")
}
