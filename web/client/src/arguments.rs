//! The command line of gd-playwright. Its flags go anywhere, also before the command that they
//! belong to, which is why clap does not read it.

use std::str::FromStr;

use serde::Serialize;

use crate::output::notice;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Help,
    Version,
    BuildInfo,
    Get,
    List,
    Status,
    State,
    Events,
    Wait,
    Watch,
    Click,
    Drag,
}

const SWITCHES: &str =
    "json force script visible include-past after-input quiet help version build-info";
const EVERYWHERE: &str = "cdp port help version build-info";
const ACTION: &str = "force expect-event filter timeout retries retry-delay";
/// Each command's name, what must follow it, and its own flags.
const COMMANDS: [(Command, &str, &str, &[&str]); 9] = [
    (Command::Get, "get", "KEY...", &["force script json"]),
    (Command::List, "list", "", &["visible filter json"]),
    (Command::Status, "status", "", &[]),
    (Command::State, "state", "", &[]),
    (Command::Events, "events", "", &["last name since filter"]),
    (
        Command::Wait,
        "wait",
        "EVENT",
        &["timeout include-past after-input since filter"],
    ),
    (Command::Watch, "watch", "", &["name filter quiet"]),
    (Command::Click, "script click", "KEY", &[ACTION]),
    (
        Command::Drag,
        "script drag",
        "KEY",
        &[ACTION, "to to-key steps"],
    ),
];

#[derive(Debug, PartialEq)]
pub struct Arguments {
    pub command: Command,
    pub operands: Vec<String>,
    flags: Vec<(String, String)>,
}

/// Which events count, as the page's `matches` takes it.
#[derive(Debug, Serialize)]
pub struct Query {
    pub name: Option<String>,
    filters: Vec<(String, String)>,
    since: Option<f64>,
}

pub fn usage<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Usage(message.into()))
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn is_own(own: &[&str], name: &str) -> bool {
    own.iter().any(|list| lists(list, name))
}

fn truth(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "t" => Some(true),
        "false" | "0" | "f" => Some(false),
        _ => None,
    }
}

/// Known before parsing, so that a usage error is JSON too.
pub fn wants_json(words: &[String]) -> bool {
    let mut flags = words.iter().take_while(|word| *word != "--");
    flags.any(|word| word == "--json" || word.strip_prefix("--json=").and_then(truth) == Some(true))
}

impl Arguments {
    pub fn parse(words: &[String]) -> Result<Self> {
        let has_leading_json = words.first().is_some_and(|word| word == "--json");
        let mut arguments = Self::split(&words[usize::from(has_leading_json)..])?;
        let about = [
            ("help", Command::Help),
            ("version", Command::Version),
            ("build-info", Command::BuildInfo),
        ];
        if let Some((_, command)) = about.into_iter().find(|(flag, _)| arguments.is_set(flag)) {
            return Ok(Self {
                command,
                ..arguments
            });
        }
        let given = match arguments.operands.first().map(String::as_str) {
            None | Some("help") => return Ok(arguments),
            Some("script") => arguments.operands.len().min(2),
            Some(_) => 1,
        };
        let given = arguments
            .operands
            .drain(..given)
            .collect::<Vec<_>>()
            .join(" ");
        let Some((command, name, operands, own)) =
            COMMANDS.into_iter().find(|known| known.1 == given)
        else {
            let names = COMMANDS.map(|known| known.1).join(", ");
            return usage(format!("unknown command \"{given}\"; there are {names}"));
        };
        if command == Command::Watch && wants_json(words) {
            return usage("watch prints a stream, and does not support --json");
        }
        let is_foreign =
            |flag: &&(String, String)| !lists(EVERYWHERE, &flag.0) && !is_own(own, &flag.0);
        match arguments.flags.iter().find(is_foreign) {
            Some((flag, _)) if flag == "json" => {
                return usage(format!("for {name}, --json must be the first argument"));
            }
            Some((flag, _)) => return usage(format!("{name} has no flag --{flag}")),
            None => {}
        }
        match (operands, arguments.operands.len()) {
            ("", 0) | ("KEY" | "EVENT", 1) | ("KEY...", 1..) => Ok(Self {
                command,
                ..arguments
            }),
            ("", _) => usage(format!("{name} takes no argument")),
            _ => usage(format!("expected: {name} {operands}")),
        }
    }

