//! What a GDScript file declares, read from its text. It works on scripts that do not parse, and
//! gives lines, which the engine does not tell.

/// A script, or one of its inner classes.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// The names from the script down to this class, joined by dots. Empty for the script itself.
    pub path: String,
    pub line: u32,
    pub base: Option<Base>,
    /// The name and line of each.
    pub functions: Vec<(String, u32)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// As written, so perhaps with dots.
    Name(String),
    File(String),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outline {
    pub class_name: Option<String>,
    /// The first is the script itself.
    pub classes: Vec<Class>,
    /// Constants that preload a file, each with that file.
    pub preloads: Vec<(String, String)>,
    pub awaits: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
}

impl Outline {
    pub fn read(source: &str) -> Self {
        let script = Class {
            line: 1,
            ..Class::default()
        };
        let mut outline = Self {
            class_name: None,
            classes: vec![script],
            preloads: Vec::new(),
            awaits: 0,
        };
        // The inner classes and the function that the next line may be in, each with its indentation.
        let mut open: Vec<(usize, Option<usize>)> = Vec::new();
        for_each_line(source, |line, indent, tokens| {
            let is_await = |token: &&Token| **token == Token::Word("await");
            outline.awaits += tokens.iter().filter(is_await).count();
            while open.pop_if(|(outer, _)| *outer >= indent).is_some() {}
            let inside = open.last().map_or(Some(0), |(_, class)| *class);
            if let Some(opened) = inside.and_then(|class| outline.declare(class, line, tokens)) {
                open.push((indent, opened));
            }
        });
        outline
    }

    /// Gives what the line opens: an inner class by its index, or `None` for a function.
    fn declare(&mut self, mut class: usize, line: u32, tokens: &[Token]) -> Option<Option<usize>> {
        use Token::{Text, Word};
        let mut opened = None;
        for (at, pair) in tokens.windows(2).enumerate() {
            match *pair {
                [Word("var" | "signal" | "enum"), _] => break,
                [Word("const"), Word(name)] => {
                    if let [.., Word("preload"), Text(file)] = tokens[at..] {
                        self.preloads.push((name.to_owned(), file.to_owned()));
                    }
                    break;
                }
                [Word("func"), Word(name)] => {
                    self.classes[class].functions.push((name.to_owned(), line));
                    return Some(None);
                }
                [Word("class_name"), Word(name)] => self.class_name = Some(name.to_owned()),
                [Word("class"), Word(name)] => {
                    let path = format!("{}.{name}", self.classes[class].path);
                    class = self.classes.len();
                    opened = Some(Some(class));
                    self.classes.push(Class {
                        path: path.trim_start_matches('.').to_owned(),
                        line,
                        ..Class::default()
                    });
                }
                [Word("extends"), base] => {
                    self.classes[class].base = Some(match base {
                        Word(name) => Base::Name(name.to_owned()),
                        Text(file) => Base::File(file.to_owned()),
                    });
                }
                _ => {}
            }
        }
        opened
    }

    pub fn class(&self, path: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.path == path)
    }
}

/// Calls `visit` with the number, indentation, words and strings of each line that has any. Lines that
/// a backslash or a string joins count as one. Brackets join none, since they may never be closed.
pub(crate) fn for_each_line<'a>(source: &'a str, mut visit: impl FnMut(u32, usize, &[Token<'a>])) {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    let (mut rest, mut next_line) = (source.trim_start_matches('\u{feff}'), 1);
    let mut tokens = Vec::new();
    while !rest.is_empty() {
        let (start, indent) = (
            rest,
            rest.len() - rest.trim_start_matches([' ', '\t']).len(),
        );
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '#' => rest.find('\n').unwrap_or(rest.len()),
                '"' | '\'' => {
                    let (text, length) = string(rest);
                    tokens.push(Token::Text(text));
                    length
                }
                '\\' => rest.find('\n').map_or(rest.len(), |end| end + 1),
                _ if is_in_word(first) => {
                    let length = rest.find(|letter| !is_in_word(letter));
                    let length = length.unwrap_or(rest.len());
                    tokens.push(Token::Word(&rest[..length]));
                    length
                }
                _ => first.len_utf8(),
            };
            rest = &rest[length..];
            if first == '\n' {
                break;
            }
        }
        if !tokens.is_empty() {
            visit(next_line, indent, &tokens);
            tokens.clear();
        }
        let taken = start[..start.len() - rest.len()].bytes();
        next_line += taken.map(|byte| u32::from(byte == b'\n')).sum::<u32>();
    }
}

/// The text of the string that starts here, and its length with its quotes.
fn string(source: &str) -> (&str, usize) {
    let is_triple = source.starts_with("\"\"\"") || source.starts_with("'''");
    let (quote, bytes) = (&source[..if is_triple { 3 } else { 1 }], source.as_bytes());
    let mut at = quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote.as_bytes()) {
            return (&source[quote.len()..at], at + quote.len());
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    // It is never closed, so the next line is read as code.
    ("", source.find('\n').unwrap_or(source.len()))
}
