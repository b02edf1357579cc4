//! The options of `#[gdextest::test(..)]`.

use std::collections::HashSet;

use proc_macro::{Literal, TokenStream, TokenTree};

use crate::tokens::{Error, is_punct, is_word, items, plain};

const ACCEPTED: &str = "tags(a, b), timeout = \"5s\", should_panic [= \"text\"], ignore [= \"reason\"], \
                        cases(name(arguments), ..), real_time, alone, allow(errors, panics, leaks)";

#[derive(Default)]
pub struct Options {
    tags: Vec<String>,
    timeout_ms: u64,
    /// String literals, as they were written.
    should_panic: Option<String>,
    ignore_reason: Option<String>,
    /// Names of the ABI's flags.
    flags: Vec<String>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub label: String,
    pub arguments: TokenStream,
}

impl Options {
    pub fn parse(stream: TokenStream) -> Result<Self, Error> {
        let mut options = Self::default();
        let mut seen = HashSet::new();
        for item in items(stream) {
            let (key, span) = (item[0].to_string(), item[0].span());
            if !seen.insert(key.clone()) {
                return Err(Error::new(span, format!("`{key}` is given twice")));
            }
            match (key.as_str(), &item[1..]) {
                ("tags", [TokenTree::Group(list)]) => {
                    options.tags = items(list.stream())
                        .iter()
                        .map(|item| tag(item))
                        .collect::<Result<_, _>>()?;
                }
                ("timeout", [equals, value]) if is_punct(equals, '=') => {
                    options.timeout_ms = milliseconds(value)?
                }
                ("should_panic", rest) => options.should_panic = Some(optional_text(rest)?),
                ("ignore", rest) => {
                    options.ignore_reason = Some(optional_text(rest)?);
                    options.flags.push("IGNORE".to_owned());
                }
                ("real_time" | "alone", []) => options.flags.push(key.to_uppercase()),
                ("allow", [TokenTree::Group(list)]) => {
                    for item in items(list.stream()) {
                        options.flags.push(allowance(&item)?);
                    }
                }
                ("cases", [TokenTree::Group(list)]) if !list.stream().is_empty() => {
                    options.cases = cases(list.stream())?;
                }
                _ => {
                    return Err(Error::new(
                        span,
                        format!("cannot read `{key}` here; the options are: {ACCEPTED}"),
                    ));
                }
            }
        }
        Ok(options)
    }

    /// The fields of the SDK's `Options`, other than the name.
    pub fn fields(&self, is_async: bool) -> String {
        let mut tags = self.tags.clone();
        if is_async && !tags.iter().any(|tag| tag == "async") {
            tags.push("async".to_owned());
        } else if tags.is_empty() {
            tags.push("unit".to_owned());
        }
        let flags: String = self
            .flags
            .iter()
            .map(|flag| format!(" | ::gdextest::__private::flag::{flag}"))
            .collect();
        format!(
            "tags: {}, timeout_ms: {}, flags: 0{flags}, ignore_reason: {}, should_panic: ::core::option::Option::{}",
            Literal::string(&tags.join(",")),
            self.timeout_ms,
            self.ignore_reason.as_deref().unwrap_or("\"\""),
            self.should_panic
                .as_ref()
                .map_or("None".to_owned(), |text| format!("Some({text})")),
        )
    }
}

fn tag(item: &[TokenTree]) -> Result<String, Error> {
    let text = plain(&item[0]).trim_matches('"').to_owned();
    let is_valid = |character: char| character.is_alphanumeric() || "_-:.".contains(character);
    if item.len() == 1 && !text.is_empty() && text.chars().all(is_valid) {
        return Ok(text);
    }
    Err(Error::new(
        item[0].span(),
        "a tag is one word, or a string of letters, digits and `_-:.`",
    ))
}

fn allowance(item: &[TokenTree]) -> Result<String, Error> {
    match item {
        [word]
            if ["errors", "panics", "leaks"]
                .iter()
                .any(|known| is_word(word, known)) =>
        {
            Ok(format!("ALLOW_{}", word.to_string().to_uppercase()))
        }
        _ => Err(Error::new(
            item[0].span(),
            "`allow` takes `errors`, `panics` and `leaks`",
        )),
    }
}

fn milliseconds(value: &TokenTree) -> Result<u64, Error> {
    let text = value.to_string();
    [("ms", 1.0), ("s", 1000.0), ("m", 60_000.0)]
        .into_iter()
        .find_map(|(unit, scale)| {
            let number: f64 = text
                .trim_matches('"')
                .strip_suffix(unit)?
                .trim()
                .parse()
                .ok()?;
            Some((number * scale).round())
        })
        .filter(|ms| (1.0..1e12).contains(ms))
        .map(|ms| ms as u64)
        .ok_or_else(|| {
            Error::new(
                value.span(),
                "a timeout is 1 ms or more, as in \"500ms\", \"5s\" or \"2m\"",
            )
        })
}

/// Reads nothing, `= "text"` or `(expected = "text")`.
fn optional_text(rest: &[TokenTree]) -> Result<String, Error> {
    match rest {
        [] => Ok("\"\"".to_owned()),
        [equals, TokenTree::Literal(text)]
            if is_punct(equals, '=') && text.to_string().starts_with(['"', 'r']) =>
        {
            Ok(text.to_string())
        }
        [first, ..] => {
            if let [TokenTree::Group(group)] = rest
                && let [item] = &items(group.stream())[..]
                && item.len() == 3
                && is_word(&item[0], "expected")
            {
                return optional_text(&item[1..]);
            }
            Err(Error::new(first.span(), "expected `= \"text\"` or nothing"))
        }
    }
}

fn cases(list: TokenStream) -> Result<Vec<Case>, Error> {
    let mut labels = HashSet::new();
    let mut cases = Vec::new();
    for (index, item) in items(list).iter().enumerate() {
        let (label, arguments) = match &item[..] {
            [TokenTree::Group(arguments)] => (index.to_string(), arguments.stream()),
            [TokenTree::Ident(label), TokenTree::Group(arguments)] => {
                (plain(label), arguments.stream())
            }
            _ => {
                return Err(Error::new(
                    item[0].span(),
                    "a case is `name(arguments)` or `(arguments)`",
                ));
            }
        };
        if !labels.insert(label.clone()) {
            return Err(Error::new(
                item[0].span(),
                format!("two cases are named `{label}`"),
            ));
        }
        cases.push(Case { label, arguments });
    }
    Ok(cases)
}
