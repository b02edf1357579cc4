extends GdextestSuite


func test_every_check_fails_and_goes_on() -> void:
	expect(1 > 2, "a note")
	expect_eq("1", 1)
	expect_ne(1, 1.0)
	expect_lt(1, "2")
	expect_le(2, 1)
	expect_gt(1, 1)
	expect_ge(1, 2)
	expect_near(Vector2(0, NAN), Vector2(0, NAN), 1.0)
	expect_near([1.0], [1.0, 2.0], 1.0)
	expect_str_contains("abc", "d")
	expect_str_starts_with("abc", "b")
	expect_str_ends_with("abc", "b")
	fail("plainly")


func test_long_values_get_a_diff() -> void:
	var numbers: Array = range(40)
	numbers[20] = -1
	expect_eq({numbers = numbers}, {numbers = range(40)})


func test_a_check_on_a_thread() -> void:
	var thread: Thread = Thread.new()
	expect_eq(thread.start(func() -> void: expect_eq(1, 2)), OK)
	thread.wait_to_finish()


func test_a_skip_hides_no_failure() -> void:
	expect(false)
	skip("too late")
