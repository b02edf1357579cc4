extends RefCounted

var options = {
	dirs = [],
	tests = [],
	prefix = "test_",
	suffix = ".gd",
	selected = "",
	inner_class = "",
	unit_test_name = "",
	include_subdirs = false,
	pre_run_script = "",
	post_run_script = "",
}


func load_options(path):
	var json = JSON.new()
	if FileAccess.file_exists(path):
		if json.parse(FileAccess.get_file_as_string(path)) != OK:
			return -1
		options.merge(json.data, true)
	return 1
