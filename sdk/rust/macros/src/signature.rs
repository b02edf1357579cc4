//! What the macros need to know of a function.

use proc_macro::{Delimiter, Ident, Span, TokenStream, TokenTree};

use crate::tokens::{Error, flatten, is_punct, is_word, items, plain};

pub struct Signature {
    pub name: Ident,
    pub is_async: bool,
    pub takes_context: bool,
    pub first_case_parameter: Option<Span>,
}

impl Signature {
    pub fn parse(function: TokenStream) -> Result<Self, Error> {
        let tokens = flatten(function);
        let not_a_function =
            || Error::new(Span::call_site(), "this attribute belongs on a function");
        let keyword = tokens
            .iter()
            .position(|token| is_word(token, "fn"))
            .ok_or_else(not_a_function)?;
        let (qualifiers, [_, TokenTree::Ident(name), after_name, ..]) = tokens.split_at(keyword)
        else {
            return Err(not_a_function());
        };
        qualifiers.iter().try_for_each(refuse_std_attribute)?;
        let parameters = match after_name {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
                items(group.stream())
            }
            other => return Err(Error::new(other.span(), "a test or hook cannot be generic")),
        };
        if let Some(receiver) = parameters
            .iter()
            .flatten()
            .find(|token| is_word(token, "self"))
        {
            return Err(Error::new(
                receiver.span(),
                "a test or hook is a free function, with no `self`",
            ));
        }
        let context = parameters
            .first()
            .filter(|first| first.iter().any(|token| is_word(token, "TestContext")));
        if let Some(context) =
            context.filter(|context| !context.iter().any(|token| is_punct(token, '&')))
        {
            return Err(Error::new(
                context[0].span(),
                "take the context by reference: `ctx: &TestContext`",
            ));
        }
        Ok(Self {
            name: name.clone(),
            is_async: qualifiers.iter().any(|token| is_word(token, "async")),
            takes_context: context.is_some(),
            first_case_parameter: parameters
                .get(usize::from(context.is_some()))
                .map(|tokens| tokens[0].span()),
        })
    }

    pub fn plain_name(&self) -> String {
        plain(&self.name)
    }
}

/// The compiler would accept these and do nothing with them.
fn refuse_std_attribute(token: &TokenTree) -> Result<(), Error> {
    let TokenTree::Group(attribute) = token else {
        return Ok(());
    };
    match attribute
        .stream()
        .into_iter()
        .next()
        .map(|name| name.to_string())
        .as_deref()
    {
        Some(name @ ("should_panic" | "ignore")) => Err(Error::new(
            attribute.span(),
            format!("write this as an option: `#[gdextest::test({name})]`"),
        )),
        Some("test") => Err(Error::new(
            attribute.span(),
            "an engine test cannot also be a `#[test]`",
        )),
        _ => Ok(()),
    }
}
