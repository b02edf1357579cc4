extends RefCounted

var path = ""
var inner_class_name = ""
var is_loaded = false
var was_skipped = false
var skip_reason = ""
var tests = []
var setup_teardown_tests = []


class Entry:
	var name
	var passes = 0
	var fail_texts = []
	var pending_texts = []

	func _init(given):
		name = given

	func is_pending():
		return fail_texts.is_empty() and not pending_texts.is_empty()

	func did_something():
		return passes + fail_texts.size() + pending_texts.size() > 0


func load_script():
	return load(path).get(inner_class_name) if inner_class_name else load(path)
