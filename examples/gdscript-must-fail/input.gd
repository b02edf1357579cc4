extends GdextestSuite


func test_a_click_off_the_screen() -> void:
	var button: Button = ctx.add_child(Button.new())
	button.name = "Play"
	button.position = Vector2(10, -100)
	ctx.input().click(button)


func test_a_finger_that_is_down_already() -> void:
	ctx.input().finger(0).press(Vector2.ONE)
	await ctx.input().finger(0).swipe(Vector2.ONE, Vector2.ZERO, 3)
	fail("it does not go on")


func test_a_motion_that_is_not_a_number() -> void:
	ctx.input().move_mouse_by(Vector2(NAN, 0))


func test_an_unknown_axis() -> void:
	ctx.input().gamepad(0).set_axis(JOY_AXIS_INVALID, 1.0)


func test_a_hold_that_is_not_awaited() -> void:
	ctx.input().hold_key(KEY_A, 5)
