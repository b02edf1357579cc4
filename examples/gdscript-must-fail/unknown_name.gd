extends GdextestSuite


func test_that_does_not_compile() -> void:
	expect_eq(no_such_variable, 1)
