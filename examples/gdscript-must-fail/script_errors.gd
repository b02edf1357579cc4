extends GdextestSuite
## A script error ends a function in silence. Errors are allowed here, and these still fail.

var _nothing: Variant = null


func configure() -> void:
	options_of_all().allow_errors = true
	options_of(test_a_case_of_the_wrong_type).cases = [["one"]]


func test_before_an_await() -> void:
	_nothing.go()
	await ctx.frames(1)


func test_after_an_await() -> void:
	await ctx.frames(1)
	_nothing.go()
	await ctx.frames(1)


func test_after_the_engines_own_signal() -> void:
	await ctx.tree().create_timer(0.1).timeout
	_nothing.go()


func test_in_an_awaited_helper() -> void:
	await _helper()


func test_that_was_expected() -> void:
	ctx.expect_error("go")
	_nothing.go()


func test_a_failed_assert() -> void:
	assert(_nothing != null, "it is there")


func test_in_a_teardown() -> void:
	ctx.add_teardown(func() -> void: _nothing.go())


func test_with_no_cases(_number: int) -> void:
	pass


func test_a_case_of_the_wrong_type(_number: int) -> void:
	pass


func _helper() -> void:
	await ctx.frames(1)
	_nothing.go()
