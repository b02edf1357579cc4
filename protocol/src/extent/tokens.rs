//! Splits Rust or C++ into tokens, just well enough to know which brackets are code.

use super::Language;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// Where the comment right above it begins, or else its own line.
    pub first_line: u32,
}

/// Leaves out comments, and the lines of C++'s preprocessor.
pub fn read(source: &str, language: Language) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut rest, mut line, mut comment_line) = (source, 1, None);
    // A comment on the same line as code is about that code.
    let mut code_line = 0;
    while let Some(first) = rest.chars().next() {
        let text;
        (text, rest) = rest.split_at(length(rest, first, language));
        let breaks = text.matches('\n').count() as u32;
        let is_directive = first == '#' && language == Language::Cpp;
        if first.is_whitespace() {
            comment_line = comment_line.filter(|_| breaks < 2);
        } else if is_directive || text.starts_with("//!") {
            (comment_line, code_line) = (None, line + breaks);
        } else if text.starts_with("//") || text.starts_with("/*") {
            if code_line < line {
                comment_line.get_or_insert(line);
            }
        } else {
            code_line = line + breaks;
            let first_line = comment_line.take().unwrap_or(line);
            tokens.push(Token {
                text,
                line,
                first_line,
            });
        }
        line += breaks;
    }
    tokens
}

pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// In bytes, of the token, comment or space that begins here with `first`.
fn length(text: &str, first: char, language: Language) -> usize {
    let until = |ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    match first {
        '/' if text.starts_with("//") => until(|letter| letter == '\n'),
        '/' if text.starts_with("/*") => block_comment(text, language),
        '#' if language == Language::Cpp => directive(text),
        '"' => quoted(text),
        // In Rust, one quote also begins a lifetime or a label.
        '\'' if text[1..].starts_with('\\') || text.chars().nth(2) == Some('\'') => quoted(text),
        // C++ writes numbers such as 1'000.
        '0'..='9' => until(|letter| !is_in_word(letter) && letter != '\''),
        _ if first.is_whitespace() => until(|letter| !letter.is_whitespace()),
        _ if is_in_word(first) => {
            let (word, rest) = text.split_at(until(|letter| !is_in_word(letter)));
            word.len() + raw_string(word, rest, language).unwrap_or(0)
        }
        _ => first.len_utf8(),
    }
}

fn quoted(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// The length in `rest` of the raw string that `prefix` begins, if it begins one.
fn raw_string(prefix: &str, rest: &str, language: Language) -> Option<usize> {
    let (opening, closing) = match (language, prefix) {
        (Language::Rust, "r" | "br" | "cr") => {
            let hashes = rest.len() - rest.trim_start_matches('#').len();
            rest[hashes..].strip_prefix('"')?;
            (hashes + 1, format!("\"{}", &rest[..hashes]))
        }
        (Language::Cpp, "R" | "LR" | "uR" | "UR" | "u8R") => {
            let (mark, _) = rest.strip_prefix('"')?.split_once('(')?;
            (mark.len() + 2, format!("){mark}\""))
        }
        _ => return None,
    };
    Some(opening + rest[opening..].find(&closing)? + closing.len())
}

/// Those of Rust nest.
fn block_comment(text: &str, language: Language) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        (at, depth) = match &bytes[at..] {
            [b'*', b'/', ..] => (at + 2, depth - 1),
            [b'/', b'*', ..] if language == Language::Rust => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// It goes on after a backslash, and stops at a comment, which may have more lines.
fn directive(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if !line.trim_end().ends_with('\\') {
            let comment = line
                .rfind("/*")
                .filter(|&at| !line[at..].contains(['"', '>']));
            return length + comment.unwrap_or(line.trim_end().len());
        }
        length += line.len();
    }
    length
}
