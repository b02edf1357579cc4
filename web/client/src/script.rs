//! Commands for `playwright-cli run-code`. They hold the JS helpers' own code, and users' text only as JSON.

use serde_json::{Value, json};

use crate::Result;
use crate::arguments::{Arguments, Command, usage};
use crate::output::Output;

pub const READER: &str = include_str!("../../js/src/reader.js");
const DRIVER: &str = include_str!("../../js/src/driver.js");
/// How long a script waits for its element to be actionable.
const ELEMENT_TIMEOUT_MS: u32 = 5000;

/// The one function that a module exports, as an expression, without the lines that are comments.
pub fn function_source(module: &str) -> String {
    let is_comment = |line: &str| {
        let is_whole = line.starts_with("/**") && (line.ends_with("*/") || !line.contains("*/"));
        is_whole || line.starts_with("//") || line.starts_with('*')
    };
    let function = module
        .split_once("export ")
        .map_or(module, |(_, function)| function);
    let code = function
        .lines()
        .filter(|line| !line.is_empty() && !is_comment(line.trim()));
    code.collect::<Vec<_>>().join("\n")
}

fn command(action: &Value) -> String {
    let (reader, driver) = (function_source(READER), function_source(DRIVER));
    let code = format!(
        r#"async page => {{
const action = {action};
{reader}
{driver}
try {{
  const {{ attempt, event }} = await gameDriver(page, gameReader, "gd-playwright").act(action);
  return {{ action: action.drag ? "drag" : "click", key: action.key, attempt, event }};
}} catch (error) {{
  throw new Error("gd-playwright action failed: " + error.message);
}}
}}"#
    );
    format!("playwright-cli run-code '{}'", code.replace('\'', r"'\''"))
}

fn positive(arguments: &Arguments, name: &str, default: i64) -> Result<i64> {
    Ok(arguments
        .number(name)?
        .filter(|&number| number > 0)
        .unwrap_or(default))
}

fn point(text: &str) -> Option<Value> {
    let number = |part: &str| {
        part.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    let (x, y) = text.split_once(',')?;
    Some(json!({ "x": number(x)?, "y": number(y)? }))
}

fn drag(arguments: &Arguments) -> Result<Value> {
    let steps = positive(arguments, "steps", 6)?;
    match (arguments.text("to"), arguments.text("to-key")) {
        (None, None) => usage("drag requires --to x,y or --to-key key"),
        (Some(_), Some(_)) => usage("use either --to or --to-key, not both"),
        (None, Some(key)) => Ok(json!({ "toKey": key, "steps": steps })),
        (Some(to), None) => match point(to) {
            Some(to) => Ok(json!({ "to": to, "steps": steps })),
            None => usage(format!("--to needs two numbers as x,y, not \"{to}\"")),
        },
    }
}

fn describe(arguments: &Arguments, key: &str) -> Result<Value> {
    let retries: i64 = arguments.number("retries")?.unwrap_or(0);
    let timeout = positive(arguments, "timeout", 1000)?;
    let confirm = match arguments.text("expect-event") {
        _ if retries < 0 => return usage("--retries must not be negative"),
        Some(name) => {
            json!({ "query": arguments.query(Some(name))?, "timeoutMs": timeout, "afterRelease": true })
        }
        None if arguments.text("filter").is_some() => {
            return usage("--filter requires --expect-event");
        }
        None if retries > 0 => return usage("--retries requires --expect-event"),
        None => Value::Null,
    };
    let mut action = json!({
        "key": key,
        "force": arguments.is_set("force"),
        "timeoutMs": ELEMENT_TIMEOUT_MS,
        "confirm": confirm,
        "retries": retries,
        "retryDelayMs": positive(arguments, "retry-delay", 50)?,
    });
    if arguments.command == Command::Drag {
        action["drag"] = drag(arguments)?;
    }
    Ok(action)
}

pub fn action(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let script = command(&describe(arguments, &arguments.operands[0])?);
    out.either(&json!({ "script": script }), &script)
}

/// Joined by `&&`, so that the shell's exit code tells of a failure in any of them.
pub fn clicks(arguments: &Arguments, out: &mut Output) -> Result<()> {
    let scripts = arguments
        .operands
        .iter()
        .map(|key| Ok(command(&describe(arguments, key)?)));
    out.line(scripts.collect::<Result<Vec<_>>>()?.join(" &&\n"))
}
