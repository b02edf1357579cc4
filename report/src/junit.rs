//! JUnit XML, in the shape that the C++ gdextest wrote, with each test's file, line, output and
//! attachments added.

use std::io;

use gdextest_protocol::failure::Failure;
use gdextest_protocol::results::{Results, Status, TestResult};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::attachments::{attachment_line, printed};

type Xml = Writer<Vec<u8>>;

/// `way_to_root` goes before each attachment's path. It is empty, or ends with a slash.
pub fn junit(results: &Results, way_to_root: &str) -> io::Result<Vec<u8>> {
    let numbers = [
        results.results.len(),
        results.totals.fail,
        results.totals.skip,
    ]
    .map(|number| number.to_string());
    let counts = || {
        ["tests", "failures", "skipped"]
            .into_iter()
            .zip(numbers.iter().map(String::as_str))
    };
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attributes(counts())
        .write_inner_content(|xml| {
            let suite = xml
                .create_element("testsuite")
                .with_attribute(("name", "gdextest"))
                .with_attributes(counts());
            suite
                .write_inner_content(|xml| {
                    results
                        .results
                        .iter()
                        .try_for_each(|result| case(xml, result, way_to_root))
                })
                .map(drop)
        })?;
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

/// XML has no way to write these characters, not even escaped.
fn legal(text: &str) -> String {
    text.replace(|character| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

fn case(xml: &mut Xml, result: &TestResult, way_to_root: &str) -> io::Result<()> {
    let time = format!(
        "{}.{:03}",
        result.duration_ms / 1000,
        result.duration_ms % 1000
    );
    let mut attributes = vec![
        ("classname", legal(&result.suite)),
        ("name", legal(&result.name)),
        ("time", time),
    ];
    if !result.file.is_empty() {
        attributes.extend([
            ("file", legal(&result.file)),
            ("line", result.line.to_string()),
        ]);
    }
    let element = xml
        .create_element("testcase")
        .with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())));
    if result.status == Status::Pass
        && result.output.is_empty()
        && result.warnings.is_empty()
        && result.attachments.is_empty()
        && !result.flaky
    {
        return element.write_empty().map(drop);
    }
    let attached: Vec<String> = (result.attachments.iter())
        .map(|file| format!("{way_to_root}{}", file.path))
        .collect();
    element
        .write_inner_content(|xml| {
            properties(xml, &attached)?;
            match result.status {
                Status::Pass if result.flaky => with_message(
                    xml,
                    "flakyFailure",
                    &format!("passed after {} retries", result.retries),
                )?,
                Status::Pass => {}
                Status::Skipped => with_message(xml, "skipped", &result.reason)?,
                _ if result.failures.is_empty() => with_message(xml, "failure", "test failed")?,
                _ => {
                    let (message, failures) = (joined(&result.failures), &result.failures);
                    let mut text = message.clone();
                    for failure in failures
                        .iter()
                        .filter(|failure| failure.trace.lines().next().is_some())
                    {
                        text += &format!("\n\n{}:", failure.place());
                        text.extend(failure.trace.lines().map(|line| format!("\n{line}")));
                    }
                    with_text(xml, "failure", &message, &text)?;
                }
            }
            for (name, text) in [
                ("system-out", &output(result, &attached)),
                ("system-err", &joined(&result.warnings)),
            ] {
                if !text.is_empty() {
                    xml.create_element(name)
                        .write_text_content(BytesText::new(&legal(text)))?;
                }
            }
            Ok(())
        })
        .map(drop)
}

fn properties(xml: &mut Xml, attached: &[String]) -> io::Result<()> {
    if attached.is_empty() {
        return Ok(());
    }
    let property = |xml: &mut Xml, path: &str| {
        xml.create_element("property")
            .with_attributes([("name", "attachment"), ("value", &legal(path))])
            .write_empty()
            .map(drop)
    };
    xml.create_element("properties")
        .write_inner_content(|xml| attached.iter().try_for_each(|path| property(xml, path)))
        .map(drop)
}

fn output(result: &TestResult, attached: &[String]) -> String {
    let mut output = printed(result).into_owned();
    if !attached.is_empty() && !output.is_empty() && !output.ends_with('\n') {
        output.push('\n');
    }
    output.extend(attached.iter().filter_map(|path| attachment_line(path)));
    output
}

fn with_message(xml: &mut Xml, name: &str, message: &str) -> io::Result<()> {
    with_text(xml, name, message, message)
}

fn with_text(xml: &mut Xml, name: &str, message: &str, text: &str) -> io::Result<()> {
    xml.create_element(name)
        .with_attribute(("message", legal(message).as_str()))
        .write_text_content(BytesText::new(&legal(text)))
        .map(drop)
}

fn joined(findings: &[Failure]) -> String {
    let describe = |finding: &Failure| match finding.file.as_str() {
        "" => finding.message.clone(),
        file => format!("{file}:{} {}", finding.line, finding.message),
    };
    findings.iter().map(describe).collect::<Vec<_>>().join("; ")
}
