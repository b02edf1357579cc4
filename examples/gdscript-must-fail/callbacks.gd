extends GdextestSuite
## Each of these would pass if the check that it puts off were lost.


func test_a_helper_that_is_not_awaited() -> void:
	_check_after_a_wait()


func test_a_helper_that_awaits_the_engine() -> void:
	_check_after_a_frame()


func test_a_deferred_check() -> void:
	(func() -> void: fail("it has run")).call_deferred()


func test_a_condition_that_awaits() -> void:
	await ctx.until(_check_after_a_frame).within(1.0)


func test_a_condition_that_lacks_an_argument() -> void:
	await ctx.until(is_nan).within(1.0)


func test_a_teardown_that_lacks_an_argument() -> void:
	ctx.add_teardown(expect)


func test_a_script_error_that_is_not_printed() -> void:
	Engine.print_error_messages = false
	assert(ctx == null)


func _check_after_a_wait() -> void:
	await ctx.frames(3)
	fail()


func _check_after_a_frame() -> void:
	await ctx.tree().physics_frame
	await ctx.tree().physics_frame
	fail()