    fn split(words: &[String]) -> Result<Self> {
        let (mut operands, mut flags) = (Vec::new(), Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let word = if word == "-h" { "--help" } else { word };
            let Some(flag) = word.strip_prefix("--") else {
                operands.push(word.to_owned());
                continue;
            };
            if flag.is_empty() {
                operands.extend(words.by_ref().cloned());
                break;
            }
            let (name, value) = flag
                .split_once('=')
                .map_or((flag, None), |(name, value)| (name, Some(value)));
            let value = if lists(SWITCHES, name) {
                let value = value.unwrap_or("true");
                truth(value).map(|_| value).ok_or("true or false")
            } else if lists(EVERYWHERE, name) || COMMANDS.iter().any(|known| is_own(known.3, name))
            {
                value
                    .or_else(|| words.next().map(String::as_str))
                    .ok_or("a value")
            } else {
                return usage(format!("unknown flag --{name}"));
            };
            let value = value.or_else(|wanted| usage(format!("--{name} needs {wanted}")))?;
            flags.push((name.to_owned(), value.to_owned()));
        }
        Ok(Self {
            command: Command::Help,
            operands,
            flags,
        })
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.flags
            .iter()
            .filter(move |flag| flag.0 == name)
            .map(|flag| flag.1.as_str())
    }

    /// The last one given. An empty value is none.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.all(name).last().filter(|text| !text.is_empty())
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.text(name).and_then(truth) == Some(true)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let read = |text: &str| {
            text.trim()
                .parse()
                .or_else(|_| usage(format!("invalid number for --{name}: \"{text}\"")))
        };
        self.text(name).map(read).transpose()
    }

    pub fn query(&self, name: Option<&str>) -> Result<Query> {
        let split = |filter: &str| {
            let pair = filter
                .split_once('=')
                .map(|(key, value)| (key.to_owned(), value.to_owned()));
            if pair.is_none() {
                notice(format_args!(
                    "warning: --filter \"{filter}\" has no `=`, and is ignored"
                ));
            }
            pair
        };
        let since = self.number::<f64>("since")?;
        if since.is_some_and(|since| !since.is_finite()) {
            return usage("--since needs a finite number");
        }
        Ok(Query {
            name: name.map(str::to_owned),
            filters: self.all("filter").filter_map(split).collect(),
            since,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(words: &[&str]) -> Result<Arguments> {
        Arguments::parse(
            &words
                .iter()
                .map(|&word| word.to_owned())
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn flags_go_anywhere_in_either_form() {
        let arguments = parse(&[
            "--port",
            "9",
            "--force=t",
            "get",
            "a",
            "--script=0",
            "--",
            "--b",
        ])
        .unwrap();
        assert_eq!(arguments.command, Command::Get);
        assert_eq!(arguments.operands, ["a", "--b"]);
        assert_eq!(arguments.number("port").unwrap(), Some(9));
        assert!(arguments.is_set("force") && !arguments.is_set("script"));
    }

    #[test]
    fn each_mistake_is_named() {
        for (line, message) in [
            ("list --force", "list has no flag --force"),
            ("list --colour", "unknown flag --colour"),
            ("status --json", "must be the first argument"),
            ("--json watch", "does not support --json"),
            ("get a --force=maybe", "--force needs true or false"),
            ("wait a --timeout", "--timeout needs a value"),
            ("wait a b", "expected: wait EVENT"),
            ("get", "expected: get KEY..."),
            ("state a", "takes no argument"),
            ("script hover a", "unknown command \"script hover\""),
            ("script click a --to 1,2", "script click has no flag --to"),
        ] {
            let error = parse(&line.split(' ').collect::<Vec<_>>())
                .unwrap_err()
                .to_string();
            assert!(error.contains(message), "{line}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_as_an_operand_and_as_a_filter(event in ".*", key in "[^=]*", value in ".*") {
            let filter = format!("{key}={value}");
            let apart = parse(&["--filter", &filter, "wait", "--", &event]).unwrap();
            prop_assert_eq!(&apart, &parse(&["wait", &format!("--filter={filter}"), "--", &event]).unwrap());
            prop_assert_eq!(&apart.operands, &[event]);
            prop_assert_eq!(apart.query(None).unwrap().filters, [(key, value)]);
        }

        #[test]
        fn any_words_give_a_command_or_a_usage_error(words in prop::collection::vec("get|script|drag|--|--json|--to|--force=.?|.{0,4}", 0..6)) {
            prop_assert!(matches!(Arguments::parse(&words), Ok(_) | Err(Error::Usage(_))));
        }
    }
}
