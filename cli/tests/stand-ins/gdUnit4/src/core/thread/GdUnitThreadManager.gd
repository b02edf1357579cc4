extends RefCounted

static var context = new()

var error_monitor


static func get_current_context():
	return context


func get_execution_context():
	return self
