# gdlint: disable=max-public-methods
@abstract class_name GdextestSuite
extends Object
## Extend this, and each method whose name starts with [code]test_[/code] is a test.
##
## Every test gets a new instance. A failed check is recorded, and the test goes on.
## [code]assert()[/code] and any other script error end the test, and fail it.

@warning_ignore_start("inferred_declaration")
const GdextestCompare := preload("compare.gd")
const GdextestCalls := preload("calls.gd")

## Waits, scenes, signals, input and clean-up.
var ctx: GdextestContext = GdextestContext.new()

var _gdextest_options: Dictionary[StringName, GdextestOptions] = {}


## Override it to give tests their options, with [method options_of] and [method options_of_all].
func configure() -> void:
	pass


## Runs before each test of this script. It may await.
func before_each() -> void:
	pass


## Runs after each test of this script, however that ended. It may await.
func after_each() -> void:
	pass


## Runs once in each engine process, before any test. Keep what it makes in static variables.
func before_run() -> void:
	pass


## Runs once in each engine process, after the last test.
func after_run() -> void:
	pass


## For [method configure]: the options of one test, as in [code]options_of(test_jump)[/code].
func options_of(test: Callable) -> GdextestOptions:
	return _gdextest_options.get_or_add(test.get_method(), GdextestOptions.new())


## For [method configure]: options that every test of this script has besides its own.
func options_of_all() -> GdextestOptions:
	return _gdextest_options.get_or_add(&"", GdextestOptions.new())


## Fails unless the condition holds.
func expect(condition: bool, note: String = "") -> void:
	if not condition:
		GdextestCalls.fail("expect", {}, note)


## Fails unless the two are equal. Long values are shown as a diff.
func expect_eq(left: Variant, right: Variant, note: String = "") -> void:
	if not GdextestCompare.are_equal(left, right):
		GdextestCalls.fail("expect_eq", {left = left, right = right}, note)


## Fails if the two are equal.
func expect_ne(left: Variant, right: Variant, note: String = "") -> void:
	if GdextestCompare.are_equal(left, right):
		GdextestCalls.fail("expect_ne", {left = left, right = right}, note)


## Fails unless [code]left < right[/code].
func expect_lt(left: Variant, right: Variant, note: String = "") -> void:
	if not (GdextestCompare.have_order(left, right) and left < right):
		GdextestCalls.fail("expect_lt", {left = left, right = right}, note)


## Fails unless [code]left <= right[/code].
func expect_le(left: Variant, right: Variant, note: String = "") -> void:
	if not (GdextestCompare.have_order(left, right) and left <= right):
		GdextestCalls.fail("expect_le", {left = left, right = right}, note)


## Fails unless [code]left > right[/code].
func expect_gt(left: Variant, right: Variant, note: String = "") -> void:
	if not (GdextestCompare.have_order(left, right) and left > right):
		GdextestCalls.fail("expect_gt", {left = left, right = right}, note)


## Fails unless [code]left >= right[/code].
func expect_ge(left: Variant, right: Variant, note: String = "") -> void:
	if not (GdextestCompare.have_order(left, right) and left >= right):
		GdextestCalls.fail("expect_ge", {left = left, right = right}, note)


## Fails unless every component differs by the tolerance or less. A NaN always fails.
func expect_near(left: Variant, right: Variant, tolerance: float, note: String = "") -> void:
	if not GdextestCompare.are_near(left, right, tolerance):
		GdextestCalls.fail("expect_near", {left = left, right = right, within = tolerance}, note)


## Fails unless the text contains the part.
func expect_str_contains(text: String, part: String, note: String = "") -> void:
	if not (part.is_empty() or text.contains(part)):
		GdextestCalls.fail("expect_str_contains", {left = text, right = part}, note)


## Fails unless the text starts with the part.
func expect_str_starts_with(text: String, part: String, note: String = "") -> void:
	if not text.begins_with(part):
		GdextestCalls.fail("expect_str_starts_with", {left = text, right = part}, note)


## Fails unless the text ends with the part.
func expect_str_ends_with(text: String, part: String, note: String = "") -> void:
	if not text.ends_with(part):
		GdextestCalls.fail("expect_str_ends_with", {left = text, right = part}, note)


## Fails unless the image is like the picture of this name in __screenshots__, beside this script.
## The options are [code]tolerance[/code], [code]max_pixels[/code] and [code]masks[/code].
func expect_screenshot(image: Image, picture: String, options: Dictionary = {}) -> void:
	GdextestCalls.tell(&"expect_screenshot", [GdextestCalls.id_of(image), picture, options])


## Fails, and lets the test go on.
func fail(message: String = "failed") -> void:
	GdextestCalls.fail("", {}, message)


## Marks the test as skipped, unless it fails. Put a [code]return[/code] after it.
func skip(reason: String = "") -> void:
	GdextestCalls.tell(&"skip", [reason])
