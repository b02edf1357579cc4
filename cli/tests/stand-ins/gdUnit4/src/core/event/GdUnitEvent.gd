extends RefCounted

enum { TESTSUITE_BEFORE, TESTSUITE_AFTER, TESTCASE_BEFORE, TESTCASE_AFTER }

var _values


class Report:
	var _values

	func _init(kind, line, text):
		_values = [kind, line, text]

	func is_skipped():
		return _values[0] == "skipped"

	func is_failure():
		return _values[0] == "failure"

	func is_error():
		return false

	func line_number():
		return _values[1]

	func message():
		return _values[2]


func _init(kind, path, id, given):
	_values = [kind, path, id, given]


func type():
	return _values[0]


func resource_path():
	return _values[1]


func guid():
	return _values[2]


func reports():
	return _values[3]


func is_failed():
	return reports().any(func(report): return report.is_failure())


func is_error():
	return false
