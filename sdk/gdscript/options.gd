class_name GdextestOptions
extends RefCounted
## What [method GdextestSuite.configure] can say of a test.

## For [code]--tag[/code] and [code]--skip-tag[/code].
var tags: PackedStringArray = []
## One test for each array of arguments: a Dictionary of them by name, or an Array of them.
var cases: Variant = null
## The test's limit in seconds on the wall clock. 0 takes the run's.
var timeout: float = 0.0
## Unless it is empty, the reason why the test runs only when it is asked for.
var ignore: String = ""
## Frames pass no faster than the wall clock.
var real_time: bool = false
## No other suite runs at the same time as this one.
var alone: bool = false
## The test gets an engine process to itself.
var isolate: bool = false
## The test's suite gets an engine process to itself.
var isolate_suite: bool = false
## Engine errors do not fail the test. A script error in the suite's own script still does.
var allow_errors: bool = false
## Panics in Rust code do not fail the test.
var allow_panics: bool = false
## Leaks do not fail the test.
var allow_leaks: bool = false
