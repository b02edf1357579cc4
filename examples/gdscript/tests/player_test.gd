extends GdextestSuite


func configure() -> void:
	options_of_all().tags = ["player"]
	options_of(test_jumps).cases = {once = [1, 1], twice = [2, 0]}


func test_jump_lands() -> void:
	var player: Player = ctx.add_child(Player.new())
	player.jump()
	await ctx.signal_of(player, "landed").within(2.0)
	expect_eq(player.jumps_left, 2)


func test_jumps(times: int, left: int) -> void:
	var player: Player = ctx.add_child(Player.new())
	for jump: int in times:
		player.jump()
	expect_eq(player.jumps_left, left)


func test_a_third_jump_is_an_error() -> void:
	var player: Player = ctx.add_child(Player.new())
	ctx.expect_error("no jump is left")
	for jump: int in 3:
		player.jump()


func test_the_action_jumps() -> void:
	var player: Player = ctx.add_child(Player.new())
	var landings: GdextestWatchedSignal = ctx.watch(player, "landed")
	ctx.input().press_action("jump")
	await ctx.physics_frames(2)
	expect_eq(player.jumps_left, 1)
	await ctx.seconds(1.0)
	expect_eq(landings.history(), [[1.5]])
	landings.reset()
	expect(not landings.was_emitted())


func test_the_menu_takes_text_and_clicks() -> void:
	var menu: Node = ctx.mount_scene("res://menu.tscn")
	var field: LineEdit = menu.get_node("Name")
	var start: Button = menu.get_node("Start")
	expect_eq(ctx.tree().current_scene, menu)
	await ctx.frames(1)
	ctx.input().click(field)
	ctx.input().type_text("Zoë 1")
	expect_eq(field.text, "Zoë 1")
	var pressed: GdextestWait = ctx.signal_of(start, "pressed")
	ctx.input().click(start)
	await pressed.within(0.0)
