extends RefCounted


static func load_with_disabled_warnings(path):
	return load(path)


static func is_test_suite(script):
	return script.get_base_script() == GdUnitTestSuite
