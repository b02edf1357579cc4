extends RefCounted

var _test_cases


func _init(cases, _report_path):
	_test_cases = cases.duplicate()
