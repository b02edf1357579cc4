extends RefCounted
## A test with an argument has two cases, which get 0 and 1.


static func discover_tests(script, sink):
	for method in script.get_script_method_list():
		for index in [0, 1] if method.args else [-1]:
			var case = preload("GdUnitTestCase.gd").new()
			case.source_file = script.resource_path
			case.test_name = method.name
			case.attribute_index = index
			if method.name.begins_with("test_"):
				sink.call(case)
