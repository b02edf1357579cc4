//! Whether code under `cfg` attributes is compiled for the engine's tests, for `cargo test`, or for the game.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Lit, Meta, MetaList, Token};

use super::command::FEATURE;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    No,
    /// It depends on the platform, or on a feature of the user's.
    Maybe,
    Yes,
}

#[derive(Clone, Copy)]
pub struct Condition {
    pub in_engine: Holds,
    pub in_cargo_test: Holds,
    pub in_game: Holds,
}

impl Condition {
    pub const ALWAYS: Self = Self::everywhere(Holds::Yes);
    pub const TEST: Self = Self {
        in_engine: Holds::No,
        in_cargo_test: Holds::Yes,
        in_game: Holds::No,
    };

    const fn everywhere(holds: Holds) -> Self {
        Self {
            in_engine: holds,
            in_cargo_test: holds,
            in_game: holds,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            in_engine: self.in_engine.min(other.in_engine),
            in_cargo_test: self.in_cargo_test.min(other.in_cargo_test),
            in_game: self.in_game.min(other.in_game),
        }
    }

    fn not(self) -> Self {
        let not = |holds| match holds {
            Holds::No => Holds::Yes,
            Holds::Maybe => Holds::Maybe,
            Holds::Yes => Holds::No,
        };
        Self {
            in_engine: not(self.in_engine),
            in_cargo_test: not(self.in_cargo_test),
            in_game: not(self.in_game),
        }
    }

    fn of(predicate: &Meta) -> Self {
        let is = |name| predicate.path().is_ident(name);
        match predicate {
            Meta::Path(_) if is("test") => Self::TEST,
            Meta::Path(_) if is("doc") || is("doctest") => Self::everywhere(Holds::No),
            Meta::NameValue(_)
                if is("feature") && text_of(predicate).as_deref() == Some(FEATURE) =>
            {
                Self {
                    in_engine: Holds::Yes,
                    in_cargo_test: Holds::Maybe,
                    in_game: Holds::No,
                }
            }
            Meta::List(list) => {
                let Some(inner) = arguments(list) else {
                    return Self::everywhere(Holds::Maybe);
                };
                let inner = inner.iter().map(Self::of);
                if is("any") {
                    inner.map(Self::not).fold(Self::ALWAYS, Self::and).not()
                } else if is("not") {
                    inner.fold(Self::ALWAYS, Self::and).not()
                } else {
                    inner.fold(Self::ALWAYS, Self::and)
                }
            }
            _ => Self::everywhere(Holds::Maybe),
        }
    }

    /// What the `cfg` attributes among these ask for.
    pub fn of_item(attributes: &[Attribute]) -> Self {
        let mut all = Self::ALWAYS;
        for_each_attribute(attributes, &mut |attribute, applies| {
            if attribute.path().is_ident("cfg") {
                all = all.and(applies.and(Self::of(attribute).not()).not());
            }
        });
        all
    }
}

fn arguments(list: &MetaList) -> Option<Punctuated<Meta, Token![,]>> {
    list.parse_args_with(Punctuated::parse_terminated).ok()
}

/// The text of `name = "text"`.
pub fn text_of(attribute: &Meta) -> Option<String> {
    match &attribute.require_name_value().ok()?.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        _ => None,
    }
}

/// Also those inside a `cfg_attr`, each with the condition under which it applies.
pub fn for_each_attribute(attributes: &[Attribute], see: &mut dyn FnMut(&Meta, Condition)) {
    fn unfold(attribute: &Meta, applies: Condition, see: &mut dyn FnMut(&Meta, Condition)) {
        match attribute {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let mut inner = arguments(list).into_iter().flatten();
                if let Some(predicate) = inner.next() {
                    let applies = applies.and(Condition::of(&predicate));
                    inner.for_each(|attribute| unfold(&attribute, applies, see));
                }
            }
            _ => see(attribute, applies),
        }
    }
    for attribute in attributes {
        unfold(&attribute.meta, Condition::ALWAYS, see);
    }
}
