extends RefCounted

var gut
var exit_code
var is_aborted = false


func get_exit_code():
	return exit_code
