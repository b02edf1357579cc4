//! The extents in Rust and C++, where each ends with a semicolon or with its body's closing brace.

use super::tokens::{Token, is_in_word};
use super::{Extent, Language};

pub fn extents(tokens: &[Token], language: Language) -> Vec<Extent> {
    let mut extents = Vec::new();
    // Those whose body has not closed yet, as indices.
    let mut open: Vec<usize> = Vec::new();
    // Where the head that is being read began, and how deep in its brackets this token is.
    let (mut start, mut depth) = (0, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let head = &tokens[start..=at];
        if depth > 0 || !ends(head, tokens.get(at + 1), language) {
            continue;
        }
        if token.text == "{" {
            open.push(extents.len());
        }
        extents.push(Extent {
            first: head[0].first_line,
            end_of_head: token.line,
            last: token.line,
        });
        if token.text == "}"
            && let Some(closed) = open.pop()
        {
            extents[closed].last = token.line;
        }
        start = at + 1;
    }
    extents
}

fn ends(head: &[Token], next: Option<&Token>, language: Language) -> bool {
    let texts = |at: usize| head.get(at).map_or("", |token| token.text);
    match texts(head.len() - 1) {
        ";" | "{" | "}" => true,
        // An attribute that begins with `#!` belongs to the module.
        "]" => texts(0) == "#" && texts(1) == "!",
        // A macro that makes whole tests needs no semicolon after it.
        ")" if language == Language::Cpp => {
            let is_macro = texts(1) == "(" && !texts(0).contains(char::is_lowercase);
            is_macro && next.is_none_or(|next| next.text.starts_with(is_in_word))
        }
        _ => false,
    }
}
