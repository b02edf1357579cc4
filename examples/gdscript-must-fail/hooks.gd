extends GdextestSuite


class Before:
	extends GdextestSuite

	func before_each() -> void:
		assert(false, "in the hook")

	func test_never_begins() -> void:
		fail("the test ran")


class After:
	extends GdextestSuite

	func after_each() -> void:
		await ctx.frames(1)
		fail("in the hook")

	func test_passes_by_itself() -> void:
		pass
