class_name ErrorLogEntry
extends RefCounted

enum TYPE { PUSH_ERROR, PUSH_WARNING }

var _type = TYPE.PUSH_ERROR
var _message: String


func _init(message):
	_message = message
