extends RefCounted
## Its one hook prints, and fails at the shutdown if the project has a file named `failing_hook`.

var enigne_hooks = []


static func instance():
	return new()


func execute_startup(_session):
	print("session starts")
	return Result.new(false)


func execute_shutdown(_session):
	return Result.new(FileAccess.file_exists("res://failing_hook"))


class Result:
	var _has_failed

	func _init(has_failed):
		_has_failed = has_failed

	func is_error():
		return _has_failed

	func error_message():
		return "the hook has failed"
