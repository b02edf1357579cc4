extends GdextestSuite

signal never


func configure() -> void:
	options_of(test_past_its_own_limit).timeout = 0.1
	options_of(test_a_hang).timeout = 0.1


func test_within() -> void:
	await ctx.signal_of(self, "never").within(1.0)
	fail("it does not go on")


func test_timeout() -> void:
	await ctx.until(func() -> bool: return false).timeout(0.05)


func test_the_engines_own_signal() -> void:
	await never


func test_past_its_own_limit() -> void:
	await ctx.sleep(10.0)


func test_no_such_signal() -> void:
	await ctx.signal_of(self, "misspelt").within(1.0)
	fail("it does not go on")


func test_a_freed_emitter() -> void:
	var node: Node = ctx.add_child(Node.new())
	node.queue_free()
	await ctx.signal_of(node, "renamed").done()


func test_a_forgotten_await() -> void:
	ctx.frames(5)


func test_a_wait_with_no_limit() -> void:
	@warning_ignore("redundant_await")
	await ctx.signal_of(self, "never")


func test_a_hang() -> void:
	while true:
		OS.delay_msec(100_000)
