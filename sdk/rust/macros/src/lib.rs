//! The attributes that register tests and hooks. Use them through the `gdextest` crate.
//!
//! Every user compiles this crate, so it depends only on what gdext's macros do. It reads a function's
//! signature and leaves the function itself as it was written.
#![forbid(unsafe_code)]

mod options;
mod signature;
mod tokens;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use venial::Error;

use options::{Case, Options};
use signature::Signature;

/// Registers a test that runs inside Godot.
///
/// The function may be `async`, may take `ctx: &TestContext`, and returns `()` or a `Result`.
///
/// | Option | Meaning |
/// |---|---|
/// | `tags(slow, "my-tag")` | Tags to select by. `flaky` adds retries, `editor` picks the editor host and `render` gives a renderer. |
/// | `timeout = "5s"` | The test's time limit, in `ms`, `s` or `m`. |
/// | `should_panic`, `should_panic = "text"` | The body must panic. |
/// | `ignore`, `ignore = "reason"` | Runs only when asked for. |
/// | `cases(one(1), two(2))` | One test for each list of arguments. |
/// | `real_time` | Frames pass no faster than the wall clock. |
/// | `alone` | No other suite runs at the same time as this one. |
/// | `isolate`, `isolate(suite)` | The test, or its whole suite, gets an engine process to itself. |
/// | `allow(errors, panics, leaks)` | Switches these checks off for the test. |
#[proc_macro_attribute]
pub fn test(options: TokenStream, function: TokenStream) -> TokenStream {
    beside(function, |signature| {
        register_test(&Options::parse(options.into())?, signature)
    })
}

/// Runs before each test of this module and its submodules. It may be `async` and may take `ctx`.
#[proc_macro_attribute]
pub fn before_each(options: TokenStream, function: TokenStream) -> TokenStream {
    beside(function, |signature| {
        register_hook("BeforeEach", options, signature)
    })
}

/// Runs after each test of this module and its submodules, before its teardowns. It may take `ctx`.
#[proc_macro_attribute]
pub fn after_each(options: TokenStream, function: TokenStream) -> TokenStream {
    beside(function, |signature| {
        register_hook("AfterEach", options, signature)
    })
}

/// Runs once in each engine process, before its first test.
#[proc_macro_attribute]
pub fn before_run(options: TokenStream, function: TokenStream) -> TokenStream {
    beside(function, |signature| {
        register_hook("BeforeRun", options, signature)
    })
}

/// Runs once in each engine process, after its last test.
#[proc_macro_attribute]
pub fn after_run(options: TokenStream, function: TokenStream) -> TokenStream {
    beside(function, |signature| {
        register_hook("AfterRun", options, signature)
    })
}

fn beside(
    mut function: TokenStream,
    register: impl FnOnce(&Signature) -> Result<Tokens, Error>,
) -> TokenStream {
    let added = Signature::parse(function.clone().into())
        .and_then(|signature| register(&signature))
        .unwrap_or_else(|error| error.to_compile_error());
    function.extend(TokenStream::from(added));
    function
}

fn register_test(options: &Options, signature: &Signature) -> Result<Tokens, Error> {
    let name = signature.plain_name();
    let fields = options.fields(signature.is_async);
    let entry = |name: &str, case: usize, arguments| {
        let kind =
            quote!(Test(::gdextest::__private::Options { name: #name, case: #case, #fields }));
        register(kind, signature, arguments)
    };
    match (&options.cases[..], signature.first_case_parameter) {
        ([], None) => Ok(entry(&name, 0, Tokens::new())),
        ([], Some(span)) => Err(Error::new_at_span(
            span,
            "a test takes `ctx: &TestContext` or nothing; give further parameters their values with `cases(..)`",
        )),
        (cases, _) => Ok(cases
            .iter()
            .enumerate()
            .flat_map(|(index, Case { label, arguments })| {
                entry(&format!("{name}/{label}"), index, arguments.clone())
            })
            .collect()),
    }
}

fn register_hook(kind: &str, options: TokenStream, signature: &Signature) -> Result<Tokens, Error> {
    let name = signature.name.span();
    if let Some(option) = options.into_iter().next() {
        Err(Error::new_at_span(
            option.span().into(),
            "a hook takes no options",
        ))
    } else if let Some(span) = signature.first_case_parameter {
        Err(Error::new_at_span(
            span,
            "a hook takes `ctx: &TestContext` or nothing",
        ))
    } else if signature.is_async && kind != "BeforeEach" {
        Err(Error::new_at_span(
            name,
            "only a `before_each` hook may be `async`",
        ))
    } else if signature.takes_context && kind.ends_with("Run") {
        Err(Error::new_at_span(
            name,
            "this hook runs outside any test, so it has no `ctx`",
        ))
    } else {
        let kind = format_ident!("{kind}");
        Ok(register(quote!(#kind), signature, Tokens::new()))
    }
}

fn register(kind: Tokens, signature: &Signature, arguments: Tokens) -> Tokens {
    let name = &signature.name;
    let context = signature.takes_context.then(|| quote!(context,));
    let form = if signature.is_async {
        quote!(async)
    } else {
        quote!(sync)
    };
    quote!(::gdextest::__register! { #kind, #form, context, #name(#context #arguments) })
}
