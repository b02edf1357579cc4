extends GdextestSuite

var _events: Array[InputEvent] = []


func before_each() -> void:
	var root: Window = ctx.tree().root
	expect_eq(root.window_input.connect(_hear), OK)


func test_holds_end_when_they_resolve() -> void:
	var start: int = Engine.get_process_frames()
	await ctx.input().hold_key(KEY_D, 30)
	await ctx.input().hold_action("ui_left", 2)
	await ctx.input().hold_mouse(MOUSE_BUTTON_XBUTTON1, 3)
	await ctx.input().gamepad(1).hold(JOY_BUTTON_X, 4)
	expect_eq(Engine.get_process_frames() - start, 39)
	expect_eq(_each("pressed"), [true, false, true, false, true, false, true, false])
	expect_eq(_each("button_index").slice(4), [8, 8, 2, 2])
	expect(not Input.is_anything_pressed())


func test_a_gamepad_has_buttons_and_axes() -> void:
	var pad: GdextestGamepad = ctx.input().gamepad(2)
	pad.press(JOY_BUTTON_X)
	pad.set_axis(JOY_AXIS_RIGHT_Y, -0.5)
	expect(Input.is_joy_button_pressed(2, JOY_BUTTON_X))
	expect_eq(Input.get_joy_axis(2, JOY_AXIS_RIGHT_Y), -0.5)
	pad.release(JOY_BUTTON_X)
	expect(not Input.is_joy_button_pressed(2, JOY_BUTTON_X))


func test_a_gamepad_may_have_controls_with_no_name() -> void:
	var steps_back: int = 1
	var button: JoyButton = (JOY_BUTTON_MAX - steps_back) as JoyButton
	var axis: JoyAxis = (JOY_AXIS_MAX - steps_back) as JoyAxis
	ctx.input().gamepad(0).press(button)
	ctx.input().gamepad(0).set_axis(axis, 0.5)
	expect(Input.is_joy_button_pressed(0, button))
	expect_eq(Input.get_joy_axis(0, axis), 0.5)


func test_the_mouse_moves_by_an_offset_and_scrolls() -> void:
	ctx.input().move_mouse_by(Vector2(-30, 5))
	ctx.input().scroll(MOUSE_BUTTON_WHEEL_UP, 0.5)
	expect_eq(_each("relative"), [Vector2(-30, 5), null, null])
	expect_eq(_each("factor"), [null, 0.5, 0.5])


func test_a_finger_drags_swipes_and_taps() -> void:
	var button: Button = ctx.add_child(Button.new())
	var pressed: GdextestWatchedSignal = ctx.watch(button, "pressed")
	var finger: GdextestFinger = ctx.input().finger(3)
	finger.tap(button)
	expect_eq(pressed.count(), 1)
	_events.clear()
	Input.emulate_mouse_from_touch = false
	finger.press(Vector2(10, 10))
	finger.drag(Vector2(15, 10))
	finger.release()
	await finger.swipe(Vector2(100, 0), Vector2(100, 80), 2)
	var step: Vector2 = Vector2(0, 40)
	expect_eq(_each("relative"), [null, Vector2(5, 0), null, null, step, step, null])
	expect_eq(_each("index"), [3, 3, 3, 3, 3, 3, 3])


func _hear(event: InputEvent) -> void:
	_events.append(event)


func _each(property: StringName) -> Array:
	return _events.map(func(event: InputEvent) -> Variant: return event.get(property))
