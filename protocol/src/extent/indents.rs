//! The extents of a GDScript file's functions and inner classes.

use super::Extent;
use crate::outline::{Token, for_each_line};

/// Only one of these, or an annotation, ends a function. Any other line may be between its brackets,
/// where indentation means nothing.
const DECLARATIONS: [&str; 7] = ["func", "class", "static", "var", "const", "signal", "enum"];

pub fn extents(source: &str) -> Vec<Extent> {
    let lines: Vec<&str> = source.split('\n').collect();
    let text = |line: u32| lines[line as usize - 1];
    // The line and indentation of each declaration, and whether it has a body.
    let mut declarations = Vec::new();
    for_each_line(source, |line, indent, tokens| {
        let is_keyword = DECLARATIONS.map(Token::Word).contains(&tokens[0]);
        if is_keyword || text(line).trim_start().starts_with('@') {
            let has_body = |token: &Token| matches!(token, Token::Word("func" | "class"));
            declarations.push((line, indent, tokens.iter().any(has_body)));
        }
    });
    let mut extents = Vec::new();
    for (at, &(line, indent, has_body)) in declarations.iter().enumerate() {
        if !has_body {
            continue;
        }
        let is_preface = |line: &u32| {
            let code = text(*line).trim_start();
            let is_declaration = |word: &str| DECLARATIONS.contains(&word);
            text(*line).len() - code.len() <= indent
                && (code.starts_with('#')
                    || (code.starts_with('@') && !code.split_whitespace().any(is_declaration)))
        };
        let is_outside = |line: &u32| text(*line).trim().is_empty() || is_preface(line);
        let next = declarations[at + 1..].iter().find(|next| next.1 <= indent);
        let end = next.map_or(lines.len() as u32 + 1, |next| next.0);
        extents.push(Extent {
            first: (1..line)
                .rev()
                .take_while(is_preface)
                .last()
                .unwrap_or(line),
            end_of_head: line,
            last: (line..end).rfind(|line| !is_outside(line)).unwrap_or(line),
        });
    }
    extents
}
