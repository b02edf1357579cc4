extends RefCounted
## What a diagnostics build may publish. Whatever it does not list is denied.

## These count at the end of a longer word too, as in `authtoken`.
const SECRET_ENDINGS: Array[String] = [
	"token", "password", "passwd", "secret", "cookie", "apikey", "privatekey", "sessionid"
]
## These count only alone: `possession` is no secret.
const SECRET_WORDS: Array[String] = ["session", "authorization"]

var element_keys: PackedStringArray
var element_prefixes: PackedStringArray
var event_fields: Dictionary
var state_fields: Dictionary


func _init(
	keys := PackedStringArray(),
	prefixes := PackedStringArray(),
	events: Dictionary = {},
	states: Dictionary = {}
) -> void:
	element_keys = keys.duplicate()
	element_prefixes = prefixes.duplicate()
	event_fields = events.duplicate(true)
	state_fields = states.duplicate(true)


func allows_element(key: String) -> bool:
	for prefix: String in element_prefixes:
		if not prefix.is_empty() and key.begins_with(prefix):
			return true
	return key in element_keys


func allows_event(event_name: String, payload: Dictionary) -> bool:
	return objection(event_fields.get(event_name), payload).is_empty()


func allows_state(state_namespace: String, state: Dictionary) -> bool:
	return objection(state_fields.get(state_namespace), state).is_empty()


## Why `rule` denies `payload`, or nothing if it does not. The words never hold a value.
static func objection(rule: Variant, payload: Dictionary) -> String:
	if not (rule is Array or rule is PackedStringArray):
		return "the policy has no rule for it"
	for key: Variant in payload:
		if key is String and key not in rule:
			return 'the policy does not list the field "%s"' % key
	# A stack of our own, since the engine's is too shallow for every finite depth.
	var pending: Array[Array] = [[payload, 0]]
	var ancestors: Array = []
	while not pending.is_empty():
		var next: Array = pending.pop_back()
		ancestors.resize(next[1])
		for ancestor: Variant in ancestors:
			if is_same(ancestor, next[0]):
				return "it contains itself"
		ancestors.append(next[0])
		var reason := _inspect(next[0], ancestors.size(), pending)
		if not reason.is_empty():
			return reason
	return ""


static func looks_secret(key: String) -> bool:
	var snake := key.to_snake_case().to_lower()
	for separator: String in "-.:/ ":
		snake = snake.replace(separator, "_")
	for word: String in snake.replace("_key", "key_").split("_", false):
		var stem := word.trim_suffix("s").trim_suffix("key")
		if stem in SECRET_WORDS:
			return true
		for ending: String in SECRET_ENDINGS:
			if stem.ends_with(ending) or word.trim_suffix("s").ends_with(ending):
				return true
	return false


## Checks one container's keys and plain values, and adds its containers to `pending`.
static func _inspect(container: Variant, depth: int, pending: Array[Array]) -> String:
	if container is Dictionary:
		for key: Variant in container:
			if key is not String:
				return "it has a key of type %s" % type_string(typeof(key))
			if looks_secret(key):
				return 'the field "%s" looks like a credential' % key
	for value: Variant in container.values() if container is Dictionary else container:
		match typeof(value):
			TYPE_ARRAY, TYPE_DICTIONARY:
				pending.append([value, depth])
			TYPE_FLOAT:
				if not is_finite(value):
					return "it has a number that is not finite"
			TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING:
				pass
			_:
				return "it has a value of type %s" % type_string(typeof(value))
	return ""
