extends GdextestSuite

static var runs: int = 0
static var attempts: int = 0

var _steps: Array[String] = []


class Inner:
	extends GdextestSuite

	func test_an_inner_class_is_a_suite() -> void:
		expect(ctx.tree().root.is_inside_tree())


func configure() -> void:
	options_of(test_a_late_pass_is_flaky).tags = ["flaky"]
	options_of(test_that_runs_only_when_asked_for).ignore = "it is only an example"
	options_of(test_alone_in_its_process).isolate = true
	options_of(test_a_leak_can_be_allowed).allow_leaks = true


func before_run() -> void:
	runs += 1


func before_each() -> void:
	await ctx.frames(1)
	_steps.append("before_each")


func after_each() -> void:
	await ctx.frames(1)
	_steps.append("after_each")


func test_checks() -> void:
	expect_eq(1, 1.0)
	expect_eq(&"name", "name")
	expect_eq({a = [1, 2]}, {a = [1, 2]})
	expect_ne("1", 1)
	expect_lt(1, 1.5)
	expect_le("a", "a")
	expect_gt(Vector2i(2, 0), Vector2i(1, 5))
	expect_ge(2, 2)
	expect_near(Vector2.RIGHT.rotated(0.001), Vector2.RIGHT, 0.01)
	expect_near([Transform3D.IDENTITY, 1], [Transform3D.IDENTITY, 1.001], 0.01)
	expect_str_contains("Counter", "unt")
	expect_str_starts_with("Counter", "Co")
	expect_str_ends_with("Counter", "er")


func test_hooks_come_before_teardowns() -> void:
	expect_eq(runs, 1)
	ctx.add_teardown(func() -> void: expect_eq(_steps, ["before_each", "after_each"]))


func test_waits_are_exact() -> void:
	var start: int = Engine.get_process_frames()
	await ctx.frames(3)
	expect_eq(Engine.get_process_frames(), start + 3)
	await ctx.until(func() -> bool: return Engine.get_process_frames() == start + 5).done()
	var ticks: int = Time.get_ticks_msec()
	await ctx.sleep(0.05)
	expect_ge(Time.get_ticks_msec() - ticks, 49)


func test_a_signal_gives_its_arguments() -> void:
	var player: Player = ctx.add_child(Player.new())
	player.jump()
	var arguments: Array = await ctx.signal_of(player, "landed").timeout(10.0)
	expect_eq(arguments, [1.5])


func test_the_engines_own_signals_can_be_awaited() -> void:
	var start: int = Engine.get_process_frames()
	for frame: int in 2000:
		await ctx.tree().process_frame
	await ctx.tree().create_timer(1.0).timeout
	expect_gt(Engine.get_process_frames(), start + 2000)


func test_tracked_objects_go() -> void:
	var object: Object = ctx.autofree(Object.new())
	ctx.track_object(object)
	var resource: Resource = Resource.new()
	ctx.track_ref(resource)


func test_a_changed_engine_is_put_back() -> void:
	expect_eq(Engine.time_scale, 1.0)
	Engine.time_scale = 2.0


func test_a_late_pass_is_flaky() -> void:
	attempts += 1
	expect_gt(attempts, 1)


func test_that_runs_only_when_asked_for() -> void:
	fail()


func test_that_skips_itself() -> void:
	skip("there is no gamepad")
	await ctx.frames(1)
	fail("a skipped test does not go on after an await")


func test_alone_in_its_process() -> void:
	expect_eq([attempts, Engine.time_scale], [0, 1.0])


func test_a_leak_can_be_allowed() -> void:
	expect_ne(Node.new(), null)


func test_the_game_may_quit() -> void:
	ctx.expect_quit()
	ctx.tree().quit()
	await ctx.frames(1)
