//! What the macros need to know of a function.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use venial::{Attribute, Error, FnParam, Function, Item};

use crate::tokens::{flatten, is_punct, is_word, items, plain};

pub struct Signature {
    pub name: Ident,
    pub is_async: bool,
    pub takes_context: bool,
    pub first_case_parameter: Option<Span>,
}

impl Signature {
    pub fn parse(item: TokenStream) -> Result<Self, Error> {
        let function = parse_head(item)?;
        function
            .attributes
            .iter()
            .try_for_each(refuse_std_attribute)?;
        let parameters = function.params.items().map(|parameter| match parameter {
            FnParam::Typed(typed) => Ok(typed),
            FnParam::Receiver(receiver) => Err(Error::new_at_span(
                receiver.tk_self.span(),
                "a test or hook is a free function, with no `self`",
            )),
        });
        let parameters: Vec<_> = parameters.collect::<Result<_, _>>()?;
        let context = parameters
            .first()
            .filter(|first| (first.ty.tokens.iter()).any(|token| is_word(token, "TestContext")));
        if let Some(context) = context
            && !context.ty.tokens.iter().any(|token| is_punct(token, '&'))
        {
            return Err(Error::new_at_span(
                context.name.span(),
                "take the context by reference: `ctx: &TestContext`",
            ));
        }
        Ok(Self {
            name: function.name,
            is_async: function.qualifiers.tk_async.is_some(),
            takes_context: context.is_some(),
            first_case_parameter: parameters
                .get(usize::from(context.is_some()))
                .map(|parameter| parameter.name.span()),
        })
    }

    pub fn plain_name(&self) -> String {
        plain(&self.name)
    }
}

/// venial panics on some generics and on some other kinds of item, so it is given only a plain function,
/// and that only as far as its parameters.
fn parse_head(item: TokenStream) -> Result<Function, Error> {
    let not_a_function = || Error::new("this attribute belongs on a function");
    let mut tokens = flatten(item);
    let keyword = tokens
        .windows(3)
        .position(|next| is_word(&next[0], "fn") && matches!(next[1], TokenTree::Ident(_)))
        .ok_or_else(not_a_function)?;
    tokens.truncate(keyword + 3);
    if let TokenTree::Punct(bracket) = &tokens[keyword + 2] {
        return Err(Error::new_at_span(
            bracket.span(),
            "a test or hook cannot be generic",
        ));
    }
    let head = tokens.into_iter().map(simplify);
    let head = quote!(#(#head)* {});
    // An editor also expands a signature that is half typed, and has no completion in it after a panic.
    let item = catch_unwind(AssertUnwindSafe(|| venial::parse_item(head)));
    match item.map_err(|_| Error::new("cannot read this function's signature"))?? {
        Item::Function(function) => Ok(function),
        _ => Err(not_a_function()),
    }
}

/// venial panics on an attribute that `macro_rules!` passed on, and on a parameter that is a pattern.
fn simplify(token: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = &token else {
        return token;
    };
    let inside = match group.delimiter() {
        Delimiter::Bracket => flatten(group.stream()).into_iter().collect(),
        Delimiter::Parenthesis => {
            let parameters = items(group.stream()).into_iter().map(without_pattern);
            quote!(#(#parameters),*)
        }
        _ => return token,
    };
    let mut simple = Group::new(group.delimiter(), inside);
    simple.set_span(group.span());
    simple.into()
}

/// Turns `pattern: Type` into `_: Type`, and `self: Type` into `self`.
fn without_pattern(parameter: Vec<TokenTree>) -> TokenStream {
    let starts_path_separator = |index: usize| {
        matches!(&parameter[index..], [TokenTree::Punct(first), second, ..]
            if first.as_char() == ':' && first.spacing() == Spacing::Joint && is_punct(second, ':'))
    };
    let colon = (1..parameter.len()).find(|&index| {
        is_punct(&parameter[index], ':')
            && !starts_path_separator(index)
            && !starts_path_separator(index - 1)
    });
    match colon.map(|colon| parameter.split_at(colon)) {
        Some(([.., receiver], _)) if is_word(receiver, "self") => quote!(#receiver),
        Some(([first, ..], rest)) => quote_spanned!(first.span()=> _ #(#rest)*),
        _ => quote!(#(#parameter)*),
    }
}

/// The compiler would accept these and do nothing with them.
fn refuse_std_attribute(attribute: &Attribute) -> Result<(), Error> {
    let name = attribute.get_single_path_segment().map(Ident::to_string);
    let message = match name.as_deref() {
        Some(name @ ("should_panic" | "ignore")) => {
            format!("write this as an option: `#[gdextest::test({name})]`")
        }
        Some("test") => "an engine test cannot also be a `#[test]`".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::new_at_span(attribute.tk_brackets.span, message))
}
