extends RefCounted

var source_file
var test_name
var attribute_index = -1
var guid:
	get:
		return self


func equals(other):
	return self == other
