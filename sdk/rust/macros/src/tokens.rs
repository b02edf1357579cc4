//! Small helpers over token streams.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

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
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// A name without its `r#`.
pub fn plain(name: &impl ToString) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}
