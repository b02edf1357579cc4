extends Node

var gut


func should_skip_script():
	return false


func before_all():
	pass


func before_each():
	pass


func after_all():
	pass


func assert_eq(got, wanted):
	if got == wanted:
		gut.entry.passes += 1
	else:
		gut.entry.fail_texts.append("%s is not %s\n      at line %d" % [got, wanted, get_stack()[1].line])


func pending(text):
	gut.entry.pending_texts.append(text)


func assert_push_error(text):
	var error = {handled = true, error_type = 0, code = text, rationale = ""}
	gut.error_tracker.errors.items.get_or_add(gut.entry.name, []).append(Tracked.new(error))
	gut.entry.passes += 1


class Tracked:
	var handled
	var error_type
	var code
	var rationale

	func _init(values):
		for key in values:
			set(key, values[key])
