//! The options of `#[gdextest::test(..)]`.

use std::collections::HashSet;

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{format_ident, quote};
use venial::Error;

use crate::tokens::{is_punct, is_word, items, plain};

const ACCEPTED: &str = "tags(a, b), timeout = \"5s\", should_panic [= \"text\"], ignore [= \"reason\"], \
                        cases(name(arguments), ..), real_time, alone, isolate, isolate(suite), allow(errors, panics, leaks)";

#[derive(Default)]
pub struct Options {
    tags: Vec<String>,
    timeout_ms: u64,
    should_panic: Option<Literal>,
    ignore_reason: Option<Literal>,
    /// Names of the ABI's flags.
    flags: Vec<Ident>,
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
                return Err(Error::new_at_span(span, format!("`{key}` is given twice")));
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
                    options.flags.push(format_ident!("IGNORE"));
                }
                ("real_time" | "alone" | "isolate", []) => {
                    options.flags.push(format_ident!("{}", key.to_uppercase()))
                }
                ("isolate", [TokenTree::Group(what)]) if what.stream().to_string() == "suite" => {
                    options.flags.push(format_ident!("ISOLATE_SUITE"))
                }
                ("allow", [TokenTree::Group(list)]) => {
                    for item in items(list.stream()) {
                        options.flags.push(allowance(&item)?);
                    }
                }
                ("cases", [TokenTree::Group(list)]) if !list.stream().is_empty() => {
                    options.cases = cases(list.stream())?;
                }
                _ => {
                    return Err(Error::new_at_span(
                        span,
                        format!("cannot read `{key}` here; the options are: {ACCEPTED}"),
                    ));
                }
            }
        }
        Ok(options)
    }

    /// The fields of the SDK's `Options`, other than the name.
    pub fn fields(&self, is_async: bool) -> TokenStream {
        let mut tags = self.tags.clone();
        if is_async && !tags.iter().any(|tag| tag == "async") {
            tags.push("async".to_owned());
        } else if tags.is_empty() {
            tags.push("unit".to_owned());
        }
        let tags = tags.join(",");
        let (timeout_ms, flags) = (self.timeout_ms, &self.flags);
        let ignore_reason = self.ignore_reason.clone().unwrap_or(Literal::string(""));
        let should_panic = match &self.should_panic {
            Some(text) => quote!(Some(#text)),
            None => quote!(None),
        };
        quote! {
            tags: #tags,
            timeout_ms: #timeout_ms,
            flags: 0 #(| ::gdextest::__private::flag::#flags)*,
            ignore_reason: #ignore_reason,
            should_panic: ::core::option::Option::#should_panic
        }
    }
}

fn tag(item: &[TokenTree]) -> Result<String, Error> {
    let text = plain(&item[0]).trim_matches('"').to_owned();
    let is_valid = |character: char| character.is_alphanumeric() || "_-:.".contains(character);
    if item.len() == 1 && !text.is_empty() && text.chars().all(is_valid) {
        return Ok(text);
    }
    Err(Error::new_at_span(
        item[0].span(),
        "a tag is one word, or a string of letters, digits and `_-:.`",
    ))
}

fn allowance(item: &[TokenTree]) -> Result<Ident, Error> {
    match item {
        [word]
            if ["errors", "panics", "leaks"]
                .iter()
                .any(|known| is_word(word, known)) =>
        {
            Ok(format_ident!("ALLOW_{}", word.to_string().to_uppercase()))
        }
        _ => Err(Error::new_at_span(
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
            Error::new_at_span(
                value.span(),
                "a timeout is 1 ms or more, as in \"500ms\", \"5s\" or \"2m\"",
            )
        })
}

/// Reads nothing, `= "text"` or `(expected = "text")`.
fn optional_text(rest: &[TokenTree]) -> Result<Literal, Error> {
    match rest {
        [] => Ok(Literal::string("")),
        [equals, TokenTree::Literal(text)]
            if is_punct(equals, '=') && text.to_string().starts_with(['"', 'r']) =>
        {
            Ok(text.clone())
        }
        [first, ..] => {
            if let [TokenTree::Group(group)] = rest
                && let [item] = &items(group.stream())[..]
                && item.len() == 3
                && is_word(&item[0], "expected")
            {
                return optional_text(&item[1..]);
            }
            Err(Error::new_at_span(
                first.span(),
                "expected `= \"text\"` or nothing",
            ))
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
                return Err(Error::new_at_span(
                    item[0].span(),
                    "a case is `name(arguments)` or `(arguments)`",
                ));
            }
        };
        if !labels.insert(label.clone()) {
            return Err(Error::new_at_span(
                item[0].span(),
                format!("two cases are named `{label}`"),
            ));
        }
        cases.push(Case { label, arguments });
    }
    Ok(cases)
}
