//! Small helpers over token streams.

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

pub struct Error {
    span: Span,
    message: String,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
        }
    }

    pub fn into_tokens(self) -> TokenStream {
        let message = TokenTree::from(Literal::string(&self.message));
        code("::core::compile_error!")
            .into_iter()
            .chain([group(Delimiter::Brace, message.into())])
            .map(|mut token| {
                token.set_span(self.span);
                token
            })
            .collect()
    }
}

pub fn code(text: &str) -> TokenStream {
    text.parse().expect("the macro's own code is valid")
}

pub fn group(delimiter: Delimiter, inside: TokenStream) -> TokenTree {
    Group::new(delimiter, inside).into()
}

/// Opens the invisible groups in which `macro_rules!` passes its fragments on.
pub fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    stream
        .into_iter()
        .flat_map(|token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flatten(group.stream())
            }
            token => vec![token],
        })
        .collect()
}

/// The non-empty items of a comma-separated list.
pub fn items(stream: TokenStream) -> Vec<Vec<TokenTree>> {
    flatten(stream)
        .split(|token| is_punct(token, ','))
        .filter(|item| !item.is_empty())
        .map(<[TokenTree]>::to_vec)
        .collect()
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}

/// A name without its `r#`.
pub fn plain(name: &impl ToString) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}
